//! `open`, which needs the page that `./x build` makes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use crate::{Folder, looping};

/// A running `open`, and the address that it printed.
struct Serving {
    child: Child,
    host: String,
    path: String,
}

impl Serving {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut child = folder.command(&format!("open --no-browser {arguments}")).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let (host, path) = address.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
        assert!(host.starts_with("127.0.0.1:"), "{address}");
        Self { host: host.to_owned(), path: format!("/{path}"), child }
    }

    fn get(&self, path: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\nHost: {}\r\n\r\n", self.host).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    /// Waits for the build after the one that `opened` has.
    fn next(&self, opened: &Value) -> Value {
        let answer = self.get(&format!("{}{}", self.path, opened["next"].as_str().unwrap()));
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn opened_in(page: &str) -> Value {
    let json = page.split_once("id=\"opened\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(json).unwrap()
}

fn names(opened: &Value) -> Vec<&str> {
    opened["files"].as_array().unwrap().iter().map(|file| file["name"].as_str().unwrap()).collect()
}

/// A listing with a line of each of these files.
fn naming(sources: &[&str]) -> String {
    let (mut files, mut lines) = (String::new(), String::new());
    for (source, number) in sources.iter().zip(1..) {
        files += &format!("\t.file {number} \"{source}\"\n");
        lines += &format!("\t.loc {number} 1 0\n\tnop\n");
    }
    files + &looping("f", 1).replacen("\tsub sp", &format!("{lines}\tsub sp"), 1)
}

#[test]
fn a_written_page_has_only_source_files_under_a_root_and_lists_them() {
    let elsewhere = Folder::with(&[("outside.c", "int outside;"), ("linked.c", "int linked;")]);
    let root = elsewhere.0.path();
    let absolute = root.join("outside.c").display().to_string();
    let relative = format!("../{}/outside.c", root.file_name().unwrap().display());
    let listing = naming(&["src/k.c", "notes.txt", "link.c", "alias.c", &absolute, &relative]);
    let folder =
        Folder::with(&[("k.s", &listing), ("src/k.c", "int k; // </script>"), ("notes.txt", "private")]);
    #[cfg(unix)]
    for (target, link) in [(root.join("linked.c"), "link.c"), ("notes.txt".into(), "alias.c")] {
        std::os::unix::fs::symlink(target, folder.0.path().join(link)).unwrap();
    }
    let written = || opened_in(&std::fs::read_to_string(folder.0.path().join("k.html")).unwrap());

    folder.run("open k.s --html src/k.c").is(2, "exists and is not a page");
    folder.run("open k.s --html k.html").is(0, "embedded: src/k.c").is(0, "--source-root");
    assert_eq!(names(&written()), ["k.s", "src/k.c"]);
    assert_eq!(written()["files"][1]["text"], "int k; // </script>");

    folder
        .run(&format!("open k.s --html k.html --source-root {}", root.display()))
        .is(0, "embedded: outside.c");
    assert!(!names(&written()).contains(&"notes.txt"));
}

#[test]
fn what_cannot_be_read_opens_no_page() {
    let folder = Folder::with(&[("empty.s", "")]);
    folder.run("open --no-browser empty.s").is(2, "the input is empty");
    folder.run("open --watch -").is(2, "cannot be watched");
}

#[test]
fn each_run_has_its_own_token_and_serves_only_the_page() {
    let folder = Folder::with(&[("k.s", &looping("f", 1)), ("other.c", "int other;")]);
    let [first, second] = [(); 2].map(|()| Serving::start(&folder, "k.s"));
    assert_eq!(names(&opened_in(&first.get(&first.path))), ["k.s"]);
    assert!(first.get(&second.path).starts_with("HTTP/1.0 403"));
    assert!(first.get(&format!("{}other.c", first.path)).starts_with("HTTP/1.0 404"));
}

#[test]
fn a_save_builds_again_and_an_error_keeps_the_last_build() {
    let library = "mod part;\n#[unsafe(no_mangle)]\npub fn f(x: u64) -> u64 { x * part::FACTOR }\n";
    let folder = Folder::with(&[("k.rs", library), ("part.rs", "pub const FACTOR: u64 = 1111;\n")]);
    let serving = Serving::start(&folder, "--watch -- rustc -O --crate-type lib k.rs");
    let first = opened_in(&serving.get(&serving.path));

    folder.write("part.rs", "pub const FACTOR: u64 = missing;\n");
    let failed = serving.next(&first);
    assert!(failed["problem"].as_str().unwrap().contains("`missing`"));
    assert_eq!(failed["files"], first["files"]);

    folder.write("part.rs", "pub const FACTOR: u64 = 2221;\n");
    let mended = serving.next(&failed);
    assert!(mended["problem"].is_null());
    assert_eq!(names(&mended), ["before: k.rs (compiled)", "after: k.rs (compiled)", "k.rs"]);
    assert!(mended["files"][1]["text"].as_str().unwrap().contains("2221"));
}
