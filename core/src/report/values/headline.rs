//! The sentences that say which variables cost most, where, and why.

use super::wording::{capitalised, place, registers, separator, times};
use super::{ConstraintKind, Headline, Mention, Naming, SpilledVariable, costliest_first};
use crate::listing::Direction;
use crate::report::{Access, Analysis, Report, counted};

/// For three names, or two descriptions. Further variables are only counted.
const ROOM: i32 = 6;
/// Less than this is rounded to nothing.
const LEAST_COUNT: f64 = 0.005;

#[derive(Default)]
struct Sentences(Vec<(String, Option<Mention>)>);

pub(super) fn headline(analysis: &Analysis, report: &Report) -> Option<Headline> {
    report.summary.cost.value()?;
    let all = || report.slots.iter().flat_map(|slot| &slot.accesses).filter(|it| it.value.variable.is_some());
    let header_of = |access: &Access| report.blocks[access.site.block as usize].loop_header;
    let loops =
        costliest_first(all().filter_map(|access| Some((header_of(access)?, access.weighted_cost()))));
    let loop_header = loops
        .first()
        .copied()
        .filter(|&header| all().any(|it| header_of(it) == Some(header) && it.frequency > 0.0));
    let accesses: Vec<&Access> =
        all().filter(|access| loop_header.is_none() || header_of(access) == loop_header).collect();
    let mut variables = costliest_first(
        accesses.iter().filter_map(|access| Some((access.value.variable?, access.weighted_cost()))),
    );
    let costliest = &report.variables[*variables.first()? as usize];

    let mut sentences = Sentences::default();
    let is_one = variables.len() == 1;
    sentences.name(report, &mut variables);
    sentences.say(if is_one { " is " } else { " are " });
    let in_a_trip = |access: &Access| match (access.site.block as usize, loop_header) {
        // In an excerpt, only a comment may tell of the loop.
        (block, Some(header)) if analysis.loops.innermost(block).is_none() => {
            access.frequency / report.blocks[header as usize].frequency
        }
        (_, None) if report.summary.is_excerpt => access.frequency,
        (block, _) => analysis.frequencies().in_a_trip(block),
    };
    let traffic = traffic(&accesses, in_a_trip);
    let is_rare = traffic.is_empty();
    sentences.say(if is_rare { "spilled only on rare paths" } else { &traffic });
    match loop_header {
        Some(header) => {
            sentences.say(if is_rare { " of " } else { " each trip of " });
            let site = analysis.loop_site(header as usize);
            let at = site
                .source
                .map_or_else(|| report.blocks[header as usize].id.to_string(), |it| it.to_string());
            sentences.link(format!("the loop at {}", at.trim_start_matches('%')), Mention::Loop(header));
        }
        None if is_rare => {}
        None if report.summary.is_excerpt => sentences.say(" in these lines"),
        None if report.blocks.iter().any(|block| block.loop_depth > 0) => {
            sentences.say(" a call, outside every loop")
        }
        None => sentences.say(" a call"),
    }
    sentences.say(".");
    sentences.explain(report, costliest, is_one);
    let pieces = sentences.0;
    Some(Headline {
        text: pieces.iter().map(|(text, _)| text.as_str()).collect(),
        variables,
        loop_header,
        pieces,
    })
}

/// `reloaded 44 times and stored twice`, without what almost never happens.
fn traffic(accesses: &[&Access], in_a_trip: impl Fn(&Access) -> f64) -> String {
    let clause = |(direction, verb)| {
        let going = accesses.iter().filter(|access| access.direction == direction);
        let count = going.map(|access| in_a_trip(access)).sum::<f64>();
        (count >= LEAST_COUNT).then(|| format!("{verb} {}", times(count)))
    };
    let clauses =
        [(Direction::Reload, "reloaded"), (Direction::Store, "stored")].into_iter().filter_map(clause);
    clauses.collect::<Vec<_>>().join(" and ")
}

impl Sentences {
    fn say(&mut self, text: impl Into<String>) {
        self.0.push((text.into(), None));
    }

    fn link(&mut self, text: String, mention: Mention) {
        self.0.push((text, Some(mention)));
    }

    /// Lists the first few of `variables`, and leaves only those.
    fn name(&mut self, report: &Report, variables: &mut Vec<u32>) {
        let count = variables.len();
        let variable = |number: u32| &report.variables[number as usize];
        // Descriptions are longer than names, and tell less.
        let mut room = ROOM;
        let fits = |&&number: &&u32| {
            let needed = match variable(number).naming {
                Naming::DebugInfo | Naming::Source => 2,
                Naming::Line | Naming::Argument => 3,
                Naming::Slot => ROOM,
            };
            room -= needed;
            room >= 0
        };
        variables.truncate(variables.iter().take_while(fits).count());
        let others = count - variables.len();
        let items = variables.len() + usize::from(others > 0);
        for (nth, &number) in variables.iter().enumerate() {
            let phrase = variable(number).phrase();
            self.say(separator(nth, items));
            self.link(if nth == 0 { capitalised(phrase) } else { phrase }, Mention::Variable(number));
        }
        if others > 0 {
            self.say(format!(" and {}", counted(others, "other value")));
        }
    }

    fn explain(&mut self, report: &Report, costliest: &SpilledVariable, is_alone: bool) {
        let Some(constraint) = &costliest.constraint else { return };
        let position = constraint.site.position;
        if constraint.kind == ConstraintKind::Calls {
            let subject = if is_alone { "It".to_owned() } else { capitalised(costliest.phrase()) };
            self.say(format!(" {subject} is live across "));
            self.link(format!("the call at {}", place(&constraint.site)), Mention::Position(position));
            self.say(match constraint.calls {
                1 => ".".to_owned(),
                calls => format!(" and {}.", counted(calls as usize - 1, "other")),
            });
        } else if let Some(steps) =
            report.steps.as_ref().filter(|steps| Some(steps.class) == constraint.class)
            && let Some(advice) = &steps.advice
        {
            self.say(" ");
            self.link(advice.clone(), Mention::Pressure);
        } else if let Some(pressure) = report.pressure.iter().find(|it| Some(it.class) == constraint.class)
            && let Some(limit) = &pressure.limit
        {
            let needed = registers(pressure.demand_at(position as usize), pressure.class);
            self.say(" ");
            self.link(
                format!("The code needs {needed}, and the limit is {}.", limit.registers),
                Mention::Pressure,
            );
        }
    }
}
