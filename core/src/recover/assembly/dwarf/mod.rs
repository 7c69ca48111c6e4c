//! The DWARF in a listing, for what rustc and GCC put in no comment: which calls were inlined, and where
//! variables are. An address is an offset in the input's text.

mod sections;

use std::ops::Range;

use arcstr::ArcStr;
use gimli::{AttributeValue, EndianSlice, LittleEndian, Operation, SectionId};

use super::debug::SourcePaths;
use crate::mir::debug::DebugVariable;
use crate::mir::{SourceLine, Text, is_library};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::UnitRef<'a, Bytes<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// A unit must have a line table, which only an assembler writes. This one is empty.
const NO_LINES: [u8; 17] = [13, 0, 0, 0, 2, 0, 7, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0];
/// Of a longer chain of inlined calls, the inner ones are read.
const LONGEST_CHAIN: usize = 256;
/// Entries may share a list. No more is read than one step for so many bytes of the listing.
const BYTES_PER_STEP: usize = 4;

#[derive(Default)]
pub(super) struct Dwarf {
    /// Where each inlined function was called, and the inlined call that that is in.
    calls: Vec<(SourceLine, Option<usize>)>,
    /// From each address on, the innermost of those.
    inlined: Vec<(usize, Option<usize>)>,
    /// In order of address.
    placements: Vec<VariablePlacement>,
}

/// From an address on, a variable or a piece of one is somewhere.
#[derive(Clone)]
pub(super) struct VariablePlacement {
    address: usize,
    pub variable: DebugVariable,
    /// How many pieces of its size lie before it.
    pub piece: Option<u32>,
    pub home: VariableHome,
}

/// Registers have DWARF's numbers.
#[derive(Clone, Copy)]
pub(super) enum VariableHome {
    Register(u16),
    Memory(u16, i64),
    /// In memory, so far from where the stack pointer was before the call.
    Frame(i64),
}

/// What holds for the entries below one.
#[derive(Clone, Copy, Default)]
struct Scope {
    call: Option<usize>,
    frame_base: Option<VariableHome>,
}

struct DwarfReader<'a> {
    files: &'a SourcePaths,
    dwarf: Dwarf,
    /// The addresses of each inlined call, with its index.
    ranges: Vec<(Range<usize>, usize)>,
    steps_left: usize,
}

impl Dwarf {
    /// Of damaged debug info, what stands before the damage is kept.
    pub fn read(text: &Text, files: &SourcePaths) -> Self {
        let steps_left = text.len() / BYTES_PER_STEP;
        let mut reader = DwarfReader { files, dwarf: Self::default(), ranges: Vec::new(), steps_left };
        reader.read_units(&sections::assemble(text));
        reader.dwarf.inlined = innermost(reader.ranges);
        reader.dwarf.placements.sort_by_key(|placement| placement.address);
        reader.dwarf
    }

    /// The user's own line for the code at an address, which is from `line`.
    pub fn own_line(&self, line: SourceLine, address: usize) -> Option<SourceLine> {
        let before = &self.inlined[..self.inlined.partition_point(|&(from, _)| from <= address)];
        let calls = std::iter::successors(before.last().and_then(|last| last.1), |&call| self.calls[call].1);
        let callers = calls.take(LONGEST_CHAIN).map(|call| self.calls[call].0.clone());
        SourceLine::own([line].into_iter().chain(callers).collect())
    }

    /// Those that start at an address.
    pub fn placements_at(&self, address: usize) -> impl Iterator<Item = &VariablePlacement> {
        let first = self.placements.partition_point(|placement| placement.address < address);
        self.placements[first..].iter().take_while(move |placement| placement.address == address)
    }
}

