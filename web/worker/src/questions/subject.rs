//! The menus of functions and of the target's settings.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::{Kind, Setting, SettingOrigin, readable_name, targets};

use super::Question;
use crate::Model;
use crate::reading::function_key;

/// More matches than this are left for the search to narrow.
const MOST_LISTED: usize = 100;

/// Those whose names have the words of this, most spills first.
#[derive(Serialize, Deserialize)]
pub struct AskFunctions(pub String);

#[derive(Serialize, Deserialize)]
pub struct Functions {
    pub listed: Vec<Function>,
    /// How many more there are.
    pub rest: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Function {
    pub key: String,
    pub name: String,
    pub spills: Option<usize>,
    pub is_current: bool,
}

impl Question for AskFunctions {
    type Answer = Functions;

    fn answer(&self, model: &Model) -> Option<Functions> {
        let (document, ranked) = (model.document.get()?, model.cached(ranked)?);
        let query = self.0.to_ascii_lowercase();
        // A mangled name has the words of the readable one, but not its punctuation.
        let has_words =
            |name: String| query.split([' ', ':', '<', '>', '(', ')', ',']).all(|word| name.contains(word));
        let mut found =
            ranked.iter().filter(|&&(_, index)| has_words(document.names[index].to_ascii_lowercase()));
        let function = |&(spills, index): &(Option<usize>, usize)| Function {
            key: function_key(&document, index),
            name: readable_name(&document.names[index]),
            spills,
            is_current: model.function.get() == Some(index),
        };
        Some(Functions {
            listed: found.by_ref().take(MOST_LISTED).map(function).collect(),
            rest: found.count(),
        })
    }
}

/// Each function's spill count and index.
fn ranked(model: &Model) -> Option<Vec<(Option<usize>, usize)>> {
    let document = model.document.get()?;
    let mut ranked: Vec<_> =
        (0..document.names.len()).map(|index| (document.spill_count(index).value(), index)).collect();
    ranked.sort_by_key(|&(spills, _)| std::cmp::Reverse(spills));
    Some(ranked)
}

#[derive(Serialize, Deserialize)]
pub struct AskTargetMenu;

#[derive(Default, Serialize, Deserialize)]
pub struct TargetMenu {
    /// Why the target cannot be chosen.
    pub remark: Option<String>,
    /// Each option is a value and its text. The first has no value, and leaves the setting to the file.
    pub pickers: Vec<(TargetSetting, Vec<(String, String)>)>,
    /// Whose rules the lowering followed.
    pub rules: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum TargetSetting {
    Target,
    Processor,
    Features,
    Relocation,
    Pass,
}

impl Question for AskTargetMenu {
    type Answer = TargetMenu;

    fn answer(&self, model: &Model) -> Option<TargetMenu> {
        let (document, shown) = (model.document.get(), model.original.get());
        let (kind, settings) =
            (document.as_ref().map(|it| it.kind()), shown.as_ref().map(|it| it.settings()));
        let mut menu = TargetMenu::default();
        if kind == Some(Kind::Trace) {
            menu.remark = Some("An exported trace keeps the settings that it was made with.".to_owned());
        } else if kind == Some(Kind::Totals) {
            menu.remark = Some("A compiler's totals are for the GPU that it was given.".to_owned());
        } else if kind == Some(Kind::Assembly) {
            menu.remark = Some("Assembly shows its own target.".to_owned());
        } else {
            let options = targets().map(|target| (target.name, target.title)).collect();
            menu.add(TargetSetting::Target, settings.as_ref().map(|settings| &settings.triple), options);
        }
        let Some((about, settings)) = settings.and_then(|settings| Some((settings.about?, settings))) else {
            return Some(menu);
        };
        menu.rules = shown.filter(|shown| !shown.passes().is_empty()).map(|_| about.rules.to_owned());
        if !settings.depends_on_processor || kind == Some(Kind::Trace) {
            return Some(menu);
        }
        let same = |names: &[&'static str]| names.iter().map(|&name| (name, name)).collect();
        menu.add(TargetSetting::Processor, Some(&settings.cpu), same(about.cpus));
        menu.add(
            TargetSetting::Features,
            None,
            about.features.iter().map(|&(label, value)| (value, label)).collect(),
        );
        if document.is_some_and(|document| document.is_ours_to_lower()) && !about.passes.is_empty() {
            let models = same(&["static", "pic", "dynamic-no-pic"]);
            menu.add(TargetSetting::Relocation, Some(&settings.relocation_model), models);
            menu.add(
                TargetSetting::Pass,
                None,
                about.passes.iter().map(|pass| (pass.name, pass.name)).collect(),
            );
        }
        Some(menu)
    }
}

impl TargetMenu {
    fn add(&mut self, setting: TargetSetting, in_force: Option<&Setting>, options: Vec<(&str, &str)>) {
        if !options.is_empty() {
            let options = options.into_iter().map(|(value, text)| (value.to_owned(), text.to_owned()));
            self.pickers
                .push((setting, [(String::new(), automatic(in_force))].into_iter().chain(options).collect()));
        }
    }
}

/// What a setting is when the user leaves it alone, and where that comes from.
fn automatic(setting: Option<&Setting>) -> String {
    match setting.filter(|setting| !setting.value.is_empty()).map(|setting| (&setting.value, setting.origin))
    {
        Some((value, SettingOrigin::RunLine)) => format!("{value} (RUN line)"),
        Some((value, SettingOrigin::Module)) => format!("{value} (from the file)"),
        Some((value, SettingOrigin::Assumed)) => format!("{value} (assumed)"),
        Some((_, SettingOrigin::Option)) | None => "As the file says".to_owned(),
    }
}
