//! What the panes show of values: which register holds which, and the life of one beside the code.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::InstructionId;
use spillscope_core::engine::life::{CourseRow, Lives, Role};
use spillscope_core::view::text::{CodeRun, Detail, TokenKind, tokens};
use spillscope_core::view::{PaneRow, Side, View};

use super::{Focus, Followed};
use crate::Model;

/// A run of a cell's code that is one register.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ValueOperand {
    /// An index into the runs.
    pub run: usize,
    /// The virtual register that it is, or that it holds.
    pub value: String,
    pub is_lit: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LifeGutter {
    /// `reload x9`, or nothing where the instruction does nothing for the value.
    pub label: String,
    /// In the After pane, one for registers and one for slots and lanes.
    pub bars: Vec<Bar>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// Whether the value is there when the instruction reads, and when it has written.
    pub holds: [bool; 2],
    pub places: String,
}

/// Gives each register of an instruction a run of its own, and says which values they are.
pub fn split_operands(
    model: &Model,
    view: &View,
    (side, id): (Side, InstructionId),
    code: &mut Vec<CodeRun>,
) -> Vec<ValueOperand> {
    let mut operands = Vec::new();
    let Some(followed) = Followed::of(model) else { return operands };
    if side == Side::After && model.settings.assembly.get() && view.shown.has_assembly() {
        return operands;
    }
    let focus = Focus::of(model);
    let exact = tokens(view.function(side)[id].text(), Detail::Exact);
    let mut registers = exact.filter(|&(kind, _)| kind == TokenKind::Register).map(|(_, token)| token);
    let mut is_result = true;
    for (kind, text) in std::mem::take(code) {
        is_result &= kind != TokenKind::Opcode;
        if kind != TokenKind::Register {
            code.push((kind, text));
            continue;
        }
        for part in text.split_inclusive(' ') {
            let (register, separator) = part.split_at(part.trim_end_matches([',', ' ']).len());
            if !register.is_empty() {
                let token = registers.next().unwrap_or_default();
                if let Some(value) = value_of(&followed, (side, id), token, is_result) {
                    let is_lit = focus.as_ref().is_some_and(|focus| focus.names.contains(&value));
                    operands.push(ValueOperand { run: code.len(), value, is_lit });
                }
                code.push((kind, register.to_owned()));
            }
            if !separator.is_empty() {
                code.push((kind, separator.to_owned()));
            }
        }
    }
    operands
}

fn value_of(
    followed: &Followed,
    (side, id): (Side, InstructionId),
    token: &str,
    is_result: bool,
) -> Option<String> {
    let Some(physical) = token.strip_prefix('$') else {
        let name = token.split('.').next()?;
        return followed.whole(name).map(|_| name.to_owned());
    };
    if side != Side::After {
        return None;
    }
    let lives = followed.here()?;
    Some(lives.life(lives.value_in(id, physical, is_result)?).name.clone())
}

pub fn life_gutter(model: &Model, view: &View, index: usize, side: Side) -> Option<LifeGutter> {
    let (followed, focus) = (Followed::of(model)?, Focus::of(model)?);
    let (lives, course, row) = (followed.here()?, focus.course.as_ref()?, &view.rows[index]);
    let roles = focus.roles(lives, row, side);
    let mut label = roles.iter().map(|&role| short_name(role)).collect::<Vec<_>>().join(", ");
    if side == Side::Before {
        return (!label.is_empty()).then_some(LifeGutter { label, bars: Vec::new() });
    }
    let times = times_of(lives, view, index);
    let bars = [true, false].map(|is_register| {
        let rows = course.rows.iter().filter(|row| row.kind.is_register() == is_register);
        times.map_or_else(Bar::default, |times| bar(rows, times))
    });
    if !label.is_empty() {
        // The code names the register already, but not one that is still virtual.
        let is_virtual =
            row.instruction(side).is_some_and(|id| view.function(side)[id].has_virtual_register());
        let shown = if roles.contains(&Role::Store) { &bars[1] } else { &bars[0] };
        if is_virtual && !shown.places.is_empty() && !shown.places.starts_with('%') {
            label = format!("{label} {}", shown.places);
        }
    }
    Some(LifeGutter { label, bars: bars.into() })
}

fn short_name(role: Role) -> &'static str {
    if role == Role::Definition { "def" } else { role.name() }
}

/// A label or a new debug instruction has the time at which the next instruction reads.
fn times_of(lives: &Lives, view: &View, index: usize) -> Option<[u32; 2]> {
    let own_times =
        |row: &PaneRow| lives.times(row.instruction(Side::After).or(row.instruction(Side::Before))?);
    let row = &view.rows[index];
    let mut rest = view.rows[index..].iter().take_while(|next| next.block == row.block);
    own_times(row).or_else(|| Some([rest.find_map(own_times)?[0]; 2]))
}

fn bar<'a>(rows: impl Iterator<Item = &'a CourseRow>, times: [u32; 2]) -> Bar {
    let (mut bar, mut places) = (Bar::default(), Vec::new());
    for row in rows {
        let [reads, writes] = times.map(|time| row.holds(time));
        if reads || writes {
            bar.holds = [bar.holds[0] || reads, bar.holds[1] || writes];
            places.push(row.place.as_str());
        }
    }
    Bar { places: places.join(", "), ..bar }
}
