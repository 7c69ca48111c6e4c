//! How a feature adds itself to the page. Its `install` runs once, before anything is drawn.
//!
//! Any element with `data-frame-index="N"` gets that slot's colour as `--slot`, lights the slot when
//! hovered or focused, pins it when clicked, and has `data-highlighted` while it is lit.
//! Any `<svg data-picture="NAME">` on screen is offered under Export.

use std::rc::Rc;

use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::{PaneRow, View};

use crate::widgets::live;
use crate::{Panel, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The top bar, after Examples, Open and Edit.
    Sources,
    /// The top bar, after the function and the target.
    Subject,
    /// The top bar, before Share and Export.
    Status,
    /// The menu of the target and its settings. Use `widgets::field`.
    TargetMenu,
    /// The Export menu. Use `widgets::item`.
    ExportMenu,
    /// The full width above the panes.
    Banner,
    /// Left of the panes. An element of class `side` takes the slot list's place.
    Side,
    /// The right end of the After pane's header.
    AfterHeader,
    /// Over the rows. An element of class `over-after` covers the After pane.
    OverPanes,
    /// The header of the dock's right part.
    InspectorHeader,
    /// Under the sentence on the selected row.
    Inspector,
}

/// What stands at the right end of a row.
#[derive(Clone, PartialEq)]
pub enum Gutter {
    Note {
        class: &'static str,
        text: String,
    },
    /// A column for each slot: the slot and the classes of its bar, where it is live.
    Lifetimes(Vec<Option<(FrameIndex, String)>>),
}

type Draw = Rc<dyn Fn() -> AnyView>;
type DrawGutter = Rc<dyn Fn(&View, &PaneRow) -> Option<Gutter>>;

#[derive(Clone)]
pub(crate) struct PanelEntry {
    pub panel: Panel,
    pub offered: Rc<dyn Fn() -> bool>,
    pub draw: Draw,
}

#[derive(Default)]
pub(crate) struct Extensions {
    parts: Vec<(Place, Draw)>,
    pub panels: Vec<PanelEntry>,
    pub gutters: Vec<DrawGutter>,
}

impl State {
    /// `draw` is reactive: it runs again when a signal that it reads changes.
    pub fn add(&self, place: Place, draw: impl Fn() -> AnyView + 'static) {
        self.extensions.write_value().parts.push((place, Rc::new(draw)));
    }

    /// Adds a panel to the dock, listed while `offered`. `draw` is reactive, and runs only while the panel is open.
    pub fn add_panel(
        &self,
        panel: Panel,
        offered: impl Fn() -> bool + 'static,
        draw: impl Fn() -> AnyView + 'static,
    ) {
        self.extensions.write_value().panels.push(PanelEntry {
            panel,
            offered: Rc::new(offered),
            draw: Rc::new(draw),
        });
    }

    /// Adds something at the right end of each visible row. `draw` is reactive.
    pub fn add_gutter(&self, draw: impl Fn(&View, &PaneRow) -> Option<Gutter> + 'static) {
        self.extensions.write_value().gutters.push(Rc::new(draw));
    }

    pub(crate) fn parts(&self, place: Place) -> AnyView {
        let mut parts = self.extensions.read_value().parts.clone();
        parts.retain(|(other, _)| *other == place);
        parts.into_iter().map(|(_, draw)| live(move || vec![draw()])).collect_view().into_any()
    }
}
