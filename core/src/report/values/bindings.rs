//! What the compiler says of where each variable is, in the terms of [`ReportCode`].

use rustc_hash::FxHashMap;

use super::flow::CodePoint;
use crate::listing::Units;
use crate::mir::debug::{DebugHolder, DebugVariable, debug_values};
use crate::mir::{Ir, Operand};
use crate::report::{Analysis, ReportCode, SlotPlace};

/// At a point, a variable or a piece of one is in a register or in memory.
#[derive(Clone)]
pub(crate) struct Binding {
    pub point: CodePoint,
    pub variable: DebugVariable,
    /// How many pieces of its size lie before it.
    pub piece: Option<u32>,
    pub seat: Seat,
}

#[derive(Clone, Copy)]
pub(crate) enum Seat {
    Register(Units),
    /// With an offset, as in a move.
    Memory(SlotPlace, i64),
}

pub(super) fn of_mir(analysis: &Analysis, ir: &Ir) -> Vec<Binding> {
    let code = &*analysis.code;
    let values = debug_values(analysis.function, ir);
    let has_addresses = values.iter().any(|value| matches!(value.holder, DebugHolder::Address(..)));
    let addresses = if has_addresses { addresses(analysis) } else { FxHashMap::default() };
    let virtuals = code.virtuals.iter().map(|each| (each.name.as_str(), each.units)).collect();
    let mut bindings = Vec::new();
    for value in values {
        let seat = match value.holder {
            DebugHolder::Register(operand) => units(code, &virtuals, &operand).map(Seat::Register),
            DebugHolder::Object(index, offset) => Some(Seat::Memory(SlotPlace::Object(index), offset)),
            DebugHolder::Address(base, offset) => addresses.get(&(base.value, offset)).copied(),
        };
        if let Some(seat) = seat {
            let point = CodePoint::after(code, value.position);
            bindings.push(Binding { point, variable: value.variable, piece: value.piece, seat });
        }
    }
    bindings
}

fn units(code: &ReportCode, virtuals: &FxHashMap<&str, Units>, operand: &Operand) -> Option<Units> {
    let budget = code.budget?;
    let Some(register) = operand.virtual_register() else {
        return budget.registers().physical(operand.physical()?);
    };
    budget.part_of(*virtuals.get(register.name)?, register.sub_register)
}

/// Once the frame is laid out, a debug value gives a base register and an offset, and so do the spills. Some of
/// their opcodes count the offset in accesses rather than in bytes; that reading is taken if the function's
/// objects lie as far apart as it says.
fn addresses<'a>(analysis: &Analysis<'a>) -> FxHashMap<(&'a str, i64), Seat> {
    /// A move's two readings of its address, and where its object is in the frame.
    type Readings = ([i64; 2], i64, Seat);
    let mut by_base: FxHashMap<&str, Vec<Readings>> = FxHashMap::default();
    for (_, each) in analysis.slots.spills() {
        let SlotPlace::Object(index) = each.place else { continue };
        let instruction = &analysis.function[analysis.ids[each.position()]];
        let explicit = || instruction.arguments().filter(|operand| !operand.is_implicit());
        let is_base = |operand: &Operand| {
            let file = analysis.code.budget.map(|budget| budget.registers());
            operand.physical().is_some_and(|name| file.and_then(|file| file.physical(name)) != each.register)
        };
        let (Some(base), Some(number), Some(object), Some(_), None) = (
            explicit().find(is_base),
            explicit().filter_map(|operand| operand.immediate()).last(),
            analysis.function.frame().get(index),
            each.register,
            instruction.frame_index(),
        ) else {
            continue;
        };
        let readings = [number, number.saturating_mul(each.bytes.into())];
        let seat = Seat::Memory(each.place, each.offset());
        by_base.entry(base.value).or_default().push((readings, object.offset + each.offset(), seat));
    }
    let mut seats = FxHashMap::default();
    for (base, moves) in by_base {
        let fits = |distance: i64| {
            moves.iter().all(|(readings, place, _)| readings.contains(&place.saturating_add(distance)))
        };
        let (readings, first, _) = moves[0];
        for distance in
            readings.map(|reading| reading.saturating_sub(first)).into_iter().filter(|&it| fits(it))
        {
            for &(_, place, seat) in &moves {
                seats.insert((base, place.saturating_add(distance)), seat);
            }
        }
    }
    seats
}
