//! Spills variables until no statement has more values live than there are registers.

use crate::regalloc::constraints::survivors;
use crate::regalloc::costs::cheapest;
use crate::regalloc::rounds::{AllocatorInput, Attempt};
use crate::regalloc::steps::{Recorder, Score};
use crate::regalloc::{SpillCost, ValueClass, VariableId, VariableSet};

/// A point at which values need registers.
struct Crowd {
    statement: usize,
    live: VariableSet,
    /// Those that take a register here even if they are spilled.
    needed: VariableSet,
    room: usize,
}

/// Returns the variables to spill, among them those that the attempt has given up on already.
pub(super) fn lower(
    input: &AllocatorInput,
    attempt: &Attempt,
    costs: &[SpillCost],
    recorder: &mut Recorder,
) -> Vec<VariableId> {
    let (code, mut spilled) = (attempt.code, attempt.spilled.clone());
    let mut gone: VariableSet = spilled.iter().copied().collect();
    let crowds = crowds(input, attempt);
    let mut relieved = vec![0; code.variables.len()];
    for crowd in &crowds {
        crowd.live.without(&crowd.needed).iter().for_each(|value| relieved[value] += 1);
    }
    for Crowd { statement, live, needed, room } in crowds {
        loop {
            let rivals = live.without(&needed).without(&gone);
            let pressure = rivals.len() + needed.len();
            if pressure <= room {
                break;
            }
            let spillable = rivals.iter().filter(|&value| code.variable(value).carries.is_none());
            let score = |SpillCost { cost, .. }, points| Score::Relief { cost, points, pressure, room };
            let candidates =
                cheapest(code, spillable.map(|value| (costs[value.index()], relieved[value])), score);
            let Some(victim) = recorder.choose(code, Some(statement), None, candidates) else { break };
            gone.insert(victim);
            spilled.push(victim);
        }
    }
    spilled
}

/// The points that have too many: before a statement, across one that overwrites registers, and after it.
fn crowds(input: &AllocatorInput, attempt: &Attempt) -> Vec<Crowd> {
    let (code, liveness, mut crowds) = (attempt.code, attempt.liveness, Vec::new());
    for class in ValueClass::ALL {
        let competing = liveness.of_class(&code.set_of(&|value| attempt.competes(value)), class);
        let of_class = liveness.of_class(&code.set_of(&|value| !code.in_slot(value)), class);
        let room = input.offers.of(class).count();
        for (index, statement) in code.statements.iter().enumerate() {
            let mut add = |live: &VariableSet, needed: VariableSet, room| {
                let (live, needed) = (live.and(&competing), needed.and(&of_class));
                if live.without(&needed).len() + needed.len() > room {
                    crowds.push(Crowd { statement: index, live, needed, room });
                }
            };
            add(
                liveness.live_in(index),
                statement.reads().filter(|&value| statement.reads_in_register(value)).collect(),
                room,
            );
            let destroyed = input.offers.destroyed(statement, class).count_ones() as usize;
            if destroyed > 0 {
                add(&survivors(code, liveness, index), VariableSet::default(), room - destroyed);
            }
            add(liveness.live_out(index), statement.result().into_iter().collect(), room);
        }
    }
    crowds.sort_by_key(|crowd| crowd.statement);
    crowds
}
