//! The calling convention in terms of locations: what an exit must give back, and what each call
//! overwrites. Both are known only once decoding has met every register.

use super::model::{RegisterCell, Side};
use super::op::Op;
use super::program::{Masks, NoteKind, Program};
use super::state::{LocationId, StateStorage};
use crate::isa::RegSet;
use crate::mir::Operand;

const ABRIDGED: &str = "The log shows only some of the registers that a call preserves, and they are not the usual \
    ones. Use -print-regmask-num-regs=-1, or two .mir files.";

impl Program {
    pub(super) fn locate_convention(&mut self) {
        let (convention, locations) = (&self.convention, &mut self.tables.locations);
        self.masks = convention.mask.map(|mask| {
            Side::BOTH.map(|side| Masks {
                enabled: mask.map(|cell| locations.intern(side, StateStorage::Register(cell))),
                path: [0, 1].map(|word| locations.intern(side, StateStorage::PathMask(word))),
            })
        });
        let mut locate = |side, cell| locations.intern(side, StateStorage::Register(cell));
        self.stack_pointers = convention.stack_pointer.map(|cell| Side::BOTH.map(|side| locate(side, cell)));
        let mut both = |&cell: &RegisterCell| Side::BOTH.map(|side| locate(side, cell));
        self.reserved = convention.reserved.iter().map(&mut both).collect();
        if self.blocks.iter().any(|block| block.is_landing_pad) {
            self.set_by_unwinder = convention.set_by_unwinder.iter().map(&mut both).collect();
        }
        if let Some((cell, _)) = &convention.frame_record {
            both(cell);
        }
        let had_frame = convention.had_frame();
        let own = convention.preserved.iter().map(|&cell| (cell, 0, had_frame));
        let mut owed: Vec<_> =
            own.chain(convention.preserved_as_before.iter().map(|&cell| (cell, 0, true))).collect();
        for &(cell, ..) in &owed {
            locate(Side::After, cell);
        }
        if let Some(exempt) = &convention.preserves_inactive_lanes_except {
            let vectors = self.physical_cells(Side::After, 1).filter(|(_, cell)| !exempt.contains(cell));
            owed.extend(vectors.map(|(_, cell)| (cell, 1, had_frame)));
        }
        for (cell, part, as_before) in owed {
            let mut locate = |side| self.tables.locations.of_register(side, cell).part(part);
            self.preserved.push((locate(Side::After), as_before.then(|| locate(Side::Before))));
        }
    }

    /// The registers that a step overwrites because it is a call.
    pub(super) fn clobbered_by(&self, side: Side, step: usize) -> impl Iterator<Item = RegisterCell> {
        let (code, step) = (&self.code[side as usize], &self.code[side as usize].steps[step]);
        let ops = if step.traits.calls { code.ops(step) } else { &[] };
        let sets = ops.iter().filter_map(|op| if let Op::Clobber(set) = *op { Some(set) } else { None });
        sets.flat_map(|set| &self.clobbers[set as usize]).filter_map(|&it| self.tables.locations.cell(it))
    }

    fn physical_cells(&self, side: Side, part: usize) -> impl Iterator<Item = (LocationId, RegisterCell)> {
        self.tables.locations.iter().filter_map(move |(location, it)| match it.storage {
            StateStorage::Register(cell)
                if it.side == side && it.part == part && !cell.is_virtual() && !cell.is_apart() =>
            {
                Some((location, cell))
            }
            _ => None,
        })
    }

    /// The one usual mask that has the registers shown, and as many more as a log says.
    fn mask_of_size(&self, shown: &str) -> Option<&'static str> {
        let (isa, (names, rest)) = (self.instructions.isa?, shown.rsplit_once(" and ")?);
        let registers: Option<Vec<_>> =
            names.split(' ').map(|name| isa.register(name.strip_prefix('$')?)).collect();
        let registers = registers?;
        let size = registers.len() + rest.split(' ').next()?.parse::<usize>().ok()?;
        let mut fitting = isa
            .masks()
            .filter(|(_, mask)| mask.iter().count() == size && registers.iter().all(|&it| mask.contains(it)));
        let (name, mask) = fitting.next()?;
        fitting.all(|(_, other)| other == mask).then_some(name)
    }

    /// The registers that a call's mask keeps, however it is spelled.
    pub(super) fn kept_by(&self, mask: &str) -> Option<RegSet> {
        let isa = self.instructions.isa?;
        if let Some(shown) = abridged_list(mask) {
            return isa.mask(self.unabridged(shown)?).cloned();
        }
        let Some(names) = listed_registers(mask) else { return isa.mask(mask).cloned() };
        Some(names.filter_map(|name| isa.register(name.strip_prefix('$')?)).collect())
    }

    fn unabridged(&self, shown: &str) -> Option<&'static str> {
        self.mask_of_size(shown).or_else(|| self.model.abridged_mask(shown))
    }

    pub(super) fn resolve_calls(&mut self) {
        for (side, mask) in self.tables.calls.clone() {
            let name = self.tables.texts.get(mask);
            let abridged = abridged_list(name);
            let name = abridged.and_then(|shown| self.unabridged(shown)).unwrap_or(name);
            let place = |register| self.model.place(&Operand::parse(register), None);
            let listed: Option<Vec<_>> =
                listed_registers(name).map(|names| names.filter_map(place).collect());
            let mut known = true;
            let clobbered = self.physical_cells(side, 0).filter(|&(_, cell)| {
                let survives = self.model.survives(if listed.is_some() { "" } else { name }, cell);
                known &= survives.is_some();
                survives == Some(false)
                    && !self.convention.reserved.contains(&cell)
                    && !listed.iter().flatten().any(|place| place.contains(cell))
            });
            let clobbered = clobbered.map(|(location, _)| location).collect();
            self.clobbers.push(clobbered);
            let call = self.code[side as usize].steps.iter().find(|step| step.traits.calls);
            if !known && let Some(call) = call {
                let kind = NoteKind::Unsupported(match abridged {
                    Some(_) => ABRIDGED.to_owned(),
                    None => format!("The checker does not know which registers {name} preserves."),
                });
                self.tables.note(side, call.id, kind);
            }
        }
    }
}

/// What a log shows of a mask that it cuts short.
fn abridged_list(mask: &str) -> Option<&str> {
    mask.strip_prefix("<regmask ").filter(|list| list.ends_with("more...>"))
}

/// The registers of a mask that is spelled out in full.
fn listed_registers(mask: &str) -> Option<impl Iterator<Item = &str>> {
    if abridged_list(mask).is_some() {
        return None;
    }
    let list = mask.strip_prefix("CustomRegMask(").or(mask.strip_prefix("<regmask"))?;
    Some(list.split([',', ' ', ')', '>']).filter(|name| !name.is_empty()))
}
