//! Every lesson loads, every link in it leads somewhere, and the engine can answer its question.

use spillscope_core::teach::course::markdown::Markup;
use spillscope_core::teach::course::{Lesson, settings};
use spillscope_core::teach::{self, language};
use spillscope_core::view::work::Work;
use spillscope_tests::{files_under, path, read};

/// What the allocator says at the step that the settings name, if they name one.
fn sentence(work: &Work) -> Option<String> {
    let text = &work.files[0].text;
    if !language::is_source(text) {
        if work.files.len() == 1 {
            assert!(spillscope_core::lower(text.clone(), &Default::default()).unwrap().errors.is_empty());
        }
        return None;
    }
    let allocation = match teach::allocate(text, &settings::options(&work.settings).unwrap()) {
        Ok(allocation) => allocation,
        Err(error) => return Some(error.to_string()),
    };
    allocation.lower().unwrap();
    let arguments = settings::arguments(&work.settings, &allocation.compiled.program.signatures[0]).unwrap();
    allocation.compiled.interpret(0, &arguments).unwrap();
    let step: usize = work.settings.get("decision")?.parse().unwrap();
    (step > 0).then(|| allocation.functions[0].steps[step].event.to_string())
}

/// Each lesson's answer, and words of the step that each of its links leads to.
const EXPECTED: [(&str, &str, &[&str]); 16] = [
    ("by-hand", "2", &[]),
    ("coalescing", "1", &[]),
    ("divergence", "SI_SPILL_V32_SAVE", &[]),
    ("find-the-bug", "S_ADD_I32", &[]),
    ("frames", "3", &[]),
    ("graph-coloring", "k", &["c goes on the stack as a potential spill", "c was a potential spill"]),
    ("interference", "b, d, e", &[]),
    ("lanes", "6", &[]),
    ("linear-scan", "d", &["No register is free for d. a is spilled", "A new round"]),
    ("liveness", "x, n, r", &["line 2: too few registers"]),
    ("loops", "206", &[]),
    ("next-use", "2", &["No register is free for t. k is the victim"]),
    ("precoloring", "a, b", &[]),
    ("registers-as-memory", "2", &[]),
    ("scratch", "8200", &[]),
    ("ssa", "2", &[]),
];

#[test]
fn links_lead_to_what_their_lessons_say() {
    let files = files_under(&path("../static/lessons"), "md");
    for (index, file) in files.iter().enumerate() {
        let lesson =
            Lesson::read(&read(file), &[]).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        assert!(!lesson.hint.is_empty() && !lesson.explanation.is_empty());
        let prose = [&lesson.text, &lesson.question, &lesson.explanation].into_iter().flatten();
        let links = [""].into_iter().chain(prose.flat_map(Markup::actions));
        let sentences: Vec<String> =
            links.filter_map(|changes| sentence(&lesson.work(changes).unwrap())).collect();
        let (name, answer, expected) = EXPECTED[index];
        assert_eq!((file.file_stem().unwrap().to_str().unwrap(), lesson.solution()), (name, answer));
        assert_eq!(sentences.len(), expected.len(), "{name}: {sentences:#?}");
        for (sentence, expected) in sentences.iter().zip(expected) {
            assert!(sentence.contains(expected), "{name}: {sentence}");
        }
    }
    assert_eq!(files.len(), EXPECTED.len());
}

#[test]
fn the_ring_needs_a_third_register_unless_it_is_in_ssa_form() {
    let lesson = Lesson::read(&read(&path("../static/lessons/ssa.md")), &[]).unwrap();
    let slots = |changes| {
        let work = lesson.work(changes).unwrap();
        let allocation =
            teach::allocate(&work.files[0].text, &settings::options(&work.settings).unwrap()).unwrap();
        assert_eq!(allocation.compiled.pressure(0, teach::ValueClass::Scalar), 2);
        allocation.functions[0].slots.len()
    };
    assert_eq!([slots("algorithm=graph-coloring"), slots("algorithm=ssa")], [1, 0]);
}
