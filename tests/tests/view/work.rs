//! Links, saved work, and the excerpt in the editor.

use spillscope_core::engine::Input;
use spillscope_core::view::work::{LinkError, UNPACKED_LIMIT, Work};

fn work(text: &str) -> Work {
    Work::new(vec![Input { name: "<é>.mir".to_owned(), text: text.into() }], &[("function", "a\"b")])
}

#[test]
fn a_link_gives_back_the_work() {
    let work = work("body: |\r\n  ← \0 \\");
    assert_eq!(Work::from_fragment(&work.to_fragment().unwrap()), Ok(work));
}

#[test]
fn a_link_cut_anywhere_is_damaged() {
    let fragment = work("some text").to_fragment().unwrap();
    for cut in 0..fragment.len() {
        assert_eq!(Work::from_fragment(&fragment[..cut]), Err(LinkError::Damaged));
    }
}

#[test]
fn a_saved_file_or_a_link_gives_back_the_work_however_it_arrives() {
    let open = |name, text: &str| Work::from_files(vec![Input::new(name, text)]);
    let (saved, link) = (work("x").to_file(), work("x").to_fragment().unwrap());
    let (head, tail) = link.split_at(20);
    for text in [
        saved.clone(),
        format!("\u{feff}{saved}\r\n"),
        format!("https://example.org/?embed#{link})."),
        format!(" https://example.org/#{head}\r\n{tail}\n"),
    ] {
        assert_eq!(open("renamed.txt", &text), Ok(work("x")), "{text}");
    }
    assert_eq!(open("renamed.txt", &saved[..20]), Err(LinkError::Damaged));
    assert_eq!(open("empty.spillscope", ""), Err(LinkError::Damaged));
    assert_eq!(open("a.s", "v1.label:").unwrap().files[0].name, "a.s");
}

#[test]
fn another_version_is_named() {
    assert_eq!(Work::from_fragment("v2.AAAA"), Err(LinkError::OtherVersion(2)));
}

#[test]
fn work_that_is_too_large_gets_no_link() {
    let huge = work(&" ".repeat(UNPACKED_LIMIT));
    assert_eq!(huge.to_fragment(), Err(LinkError::TooLarge));
    let varied: String = (0..20_000u32).map(|n| n.wrapping_mul(2_654_435_761).to_string()).collect();
    assert_eq!(work(&varied).to_fragment(), Err(LinkError::TooLarge));
}
