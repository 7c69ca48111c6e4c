//! Pairs the functions of two files, and settles whose target and features count.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::mir::{FunctionSource, Text};
use crate::proof::{Verified, VerifiedFunction};
use crate::session::Session;
use crate::targets::{Config, Setting, SettingOrigin};
use crate::workers::{InOrder, Workers};
use crate::{Error, Options, Result};

const FILES: [&str; 2] = ["before", "after"];

/// Checks each function of one `.mir` file against its namesake in another. One that either file
/// lacks, or has only part of, is unknown.
pub fn verify(before: impl Into<Text>, after: impl Into<Text>, options: &Options) -> Result<Verified> {
    verify_on(&InOrder, before, after, options)
}

/// [`verify`], with the functions shared among `workers`.
pub fn verify_on(
    workers: &impl Workers,
    before: impl Into<Text>,
    after: impl Into<Text>,
    options: &Options,
) -> Result<Verified> {
    let open = |text: Text, side| {
        Session::open_even_if_cut(text, options.clone()).map_err(|error| blame(error, side))
    };
    let sessions = [open(before.into(), 0)?, open(after.into(), 1)?];
    let pairs = namesakes(&sessions);
    let results = workers.map(pairs.len(), |index| match pairs[index] {
        (_, [Some(before), Some(after)]) => check_pair(&sessions, [before, after]),
        (name, [before, _]) => {
            Ok(VerifiedFunction::unknown(name, absence(name, &sessions, usize::from(before.is_some()))))
        }
    });
    let (mut functions, mut errors) = (Vec::new(), Vec::new());
    for ((name, _), result) in pairs.iter().zip(results) {
        functions.push(result.unwrap_or_else(|error| {
            let report = VerifiedFunction::unknown(name, error.to_string());
            errors.push(error);
            report
        }));
    }
    if !errors.is_empty() && errors.len() == functions.len() {
        return Err(errors.swap_remove(0));
    }
    Ok(Verified { functions })
}

/// Every function of either file, in the before file's order. A name that repeats pairs in order.
fn namesakes(sessions: &[Session; 2]) -> Vec<(&str, [Option<&FunctionSource>; 2])> {
    fn listed(session: &Session) -> impl Iterator<Item = (&str, Option<&FunctionSource>)> {
        let whole = session.module.functions().iter().map(|source| (source.name.as_str(), Some(source)));
        whole.chain(session.cut_off.iter().map(|(name, _)| (name.as_str(), None)))
    }
    let mut pairs = Vec::new();
    let mut unpaired: FxHashMap<&str, VecDeque<usize>> = FxHashMap::default();
    for (name, source) in listed(&sessions[0]) {
        unpaired.entry(name).or_default().push_back(pairs.len());
        pairs.push((name, [source, None]));
    }
    for (name, source) in listed(&sessions[1]) {
        match unpaired.get_mut(name).and_then(VecDeque::pop_front) {
            Some(at) => pairs[at].1[1] = source,
            None => pairs.push((name, [None, source])),
        }
    }
    pairs
}

fn absence(name: &str, sessions: &[Session; 2], side: usize) -> String {
    match &sessions[side].cut_off {
        Some((cut, _)) if cut == name => format!("The {} file is cut off inside this function.", FILES[side]),
        _ => format!("The {} file has no function of this name.", FILES[side]),
    }
}

fn check_pair(sessions: &[Session; 2], sources: [&FunctionSource; 2]) -> Result<VerifiedFunction> {
    let read = |side: usize| sources[side].read().map_err(|error| blame(error, side));
    let functions = [read(0)?, read(1)?];
    let configs = [0, 1].map(|side| sessions[side].config(&functions[side]));
    let [before, after] = functions;
    Ok(match agreed_config(configs) {
        Ok(config) => Checker::new(before, after, config).finish(),
        Err(reason) => VerifiedFunction::unknown(before.name(), reason),
    })
}

fn blame(error: Error, side: usize) -> Error {
    Error { message: format!("{} (in the {} file)", error.message, FILES[side]), ..error }
}

