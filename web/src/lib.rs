//! The page. [`State`] holds what is open and selected, `shell` draws the panes around it, and each
//! feature adds itself to the shell through [`extend`].

pub mod background;
pub mod dom;
pub mod examples;
pub mod extend;
mod names;
mod opened;
mod panel;
mod reading;
mod saved;
mod settings;
mod shared;
mod shell;
mod state;
pub mod widgets;

mod insight;
mod proof;
mod strategies;
mod teach;

pub use opened::{Opened, Provenance};
pub use panel::Panel;
pub use settings::{Choice, Settings};
pub use shared::Shared;
pub use state::{Mark, Mode, Page, State, Tone};

use leptos::prelude::*;
use web_sys::HtmlElement;

/// Runs the site: the page, with the work from its address, or from the last visit, or an example.
pub fn start() {
    shell::crash::watch();
    dom::find("#loading").iter().for_each(|message| message.remove());
    let page = mount(document().body().expect("the page has a body"));
    shell::share::start(page);
}

/// Draws an empty page in `parent`. It neither reads nor saves earlier work.
pub fn mount(parent: HtmlElement) -> Page {
    let mounted = std::rc::Rc::new(std::cell::OnceCell::new());
    let slot = mounted.clone();
    leptos::mount::mount_to(parent, move || {
        let page = *slot.get_or_init(State::create);
        reading::install(page);
        shell::storage::install(page);
        for install in [insight::install, proof::install, strategies::install, teach::install] {
            install(page);
        }
        shell::view(page)
    })
    .forget();
    mounted.get().expect("mounting runs the closure")
}
