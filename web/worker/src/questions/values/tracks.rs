//! Two pictures with a row for each place and the code from left to right: one value's whole life, and the
//! chart of all values around the selected instruction. Positions are percentages of the width.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::life::{CourseRow, Lives, Occupant, Role};
use spillscope_core::engine::{FrameIndex, InstructionId};
use spillscope_core::teach::drawings::shorten;
use spillscope_core::view::text::{Detail, spelled};
use spillscope_core::view::{Side, View, counted};

use super::{Focus, Followed};
use crate::Model;
use crate::questions::Question;

/// More would hold up the page.
const MOST_CHART_ROWS: usize = 300;
const MOST_COURSE_ROWS: usize = 40;
/// What is closer than this cannot be told apart, and is drawn as one.
const FINEST: f32 = 0.6;
/// How many lines are named above a life.
const LANDMARKS: usize = 5;
const LONGEST_TITLE: usize = 120;

#[derive(Serialize, Deserialize)]
pub struct Tracks {
    pub caption: String,
    pub columns: Vec<Column>,
    /// From where to where the selected instruction is.
    pub cursor: Option<[f32; 2]>,
    pub rows: Vec<Track>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Column {
    pub at: f32,
    pub instruction: InstructionId,
    pub line: u32,
    pub title: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Track {
    pub place: String,
    /// `register`, `spilled` or `context`.
    pub class: String,
    pub slot: Option<FrameIndex>,
    pub stretches: Vec<Stretch>,
    pub ticks: Vec<Tick>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stretch {
    pub span: [f32; 2],
    pub label: String,
    pub value: Option<String>,
    pub is_lit: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tick {
    pub at: f32,
    /// A role's name, or `call`.
    pub role: String,
    pub instruction: InstructionId,
    pub line: u32,
}

/// The times that a picture shows.
#[derive(Clone, Copy)]
struct Axis {
    first: u32,
    count: u32,
}

impl Axis {
    fn at(self, time: f32) -> f32 {
        100.0 * (time - self.first as f32) / self.count as f32
    }

    fn span(self, [from, to]: [u32; 2]) -> [f32; 2] {
        [self.at(from as f32), self.at(to as f32 + 1.0)]
    }

    fn has(self, time: u32) -> bool {
        (self.first..self.first + self.count).contains(&time)
    }
}

/// Whether the pass on screen allocates registers, and so has these pictures.
#[derive(Serialize, Deserialize)]
pub struct AskAllocates;

impl Question for AskAllocates {
    type Answer = ();

    fn answer(&self, model: &Model) -> Option<()> {
        Followed::of(model)?.here().map(|_| ())
    }
}

#[derive(Serialize, Deserialize)]
pub struct AskCourse;

impl Question for AskCourse {
    /// Or why there is no picture.
    type Answer = Result<Tracks, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let (followed, view) = (Followed::of(model)?, model.view()?);
        let lives = followed.here()?;
        let Some(focus) = Focus::of(model) else {
            let hint = "Click a register in either pane, or a slot, to see the life of its value.";
            return Some(Err(lives.caveat.clone().unwrap_or_else(|| hint.to_owned())));
        };
        let (title, course) = (followed.all.life(focus.root)?.title(), focus.course.as_ref()?);
        let times = || course.rows.iter().flat_map(|row| row.stretches.iter().flatten().copied());
        let (Some(first), Some(last)) = (times().min(), times().max()) else {
            return Some(Err(format!("{title} has no known place in this pass.")));
        };
        let last_column = lives.columns().len().checked_sub(1)? as u32;
        let (first, last) = ((first / 2).min(last_column), (last / 2).min(last_column));
        let axis = Axis { first: 2 * first, count: 2 * (last - first + 1) };
        let picture = Picture { view: &view, lives, axis };

        let mut caption = format!("Where {title} is, from its first instruction to its last.");
        if course.rows.len() > MOST_COURSE_ROWS {
            caption += &format!(" These are {MOST_COURSE_ROWS} of its {} places.", course.rows.len());
        }
        // Slots and lanes come last, and are kept.
        let shown = &course.rows[course.rows.len().saturating_sub(MOST_COURSE_ROWS)..];
        let mut rows: Vec<Track> = shown.iter().map(|row| picture.place(row)).collect();
        rows.extend(picture.context(&course.calls));
        let mut landmarks: Vec<u32> =
            (0..LANDMARKS as u32).map(|at| first + at * (last - first) / (LANDMARKS as u32 - 1)).collect();
        landmarks.dedup();
        let columns = landmarks.into_iter().map(|position| picture.column(position)).collect();
        let cursor = selected(model).and_then(|id| lives.times(id)).filter(|times| axis.has(times[0]));
        Some(Ok(Tracks { caption, columns, cursor: cursor.map(|times| axis.span(times)), rows }))
    }
}

/// With this many instructions.
#[derive(Serialize, Deserialize)]
pub struct AskChart(pub usize);

impl Question for AskChart {
    /// Or why there is no picture.
    type Answer = Result<Tracks, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let (followed, view, focus) = (Followed::of(model)?, model.view()?, Focus::of(model));
        let lives = followed.here()?;
        let Some(chart) = selected(model).and_then(|id| lives.chart(id, self.0)) else {
            return Some(Err("Select an instruction to see what is in each register around it.".to_owned()));
        };
        let first = lives.times(chart.columns[0])?[0];
        let picture =
            Picture { view: &view, lives, axis: Axis { first, count: 2 * chart.columns.len() as u32 } };
        let stretch = |occupant: &Occupant| {
            let life = occupant.value.map(|value| lives.life(value));
            Stretch {
                span: picture.axis.span([first + occupant.from, first + occupant.to]),
                label: life.map(|life| life.title()).unwrap_or_default(),
                value: life.map(|life| life.name.clone()),
                is_lit: life
                    .zip(focus.as_ref())
                    .is_some_and(|(life, focus)| focus.names.contains(&life.name)),
            }
        };
        let mut rows = Vec::new();
        for row in chart.rows.iter().take(MOST_CHART_ROWS) {
            let mut stretches: Vec<Stretch> = row.occupants.iter().map(stretch).collect();
            // Where two share a register, the one on top is the one that says more.
            stretches.sort_by_key(|stretch| (stretch.is_lit, stretch.value.is_some()));
            let (place, class) = (row.place.clone(), class(row.kind.is_register()));
            rows.push(Track { place, class, slot: row.kind.slot(), stretches, ticks: Vec::new() });
        }
        let mut caption =
            "Who is where, by line of the After pane. Hatched: fixed before this pass.".to_owned();
        if chart.rows.len() > MOST_CHART_ROWS {
            caption += &format!(" {} left out.", counted(chart.rows.len() - MOST_CHART_ROWS, "row"));
        }
        if let Some(caveat) = &lives.caveat {
            caption += &format!(" {caveat}");
        }
        let centre = first + 2 * chart.centre as u32;
        let columns = (0..chart.columns.len() as u32).map(|at| picture.column(first / 2 + at)).collect();
        Some(Ok(Tracks { caption, columns, cursor: Some(picture.axis.span([centre, centre + 1])), rows }))
    }
}

/// The selected instruction, or the first of the selected block.
fn selected(model: &Model) -> Option<InstructionId> {
    let view = model.view()?;
    let mut rows = view.rows.get(model.settings.selected.get()?..)?.iter();
    rows.find_map(|row| row.instruction(Side::After).or(row.instruction(Side::Before)))
}

fn class(is_register: bool) -> String {
    if is_register { "register" } else { "spilled" }.to_owned()
}

struct Picture<'a> {
    view: &'a View,
    lives: &'a Lives,
    axis: Axis,
}

impl Picture<'_> {
    fn column(&self, position: u32) -> Column {
        let (instruction, after) = (self.lives.columns()[position as usize], &self.view.shown.trace.after);
        Column {
            at: self.axis.at(2.0 * position as f32 + 1.0),
            instruction,
            line: after.line_of(instruction),
            title: shorten(&spelled(after[instruction].text(), Detail::Compact), LONGEST_TITLE),
        }
    }

