//! `report`, `lower` and `verify` on files, and the manners of the command.

use spillscope_core::engine::{Document, Input};

use crate::{Folder, example, looping};

#[test]
fn the_json_report_is_the_packages() {
    let text = example("lights.s");
    let expected =
        Document::open(vec![Input::new("", &*text)], Default::default()).unwrap().report().with_tables();
    let folder = Folder::with(&[("k.s", &text)]);
    let expected = serde_json::to_string(&expected).unwrap() + "\n";
    assert_eq!(folder.run("report k.s --format json").is(0, "").output, expected);
    assert_eq!(folder.pipe(&text, "report - --format json").output, expected);
}

#[test]
fn two_builds_keep_their_order_whatever_they_are_called() {
    let folder = Folder::with(&[("new.s", &looping("f", 1)), ("old.s", &looping("f", 2))]);
    let report = folder.run("report --before new.s old.s --format json").json();
    assert!(report["comparison"][0]["costChange"].as_f64().unwrap() > 0.0);
}

#[test]
fn lowering_in_parallel_gives_what_the_library_does() {
    let text = example("calls.mir");
    let expected = spillscope_core::lower(&*text, &Default::default()).unwrap().output;
    let folder = Folder::with(&[("before.mir", &text), ("after.mir", &expected)]);
    assert_eq!(folder.run("lower before.mir").is(0, "").output, expected);
    folder.run("verify before.mir after.mir").is(0, "proved");
    folder.run("lower before.mir --strategy none-such").is(2, "none-such");
}

#[test]
fn a_verdict_is_the_exit_status() {
    let (before, wrong) = (example("scc-far-spill.before.mir"), example("scc-far-spill.wrong.mir"));
    let other = example("aarch64-frame.mir");
    let folder =
        Folder::with(&[("a", &before), ("b", &wrong), ("c", &other), ("log", &example("passes.log"))]);
    folder.run("verify a b").is(1, "violated");
    assert_eq!(folder.run("verify a b --format json").json()["functions"][0]["verdict"], "violated");
    folder.run("verify a c").is(2, "unknown");
    folder.run("verify a").is(2, "needs a second");
    assert!(folder.run("verify log --format json").json()["functions"][0]["passes"][0]["pass"].is_string());
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = Folder::with(&[("empty.s", ""), ("k.ll", "define void @f() {\n  ret void\n}\n")]);
    folder.run("report missing.s").is(2, "cannot read missing.s");
    folder.run("report empty.s").is(2, "empty.s: the input is empty");
    folder.run("report -- no-such-compiler a.c").is(2, "cannot find no-such-compiler");
    folder.run("report").is(2, "Usage");
    folder.write("k.c", "int k;");
    folder.run("report k.c").is(2, "after `--`");
    let without_tools =
        folder.command("report k.ll").env("PATH", "").env_remove("SPILLSCOPE_LLC").output().unwrap();
    assert!(String::from_utf8_lossy(&without_tools.stderr).contains("needs llc"));
}

#[test]
fn no_control_character_gets_through() {
    let name = "\"a\u{7}\u{9b}31m\u{202e}b\"";
    let folder = Folder::with(&[("old.s", &looping(name, 1)), ("new.s", &looping(name, 2))]);
    let formats = ["text", "json", "csv", "markdown"].map(|format| format!("report new.s --format {format}"));
    for arguments in
        formats.iter().map(String::as_str).chain(["check old.s new.s", "check old.s new.s --format github"])
    {
        let ran = folder.run(arguments);
        assert!(ran.output.contains("31m"), "{arguments}: {}", ran.messages);
        assert!(
            !(ran.output + &ran.messages).contains(['\u{7}', '\u{1b}', '\u{9b}', '\u{202e}']),
            "{arguments}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::with(&[("k.s", &example("lights.s"))]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = folder.command("report k.s --format json").stdout(writer).output().unwrap();
    assert_eq!((ran.status.code(), &ran.stderr[..]), (Some(0), &b""[..]));
}

#[test]
#[cfg(not(feature = "page"))]
fn without_the_page_open_says_how_to_get_it() {
    Folder::with(&[("k.s", &looping("f", 1))]).run("open k.s").is(2, "./x cli");
}

#[test]
fn trips_can_be_given() {
    let folder = Folder::with(&[("k.s", &looping("f", 2))]);
    folder.run("report k.s").is(0, "guessed trips");
    let given = folder.run("report k.s --trips f:bb.1=1000 --format json").json();
    assert_eq!(given["functions"][0]["summary"]["cost"], 2002.0);
    folder.run("report k.s --trips f:bb.1=0").is(2, "from 1 to");
    folder.run("report k.s --profile k.s").is(2, "disassembly");
}

#[test]
fn every_verb_has_examples_and_completions() {
    let folder = Folder::with(&[]);
    let completions = folder.run("completions bash").output;
    for verb in ["open", "report", "check", "lower", "verify"] {
        folder.run(&format!("{verb} --help")).is(0, &format!("  spillscope {verb} "));
        assert!(completions.contains(verb));
    }
}

#[test]
fn a_cuda_kernel_gets_its_steps_and_totals_their_table() {
    let listing = crate::example("particles.sass");
    let totals = &listing[..listing.find("\t.headerflags").unwrap()];
    let folder = Folder::with(&[("k.sass", &listing), ("totals.txt", totals)]);
    folder.run("report k.sass").is(0, "__launch_bounds__(256, 1)");
    folder.run("report k.sass --block-size 128").is(0, "__launch_bounds__(128, 2)");
    folder.run("report k.sass --block-size 0").is(2, "1 to 1024 threads");
    folder.run("report totals.txt").is(0, "196");
    folder.run("check totals.txt totals.txt").is(2, "totals");
}
