//! Times the built page beside Monaco's diff editor.

use serde_json::Value;
use spillscope_core::engine::{Document, Input};
use spillscope_site::{Browser, HELPERS, Server, percentile};
use spillscope_tests::benchmark::mir_inputs;

const RUNS: usize = 5;

const OPEN: &str = "
    const transfer = new DataTransfer(), input = $('input[type=file]');
    transfer.items.add(new File([args[0]], 'input.mir'));
    input.files = transfer.files;
    await painted();
    const shown = new Promise(done => new MutationObserver(() => $('.listing').dataset.function == args[1] && $('[data-pane=after]') && done())
        .observe($('.listing'), { subtree: true, childList: true }));
    const start = performance.now();
    input.dispatchEvent(new Event('change', { bubbles: true }));
    await shown;
    await painted();
    return performance.now() - start;";

const LOAD_MONACO: &str = "
    document.body.innerHTML = '<div style=\"height: 100vh\"></div>';
    const script = Object.assign(document.createElement('script'), { src: '/node_modules/monaco-editor/min/vs/loader.js' });
    await new Promise(done => { script.onload = done; document.head.append(script) });
    window.require.config({ paths: { vs: '/node_modules/monaco-editor/min/vs' } });
    await new Promise(done => window.require(['vs/editor/editor.main'], done));";

/// Gives the time until both texts are painted and, if asked, until their differences are.
const DIFF: &str = "
    const start = performance.now(), [original, modified] = args.slice(0, 2).map(text => window.monaco.editor.createModel(text));
    window.editor ??= window.monaco.editor.createDiffEditor($('div'), { maxFileSize: 0 });
    const compared = new Promise(done => window.editor.onDidUpdateDiff(() => window.editor.getLineChanges() && done()));
    window.editor.setModel({ original, modified });
    await painted();
    const text = performance.now() - start;
    if (!args[2]) return [text];
    await compared;
    await painted();
    return [text, performance.now() - start];";

/// Each is run for `i` from 0 to 59.
const INTERACTIONS: [(&str, &str); 5] = [
    (
        "hover",
        "$$('.slot').at(i % $$('.slot').length)?.dispatchEvent(new Event('mouseover', { bubbles: true }))",
    ),
    ("next", "dispatchEvent(new KeyboardEvent('keydown', { key: 'n' }))"),
    (
        "scroll",
        "$('.listing .scroller').scrollTop += i % 30 < 20 ? 120 : -120; $('.listing .scroller').dispatchEvent(new Event('scroll'))",
    ),
    ("fold", "dispatchEvent(new KeyboardEvent('keydown', { key: 'u' }))"),
    (
        "step",
        "const s = $('.inspector [type=range]'); s.value = (s.max >> 1) + i % 8; s.dispatchEvent(new Event('input', { bubbles: true }))",
    ),
];

fn main() {
    let server = Server::start();
    let browser = Browser::blank();
    browser.go(&server.site());
    browser.expect_settled("shade");
    println!("download for the first view and its verdict: {} bytes with Brotli", server.download_size());

    let run = |script: &str, arguments: &[Value]| browser.run(&format!("{HELPERS}{script}"), arguments);
    let cases: Vec<Case> = mir_inputs().into_iter().filter_map(Case::read).collect();
    let mut ours = Vec::new();
    println!("from an action to its rendered result, in ms at the 95th percentile");
    for case in &cases {
        let open = |_| {
            browser.go("about:blank");
            browser.go(&format!("{}#example=lanes", server.site()));
            browser.expect_settled("shade");
            run("await new Promise(done => setTimeout(done, 500))", &[]);
            run(OPEN, &[case.source.as_str().into(), case.function.as_str().into()]).as_f64().unwrap()
        };
        ours.push(percentile((0..RUNS).map(open).collect(), 50));
        run("await new Promise(done => setTimeout(done, 2000))", &[]);
        let times = INTERACTIONS.map(|(name, action)| {
            let script = format!("const times = []; for (let i = 0; i < 60; i++) times.push(await frame(() => {{ {action} }})); return times");
            format!("{name} {:.1}", percentile(serde_json::from_value(run(&script, &[])).unwrap(), 95))
        });
        println!("  {}: {}", case.label, times.join(", "));
    }

    println!("from choosing the file to the painted view, in ms, median of {RUNS}");
    println!("{:50}  MB  page  Monaco: new editor  used editor  differences", "");
    let mut ratios: [Vec<f64>; 3] = Default::default();
    for (case, ours) in cases.iter().zip(ours) {
        let [before, after] = case.bodies.clone().map(Value::from);
        let diff = |whole: bool| run(DIFF, &[before.clone(), after.clone(), whole.into()]);
        let first_diff = |_| {
            browser.go(&format!("{}/node_modules/monaco-editor/LICENSE", server.origin()));
            run(LOAD_MONACO, &[]);
            run("await new Promise(done => setTimeout(done, 500))", &[]);
            diff(false)
        };
        let median =
            |runs: &[Value], at| percentile(runs.iter().filter_map(|run| run[at].as_f64()).collect(), 50);
        let new = median(&(0..RUNS).map(first_diff).collect::<Vec<_>>(), 0);
        let later: Vec<Value> = (0..RUNS).map(|_| diff(true)).collect();
        let [used, whole] = [0, 1].map(|at| median(&later, at));
        println!(
            "{:50}{:4.1}{ours:6.0}{new:20.0}{used:13.0}{whole:13.0}",
            case.label,
            case.source.len() as f64 / 1e6
        );
        ratios.iter_mut().zip([new, used, whole]).for_each(|(ratios, theirs)| ratios.push(theirs / ours));
    }
    if !cases.is_empty() {
        let [new, used, whole] = ratios.map(|ratios| percentile(ratios, 50));
        println!("{:60}{new:20.2}{used:13.2}{whole:13.2}", "Monaco / page, median");
    }
}

struct Case {
    label: String,
    source: String,
    /// The one that the page opens on, and its two bodies.
    function: String,
    bodies: [String; 2],
}

impl Case {
    /// `None` if lowering changes nothing, as there is then no diff to time.
    fn read((label, source): (String, String)) -> Option<Self> {
        let document = Document::open(
            vec![Input { name: String::new(), text: source.as_str().into() }],
            Default::default(),
        )
        .ok()?;
        let trace = document.show(document.first_function(), None).ok()?.trace;
        let bodies = [&trace.before, &trace.after].map(|function| {
            let mut body = String::new();
            function.print_body(&mut body);
            body
        });
        (bodies[0] != bodies[1]).then(|| Self {
            label,
            source,
            function: trace.after.name().to_owned(),
            bodies,
        })
    }
}
