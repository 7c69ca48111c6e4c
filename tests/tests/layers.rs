//! The core's layers, read off its source.

use spillscope_core::isa::Traits;
use spillscope_tests::{files_under, path, read};

/// Each module, and all of the core's others that it may name. Those all come before it, so there is no cycle.
const LAYERS: [(&str, &str); 21] = [
    ("error", ""),
    ("words", ""),
    ("workers", ""),
    ("mir", ""),
    ("flow", "mir"),
    ("trace", "mir"),
    ("isa", "mir"),
    ("listing", "flow mir"),
    ("report", "flow isa listing mir trace words"),
    ("regalloc", "flow mir words"),
    ("backend", "mir regalloc trace words"),
    ("proof", "flow isa mir words"),
    ("life", "flow isa listing mir proof report words"),
    ("targets", "backend flow isa listing mir proof regalloc report trace words"),
    ("input", "flow listing mir targets"),
    ("session", "input mir targets trace workers"),
    ("check", "mir proof session targets workers"),
    ("recover", "flow input listing mir report targets trace words"),
    ("engine", "check input isa life mir recover report session targets trace workers"),
    ("view", "check engine flow listing mir report targets trace words"),
    ("teach", "backend check engine flow input mir regalloc report session targets trace view words"),
];

/// What the crate's root exports from a module.
const AT_ROOT: [(&str, &str); 4] =
    [("Options", "targets"), ("Session", "session"), ("Lowering", "session"), ("Lowered", "session")];

const FRONT_ENDS: [&str; 4] =
    ["../../web/src", "../../web/worker/src", "../../web/bindings/src", "../../web/cli/src"];

/// The name and text of each file in a module or folder of the core.
fn sources(folder: &str) -> Vec<(String, String)> {
    let file = path(&format!("../core/src/{folder}.rs"));
    let files =
        if file.is_file() { vec![file] } else { files_under(&path(&format!("../core/src/{folder}")), "rs") };
    assert!(!files.is_empty(), "there is no `{folder}`");
    files.iter().map(|file| (file.display().to_string(), read(file))).collect()
}

/// The first word of what follows each `root`, or of each item in its braces. The error type belongs to every layer.
fn named<'a>(text: &'a str, root: &str) -> Vec<&'a str> {
    let code = text.lines().filter(|line| line.trim_start().starts_with("//"));
    let comments: Vec<_> = code.map(|line| line.as_bytes().as_ptr_range()).collect();
    let mut paths = Vec::new();
    for rest in
        text.split(root).skip(1).filter(|rest| !comments.iter().any(|line| line.contains(&rest.as_ptr())))
    {
        match rest.strip_prefix('{') {
            Some(list) => paths.extend(items(list)),
            None => paths.push(rest),
        }
    }
    let words = paths
        .into_iter()
        .filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
    words.filter(|word| !["", "Error", "ErrorKind", "Note", "Result"].contains(word)).collect()
}

/// The text from the start of each outermost item of a list, whose opening brace is gone.
fn items(list: &str) -> Vec<&str> {
    let (mut items, mut depth) = (vec![list], 0);
    for (at, character) in list.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => items.push(&list[at + 1..]),
            _ => {}
        }
    }
    items
}

#[test]
fn the_layers_hold_every_module_and_form_no_cycle() {
    let mut earlier = Vec::new();
    for (module, below) in LAYERS {
        for name in below.split_whitespace() {
            assert!(earlier.contains(&name), "`{module}` rests on `{name}`, which is not below it");
        }
        earlier.push(module);
    }
    for entry in std::fs::read_dir(path("../core/src")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        assert!(name == "lib" || earlier.contains(&name.as_str()), "`{name}` is in no layer");
    }
}

#[test]
fn a_module_names_only_the_layers_below_it() {
    let mut faults = Vec::new();
    for (module, below) in LAYERS {
        for (file, text) in sources(module).into_iter().filter(|(file, _)| !file.ends_with("tests.rs")) {
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for name in named(code, "crate::") {
                let name = AT_ROOT.iter().find(|(item, _)| *item == name).map_or(name, |(_, module)| module);
                if name != module && !below.split(' ').any(|other| other == name) {
                    faults.push(format!("{file} names `{name}`"));
                }
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_front_ends_use_only_the_facade() {
    for (file, text) in FRONT_ENDS.into_iter().flat_map(sources) {
        for name in named(&text, "spillscope_core::") {
            let is_offered =
                ["engine", "view", "teach", "allocate", "lower", "decode", "Options"].contains(&name);
            assert!(is_offered, "{file} names `{name}`");
        }
    }
}

#[test]
fn the_calls_that_the_manual_shows_are_there() -> spillscope_core::Result<()> {
    use spillscope_core::{Options, check, import, lower};
    let before = read(&path("../static/examples/aarch64-frame.mir"));
    let after = lower(before.clone(), &Default::default())?.output;
    let verified = check::verify(before, after.as_str(), &Options::default())?;
    let report = import::open(vec![import::Input::new("", after)], Options::default())?.report();
    assert_eq!(report.functions[0].summary.name, verified.functions[0].name);
    Ok(())
}

#[test]
fn what_serves_every_target_names_none() {
    let targets = spillscope_core::targets::TARGETS.iter().map(|target| target.about().name);
    let words: Vec<&str> = targets.chain(["amdgcn", "gfx", "sgpr", "vgpr", "si_spill"]).collect();
    let layers = [
        "input", "listing", "report", "recover", "check", "proof", "session", "engine", "regalloc",
        "backend", "view", "life",
    ];
    // The command knows compilers, their flags and their files by name.
    for folder in layers.into_iter().chain(FRONT_ENDS).filter(|folder| !folder.contains("/cli/")) {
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
fn the_readers_and_reports_quote_no_targets_opcode() {
    let isas: Vec<_> = spillscope_core::targets::TARGETS.iter().filter_map(|target| target.isa()).collect();
    for folder in
        ["input", "listing", "report", "recover", "engine", "view", "../../web/src", "../../web/worker/src"]
    {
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
