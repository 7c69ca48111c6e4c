//! Functions that their dialect has read by itself, down to which accesses are spills.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::accesses::as_move;
use super::blocks::ReadFunction;

use super::{Assembly, Chunk, File, SpillEvidence};
use crate::Result;
use crate::listing::{AccessRole, Dialect, Routine};
use crate::mir::{BlockId, Function, Text};
use crate::report::{Array, Basis, Coverage, Known, ReportCode, SlotMove, Slots, Touch, counted};
use crate::targets::Config;

pub(super) fn assembly(text: Text, dialect: &'static dyn Dialect) -> Result<Assembly> {
    let found = dialect.routines(&text)?;
    let paths: BTreeSet<_> =
        found.all.iter().flat_map(|routine| routine.source_map.files()).cloned().collect();
    let file = Arc::new(File {
        with_dwarf: None,
        dwarf: OnceLock::new(),
        dialect,
        layout: None,
        triple: dialect.triple(&text),
        sources: (0..).zip(paths).collect(),
        harmless_outlined: Default::default(),
    });
    let chunk = |routine: Routine| Chunk {
        name: routine.name.clone(),
        text: text.substr(routine.range.clone()),
        line: routine.line,
        has_label: !routine.is_excerpt,
        has_end: !routine.is_excerpt,
        has_gap: false,
        evidence: SpillEvidence::None,
        declared: routine.declared.clone(),
        routine: Some(Arc::new(routine)),
        file: file.clone(),
        kept: OnceLock::new(),
    };
    let functions = found.all.into_iter().map(chunk).collect();
    Ok(Assembly { text, functions, notes: found.notes, is_partial: found.is_partial })
}

pub(super) fn listing(chunk: &Chunk, routine: &Routine) -> Result<ReadFunction> {
    let mut listing = ReadFunction::new(chunk)?;
    listing.function.reserve(routine.instructions.len(), routine.blocks.len());
    for (at, block) in routine.blocks.iter().enumerate() {
        let id = BlockId(at as u32);
        let end = routine.blocks.get(at + 1).map_or(routine.instructions.len(), |next| next.start);
        let code = routine.instructions[block.start..end].iter().map(|each| (each.code.clone(), each.line));
        listing.add_block(id, block.label.clone(), code);
        listing.set_successors(id, block.successors.iter().map(|&to| BlockId(to as u32)));
    }
    (listing.coverage.is_excerpt, listing.coverage.is_open) = (routine.is_excerpt, routine.is_open);
    if !routine.states_spills {
        listing.coverage.weaken(Basis::Inferred);
    }
    listing.debug.lines = routine.source_map.clone();
    Ok(listing)
}

pub(super) fn code(
    routine: &Routine,
    function: &Function,
    config: &Config,
    coverage: &Coverage,
) -> (ReportCode, Slots) {
    let mut code = ReportCode::new(function, config);
    code.coverage = coverage.clone();
    code.addresses = routine.instructions.iter().map(|each| each.address).collect();
    for (position, (each, effects)) in
        routine.instructions.iter().zip((routine.effects)(&routine.instructions)).enumerate()
    {
        for (registers, writes) in [(&effects.reads, false), (&effects.writes, true)] {
            code.touches.extend(registers.iter().map(|&units| Touch::new(position, units, writes)));
        }
        code.copies.extend(effects.copy.map(|(to, from)| (position, to, from)));
        if effects.is_barrier {
            code.barriers.push(position);
        }
        if effects.is_call {
            code.calls.push(position);
        }
        match (effects.memory.first(), each.role) {
            (None, AccessRole::Other) => {}
            (Some(access), AccessRole::Other) => {
                code.array_accesses.push((position, access.direction, access.bytes))
            }
            (None, _) => code
                .coverage
                .lose_counts(each.line, "the compiler marked a spill that is no access to the frame"),
            (Some(access), role) => {
                let (is_save, is_inferred) =
                    (role == AccessRole::Save, role == AccessRole::Save || !routine.states_spills);
                let mut found: SlotMove = as_move(position, access);
                (found.is_spill, found.is_save, found.is_inferred) = (true, is_save, is_inferred);
                code.moves.push(found);
            }
        }
    }
    if let Some(&(position, ..)) = code.array_accesses.first() {
        let count = counted(code.array_accesses.len(), "local-memory instruction");
        let description = format!("{count} outside the spill slots");
        code.arrays.push(Array { index: None, description, position: Some(position) });
        code.array_bytes = routine.variable_bytes.map_or(Known::Unknown, Known::Inferred);
    } else if routine.has_variables && routine.variable_bytes != Some(0) {
        let description = "variables in the frame that are reached only through pointers".to_owned();
        code.arrays.push(Array { index: None, description, position: None });
        code.array_bytes = routine.variable_bytes.map_or(Known::Unknown, Known::Inferred);
    }
    let slots = Slots::find(function, &mut code);
    (code, slots)
}