    fn place(&self, row: &CourseRow) -> Track {
        let mut ticks = Vec::new();
        // Uses are the most and say the least, so the others are drawn over them.
        for role in [Role::Use, Role::Copy, Role::Definition, Role::Remake, Role::Store, Role::Reload] {
            let times = row.marks.iter().filter(|mark| mark.1 == role).map(|mark| mark.0);
            ticks.extend(self.ticks(times, role.name()));
        }
        Track {
            place: row.place.clone(),
            class: class(row.kind.is_register()),
            slot: row.kind.slot(),
            stretches: self.stretches(row.stretches.iter().copied()),
            ticks,
        }
    }

    /// A row for the calls and loops on the way, if there are any.
    fn context(&self, calls: &[u32]) -> Option<Track> {
        let Axis { first, count } = self.axis;
        let step = ((count as f32 * FINEST / 100.0) as u32).max(1);
        let is_in_loop = |&time: &u32| {
            let block = self.view.shown.trace.after.block_of(self.lives.columns()[time as usize / 2]);
            block.is_some_and(|block| self.view.loop_depth(block) > 0)
        };
        let looping = (first..first + count).step_by(step as usize).filter(is_in_loop);
        let stretches = self.stretches(looping.map(|time| [time, (time + step).min(first + count) - 1]));
        let ticks = self.ticks(calls.iter().copied(), "call");
        let place = match (stretches.is_empty(), ticks.is_empty()) {
            (true, true) => return None,
            (true, false) => "calls",
            (false, true) => "loops",
            (false, false) => "loops, calls",
        };
        Some(Track { place: place.to_owned(), class: "context".to_owned(), slot: None, stretches, ticks })
    }

    fn stretches(&self, ranges: impl Iterator<Item = [u32; 2]>) -> Vec<Stretch> {
        let mut stretches: Vec<Stretch> = Vec::new();
        for span in ranges.map(|times| self.axis.span(times)) {
            match stretches.last_mut() {
                Some(last) if span[0] - last.span[1] < FINEST / 2.0 => last.span[1] = span[1],
                _ => stretches.push(Stretch { span, ..Stretch::default() }),
            }
        }
        stretches
    }

    fn ticks(&self, times: impl Iterator<Item = u32>, role: &str) -> Vec<Tick> {
        let mut ticks: Vec<Tick> = Vec::new();
        for time in times.filter(|&time| self.axis.has(time)) {
            let (at, instruction) =
                (self.axis.at(time as f32 + 0.5), self.lives.columns()[time as usize / 2]);
            if ticks.last().is_none_or(|last| at - last.at >= FINEST) {
                let line = self.view.shown.trace.after.line_of(instruction);
                ticks.push(Tick { at, role: role.to_owned(), instruction, line });
            }
        }
        ticks
    }
}
