//! A headless browser with a new profile, behind blocking calls that panic on failure.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fantoccini::actions::{InputSource, MouseActions, PointerAction};
use fantoccini::elements::Element;
use fantoccini::wd::WindowHandle;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Browser {
    client: Client,
    runtime: Runtime,
    _driver: Driver,
}

struct Driver(Child);

impl Browser {
    pub fn open(url: &str) -> Self {
        let browser = Self::blank();
        browser.go(url);
        browser
    }

    pub fn blank() -> Self {
        let firefox = std::env::var("SPILLSCOPE_BROWSER").is_ok_and(|name| name == "firefox");
        let port =
            TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a free port").port();
        let mut command = Command::new(if firefox { "geckodriver" } else { "chromedriver" });
        command.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null());
        let driver = Driver(command.spawn().expect("the browser's driver is on PATH"));
        assert!(eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok()), "the driver did not start");

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let address = format!("http://127.0.0.1:{port}");
        let client = runtime
            .block_on(builder.capabilities(capabilities()).connect(&address))
            .expect("the browser starts");
        Self { client, runtime, _driver: driver }
    }

    pub fn go(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub fn reload(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    /// Opens `url` in a new tab and turns to it. Gives the tab that was in front.
    pub fn new_tab(&self, url: &str) -> WindowHandle {
        let old = self.switch_to(self.runtime.block_on(self.client.new_window(true)).unwrap().handle);
        self.go(url);
        old
    }

    /// Gives the tab that was in front.
    pub fn switch_to(&self, tab: WindowHandle) -> WindowHandle {
        let old = self.runtime.block_on(self.client.window()).unwrap();
        self.runtime.block_on(self.client.switch_to_window(tab)).unwrap();
        old
    }

    /// Runs the body of an async function, whose arguments are `args`.
    pub fn run(&self, body: &str, arguments: &[Value]) -> Value {
        let script = format!("return (async (...args) => {{ {body} }})(...arguments)");
        self.runtime
            .block_on(self.client.execute(&script, arguments.to_vec()))
            .unwrap_or_else(|error| panic!("{body}: {error}"))
    }

    /// The text or value of every match, a line each.
    pub fn text(&self, selector: &str) -> String {
        let body = "const text = e => e.matches('.cm-content') ? spillscopeEditor.viewOf(e).state.doc.toString() : e.textContent;
            return [...document.querySelectorAll(args[0])].map(e => e.matches('input, textarea') ? e.value : text(e)).join('\\n')";
        self.run(body, &[selector.into()]).as_str().unwrap().to_owned()
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.run("return document.querySelectorAll(args[0]).length", &[selector.into()]).as_u64().unwrap()
    }

    /// Waits until something matches and its text has `wanted` in it.
    #[track_caller]
    pub fn expect(&self, selector: &str, wanted: &str) {
        let found = eventually(|| self.count(selector) > 0 && self.text(selector).contains(wanted));
        assert!(
            found,
            "{selector} never said {wanted:?}; its {} matches said {:?}; focus: {}; notices: {}",
            self.count(selector),
            self.text(selector),
            self.run("return document.activeElement.outerHTML.slice(0, 120)", &[]),
            self.text(".notice, #crash pre")
        );
    }

    #[track_caller]
    pub fn expect_function(&self, name: &str) {
        self.expect(&format!("[data-function={}] [data-pane=after]", json!(name)), "");
    }

    /// Waits for a function's rows and then for its verdict.
    #[track_caller]
    pub fn expect_settled(&self, name: &str) {
        self.expect_function(name);
        self.expect(".status:not(:has([aria-busy=true])) button", "");
    }

    pub fn click(&self, selector: &str) {
        self.runtime.block_on(self.find(Locator::Css(selector)).click()).unwrap();
    }

    /// Clicks the button whose text starts with `label`.
    pub fn press(&self, label: &str) {
        let button =
            self.find(Locator::XPath(&format!("//button[starts-with(normalize-space(), '{label}')]")));
        self.runtime.block_on(button.click()).unwrap();
    }

    /// Gives the page so many CSS pixels. A window cannot be as narrow as a phone, so the page is put in a frame.
    pub fn go_framed(&self, url: &str, width: u32, height: u32) {
        self.enter_frame(url, json!({ "src": url, "width": width, "height": height }));
    }

    /// As a course's site embeds it.
    pub fn go_sandboxed(&self, url: &str) {
        self.enter_frame(
            url,
            json!({ "src": url, "width": 1200, "height": 700, "sandbox": "allow-scripts allow-same-origin" }),
        );
    }

    fn enter_frame(&self, url: &str, properties: Value) {
        self.runtime.block_on(self.client.enter_parent_frame()).unwrap();
        self.go(&url[..url.find(['?', '#']).unwrap_or(url.len())]);
        self.expect("[data-pane=after]", "");
        let body = "const frame = Object.assign(document.createElement('iframe'), args[0]);
            frame.style.border = 0;
            await new Promise(done => { frame.onload = done; document.body.replaceChildren(frame) })";
        self.run(body, &[properties]);
        self.runtime.block_on(self.client.enter_frame(0)).unwrap();
    }

    /// Types at the start of the editor inside `place`.
    pub fn type_at_start(&self, place: &str, keys: &str) {
        let editor = format!("{place} .cm-content");
        self.expect(&editor, "");
        let body = "const view = spillscopeEditor.viewOf(document.querySelector(args[0]));
            view.dispatch({ selection: { anchor: 0 }, scrollIntoView: true });
            view.focus();
            await new Promise(requestAnimationFrame)";
        self.run(body, &[editor.as_str().into()]);
        self.type_into(&editor, keys);
        self.expect(&editor, keys.trim());
    }

    pub fn hover(&self, selector: &str) {
        let movement = PointerAction::MoveToElement {
            element: self.find(Locator::Css(selector)),
            duration: None,
            x: 0.0,
            y: 0.0,
        };
        self.runtime
            .block_on(self.client.perform_actions(MouseActions::new("mouse".to_owned()).then(movement)))
            .unwrap();
    }

    pub fn type_into(&self, selector: &str, keys: &str) {
        self.runtime.block_on(self.find(Locator::Css(selector)).send_keys(keys)).unwrap();
    }

    pub fn choose_file(&self, file: &Path) {
        self.type_into("input[type=file]", &file.to_string_lossy());
    }

    /// Opens text that is in no file on disk.
    pub fn choose_text(&self, name: &str, text: &str) {
        self.expect("input[type=file]", "");
        let body = "const transfer = new DataTransfer(), input = document.querySelector('input[type=file]');
            transfer.items.add(new File([args[1]], args[0]));
            input.files = transfer.files;
            input.dispatchEvent(new Event('change', { bubbles: true }));";
        self.run(body, &[name.into(), text.into()]);
    }

    /// Presses a menu's button and then one of its items, and gives the text that would be downloaded.
    pub fn download(&self, menu: &str, item: &str) -> String {
        self.run("window.saved = null; URL.createObjectURL = blob => (window.saved = blob, ''); HTMLAnchorElement.prototype.click = () => {}", &[]);
        self.press(menu);
        self.press(item);
        let body =
            "while (!window.saved) await new Promise(requestAnimationFrame); return window.saved.text()";
        self.run(body, &[]).as_str().unwrap().to_owned()
    }

    /// What axe-core finds serious or critical, in either theme.
    pub fn audit(&self) -> Vec<String> {
        if self.run("return !window.axe", &[]) == true {
            self.run(&spillscope_tests::read(&crate::node_modules().join("axe-core/axe.min.js")), &[]);
        }
        let body = "const found = [];
            for (const theme of ['light', 'dark']) {
                document.documentElement.dataset.theme = theme;
                await new Promise(done => setTimeout(done, 200));
                for (const { id, impact, nodes: [node] } of (await window.axe.run()).violations)
                    if (['serious', 'critical'].includes(impact))
                        found.push(`${theme}: ${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`);
            }
            return found";
        serde_json::from_value(self.run(body, &[])).unwrap()
    }

    fn find(&self, locator: Locator) -> Element {
        let wait = self.client.wait().at_most(PATIENCE).every(Duration::from_millis(50));
        self.runtime
            .block_on(wait.for_element(locator))
            .unwrap_or_else(|error| panic!("{locator:?}: {error}"))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.runtime.block_on(self.client.clone().close());
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn capabilities() -> serde_json::Map<String, Value> {
    let shared = std::fs::read_to_string(crate::path("web/webdriver.json")).unwrap();
    let mut capabilities: Value = serde_json::from_str(&shared).unwrap();
    let flags = capabilities["goog:chromeOptions"]["args"].as_array_mut().unwrap();
    flags.push("--headless".into());
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        flags.push("--no-sandbox".into());
    }
    capabilities["moz:firefoxOptions"] = json!({ "args": ["-headless", "--width=1280", "--height=860"] });
    capabilities["timeouts"] = json!({ "script": 300_000 });
    serde_json::from_value(capabilities).unwrap()
}

fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if holds() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    false
}
