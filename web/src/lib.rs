//! The page. [`State`] holds what is open, `engine` asks the worker about it, `shell` draws the panes, and each
//! feature adds itself to the shell through [`extend`].

pub mod background;
pub mod dom;
mod engine;
pub mod examples;
pub mod extend;
mod moving;
mod saved;
mod shell;
mod state;
pub mod widgets;

mod insight;
mod proof;
mod strategies;
mod teach;
mod values;
mod variables;

pub use engine::{Answer, Engine, Launcher};
pub use spillscope_worker::{Choice, Opened, Panel, Provenance, Settings, Shared, Tone};
pub use state::{Mark, Mode, Page, State};

use leptos::prelude::*;
use web_sys::HtmlElement;

/// Runs the site: the page, with the work from its address, or from the last visit, or an example.
pub fn start() {
    shell::crash::watch();
    dom::find("#loading").iter().for_each(|message| message.remove());
    let page = mount(document().body().expect("the page has a body"), engine::site_launcher);
    shell::share::start(page);
}

/// Draws an empty page in `parent`. It neither reads nor saves earlier work.
pub fn mount(parent: HtmlElement, launcher: Launcher) -> Page {
    let mounted = std::rc::Rc::new(std::cell::OnceCell::new());
    let slot = mounted.clone();
    leptos::mount::mount_to(parent, move || {
        let page = *slot.get_or_init(|| State::create(launcher));
        shell::storage::install(page);
        for install in [
            values::install,
            insight::install,
            variables::install,
            proof::install,
            strategies::install,
            teach::install,
        ] {
            install(page);
        }
        shell::view(page)
    })
    .forget();
    mounted.get().expect("mounting runs the closure")
}
