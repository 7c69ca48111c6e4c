//! Takes a text as far through the engine as it will go. Errors are fine; panics are the findings.
//!
//! Choices that a user would make (strategy, step, algorithm) are drawn from the text's length, so
//! that a text is a whole reproducer.

use std::sync::Arc;

use fastrand::Rng;
use spillscope_core::check;
use spillscope_core::engine::{Document, Input, Shown};
use spillscope_core::mir::Function;
use spillscope_core::regalloc::Algorithm;
use spillscope_core::report::Table;
use spillscope_core::targets::compare::{Cost, Named, difference};
use spillscope_core::teach::course::{Lesson, settings};
use spillscope_core::teach::pictures::Picture;
use spillscope_core::teach::{self, Annotations, CompiledProgram};
use spillscope_core::view::fold::PaneLines;
use spillscope_core::view::text::Detail;
use spillscope_core::view::work::{Settings, Work};
use spillscope_core::view::{CellStyle, PaneRow, Side, View, drawing, storage};
use spillscope_core::{Options, Session};

use super::NEXT_FILE;

/// Of a longer list of functions, rows or steps, this many are tried.
const SAMPLE: usize = 6;

pub fn mir(text: &str) -> usize {
    let (mut rng, options) = (chooser(text), Options::default());
    if let Some((before, after)) = text.split_once(NEXT_FILE) {
        _ = check::verify(before, after, &options);
    } else if let Ok(session) = Session::open(text, options) {
        for index in sample(&mut rng, session.module.functions().len()) {
            lower(&session, index, &mut rng);
        }
    }
    files(text)
}

/// One file of any kind, or two.
pub fn files(text: &str) -> usize {
    open(text.split(NEXT_FILE).map(|file| Input::new("", file)).collect(), &mut chooser(text))
}

pub fn teaching(text: &str) -> usize {
    let mut rng = chooser(text);
    let Ok(lesson) = Lesson::read(text, &[]) else { return program(text, &Settings::new(), &mut rng) };
    _ = lesson.check(lesson.solution(), &Settings::new());
    lesson.work("").map_or(0, |opened| work(&opened, &mut rng))
}

/// A link's fragment, the JSON inside one, or an exported trace.
pub fn stored(text: &str) -> usize {
    let Some(opened) = Work::from_fragment(text).ok().or_else(|| Work::from_json(text)) else {
        return files(text);
    };
    if let Ok(fragment) = opened.to_fragment() {
        assert_eq!(Work::from_fragment(&fragment).as_ref(), Ok(&opened));
    }
    work(&opened, &mut chooser(text))
}

fn chooser(text: &str) -> Rng {
    Rng::with_seed(text.len() as u64)
}

fn sample(rng: &mut Rng, count: usize) -> Vec<usize> {
    rng.choose_multiple(0..count, SAMPLE)
}

fn work(work: &Work, rng: &mut Rng) -> usize {
    let programs: usize =
        work.files.iter().take(1).map(|file| program(&file.text, &work.settings, rng)).sum();
    programs + open(work.files.clone(), rng)
}

fn lower(session: &Session, index: usize, rng: &mut Rng) {
    let source = &session.module.functions()[index];
    let Ok(function) = source.read() else { return };
    assert_eq!(function.to_string(), source.text.as_str(), "reading and printing changed the text");
    let Some(about) = session.config(&function).target.map(|target| target.about()) else { return };
    let options = Options {
        strategy: rng.choice(about.strategies).map(|strategy| strategy.name.to_owned()),
        cpu: rng.choice(about.cpus).filter(|_| rng.bool()).map(|&cpu| cpu.to_owned()),
        features: rng.choice(about.features).filter(|_| rng.bool()).map(|&(_, list)| list.to_owned()),
        pass: rng.choice(about.passes).filter(|_| rng.u8(..4) == 0).map(|pass| pass.name.to_owned()),
        ..Options::default()
    };
    let other = Session::new(session.module.clone(), options).lower_function(function.clone());
    let Ok(today) = session.lower_function(function) else { return };
    let printed = today.trace.after.to_string();
    if session.module.functions().len() == 1 {
        let whole = session.lower_all().expect("what lowers with a trace lowers without");
        assert!(whole.output.contains(&printed), "lowering without a trace gives other code");
    }
    if let Err(error) = Function::read(printed.into(), 1) {
        panic!("the lowered function cannot be read: {error}");
    }
    if let Ok(other) = other {
        Cost::of(&other.trace);
        let [left, right] = [&today, &other].map(|side| Named { title: "", trace: &side.trace });
        difference(left, right);
    }
}

