//! Where values are kept: numbered locations, and a state that is cheap to copy at a branch.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::model::{RegisterCell, Side};
use super::unwinding::UnwindRule;
use super::value::{AddressBase, SymbolicValue};

/// An index into a [`SymbolicState`]. A vector takes two in a row: its active and its inactive part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LocationId(pub u32);

impl LocationId {
    #[inline]
    pub fn part(self, part: usize) -> LocationId {
        LocationId(self.0 + part as u32)
    }
}

/// Bytes of the frame that only spill code touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bytes {
    pub base: AddressBase,
    pub offset: i64,
    pub size: u8,
    pub vector: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StateStorage {
    Register(RegisterCell),
    Memory(Bytes),
    /// A word of the mask that says which lanes follow the current path.
    PathMask(u8),
    Unwind(UnwindRule),
}

impl StateStorage {
    #[inline]
    pub fn is_vector(self) -> bool {
        match self {
            StateStorage::Register(cell) => cell.is_vector(),
            StateStorage::Memory(bytes) => bytes.vector,
            StateStorage::PathMask(_) | StateStorage::Unwind(_) => false,
        }
    }
}

#[derive(Clone)]
pub struct LocationInfo {
    pub side: Side,
    pub storage: StateStorage,
    /// Which part of a vector this is.
    pub part: usize,
    /// Memory that shares bytes with this.
    pub overlaps: Vec<LocationId>,
}

/// The locations of both sides, numbered as they are first mentioned.
#[derive(Clone, Default)]
pub struct LocationTable {
    ids: FxHashMap<(Side, StateStorage), LocationId>,
    /// The same for the physical registers with small numbers, which are asked for most.
    registers: Vec<Option<LocationId>>,
    descriptions: Vec<LocationInfo>,
    /// Memory locations by the eight-byte words they touch.
    words: FxHashMap<(Side, AddressBase, i64), Vec<LocationId>>,
    /// How many overlaps are known. Stores before one was found have missed it.
    pub overlap_count: usize,
}

impl LocationTable {
    #[inline]
    pub fn of_register(&mut self, side: Side, cell: RegisterCell) -> LocationId {
        const SMALL: u32 = 2048;
        if cell.number() >= SMALL || cell.is_virtual() || cell.is_apart() {
            return self.intern(side, StateStorage::Register(cell));
        }
        let at = 4 * cell.number() as usize + 2 * usize::from(cell.is_vector()) + side as usize;
        if let Some(&Some(known)) = self.registers.get(at) {
            return known;
        }
        let location = self.intern(side, StateStorage::Register(cell));
        self.registers.resize(self.registers.len().max(at + 1), None);
        self.registers[at] = Some(location);
        location
    }

    pub fn intern(&mut self, side: Side, storage: StateStorage) -> LocationId {
        if let Some(&known) = self.ids.get(&(side, storage)) {
            return known;
        }
        let location = LocationId(self.descriptions.len() as u32);
        self.ids.insert((side, storage), location);
        for part in 0..=usize::from(storage.is_vector()) {
            self.descriptions.push(LocationInfo { side, storage, part, overlaps: Vec::new() });
        }
        if let StateStorage::Memory(bytes) = storage {
            self.link_overlaps(side, bytes, location);
        }
        location
    }

    /// Whether any location shares an eight-byte word with these bytes.
    pub fn has_memory_near(&self, side: Side, bytes: Bytes) -> bool {
        let last = bytes.offset.saturating_add(bytes.size.into()) - 1;
        (bytes.offset >> 3..=last >> 3).any(|word| self.words.contains_key(&(side, bytes.base, word)))
    }

