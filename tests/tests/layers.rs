//! The core's layers, read off its source.

use spillscope_core::isa::Traits;
use spillscope_tests::{files_under, path, read};

/// Each module, and all of the core's others that it may name.
const LAYERS: [(&str, &[&str]); 6] = [
    ("flow", &["mir"]),
    ("trace", &["mir"]),
    ("listing", &["flow", "mir"]),
    ("report", &["flow", "isa", "listing", "mir", "trace", "words"]),
    ("regalloc", &["flow", "mir", "words"]),
    ("backend", &["mir", "regalloc", "trace"]),
];

/// The name and text of each file in a folder of the core.
fn sources(folder: &str) -> Vec<(String, String)> {
    let files = files_under(&path(&format!("../core/src/{folder}")), "rs");
    assert!(!files.is_empty(), "there is no `{folder}`");
    files.iter().map(|file| (file.display().to_string(), read(file))).collect()
}

/// What follows each `crate::`, or each item in its braces. The error type belongs to every layer.
fn named(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in text.split("crate::").skip(1) {
        match rest.strip_prefix('{').and_then(|list| list.split_once('}')) {
            Some((list, _)) => names.extend(list.split(',').map(str::trim)),
            None => names.push(rest),
        }
    }
    let words =
        names.into_iter().filter_map(|name| name.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    words.filter(|word| !["", "Error", "ErrorKind", "Note", "Result"].contains(word)).collect()
}

#[test]
fn a_module_names_only_the_layers_below_it() {
    for (module, below) in LAYERS {
        for (file, text) in sources(module) {
            for name in named(&text) {
                assert!(name == module || below.contains(&name), "{file} names `{name}`");
            }
        }
    }
}

#[test]
fn only_the_teaching_language_rests_on_the_view_and_nothing_on_it() {
    let (teach, view) = (sources("teach"), sources("view"));
    for source in sources("").iter().filter(|source| !teach.contains(source) && !source.0.ends_with("lib.rs"))
    {
        let above: &[&str] =
            if view.contains(source) { &["teach", "allocate"] } else { &["teach", "allocate", "view"] };
        assert!(!named(&source.1).iter().any(|name| above.contains(name)), "{}", source.0);
    }
}

#[test]
fn what_serves_every_target_names_none() {
    let targets = spillscope_core::targets::TARGETS.iter().map(|target| target.about().name);
    let words: Vec<&str> = targets.chain(["amdgcn", "gfx", "sgpr", "vgpr", "si_spill"]).collect();
    for folder in [
        "listing",
        "report",
        "recover",
        "regalloc",
        "backend",
        "view",
        "../../web/src",
        "../../web/draw/src",
        "../../web/bindings/src",
    ] {
        for (file, text) in sources(folder) {
            let text = text.to_lowercase();
            for name in &words {
                let starts_word = |(at, _): (usize, &str)| !text[..at].ends_with(char::is_alphanumeric);
                assert!(!text.match_indices(name).any(starts_word), "{file} names `{name}`");
            }
        }
    }
}

#[test]
fn the_reports_quote_no_targets_opcode() {
    let isas: Vec<_> = spillscope_core::targets::TARGETS.iter().filter_map(|target| target.isa()).collect();
    for folder in ["listing", "report", "recover", "../../web/src/insight"] {
        for (file, text) in sources(folder) {
            for quoted in text.split('"') {
                let mut found = isas.iter().filter_map(|isa| isa.instruction(quoted));
                assert!(found.all(|info| info.has(Traits::GENERIC)), "{file} has `{quoted}`");
            }
        }
    }
}

#[test]
fn the_core_builds_no_markup() {
    for (file, text) in sources("") {
        for tag in ["<svg", "<div", "<span", "<path", "<p>", "class=\""] {
            assert!(!text.contains(tag), "{file} has `{tag}`");
        }
    }
}
