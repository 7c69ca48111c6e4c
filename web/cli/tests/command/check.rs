//! The gate.

use crate::{Folder, example, looping};

fn builds() -> Folder {
    Folder::with(&[("two.s", &looping("f", 2)), ("three.s", &looping("f", 3))])
}

#[test]
fn more_spills_fail_unless_they_are_allowed() {
    let folder = builds();
    folder.run("check two.s two.s").is(0, "fine");
    folder.run("check three.s two.s").is(0, "fine");
    folder.run("check two.s three.s").is(1, "scratch grew from 16 to 24 bytes");
    folder.run("check two.s three.s --allow-scratch 8 --allow-loops 49").is(1, "loop");
    folder.run("check two.s three.s --allow-scratch 7 --allow-loops 50").is(1, "scratch");
    folder.run("check two.s three.s --allow-scratch 8 --allow-loops 50").is(0, "fine");
    folder.run("check two.s three.s --format github").is(1, "::error title=Spills worse::f in three.s");
}

#[test]
fn a_lost_wave_fails() {
    let kernel = example("lights.s");
    let (start, rest) = kernel.split_once("; Occupancy: ").unwrap();
    let with = |waves: u32| format!("{start}; Occupancy: {waves}\n{}", rest.split_once('\n').unwrap().1);
    let folder = Folder::with(&[("old.s", &with(4)), ("new.s", &with(3))]);
    folder.run("check old.s new.s").is(1, "occupancy fell from 4 to 3");
    folder.run("check old.s new.s --allow-waves 1").is(0, "fine");
}

#[test]
fn a_saved_report_stands_for_its_build() {
    let folder = builds();
    let saved = folder.run("report two.s --format json").output;
    folder.write("saved.json", &saved);
    for new in ["two.s", "three.s"] {
        let [from_report, from_build] =
            ["saved.json", "two.s"].map(|old| folder.run(&format!("check {old} {new}")));
        assert_eq!((from_report.status, from_report.output), (from_build.status, from_build.output));
    }
    folder.run("report --before saved.json two.s").is(2, "only `spillscope check` reads");
    folder.write("saved.json", &saved[..saved.len() / 2]);
    folder.run("check saved.json two.s").is(2, "not a whole report");
}

#[test]
fn what_is_unknown_never_passes() {
    let folder = builds();
    folder.write("broken.s", &looping("f", 2).replacen("8-byte Reload", "8-byte Rel", 1));
    folder.run("check two.s broken.s").is(2, "undecided");
    folder.run("check broken.s broken.s").is(2, "undecided");
    folder.write("other.s", &looping("g", 0));
    folder.run("check two.s other.s").is(2, "no function in common");
    let kernel = example("lights.s");
    folder.write("whole.s", &kernel);
    folder.write("cut.s", &kernel[..kernel.len() / 4]);
    folder.run("check whole.s cut.s").is(2, "cut.s");
}

#[test]
fn a_store_without_its_comment_still_fails() {
    let folder = builds();
    let store = "\tstr x1, [sp, #0]\n\tsubs";
    folder.write("bare.s", &looping("f", 2).replace(" // 8-byte Spill", "").replace("\tsubs", store));
    folder.run("check two.s bare.s").is(1, "went from 2 to 3");
}

#[test]
fn a_new_function_is_compared_with_no_spills() {
    let folder = builds();
    folder.write("more.s", &(looping("f", 2) + &looping("g", 1)));
    folder.run("check two.s more.s").is(1, "g in more.s");
    folder.run("check two.s more.s --allow-new").is(0, "fine");
    folder.run("check more.s two.s").is(0, "fine");
}

#[test]
fn folders_pair_up_by_path() {
    let (two, three) = (looping("f", 2), looping("f", 3));
    let folder = Folder::with(&[("old/a.s", &two), ("new/a.s", &two), ("new/README.md", "Not a build.")]);
    folder.run("check old new").is(0, "fine");
    folder.write("old/deep/b.json", &folder.run("report old/a.s --format json").output);
    folder.run("check old new").is(2, "no counterpart");
    folder.write("new/deep/b.s", &three);
    folder.run("check old new").is(1, "b.s");
    folder.run("check old new/a.s").is(2, "two files or two folders");
}

#[test]
fn no_build_in_a_folder_is_passed_over_for_its_name() {
    let (two, three) = (looping("f", 2), looping("f", 3));
    let folder = Folder::with(&[("old/a.s", &two), ("new/a.s", &two), ("old/libk.so.1", "\x7fELF")]);
    folder.run("check old new").is(2, "libk.so.1 has no counterpart");
    folder.write("old/b.S", &two);
    folder.write("new/b.S", &three);
    folder.run("check old new").is(1, "b.S");
}
