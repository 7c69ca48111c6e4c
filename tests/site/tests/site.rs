//! The release build as a visitor meets it.

use std::fs::read_to_string;

use serde_json::json;
use spillscope_core::view::work::Work;
use spillscope_site::{Browser, DOWNLOAD_LIMIT, STORAGE_FAULTS, Server, path};

fn visit(server: &Server) -> Browser {
    let browser = Browser::open(&server.site());
    browser.expect_function("shade");
    browser
}

fn example_names() -> Vec<String> {
    let index = read_to_string(path("static/examples/index.tsv")).unwrap();
    index.lines().skip(1).map(|line| line.split('\t').next().unwrap().to_owned()).collect()
}

/// Types a comment at the start of the input.
fn edit(browser: &Browser, comment: &str) {
    browser.click(".sources > button[aria-pressed]");
    browser.type_at_start(".source", &format!("# {comment}\n"));
}

fn input_text(browser: &Browser) -> String {
    browser.expect("[data-pane=after]", "");
    if browser.count(".source") == 0 {
        browser.click(".sources > button[aria-pressed]");
    }
    browser.expect(".source .cm-content", "");
    browser.text(".source .cm-content")
}

#[test]
#[ignore = "needs ./x build"]
fn the_first_view_is_a_lowered_spill_within_the_download_limit() {
    let (server, browser) = (Server::start(), Browser::blank());
    browser.go(&server.site());
    browser.expect_settled("shade");
    browser.expect("[data-pane=after]", "SI_SPILL_S32_TO_VGPR");
    browser.hover(".slot[data-frame-index='1']");
    for place in ["[data-pane=before]", "[data-pane=after]", ".storage"] {
        browser.expect(&format!("{place} [data-highlighted][data-frame-index='1']"), "1");
    }
    let size = server.download_size();
    assert!(size <= DOWNLOAD_LIMIT, "the first view downloads {size} bytes");
}

#[test]
#[ignore = "needs ./x build"]
fn every_example_opens_and_nothing_is_asked_of_another_origin() {
    let server = Server::with_prelude(
        "refused = []; addEventListener('securitypolicyviolation', e => refused.push(e.blockedURI))",
    );
    let browser = visit(&server);
    for name in example_names() {
        browser.choose_text("empty.mir", "name: nothing\nbody: |\n  bb.0:\n    S_ENDPGM 0\n");
        browser.expect_function("nothing");
        browser.go(&format!("{}#example={name}", server.site()));
        browser.expect("[data-function]:not([data-function=nothing]) [data-pane=after]", "");
        assert_eq!(
            browser.text(".notices .notice:is(.error, .warning), #crash:not([hidden])"),
            "",
            "in {name}"
        );
        assert!((1..=5).contains(&browser.count(".tabs button")), "in {name}");
    }
    let asked = browser.run(
        "return [...performance.getEntriesByType('resource').map(entry => entry.name), ...refused]",
        &[],
    );
    let asked: Vec<String> = serde_json::from_value(asked).unwrap();
    assert!(asked.iter().any(|url| url.contains("/examples/")));
    assert!(asked.iter().all(|url| url.starts_with(&server.site())), "{asked:?}");
}