impl DwarfReader<'_> {
    fn read_units(&mut self, sections: &sections::DebugSections) -> Option<()> {
        let section = |id: SectionId| {
            // Mach-O cuts a section's name to 16 bytes.
            let name = &id.name()[1..];
            let bytes = sections.get(name).or_else(|| sections.get(name.get(..14)?));
            let bytes =
                if id == SectionId::DebugLine { &NO_LINES } else { bytes.map_or(&[][..], Vec::as_slice) };
            Ok::<_, gimli::Error>(Bytes::new(bytes, LittleEndian))
        };
        let dwarf = gimli::Dwarf::load(section).ok()?;
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().ok()? {
            // Each unit reads its abbreviations anew.
            self.spend(sections.get("debug_abbrev")?.len())?;
            self.read_unit(dwarf.unit(header).ok()?.unit_ref(&dwarf))?;
        }
        Some(())
    }

    fn read_unit(&mut self, unit: Unit) -> Option<()> {
        let mut scopes: Vec<Scope> = Vec::new();
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs().ok()? {
            self.spend(1 + entry.attrs().len() / BYTES_PER_STEP)?;
            scopes.truncate(usize::try_from(entry.depth()).ok()?);
            let mut scope = scopes.last().copied().unwrap_or_default();
            match entry.tag() {
                gimli::DW_TAG_subprogram => scope = Scope { call: None, frame_base: frame_base(unit, entry) },
                gimli::DW_TAG_inlined_subroutine => scope.call = Some(self.add_call(unit, entry, scope)?),
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                    self.add_variable(unit, entry, scope);
                }
                _ => {}
            }
            scopes.push(scope);
        }
        Some(())
    }

    fn add_call<'a>(&mut self, unit: Unit<'a>, entry: &Entry<'a>, scope: Scope) -> Option<usize> {
        let number =
            |name| entry.attr(name).and_then(|attribute| attribute.udata_value()).unwrap_or(0) as u32;
        let (line, column) = (number(gimli::DW_AT_call_line), number(gimli::DW_AT_call_column));
        let call = self.dwarf.calls.len();
        self.dwarf
            .calls
            .push((SourceLine { file: self.file(entry, gimli::DW_AT_call_file), line, column }, scope.call));
        let mut ranges = unit.die_ranges(entry).ok()?;
        while let Some(range) = ranges.next().ok()? {
            self.spend(1)?;
            self.ranges.push((range.begin as usize..range.end as usize, call));
        }
        Some(call)
    }

    fn add_variable<'a>(&mut self, unit: Unit<'a>, entry: &Entry<'a>, scope: Scope) -> Option<()> {
        let mut locations = unit.attr_locations(entry.attr_value(gimli::DW_AT_location)?).ok()??;
        let origin = match entry.attr_value(gimli::DW_AT_abstract_origin) {
            Some(AttributeValue::UnitRef(offset)) => Some(unit.entry(offset).ok()?),
            _ => None,
        };
        let declaration = origin.as_ref().unwrap_or(entry);
        // What a library's inlined function calls its operands says nothing to the user.
        let is_inlined = scope.call.is_some();
        let file = self.file(declaration, gimli::DW_AT_decl_file);
        let caller = scope.call.and_then(|call| self.outermost_file(call));
        if is_inlined && file.as_deref().is_some_and(is_library) && file != caller {
            return None;
        }
        let name = unit.attr_string(declaration.attr_value(gimli::DW_AT_name)?).ok()?;
        self.spend(name.len() / BYTES_PER_STEP)?;
        let variable = DebugVariable { name: name.to_string_lossy().as_ref().into(), is_inlined };
        while let Some(location) = locations.next().ok()? {
            self.spend(1 + location.data.0.len())?;
            let address = location.range.begin as usize;
            for (piece, home) in homes(unit, location.data, scope.frame_base) {
                self.dwarf.placements.push(VariablePlacement {
                    address,
                    variable: variable.clone(),
                    piece,
                    home,
                });
            }
        }
        Some(())
    }

    /// That of the function into which a call was inlined.
    fn outermost_file(&self, call: usize) -> Option<ArcStr> {
        let calls = std::iter::successors(Some(call), |&call| self.dwarf.calls[call].1);
        self.dwarf.calls[calls.take(LONGEST_CHAIN).last()?].0.file.clone()
    }

    fn file(&self, entry: &Entry, attribute: gimli::DwAt) -> Option<ArcStr> {
        let AttributeValue::FileIndex(number) = entry.attr_value(attribute)? else { return None };
        self.files.get(&u32::try_from(number).ok()?).cloned()
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }
}

/// The address that a function's frame offsets count from, as that of something in memory.
fn frame_base(unit: Unit, function: &Entry) -> Option<VariableHome> {
    let expression = function.attr_value(gimli::DW_AT_frame_base)?.exprloc_value()?;
    match expression.operations(unit.encoding()).next().ok()?? {
        Operation::Register { register } => Some(VariableHome::Memory(register.0, 0)),
        Operation::CallFrameCFA => Some(VariableHome::Frame(0)),
        _ => None,
    }
}

/// Where each piece of a variable is. One that has to be computed, as `i + 1` has, is nowhere.
fn homes(
    unit: Unit,
    expression: gimli::Expression<Bytes>,
    frame_base: Option<VariableHome>,
) -> Vec<(Option<u32>, VariableHome)> {
    let mut operations = expression.operations(unit.encoding());
    let (mut homes, mut terms, mut bits_before) = (Vec::new(), Vec::new(), 0_u64);
    loop {
        let Ok(operation) = operations.next() else { return homes };
        match operation {
            None => break,
            Some(Operation::Piece { size_in_bits, .. }) => {
                let piece = bits_before.checked_div(size_in_bits).map(|count| count as u32);
                homes.extend(home(&terms, frame_base).map(|home| (piece, home)));
                bits_before = bits_before.saturating_add(size_in_bits);
                terms.clear();
            }
            Some(term) => terms.push(term),
        }
    }
    homes.extend(home(&terms, frame_base).map(|home| (None, home)));
    homes
}

fn home(terms: &[Operation<Bytes>], frame_base: Option<VariableHome>) -> Option<VariableHome> {
    match (terms, frame_base) {
        ([Operation::Register { register }], _) => Some(VariableHome::Register(register.0)),
        ([Operation::RegisterOffset { register, offset, .. }], _) => {
            Some(VariableHome::Memory(register.0, *offset))
        }
        ([Operation::FrameOffset { offset }], Some(VariableHome::Memory(base, _))) => {
            Some(VariableHome::Memory(base, *offset))
        }
        ([Operation::FrameOffset { offset }], Some(VariableHome::Frame(_))) => {
            Some(VariableHome::Frame(*offset))
        }
        _ => None,
    }
}

/// From each address on, the innermost of some nested ranges. An inner one has the higher number.
fn innermost(mut ranges: Vec<(Range<usize>, usize)>) -> Vec<(usize, Option<usize>)> {
    ranges.sort_unstable_by_key(|(range, call)| (range.start, *call));
    let mut changes = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    let close_until = |address: usize, open: &mut Vec<(usize, usize)>, changes: &mut Vec<_>| {
        let mut reached = 0;
        while let Some((end, _)) = open.pop_if(|(end, _)| *end <= address) {
            reached = end.max(reached);
            changes.push((reached, open.last().map(|&(_, call)| call)));
        }
    };
    for (range, call) in ranges {
        close_until(range.start, &mut open, &mut changes);
        changes.push((range.start, Some(call)));
        open.push((range.end, call));
    }
    close_until(usize::MAX, &mut open, &mut changes);
    changes
}