    fn link_overlaps(&mut self, side: Side, bytes: Bytes, location: LocationId) {
        let end = |bytes: Bytes| bytes.offset.saturating_add(bytes.size.into());
        for word in bytes.offset >> 3..=(end(bytes) - 1) >> 3 {
            let neighbours = self.words.entry((side, bytes.base, word)).or_default();
            for &other in neighbours.iter() {
                let neighbour = &mut self.descriptions[other.0 as usize];
                if matches!(neighbour.storage, StateStorage::Memory(them) if them.offset < end(bytes) && bytes.offset < end(them))
                    && !neighbour.overlaps.contains(&location)
                {
                    neighbour.overlaps.push(location);
                    self.descriptions[location.0 as usize].overlaps.push(other);
                    self.overlap_count += 1;
                }
            }
            neighbours.push(location);
        }
    }

    #[inline]
    pub fn describe(&self, location: LocationId) -> &LocationInfo {
        &self.descriptions[location.0 as usize]
    }

    /// `None` for anything but a register.
    pub fn cell(&self, location: LocationId) -> Option<RegisterCell> {
        if let StateStorage::Register(cell) = self.describe(location).storage { Some(cell) } else { None }
    }

    #[inline]
    pub fn is_vector(&self, location: LocationId) -> bool {
        self.describe(location).storage.is_vector()
    }

    pub fn iter(&self) -> impl Iterator<Item = (LocationId, &LocationInfo)> {
        (0..).map(LocationId).zip(&self.descriptions)
    }
}

/// The values in a leaf, and the leaves in a branch.
const WIDTH: usize = 32;
type Leaf = [SymbolicValue; WIDTH];
static EMPTY: Leaf = [SymbolicValue::UNDEFINED; WIDTH];
type Branch = [Option<Rc<Leaf>>; WIDTH];

/// The value in every location, as a shallow tree. Copies share what neither has changed.
#[derive(Clone, Default)]
pub struct SymbolicState {
    branches: Vec<Option<Rc<Branch>>>,
}

impl SymbolicState {
    #[inline]
    pub fn get(&self, location: LocationId) -> SymbolicValue {
        let at = location.0 as usize;
        if let Some(leaf) = self.leaf(at / WIDTH) { leaf[at % WIDTH] } else { SymbolicValue::UNDEFINED }
    }

    pub fn set(&mut self, location: LocationId, value: SymbolicValue) {
        if self.get(location) == value {
            return;
        }
        let (at, leaf) = (location.0 as usize, location.0 as usize / WIDTH);
        if self.branches.len() <= leaf / WIDTH {
            self.branches.resize(leaf / WIDTH + 1, None);
        }
        let branch = Rc::make_mut(self.branches[leaf / WIDTH].get_or_insert_default());
        Rc::make_mut(branch[leaf % WIDTH].get_or_insert_default())[at % WIDTH] = value;
    }

    #[inline(always)]
    fn branch(&self, index: usize) -> Option<&Rc<Branch>> {
        self.branches.get(index)?.as_ref()
    }

    #[inline(always)]
    fn leaf(&self, index: usize) -> Option<&Rc<Leaf>> {
        self.branch(index / WIDTH)?[index % WIDTH].as_ref()
    }

    /// The locations that hold different values in the two states.
    pub fn differences(&self, other: &SymbolicState) -> Vec<LocationId> {
        let mut found = Vec::new();
        for branch in 0..self.branches.len().max(other.branches.len()) {
            if self.branch(branch).map(Rc::as_ptr) == other.branch(branch).map(Rc::as_ptr) {
                continue;
            }
            for leaf in branch * WIDTH..(branch + 1) * WIDTH {
                let [ours, theirs] =
                    [self.leaf(leaf), other.leaf(leaf)].map(|leaf| leaf.map_or(&EMPTY, |leaf| &**leaf));
                if !std::ptr::eq(ours, theirs) {
                    found.extend(
                        (0..WIDTH)
                            .filter(|&at| ours[at] != theirs[at])
                            .map(|at| LocationId((leaf * WIDTH + at) as u32)),
                    );
                }
            }
        }
        found
    }
}
