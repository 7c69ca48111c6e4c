//! Every choice that is saved with the work and carried by links.

use std::collections::BTreeMap;

use reactive_graph::computed::Memo;
use reactive_graph::prelude::*;
use reactive_graph::signal::RwSignal;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::{FrameIndex, Text};
use spillscope_core::teach::Options as AllocatorOptions;
use spillscope_core::teach::course::settings as teaching;
use spillscope_core::view::work::Settings as StoredSettings;

use crate::{Opened, Panel};

/// Edits of the After pane: each a function's whole text, under a key for the lowering that it changes.
pub type Edits = BTreeMap<String, Text>;

/// Declares each setting once: its name, its type, and its key in the stored format.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $key:literal,)*) => {
        #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
        pub struct Settings {
            $($(#[$doc])* pub $name: $type,)*
            /// Its target is not looked at: that is `target`.
            pub allocator: AllocatorOptions,
            /// What was typed for each of a program's parameters, under the key that a lesson gives it.
            pub inputs: StoredSettings,
        }

        /// The [`Settings`] of what is open, each as a signal.
        #[derive(Clone, Copy)]
        pub struct Choices {
            $(pub $name: Choice<$type>,)*
            pub allocator: Choice<AllocatorOptions>,
            pub inputs: Choice<StoredSettings>,
        }

        impl Settings {
            pub const KEYS: &[&str] = &[$($key),*];

            /// A value that cannot be read is left at its default.
            pub fn from_stored(mut stored: StoredSettings) -> Self {
                Self {
                    $($name: stored.remove($key).and_then(|text| Value::read(&text)).unwrap_or_default(),)*
                    allocator: read_allocator(&stored),
                    inputs: stored.into_iter().filter(|(key, _)| key.starts_with(teaching::INPUT)).collect(),
                }
            }

            pub fn to_stored(&self) -> StoredSettings {
                let mut stored = teaching::spell(&self.allocator);
                stored.extend(self.inputs.clone());
                $(stored.extend(self.$name.write().map(|text| ($key.to_owned(), text)));)*
                stored
            }
        }

        impl Choices {
            pub fn new(opened: RwSignal<Opened>) -> Self {
                Self {
                    $($name: Choice::new(opened, |all| &all.$name, |all| &mut all.$name),)*
                    allocator: Choice::new(opened, |all| &all.allocator, |all| &mut all.allocator),
                    inputs: Choice::new(opened, |all| &all.inputs, |all| &mut all.inputs),
                }
            }
        }
    };
}

settings! {
    /// Whether the files are a program in the teaching language.
    is_program: bool = "language",
    /// Whether that program starts on the first machine that accepts it. Lessons, and links without this, start on the default.
    is_new_program: bool = "new-program",
    /// A built-in lesson's name, or the whole text of any other.
    lesson: Option<String> = "lesson",
    edits: Edits = "edits",

    target: Option<String> = "target",
    cpu: Option<String> = "cpu",
    features: Option<String> = "features",
    relocation_model: Option<String> = "relocation_model",
    pass: Option<String> = "pass",
    strategy: Option<String> = "strategy",
    /// How a CUDA kernel is launched.
    block_size: Option<u32> = "block_size",
    shared_bytes: Option<u32> = "shared_bytes",
    /// The strategy on the left in a comparison.
    compared: Option<String> = "compare",
    swapped: bool = "swapped",
    /// What the user typed as the trips of loops, by their keys.
    trips: BTreeMap<String, f64> = "trips",

    /// As `reading::function_key` names it; the one most worth opening on if unset.
    function: Option<String> = "function",
    /// Which pass of a log is shown; the most telling one if unset.
    log_pass: Option<usize> = "log_pass",
    /// How many decisions of the shown trace the panes include; all if unset.
    step: Option<usize> = "step",
    /// An index into the view's rows.
    selected: Option<usize> = "row",
    pinned: Option<FrameIndex> = "slot",
    /// A virtual register, with its `%`. It stays chosen from pass to pass of a log.
    value: Option<String> = "value",

    panel: Option<Panel> = "tab",
    tall: bool = "tall",
    exact: bool = "exact",
    unfolded: bool = "unfolded",
    assembly: bool = "assembly",
    /// The After pane has MIR, on a machine whose programs are otherwise shown as assembly.
    shows_mir: bool = "mir",
    lifetimes: bool = "lifetimes",
    hides_source: bool = "hide-source",
    /// The variable whose slots are listed.
    expanded: Option<String> = "variable",
    /// The register class whose pressure is drawn.
    class: Option<String> = "class",

    /// The allocator's step, the stressed edge, and how far the machine has run.
    decision: Option<usize> = "decision",
    edge: Option<usize> = "edge",
    executed: Option<usize> = "executed",
    /// The iteration of solving liveness, and whether each goes from the first statement to the last.
    iteration: Option<usize> = "iteration",
    solves_forward: bool = "forward",
    plots_vectors: bool = "plot-vectors",
    hides_live_sets: bool = "hide-live-sets",
    /// The student's own allocation of the program, and whether its column is open.
    hand_in: Option<String> = "hand-in",
    grades: bool = "grade",
    hides_solution: bool = "hide-solution",
}