#[test]
#[ignore = "needs ./x build"]
fn a_file_in_utf16_opens_like_any_other() {
    let server = Server::start();
    let browser = visit(&server);
    let text = "\u{feff}".to_owned() + &read_to_string(path("static/examples/rollover.mir")).unwrap();
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("utf16.mir");
    std::fs::write(&file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    browser.choose_file(&file);
    browser.expect_function("polynomial");
}

#[test]
#[ignore = "needs ./x build"]
fn a_chosen_file_is_lowered_and_exported() {
    let server = Server::start();
    let browser = visit(&server);
    let file = path("static/examples/rollover.mir");
    browser.choose_file(&file);
    browser.expect_function("polynomial");

    let lowered = spillscope_core::lower(read_to_string(file).unwrap(), &Default::default()).unwrap();
    assert_eq!(browser.download("Export", "Lowered MIR"), lowered.output);
    let svg = browser.download("Export", "storage.svg");
    assert!(svg.starts_with("<svg") && svg.contains("stroke: rgb("), "{svg}");
    let trace = browser.download("Export", "Trace as JSON");
    browser.choose_text("reopened.json", &trace);
    browser.expect("[data-pane=after]", "SI_SPILL_S32_TO_VGPR");
    assert_eq!(browser.text(".notice.error"), "");
    assert!(
        browser
            .download("Export", "Lowered MIR")
            .ends_with(&lowered.output[lowered.output.find("--- |").unwrap()..])
    );

    let program = "fn f(a):\n    b = g(a)\n    return b\nfn g(c):\n    return c\n";
    browser.choose_text("two.tac", program);
    browser.expect_function("f");
    let options = spillscope_core::allocate::Options { target: "textbook".to_owned(), ..Default::default() };
    let allocation = spillscope_core::allocate::allocate(program, &options).unwrap();
    assert_eq!(browser.download("Export", "Lowered MIR"), allocation.lower().unwrap().output());
    assert_eq!(browser.download("Export", "Program"), program);
    assert_eq!(
        Some(browser.download("Export", "Assembly")),
        allocation.assembly(&allocation.lower().unwrap())
    );
}

#[test]
#[ignore = "needs ./x build"]
fn two_dropped_files_are_compared() {
    let server = Server::start();
    let browser = visit(&server);
    let before = read_to_string(path("static/examples/rollover.mir")).unwrap();
    let after = spillscope_core::lower(before.as_str(), &Default::default()).unwrap().output;
    let drop = "const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([args[0]], 'after.mir'));
        dataTransfer.items.add(new File([args[1]], 'before.mir'));
        document.querySelector('.listing').dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer }));";
    browser.run(drop, &[after.into(), before.into()]);
    browser.expect_function("polynomial");
    browser.expect("[data-pane=before]", "SI_SPILL_S512_SAVE");
    browser.expect("[data-pane=after]", "SI_SPILL_S32_TO_VGPR");
}

#[test]
#[ignore = "needs ./x build"]
fn a_link_carries_the_work_to_another_browser_and_into_a_frame() {
    let server = Server::start();
    let link = {
        let browser = visit(&server);
        edit(&browser, "for a colleague");
        browser.press("Done");
        browser.click(".slot[data-frame-index='3']");
        browser.press("Exact");
        browser.press("Share");
        browser.expect("input[aria-label=Link]", "#v1.");
        browser.text("input[aria-label=Link]")
    };
    let browser = Browser::open(&link);
    browser.expect(".row[aria-selected=true] [data-pane=before][data-highlighted]", "%stack.3, implicit");
    assert!(input_text(&browser).contains("for a colleague"));

    browser.go(&link.replace('#', "?embed#"));
    browser.expect("[data-mode=embed] [data-highlighted]", "%stack.3");
    browser.go(&link[..link.len() - 9]);
    browser.expect(".notice.error", "cut short");
    browser.go(&format!("{}#example=nonesuch", server.site()));
    browser.expect(".notice.error", "no example called “nonesuch”");
}

/// The files in `tests/stored` are as a released page wrote them, and are never written again.
#[test]
#[ignore = "needs ./x build"]
fn what_version_1_stored_opens_whole() {
    let server = Server::start();
    let stored = |name: &str| path(&format!("tests/stored/v1/{name}"));
    let browser = visit(&server);
    let follow =
        |name| browser.go(&format!("{}#{}", server.site(), read_to_string(stored(name)).unwrap().trim()));
    let expect_edit = || {
        browser.expect("[data-pane=after]", "S_CMP_EQ_U32 77, 77");
        browser.expect(".after-edit", "Revert");
    };
    follow("edited.link");
    expect_edit();

    follow("lesson.link");
    browser.expect(".lesson h2", "Spills in loops");
    browser.expect(".candidates [aria-pressed=true]", "bias");
    browser.expect(".traffic", "1 store and 1 reload");

    browser.choose_file(&stored("trace.json"));
    browser.expect_settled("pick_after_far_spill");
    browser.expect("[data-pane=after]", "BUFFER_STORE_DWORD");
    browser.expect(".verdict", "proved");

    browser.choose_file(&stored("edited.spillscope"));
    expect_edit();
}

