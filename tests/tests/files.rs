//! Each `.mir` file under `files/` holds an input and, below a marker, what lowering it gives.
//! A `# STRATEGY: name` line picks a historical strategy. `UPDATE=1` rewrites the expectations.

use std::fmt::Write;

use spillscope_core::trace::{Change, Trace};
use spillscope_core::{Options, Session};
use spillscope_tests::{files_under, path, read};

const MARKER: &str = "# EXPECT\n";

fn outcome(source: &str) -> String {
    let strategy = source.lines().find_map(|line| line.strip_prefix("# STRATEGY: ")).map(str::to_owned);
    let session = match Session::open(source, Options { strategy, ..Options::default() }) {
        Ok(session) => session,
        Err(error) => return format!("error: {error}\n"),
    };
    let mut text = String::new();
    for (index, function) in session.module.functions().iter().enumerate() {
        writeln!(text, "{}:", function.name).unwrap();
        match session.lower(index) {
            Ok(lowering) => {
                let whole = session.lower_all().expect("a function lowers").output;
                assert!(whole.contains(&lowering.trace.after.to_string()), "the same comes without a trace");
                describe(&lowering.trace, &mut text)
            }
            Err(error) => writeln!(text, "  error: {error}").unwrap(),
        }
    }
    text
}

fn describe(trace: &Trace, text: &mut String) {
    let replayed = Trace::replay(trace.before.clone(), &trace.decisions).expect("a trace replays");
    assert_eq!(replayed.after.to_string(), trace.after.to_string());
    for (_, change) in trace.changes() {
        if let Change::Placed { frame_index, place } = change {
            writeln!(text, "  {frame_index}: {place:?}").unwrap();
        }
    }
    trace.after.print_body(text);
}

#[test]
fn each_file_lowers_as_it_expects() {
    let files = files_under(&path("files"), "mir");
    let mut stale = Vec::new();
    for file in &files {
        let contents = read(file);
        let source = contents.split(MARKER).next().unwrap();
        let expectation: String =
            outcome(source).lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect();
        let wanted = format!("{source}{MARKER}{expectation}");
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(file, wanted).unwrap();
        } else if let Some((old, new)) =
            contents.lines().chain([""]).zip(wanted.lines().chain([""])).find(|(old, new)| old != new)
        {
            stale.push(format!("{}\n  expected {old}\n  got      {new}", file.display()));
        }
    }
    assert!(stale.is_empty(), "{}", stale.join("\n"));
}