impl Settings {
    /// Those that decide which function is shown and how it is lowered or allocated, with the rest at their defaults.
    pub fn subject(&self) -> Self {
        let Self {
            function,
            log_pass,
            target,
            cpu,
            features,
            relocation_model,
            pass,
            strategy,
            swapped,
            allocator,
            ..
        } = self.clone();
        Self {
            function,
            log_pass,
            target,
            cpu,
            features,
            relocation_model,
            pass,
            strategy,
            swapped,
            allocator,
            ..Self::default()
        }
    }
}

fn read_allocator(stored: &StoredSettings) -> AllocatorOptions {
    let mut readable = stored.clone();
    readable.retain(|key, value| teaching::options(&[(key.clone(), value.clone())].into()).is_ok());
    teaching::options(&readable).unwrap_or_default()
}

/// A setting's form in storage, where a default is left out.
trait Value: Sized {
    fn read(text: &str) -> Option<Self>;
    fn write(&self) -> Option<String>;
}

impl Value for bool {
    fn read(text: &str) -> Option<Self> {
        Some(text != "off")
    }

    fn write(&self) -> Option<String> {
        self.then(|| "on".to_owned())
    }
}

impl Value for String {
    fn read(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }

    fn write(&self) -> Option<String> {
        Some(self.clone())
    }
}

impl Value for usize {
    fn read(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn write(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Value for u32 {
    fn read(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn write(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Value for FrameIndex {
    fn read(text: &str) -> Option<Self> {
        text.parse().ok().map(FrameIndex)
    }

    fn write(&self) -> Option<String> {
        Some(self.0.to_string())
    }
}

impl Value for Panel {
    fn read(text: &str) -> Option<Self> {
        Panel::named(text)
    }

    fn write(&self) -> Option<String> {
        Some(self.name().to_owned())
    }
}

impl<T: Serialize + DeserializeOwned> Value for BTreeMap<String, T> {
    fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    fn write(&self) -> Option<String> {
        if self.is_empty() { None } else { serde_json::to_string(self).ok() }
    }
}

impl<T: Value> Value for Option<T> {
    fn read(text: &str) -> Option<Self> {
        T::read(text).map(Some)
    }

    fn write(&self) -> Option<String> {
        self.as_ref()?.write()
    }
}

/// One setting, as a signal.
pub struct Choice<T: Send + Sync + 'static> {
    opened: RwSignal<Opened>,
    field: fn(&mut Settings) -> &mut T,
    value: Memo<T>,
}

impl<T: Send + Sync> Copy for Choice<T> {}

impl<T: Send + Sync> Clone for Choice<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Clone + Default + PartialEq + Send + Sync> Choice<T> {
    fn new(opened: RwSignal<Opened>, read: fn(&Settings) -> &T, field: fn(&mut Settings) -> &mut T) -> Self {
        Self { opened, field, value: Memo::new(move |_| read(&opened.read().settings).clone()) }
    }

    pub fn get(&self) -> T {
        self.value.get()
    }

    pub fn get_untracked(&self) -> T {
        self.value.get_untracked()
    }

    pub fn set(&self, value: impl Into<T>) {
        let value = value.into();
        if self.get_untracked() != value {
            self.opened.update(|opened| *(self.field)(&mut opened.settings) = value);
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut T)) {
        let mut value = self.get_untracked();
        change(&mut value);
        self.set(value);
    }

    pub fn clear(&self) {
        self.set(T::default());
    }
}

impl Choice<bool> {
    pub fn toggle(&self) {
        self.set(!self.get_untracked());
    }
}
