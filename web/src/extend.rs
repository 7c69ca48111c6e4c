//! How a feature adds itself to the page. Its `install` runs once, before anything is drawn.
//!
//! Any element with `data-frame-index="N"` gets that slot's colour as `--slot`, lights the slot when
//! hovered or focused, pins it when clicked, and has `data-highlighted` while it is lit.
//! Any element with `data-value="%N"` chooses that value when clicked.
//! Any `<svg data-picture="NAME">` on screen is offered under Export.

use std::rc::Rc;

use leptos::prelude::*;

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
    /// Between the slot list and the panes.
    BesidePanes,
    /// The right end of the After pane's header.
    AfterHeader,
    /// Over the rows. An element of class `over-after` covers the After pane.
    OverPanes,
    /// The header of the dock's right part.
    InspectorHeader,
    /// Above the sentence on the selected row.
    InspectorLead,
    /// Under the sentence on the selected row.
    Inspector,
}

type Draw = Rc<dyn Fn() -> AnyView>;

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

    pub(crate) fn parts(&self, place: Place) -> AnyView {
        let mut parts = self.extensions.read_value().parts.clone();
        parts.retain(|(other, _)| *other == place);
        parts.into_iter().map(|(_, draw)| live(move || vec![draw()])).collect_view().into_any()
    }
}
