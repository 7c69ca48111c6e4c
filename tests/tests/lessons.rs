//! Every lesson loads, every link in it leads somewhere, and the engine can answer its question.

use spillscope_core::teach::course::markdown::{Inline, TextBlock};
use spillscope_core::teach::course::{Lesson, settings};
use spillscope_core::teach::{self, language};
use spillscope_core::view::work::Work;
use spillscope_tests::{files_under, path, read};

/// What the allocator says at the step that the settings name, if they name one.
fn sentence(work: &Work) -> Option<String> {
    let text = &work.files[0].text;
    if !language::is_source(text) {
        assert!(spillscope_core::lower(text.clone(), &Default::default()).unwrap().errors.is_empty());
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

#[test]
fn links_lead_to_what_their_lessons_say() {
    let mut sentences = Vec::new();
    for file in files_under(&path("../static/lessons"), "md") {
        let lesson = Lesson::read(&read(&file)).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        assert!(lesson.solve().is_ok() && !lesson.hint.is_empty() && !lesson.explanation.is_empty());
        let links = [""].into_iter().chain(lesson.text.iter().chain(&lesson.question).flat_map(actions));
        sentences.extend(links.filter_map(|changes| sentence(&lesson.work(changes).unwrap())));
    }
    let expected = [
        "line 2: too few registers",
        "No register is free for d. a is spilled",
        "A new round",
        "r and s are joined by a copy",
        "Every node left has as many neighbours as registers",
        "was a potential spill",
        "No register is free for t. k is the victim",
    ];
    assert_eq!(sentences.len(), expected.len(), "{sentences:#?}");
    for (sentence, expected) in sentences.iter().zip(expected) {
        assert!(sentence.contains(expected), "{sentence}");
    }
}

/// The changes that each link in the block makes.
fn actions(block: &TextBlock) -> impl Iterator<Item = &str> {
    let lines = match block {
        TextBlock::Paragraph(parts) | TextBlock::Heading(parts) => std::slice::from_ref(parts),
        TextBlock::List(items) => items,
    };
    lines
        .iter()
        .flatten()
        .filter_map(|part| if let Inline::Action(_, changes) = part { Some(&**changes) } else { None })
}