fn open(inputs: Vec<Input>, rng: &mut Rng) -> usize {
    let Ok(document) = Document::open(inputs, Options::default()) else { return 0 };
    let mut count = 0;
    for index in sample(rng, document.names.len()) {
        let pass = rng.choice(0..document.passes(index).len());
        document.journeys(index);
        Table::of_comparisons(&[document.comparison(index)]).csv();
        if let Ok(shown) = document.show(index, pass) {
            show(shown, rng);
            count += 1;
        }
    }
    count
}

fn show(shown: Shown, rng: &mut Rng) {
    Table::of_slots(&shown.report()).markdown();
    prove(&shown, rng);
    if rng.u8(..8) == 0 {
        _ = Document::open(vec![Input::new("", shown.export())], Options::default());
    }
    if let Some(target) = shown.config().target {
        target.summary(&shown.trace.before, shown.config());
    }
    let step = rng.usize(..=4 * shown.trace.decisions.len());
    let view = View::new(Arc::new(shown));
    draw(view.at_step(step).as_ref().unwrap_or(&view), rng);
}

fn prove(shown: &Shown, rng: &mut Rng) {
    let Some(mut checker) = shown.checker() else { return };
    let report = checker.finish();
    if let Some(mut execution) = checker.execution() {
        execution.follow(report.findings.first().map_or(&[], |finding| &finding.path));
        let steps = rng.usize(..=execution.len());
        _ = (execution.site(steps), execution.branch(steps), execution.holdings(steps, SAMPLE));
    }
}

fn draw(view: &View, rng: &mut Rng) {
    let lines = PaneLines::fold(&view.rows.iter().map(PaneRow::importance).collect::<Vec<_>>(), &[]);
    let room = if rng.bool() { storage::PictureWidth::Wide } else { storage::PictureWidth::Phone };
    _ = (
        view.summary(),
        view.scroll_marks(&lines),
        drawing::storage(&storage::shelves(&view.slots, room), room),
    );
    for slot in &view.slots {
        _ = (slot.location(), slot.size(), slot.name(), slot.usage());
    }
    for index in sample(rng, view.rows.len()) {
        let detail = [Detail::Compact, Detail::Complete, Detail::Exact][rng.usize(..3)];
        let style = CellStyle { detail, assembly: rng.bool() };
        _ = [Side::Before, Side::After].map(|side| view.cell(index, side, style));
        _ = (view.reasons(&view.rows[index]), view.describe_untouched(&view.rows[index]));
    }
}

fn program(source: &str, chosen: &Settings, rng: &mut Rng) -> usize {
    let targets: Vec<_> = teach::machines().map(|machine| machine.name).collect();
    let random = teach::Options {
        target: targets[rng.usize(..targets.len())].to_owned(),
        registers: rng.usize(2..7),
        algorithm: Algorithm::ALL[rng.usize(..Algorithm::ALL.len())],
        callee_saved: rng.bool(),
        rematerialize: rng.bool(),
        share_slots: rng.bool(),
        ..teach::Options::default()
    };
    let options = settings::options(chosen).ok().filter(|_| !chosen.is_empty()).unwrap_or(random);
    let Ok(compiled) = CompiledProgram::new(source, &options.target) else { return 0 };
    Annotations::new(&compiled);
    let Ok(allocation) = compiled.allocate(&options) else { return 0 };
    for allocated in &allocation.functions {
        for step in sample(rng, allocated.steps.len()) {
            Picture::new(allocated, step).draw(None);
        }
    }
    let listing = allocation.lower().expect("the allocator's own code is lowered");
    if let Ok(arguments) = settings::arguments(chosen, &compiled.program.signatures[0])
        && let Ok((expected, _)) = compiled.interpret(0, &arguments)
    {
        let run = allocation.run(&listing, 0, &arguments, usize::MAX).expect("the lowered code runs");
        assert_eq!(run.outcome, Some(expected), "the lowered code computes something else");
    }
    show(listing.lowerings[0].clone().into(), rng);
    allocation.functions.len()
}
