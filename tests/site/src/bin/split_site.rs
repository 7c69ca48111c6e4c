//! Splits the module in `dist/` in two, so that the first view downloads only the code that it runs.
//!
//! The page is used in a browser with a module that records which functions run, and Binaryen's
//! `wasm-split` moves all others to a second module. The page fetches that as soon as the user stirs,
//! or at once when one of its functions is called. That blocks, and Firefox drops the clicks made
//! meanwhile, so the profile covers what a first visit runs unasked, and a link waits for both parts.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use spillscope_site::{Browser, STORAGE_FAULTS, Server, path};
use spillscope_tests::{files_under, read};

/// Appended to wasm-bindgen's script, where `wasm` is the first module's exports. Each function that
/// moved is called through the last exported table, which holds a placeholder until the link is made.
const LOADER: &str = r#"
const rest = new URL("REST", import.meta.url);
let fetching, fetched, linked;
document.documentElement.toggleAttribute("data-partial", true);
function link() {
  linked ??= new WebAssembly.Instance(fetched ?? fetchNow(), { primary: wasm });
}
function fetchNow() {
  const request = new XMLHttpRequest();
  request.open("GET", rest, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  const text = request.responseText, bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return keep(new WebAssembly.Module(bytes));
}
function keep(module) {
  document.documentElement.removeAttribute("data-partial");
  return fetched ??= module;
}
const placeholder = new Proxy({}, { get: (_, index) => (...values) => {
  try { link(); } catch (error) {
    alert("The rest of spillscope could not be loaded. Check the connection and reload.");
    throw error;
  }
  return Object.values(wasm).findLast(each => each instanceof WebAssembly.Table).get(+index)(...values);
} });
const fetchSoon = () => fetching ??= fetch(rest).then(reply => reply.arrayBuffer())
  .then(WebAssembly.compile).then(keep).then(() => wasm && link()).catch(() => {});
if (/^#v\d/.test(location.hash)) await fetchSoon();
addEventListener("TrunkApplicationStarted", () => {
  for (const name of ["pointermove", "pointerdown", "keydown", "dragenter"]) addEventListener(name, fetchSoon, { once: true });
  setTimeout(fetchSoon, 4000);
});
"#;

const TAKE_PROFILE: &str = "
    const wasm = await window.wasmBindings.default(), start = wasm.memory.grow(4) << 16;
    return [...new Uint8Array(wasm.memory.buffer, start, wasm.__write_profile(start, 4 << 16))];";

fn main() {
    let dist = path("dist");
    let [module, script] = ["wasm", "js"].map(|extension| files_under(&dist, extension).remove(0));
    let scratch = env::temp_dir().join(format!("spillscope-split-{}", std::process::id()));
    fs::create_dir(&scratch).unwrap();
    let [whole, profile] = ["whole.wasm", "profile"].map(|name| scratch.join(name));
    fs::copy(&module, &whole).unwrap();

    wasm_split(&[&"--instrument", &whole, &"-o", &module]);
    let recorded = std::panic::catch_unwind(|| record(&scratch));
    fs::copy(&whole, &module).unwrap();
    let recorded = recorded.expect("the page runs in the browser");
    let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&"--merge-profiles", &"-o", &profile];
    arguments.extend(recorded.iter().map(|file| file as &dyn AsRef<OsStr>));
    wasm_split(&arguments);

    let [first, rest] = ["first.wasm", "rest.wasm"].map(|name| scratch.join(name));
    wasm_split(&[&whole, &"--profile", &profile, &"--export-prefix=%", &"-o1", &first, &"-o2", &rest]);
    install(&script, &module, [&first, &rest].map(|part| fs::read(part).unwrap()));
    fs::remove_dir_all(scratch).unwrap();
}

/// Profiles a first visit that opens some files, a return to it, and visits whose storage fails.
fn record(folder: &Path) -> Vec<PathBuf> {
    let server = Server::start();
    let browser = Browser::open(&server.site());
    let mut profiles = Vec::new();
    let mut save = || {
        let bytes: Vec<u8> = serde_json::from_value(browser.run(TAKE_PROFILE, &[])).unwrap();
        let file = folder.join(profiles.len().to_string());
        fs::write(&file, bytes).unwrap();
        profiles.push(file);
    };
    browser.expect_settled("shade");
    browser.hover(".slot");
    browser.click(".slot");
    browser.click(".fold");
    browser.type_into(".listing .scroller", "nn");
    for (file, function) in
        [("rollover", "polynomial"), ("divergent", "classify"), ("calls", "trace"), ("matrix", "tiles")]
    {
        browser.choose_file(&path(&format!("static/examples/{file}.mir")));
        browser.expect_settled(function);
    }
    // Nothing can be fetched while the page is being left.
    browser.run("for (const name of ['beforeunload', 'pagehide']) dispatchEvent(new Event(name))", &[]);
    save();
    browser.reload();
    browser.expect_settled("tiles");
    save();
    for fault in STORAGE_FAULTS {
        let server = Server::with_prelude(fault);
        browser.go(&server.site());
        browser.expect_settled("shade");
        save();
    }
    profiles
}

/// Puts the parts in the whole's place, under names that change with their content.
fn install(script: &Path, module: &Path, [first, rest]: [Vec<u8>; 2]) {
    let mut hasher = DefaultHasher::new();
    (&first, &rest, LOADER).hash(&mut hasher);
    let (old, new) =
        (script.file_stem().unwrap().to_str().unwrap(), format!("spillscope-{:x}", hasher.finish()));
    let write = |name: &str, content: &[u8]| fs::write(script.with_file_name(name), content).unwrap();

    let (glue, imports) = (read(script), "const imports = __wbg_get_imports();");
    assert!(glue.contains(imports), "wasm-bindgen's script has changed");
    let glue = glue.replace(imports, "const imports = { ...__wbg_get_imports(), placeholder };");
    write(&format!("{new}.js"), (glue + &LOADER.replace("REST", &format!("{new}_rest.wasm"))).as_bytes());
    write(&format!("{new}_bg.wasm"), &first);
    write(&format!("{new}_rest.wasm"), &rest);
    write("index.html", read(&script.with_file_name("index.html")).replace(old, &new).as_bytes());
    [script, module].into_iter().try_for_each(fs::remove_file).unwrap();
}

fn wasm_split(arguments: &[&dyn AsRef<OsStr>]) {
    let status = Command::new("wasm-split").args(arguments.iter().map(|argument| argument.as_ref())).status();
    assert!(status.is_ok_and(|status| status.success()), "wasm-split failed");
}
