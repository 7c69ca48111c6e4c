//! What the page draws of an allocation: each allocator's picture at one of its steps and the plot
//! of spill traffic as SVG, and the program and the machine's state as HTML.
//!
//! Colours come from the page's styles, by class. A picture of a large function shows the part
//! around the step, so drawing costs the same whatever the size.

mod graph;
mod intervals;
mod plot;
mod source;
mod state;
mod table;

use std::fmt::{self, Write};

pub use plot::{Point, plot};
pub use source::{Annotations, SourceLine};

use super::code::{Class, Register, Value};
use super::steps::{Event, Step};
use super::{Algorithm, Allocated, Round};
use crate::view::markup::escape;

/// The height of one row of bars or of a table.
const ROW: usize = 19;
/// The colours that registers cycle through.
const COLORS: usize = 8;

impl Allocated {
    /// The picture after `steps[step]`. `edge` is one of the interference graph's to stress.
    pub fn picture(&self, algorithm: Algorithm, step: usize, edge: Option<usize>) -> String {
        let scene = Scene::new(self, step);
        match algorithm {
            Algorithm::LinearScan => intervals::draw(&scene),
            Algorithm::GraphColoring => graph::draw(&scene, edge),
            Algorithm::NextUse => table::draw(&scene),
        }
    }

    /// The step to show first: the first choice of a victim, or else the last step.
    pub fn opening_step(&self) -> usize {
        self.next_decisive_step(0)
    }

    /// The first step from `first` on at which a value gives way, or else the last step.
    pub fn next_decisive_step(&self, first: usize) -> usize {
        let decisive = |&index: &usize| {
            matches!(
                self.steps[index].event,
                Event::Victim(_) | Event::Clobbered { .. } | Event::ActualSpill { .. }
            )
        };
        (first..self.steps.len()).find(decisive).unwrap_or(self.steps.len() - 1)
    }
}

/// What has happened to a value so far in a round.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Waiting,
    Merged(Value),
    Stacked { potential: bool },
    In(Register),
    Spilled,
}

struct Scene<'a> {
    allocated: &'a Allocated,
    round: &'a Round,
    /// This round's steps, up to and including the current one.
    steps: &'a [Step],
    step: &'a Step,
    statuses: Vec<Status>,
    /// The value that the current step is about.
    subject: Option<Value>,
}

impl<'a> Scene<'a> {
    fn new(allocated: &'a Allocated, step: usize) -> Self {
        let steps = &allocated.steps[..=step.min(allocated.steps.len() - 1)];
        let step = &steps[steps.len() - 1];
        let (round, steps) = (
            &allocated.rounds[step.round],
            &steps[steps.partition_point(|earlier| earlier.round < step.round)..],
        );
        let (mut statuses, mut subject) = (vec![Status::Waiting; round.code.variables.len()], None);
        for step in steps {
            let (value, status) = match &step.event {
                Event::Assign { value, register, .. } | Event::Color { value, register, .. } => {
                    let class = round.code.variable(Value(value.id)).class;
                    (value, Status::In(Register { class, index: register.id as u8 }))
                }
                Event::Clobbered { value } | Event::ActualSpill { value } => (value, Status::Spilled),
                Event::Victim(choice) if choice.needed_by.is_some() => {
                    (&choice.victim().value, Status::Spilled)
                }
                Event::Victim(choice) => (&choice.victim().value, Status::Stacked { potential: true }),
                Event::Simplify { value, .. } => (value, Status::Stacked { potential: false }),
                Event::Coalesce { kept, merged, .. } => (merged, Status::Merged(Value(kept.id))),
                _ => {
                    subject = None;
                    continue;
                }
            };
            statuses[value.id as usize] = status;
            subject = Some(Value(value.id));
        }
        Self { allocated, round, steps, step, statuses, subject }
    }

    fn status(&self, value: Value) -> Status {
        self.statuses[value.index()]
    }

    fn name(&self, value: Value) -> &str {
        &self.round.code.variable(value).name
    }

    fn register_name(&self, register: Register) -> &str {
        &self.allocated.banks.of(register.class).names[usize::from(register.index)]
    }

    /// Every register on offer, scalar ones first.
    fn registers(&self) -> impl Iterator<Item = Register> {
        let of = |class| {
            (0..self.allocated.banks.of(class).numbers.len() as u8)
                .map(move |index| Register { class, index })
        };
        Class::ALL.into_iter().flat_map(of)
    }

    fn color(&self, register: Register) -> String {
        let before = register.class as usize * self.allocated.banks.of(Class::Scalar).numbers.len();
        format!("held color-{}", (before + usize::from(register.index)) % COLORS)
    }

    /// The attribute that ties a spilled value to its slot in the rest of the page.
    fn slot_attribute(&self, value: Value) -> String {
        let slot = self.allocated.slot_of(self.name(value));
        slot.map(|slot| format!(" data-frame-index=\"{}\"", slot.0)).unwrap_or_default()
    }
}

#[derive(Default)]
struct Svg(String);

impl Svg {
    /// Makes `write!` work without a result.
    fn write_fmt(&mut self, markup: fmt::Arguments) {
        _ = self.0.write_fmt(markup);
    }

    /// Text whose middle is at height `y`.
    fn text(&mut self, class: &str, x: usize, y: usize, text: &str) {
        write!(self, r#"<text class="{class}" x="{x}" y="{}">{}</text>"#, y + 4, escape(text));
    }

    /// A box whose middle is at height `y`.
    fn bar(&mut self, class: &str, x: usize, y: usize, width: usize) {
        write!(self, r#"<rect class="{class}" x="{x}" y="{}" width="{width}" height="16" rx="4"/>"#, y - 8);
    }

    fn line(&mut self, class: &str, from: (usize, usize), to: (usize, usize)) {
        write!(self, r#"<path class="{class}" d="M{} {}L{} {}"/>"#, from.0, from.1, to.0, to.1);
    }

    fn finish(self, name: &str, label: &str, width: usize, height: usize) -> String {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="teach-picture" data-picture="{name}" role="img" aria-label="{}" viewBox="0 0 {width} {height}" style="--width:{width}">{}</svg>"#,
            escape(label),
            self.0
        )
    }
}

/// At most `length` characters of a name.
pub(super) fn shorten(name: &str, length: usize) -> String {
    match name.chars().count() <= length {
        true => name.to_owned(),
        false => name.chars().take(length.saturating_sub(1)).chain(['…']).collect(),
    }
}