/// The same work, laid out in `localStorage` and IndexedDB as that release did it.
#[test]
#[ignore = "needs ./x build"]
fn what_version_1_kept_in_the_browser_opens_whole() {
    let keep = "const [id, title, { files, settings }] = args;
        const entry = { files: [], settings: { ...settings, '/id': id, '/title': title, '/provenance': '2' } };
        localStorage.setItem(`spillscope.v1.work.${id}`, JSON.stringify(entry));
        localStorage.setItem('spillscope.theme', 'dark');
        const opening = indexedDB.open('spillscope', 1);
        opening.onupgradeneeded = () => opening.result.createObjectStore('files');
        await new Promise(done => opening.onsuccess = done);
        const writing = opening.result.transaction('files', 'readwrite');
        writing.objectStore('files').put(files.map(({ name, text }) => [name, new TextEncoder().encode(text)]), id);
        await new Promise(done => writing.oncomplete = done)";
    let stored = |name: &str| read_to_string(path(&format!("tests/stored/v1/{name}"))).unwrap();
    let lesson = Work::from_fragment(stored("lesson.link").trim()).unwrap();
    let edited = Work::from_fragment(stored("edited.link").trim()).unwrap();
    let server = Server::start();
    let browser = Browser::open(&format!("{}examples/index.tsv", server.site()));
    browser.run(keep, &[json!("1700000000000.7"), json!("older work"), json!(lesson)]);
    browser.run(keep, &[json!("1700000000001.7"), json!("newer work"), json!(edited)]);

    browser.go(&server.site());
    browser.expect("[data-theme=dark] [data-pane=after]", "S_CMP_EQ_U32 77, 77");
    assert_eq!(input_text(&browser), edited.files[0].text.as_str());
    assert_eq!(browser.count(".introduction"), 0);
    browser.press("Examples");
    browser.press("older work");
    browser.expect(".lesson h2", "Spills in loops");
    browser.expect(".candidates [aria-pressed=true]", "bias");
}

#[test]
#[ignore = "needs ./x build"]
fn work_too_large_for_a_link_is_offered_as_a_file() {
    let server = Server::start();
    let browser = visit(&server);
    let noise: String = (0..20_000u32).map(|n| n.wrapping_mul(2_654_435_761).to_string()).collect();
    let source = format!("# {noise}\n{}", read_to_string(path("static/examples/rollover.mir")).unwrap());
    browser.choose_text("large.mir", &source);
    browser.expect_function("polynomial");
    browser.press("Share");
    browser.expect(".menu", "too large for a link");
    browser.press("Share");
    let saved = browser.download("Share", "Save as a file");

    let browser = visit(&server);
    browser.choose_text("large.mir.spillscope", &saved);
    browser.expect_function("polynomial");
}

#[test]
#[ignore = "needs ./x build"]
fn work_survives_a_reload_an_example_and_a_second_tab() {
    let server = Server::start();
    let browser = visit(&server);
    edit(&browser, "first tab");
    browser.reload();
    assert!(input_text(&browser).contains("first tab"));

    let first = browser.new_tab(&server.site());
    browser.expect_function("shade");
    edit(&browser, "second tab");
    browser.reload();
    assert!(input_text(&browser).contains("second tab"));
    browser.switch_to(first);
    browser.reload();
    let text = input_text(&browser);
    assert!(text.contains("first tab") && !text.contains("second tab"));

    browser.press("Examples");
    browser.press("Out of lanes");
    browser.expect_function("polynomial");
    browser.press("Examples");
    browser.expect(".recent", "Edited");
    assert_eq!(browser.count(".recent"), 2);
    browser.click(".recent .item");
    browser.expect_function("shade");
    assert!(input_text(&browser).contains("second tab"));
}

#[test]
#[ignore = "needs ./x build"]
fn a_tab_that_only_looks_leaves_another_tabs_edits_alone() {
    let server = Server::start();
    let browser = visit(&server);
    let first = browser.new_tab(&server.site());
    browser.expect_function("shade");
    let second = browser.switch_to(first);
    edit(&browser, "precious");
    browser.switch_to(second);
    browser.press("Exact");
    browser.press("Examples");
    browser.press("Out of lanes");
    browser.expect_function("polynomial");
    browser.press("Examples");
    browser.click(".recent .item");
    browser.expect_function("shade");
    assert!(input_text(&browser).contains("precious"));
}

#[test]
#[ignore = "needs ./x build"]
fn storage_that_is_full_or_blocked_is_said_and_loses_nothing() {
    let [.., database_full] = STORAGE_FAULTS;
    for fault in STORAGE_FAULTS {
        let server = Server::with_prelude(fault);
        let browser = visit(&server);
        edit(&browser, "precious");
        browser.expect(".notice.warning", "may not survive a reload");
        let asks_first = "return !dispatchEvent(new Event('beforeunload', { cancelable: true }))";
        assert_eq!(browser.run(asks_first, &[]), json!(true));

        browser.press("Examples");
        browser.press("Out of lanes");
        browser.expect_function("polynomial");
        browser.press("Examples");
        browser.click(".recent .item");
        browser.expect(".source .cm-content", "precious");
        if fault == database_full {
            browser.reload();
            assert!(input_text(&browser).contains("precious"));
            browser.press("Examples");
            browser.press("Out of lanes");
            browser.expect_function("polynomial");
            browser.press("Examples");
            browser.expect(".recent", "Edited");
            assert_eq!(browser.count(".recent"), 1, "an unfinished write leaves no second entry");
        }
    }
}

