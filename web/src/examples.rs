//! The examples, as `static/examples/index.tsv` lists them.

use leptos::prelude::GetUntracked;
use leptos::task::spawn_local;
use spillscope_core::engine::Input;
use spillscope_core::view::work::Work;

use crate::{Page, Provenance, dom};

const INDEX: &str = include_str!("../../static/examples/index.tsv");
/// The page opens on this one, so it comes with the page. The rest are fetched when chosen.
const FIRST: (&str, &str) = ("lanes.mir", include_str!("../../static/examples/lanes.mir"));

#[derive(Clone, Copy)]
pub struct Example {
    pub name: &'static str,
    pub group: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    files: &'static str,
    settings: &'static str,
}

pub fn all() -> impl Iterator<Item = Example> {
    INDEX.lines().skip(1).map(|line| {
        let mut fields = line.split('\t');
        let [name, group, title, description, files, settings] =
            std::array::from_fn(|_| fields.next().unwrap_or_default());
        Example { name, group, title, description, files, settings }
    })
}

pub fn find(name: &str) -> Result<Example, String> {
    all().find(|example| example.name == name).ok_or(format!("There is no example called “{name}”."))
}

/// The files and settings of the example called `name`.
pub async fn load(name: &str) -> Result<Work, String> {
    let example = find(name)?;
    let mut files = Vec::new();
    for name in example.files.split(' ') {
        let text =
            if name == FIRST.0 { FIRST.1.into() } else { dom::asset(&format!("examples/{name}")).await? };
        files.push(Input { name: name.to_owned(), text });
    }
    let settings: Vec<_> =
        example.settings.split(' ').filter_map(|setting| setting.split_once('=')).collect();
    Ok(Work::new(files, &settings))
}

pub fn open(page: Page, name: &str) {
    let (name, request) = (name.to_owned(), page.request());
    spawn_local(async move {
        let work = load(&name).await;
        // The page is never left empty.
        if work.is_err() && page.opened_count.get_untracked() == 0 {
            page.answer(request, Ok(first().into()), Provenance::Supplied);
        }
        page.answer(request, work.map(Into::into), Provenance::Supplied);
    });
}

pub fn first() -> Work {
    Work::new(vec![Input { name: FIRST.0.to_owned(), text: FIRST.1.into() }], &[])
}