/// The settings of the file that states more of them, or else what the two disagree on.
pub fn agreed_config([before, after]: [Config; 2]) -> Result<Config, String> {
    let is_stated = |setting: &Setting| setting.origin != SettingOrigin::Assumed;
    let differ = |what: &str, old: &str, new: &str| {
        Err(format!("The files are for different {what}: {old} before and {new} after."))
    };
    let (old, new) = (&before.triple, &after.triple);
    let name = |config: &Config| config.target.map(|target| target.about().name);
    let are_known = before.target.is_some() && after.target.is_some();
    if are_known && name(&before) != name(&after)
        || is_stated(old) && is_stated(new) && !is_same_machine(&old.value, &new.value)
    {
        return differ("targets", &old.value, &new.value);
    }
    if is_stated(&before.cpu) && is_stated(&after.cpu) && before.cpu.value != after.cpu.value {
        return differ("processors", &before.cpu.value, &after.cpu.value);
    }
    let (old, new) = (features(&before), features(&after));
    if let (Some(old), Some(new)) = (&old, &new)
        && old != new
        && let [old_defaults, new_defaults] =
            [&before, &after].map(|config| defaults(config, [&before, &after]))
        && let Some(name) = old.keys().chain(new.keys()).find(|&name| {
            let is_on = |stated: &BTreeMap<String, bool>, defaults: &FxHashSet<&str>| {
                stated.get(name).copied().unwrap_or(defaults.contains(name.as_str()))
            };
            is_on(old, &old_defaults) != is_on(new, &new_defaults)
        })
    {
        let [old, new] = [old, new].map(|features| match features.get(name) {
            Some(true) => format!("+{name}"),
            Some(false) => format!("-{name}"),
            None => format!("no word on {name}"),
        });
        return differ("features", &old, &new);
    }
    let [old_keywords, new_keywords] = [&before, &after].map(convention_keywords);
    if !before.definition.header.is_empty()
        && !after.definition.header.is_empty()
        && old_keywords != new_keywords
    {
        let words = |keywords: &[&str]| {
            if keywords.is_empty() { "the usual one".to_owned() } else { keywords.join(" ") }
        };
        return differ("calling conventions", &words(&old_keywords), &words(&new_keywords));
    }
    let stated = |config: &Config| {
        let triple =
            if is_stated(&config.triple) { config.triple.value.split('-').count().min(3) } else { 0 };
        (is_stated(&config.cpu), triple)
    };
    let (mut chosen, other, has_features) = if stated(&after) > stated(&before) {
        (after, before, new.is_some())
    } else {
        (before, after, old.is_some())
    };
    if !has_features {
        chosen.features.append(&other.stated_features);
        chosen.stated_features.append(&other.stated_features);
    }
    Ok(chosen)
}

/// The features that one file's function has unless it switches them off. Either file may name the processor.
fn defaults<'a>(own: &'a Config, both: [&Config; 2]) -> FxHashSet<&'a str> {
    let named = both.into_iter().find(|config| config.cpu.origin != SettingOrigin::Assumed).unwrap_or(own);
    let (Some(target), cpu) = (own.target, &named.cpu.value) else { return FxHashSet::default() };
    let usual = target.semantics().and_then(|semantics| semantics.default_feature(own));
    let features = own.features.enabled().chain(usual);
    target.isa().map(|isa| isa.implied_features(cpu, features)).unwrap_or_default()
}

/// The words of a function's definition that name a calling convention.
fn convention_keywords(config: &Config) -> Vec<&str> {
    const LINKAGES: [&str; 6] =
        ["dso_local", "dso_preemptable", "linkonce_odr", "weak_odr", "extern_weak", "available_externally"];
    let words = config.definition.header.split('@').next().unwrap_or_default().split(' ');
    let is_plain = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    words
        .filter(is_plain)
        .filter(|word| {
            word.ends_with("cc") && *word != "ccc" || word.contains('_') && !LINKAGES.contains(word)
        })
        .collect()
}

/// llc fills in the parts that a triple leaves out, so only those that both have can differ.
fn is_same_machine(a: &str, b: &str) -> bool {
    let parts = |triple: &str| -> Vec<String> {
        let named = triple.split('-').filter(|part| !["", "unknown", "none", "pc", "amd"].contains(part));
        named.map(crate::targets::usual_spelling).collect()
    };
    parts(a).iter().zip(parts(b)).all(|(a, b)| *a == b)
}

/// Each feature that is switched on or off. `None` if the file has nowhere that would say so.
fn features(config: &Config) -> Option<BTreeMap<String, bool>> {
    let attribute = config.definition.attribute("target-features");
    if config.run_line.is_empty() && attribute.is_none() {
        return None;
    }
    let stated = config.stated_features.to_string();
    let entries = stated.split(',').filter(|entry| !entry.is_empty());
    Some(entries.map(|it| (it.trim_start_matches(['+', '-']).to_owned(), !it.starts_with('-'))).collect())
}
