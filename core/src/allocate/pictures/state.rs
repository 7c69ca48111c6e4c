//! A run in words, and the machine's registers and slots as HTML.

use crate::allocate::code::{Class, join};
use crate::allocate::interpret::{Argument, Lanes, Outcome};
use crate::allocate::machine::{JUNK, Run};
use crate::allocate::{Allocation, Compiled};
use crate::mir::FrameIndex;
use crate::view::markup::{badge, escape};

impl Compiled {
    /// `returns 7 and leaves a = 1, 2`, for a run of the first function on `arguments`.
    pub fn describe(&self, arguments: &[Argument], outcome: &Outcome) -> String {
        let mut text =
            format!("returns {}", join(&outcome.results[..self.backend.threads().count()], i32::to_string));
        for ((parameter, before), after) in
            self.program.signatures[0].parameters.iter().zip(arguments).zip(&outcome.arguments)
        {
            if let Argument::Array(elements) = after
                && before != after
            {
                text += &format!(" and leaves {} = {}", parameter.name, join(elements, i32::to_string));
            }
        }
        text
    }
}

impl Run {
    pub fn html(&self, allocation: &Allocation) -> String {
        let allocated = &allocation.functions[self.function];
        let mut html = String::new();
        let names = Class::ALL.iter().flat_map(|&class| &allocated.banks.of(class).names);
        for (name, lanes) in names.zip(&self.registers) {
            html += &format!("<div><span class=\"tok-register\">{name}</span>{}</div>", contents(lanes));
        }
        for ((slot, lanes), index) in allocated.slots.iter().zip(&self.slots).zip(0..) {
            let (badge, names) = (badge(FrameIndex(index)), escape(&slot.values.join(" ")));
            html += &format!(
                "<div data-frame-index=\"{index}\">{badge}<span class=\"muted\">{names}</span>{}</div>",
                contents(lanes)
            );
        }
        html
    }
}

/// One number if every thread agrees, and a dash for what holds nothing.
fn contents(lanes: &Lanes) -> String {
    let distinct = if lanes.iter().all(|lane| *lane == lanes[0]) { &lanes[..1] } else { lanes };
    format!(
        "<b>{}</b>",
        join(distinct, |&word| if word as u32 == JUNK { "–".to_owned() } else { word.to_string() })
    )
}