#[test]
#[ignore = "needs ./x build"]
fn a_panic_shows_a_message_and_the_text() {
    let server = Server::start();
    let browser = visit(&server);
    edit(&browser, "precious");
    // Leptos unwraps what this returns.
    browser.run("document.createElement = () => { throw new Error('broken') }", &[]);
    browser.press("Share");
    browser.expect("#crash pre", "panicked");
    browser.expect("#crash textarea", "precious");
    browser.expect("#crash a[download]", "Save lanes.mir");
    browser.click("#crash p a");
    browser.expect("body:has(#crash[hidden]) [data-function=shade]", "");
    browser.press("Examples");
    browser.expect(".recent", "Edited");
}

#[test]
#[ignore = "needs ./x build"]
fn markup_in_names_stays_text() {
    let markup = "<u class=planted>x</u>";
    let source = format!(
        "# RUN: llc -mtriple=aarch64 -run-pass=prologepilog\n---\nname: '{markup}'\nstack:\n  - {{ id: 0, name: '{markup}', size: 64, alignment: 8 }}\n\
         body: |\n  bb.0:\n    STRXui $x0, %stack.0, 0\n    BL @\"{markup}\"\n    RET_ReallyLR\n...\n"
    );
    let server = Server::start();
    let browser = visit(&server);
    browser.choose_text(markup, &source);
    browser.expect_function(markup);
    for place in ["[data-pane=after]", ".slot", ".storage", ".function-button", ".listing-header"] {
        browser.expect(place, markup);
    }
    let svg = browser.download("Export", "storage.svg");
    assert!(svg.contains("&lt;u class") && !svg.contains(markup));
    for tab in 1..=browser.count(".tabs button") {
        browser.click(&format!(".tabs button:nth-of-type({tab})"));
        assert_eq!(browser.count(".planted"), 0);
        for panel in 2..=browser.count(".panels > .pane-header .segmented button") {
            browser.click(&format!(".panels > .pane-header .segmented button:nth-of-type({panel})"));
            assert_eq!(browser.count(".planted"), 0);
        }
    }
}

#[test]
#[ignore = "needs ./x build"]
fn the_one_file_page_works_from_disk() {
    let alone = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("alone.html");
    std::fs::copy(path("dist/spillscope.html"), &alone).unwrap();
    let browser = Browser::open(&format!("file://{}", alone.display()));
    browser.expect_function("shade");
    browser.press("Examples");
    browser.press("Out of lanes");
    browser.expect_function("polynomial");
    edit(&browser, "from disk");
    browser.press("Examples");
    browser.press("A RISC-V frame");
    browser.expect("body:has([data-function=histogram]) .verdict", "proved");
}

#[test]
#[ignore = "needs ./x build"]
fn axe_finds_nothing_serious_in_either_theme() {
    let server = Server::start();
    let browser = visit(&server);
    let mut found = Vec::new();
    let mut audit =
        |state: &str| found.extend(browser.audit().iter().map(|fault| format!("{state}, {fault}")));
    audit("first view");
    browser.click(".slot[data-frame-index='1']");
    for menu in 1..=browser.count(".topbar .menu-button") {
        let toggle = "document.querySelectorAll('.topbar .menu-button')[args[0] - 1].click()";
        browser.run(toggle, &[menu.into()]);
        audit(&format!("menu {menu}"));
        browser.run(toggle, &[menu.into()]);
    }
    let mut audit_tabs = |state: &str| {
        for tab in 1..=browser.count(".tabs button") {
            browser.click(&format!(".tabs button:nth-of-type({tab})"));
            audit(&format!("{state}, tab {tab}"));
            for panel in 2..=browser.count(".panels > .pane-header .segmented button") {
                browser.click(&format!(".panels > .pane-header .segmented button:nth-of-type({panel})"));
                audit(&format!("{state}, tab {tab}, panel {panel}"));
            }
        }
    };
    edit(&browser, "an edit");
    audit_tabs("editing");
    browser
        .choose_text("sum.txt", "fn sum(a, b):\n    c = a + b\n    d = a * c\n    e = d + b\n    return e\n");
    browser.expect_function("sum");
    audit_tabs("a program");
    assert!(found.is_empty(), "{}", found.join("\n"));
}
