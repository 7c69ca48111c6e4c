//! `spillscope grade`.

use crate::Folder;

fn class() -> Folder {
    Folder::with(&[
        ("class/f.tac", "fn f(a, b):\n  c = a + 1\n  d = b - c\n  return d\n"),
        ("class/1.txt", "\u{feff}a: r1\r\nb: r2\r\nc: r1\r\nd: r1\r\n"),
        ("class/2/answer.txt", "a: r2\nb: r1\nc: r1\nd: r1\n"),
        ("class/=3.txt", "I ran out of time \u{1b}[2J\n"),
        ("class/.DS_Store", "\0"),
    ])
}

#[test]
fn a_folder_becomes_one_row_for_each_hand_in() {
    let ran = class().run("grade class/f.tac class --registers 2").is(1, "Hand-in");
    let rows: Vec<&str> = ran.output.lines().skip(1).collect();
    assert_eq!(rows[0], r#""class/1.txt","yes",0,0,"""#);
    assert_eq!(
        rows[1],
        r#""class/2/answer.txt","no","",0,"`b` and `c` share r1, but both are live at line 3.""#
    );
    assert!(rows.len() == 3 && rows[2].contains("\"no\"") && !ran.output.contains('\u{1b}'), "{rows:#?}");
}

#[test]
fn the_status_tells_a_wrong_hand_in_from_a_wrong_exercise() {
    let class = class();
    class.run("grade class/f.tac class/1.txt -k 2 --format text").is(0, "Valid, with no spill code");
    let ran = class.run("grade class/f.tac class/1.txt -k 1 --format json").is(1, "r2 is not on offer");
    assert_eq!(ran.json()["class/1.txt"]["valid"], false);
    class.run("grade class/1.txt class -k 2").is(2, "class/1.txt: line 1");
    class.run("grade class/f.tac nowhere -k 2").is(2, "nowhere");
}
