//! Good inputs of each kind, kept small so that each try is quick.

use spillscope_core::engine::{Document, Input};
use spillscope_core::teach::{self, course::Lesson};
use spillscope_core::view::work::Work;
use spillscope_core::{Options, lower};

use super::NEXT_FILE;
use crate::sass::{Kernel, Style};
use crate::{checking, find_files, frame_users, path, programs, read};

const SMALL_BYTES: usize = 5_000;
/// Of a longer body or dump, this many lines are kept, besides labels and spill code.
const KEPT_LINES: usize = 12;

pub fn mir() -> Vec<String> {
    let mut files: Vec<String> = texts("mir").iter().map(|text| shortened(text)).collect();
    for (seed, machine) in (0..).zip(teach::machines()) {
        let options = teach::Options { target: machine.name.to_owned(), ..Default::default() };
        files.extend(
            teach::allocate(&programs::generate(seed, 8, false).source, &options).map(|it| it.emit().0),
        );
    }
    files.extend((0..8).map(|seed| frame_users::generate(seed).1));
    files.extend((0..8).map(|seed| {
        checking::functions::generate(seed, ["prologepilog", "si-lower-sgpr-spills"][seed as usize % 2])
    }));
    let pair = |before: &String| {
        Some([before, NEXT_FILE, &lower(before, &Options::default()).ok()?.output].concat())
    };
    let pairs: Vec<_> = files.iter().filter(|text| text.len() < SMALL_BYTES).filter_map(pair).collect();
    [files, pairs].concat()
}

pub fn logs() -> Vec<String> {
    texts("log").iter().flat_map(|text| [shortened(text), text.clone()]).collect()
}

pub fn assembly() -> Vec<String> {
    let (whole, short): (Vec<_>, Vec<_>) =
        texts("s").into_iter().map(|text| (text.clone(), shortened(&text))).unzip();
    let pairs = short.windows(2).map(|pair| pair.join(NEXT_FILE)).collect();
    let disassembly = find_files(&path("cases/disassembly"), "txt").iter().map(|file| read(file)).collect();
    [disassembly, whole, short, pairs].concat()
}

/// With the totals that GPU compilers print.
pub fn sass() -> Vec<String> {
    let printed =
        (0..15).map(|seed| Kernel::generate(seed).print(Style::ALL[seed as usize % Style::ALL.len()]));
    let mut files: Vec<String> = printed.collect();
    files.push(files[..2].join(NEXT_FILE));
    let others = [
        "cases/pasted/ptxas-v.txt",
        "cases/pasted/resource-remarks.txt",
        "../static/examples/particles.sass",
    ];
    files.extend(others.map(|name| read(&path(name))));
    files
}

pub fn teaching() -> Vec<String> {
    let programs = (0..12).map(|seed| programs::generate(seed, 8, seed % 3 == 0).source);
    lessons().into_iter().chain(texts("tac")).chain(programs).collect()
}

pub fn stored() -> Vec<String> {
    let small = mir().into_iter().filter(|text| text.len() < SMALL_BYTES / 2).chain(assembly().pop());
    let inputs = |text: String| text.split(NEXT_FILE).map(|file| Input::new("a", file)).collect();
    let export =
        |text| Some(Document::open(inputs(text), Options::default()).ok()?.show(0, None).ok()?.export());
    let works = lessons().into_iter().filter_map(|text| Lesson::read(&text, &[]).ok()?.work("").ok());
    let links = works.flat_map(|work: Work| [work.to_json(), work.to_fragment().unwrap_or_default()]);
    small.filter_map(export).chain(links).collect()
}

fn lessons() -> Vec<String> {
    find_files(&path("../static/lessons"), "md").iter().map(|file| read(file)).collect()
}

/// Without the expectations of file tests.
fn texts(extension: &str) -> Vec<String> {
    let folders = ["../static", "cases/reports", "faults", "files", "imports", "sources"];
    let files = folders.into_iter().flat_map(|folder| find_files(&path(folder), extension));
    files.map(|file| read(&file).split("# EXPECT").next().unwrap_or_default().to_owned()).collect()
}

/// Drops arithmetic, and all but the first spills, from a long file.
fn shortened(text: &str) -> String {
    let has = |line: &str, words: &[&str]| words.iter().any(|word| line.contains(word));
    let (mut spills, mut others) = (0, 0);
    let is_kept = |line: &&str| {
        let is_code = line.contains(" = ") && !line.starts_with(['!', 'a', 't'])
            || line.starts_with('\t') && line.contains(", ") && !line.starts_with("\t.");
        if has(line, &["name:", "# Machine code", "@function"]) && !line.starts_with(' ') {
            (spills, others) = (0, 0);
        }
        if has(line, &["%stack.", " Spill", " Reload", "lane_b32"]) {
            spills += 1;
            spills <= 2 * KEPT_LINES
        } else if is_code && !has(line, &["attributes #", "target "]) {
            others += 1;
            others <= KEPT_LINES
        } else {
            !has(line, &["{ id: "]) || !has(line, &["preferred-register"])
        }
    };
    match text.len() {
        ..SMALL_BYTES => text.to_owned(),
        _ => text.split_inclusive('\n').filter(is_kept).collect(),
    }
}
