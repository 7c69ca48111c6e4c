//! The exported trace: JSON that holds all that is needed to show one function again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::shown::recovered;
use super::{Document, Input, Origin, Shown, Sides};
use crate::input::{Kind, clean_any};
use crate::mir::{Function, Ir, MAX_FRAME_BYTES, Text};
use crate::report::GateFigures;
use crate::targets::{self, Config, Options};
use crate::trace::{Change, Decision, Place, Trace};
use crate::{Error, Result};

const FORMAT: &str = "spillscope-trace";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredOrigin {
    Lowered,
    Aligned,
    Listing,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u32,
    function: String,
    origin: StoredOrigin,
    titles: [String; 2],
    /// The settings in force, with the passes that spillscope ran.
    options: Options,
    /// Whether the target and the processor in `options` were only assumed.
    #[serde(default)]
    assumed: [bool; 2],
    /// The LLVM IR module, for its attributes.
    ir: Text,
    /// The function in MIR, to which `decisions` apply.
    before: Text,
    decisions: Vec<Decision>,
    /// Instead of `before`, the assembly, as its metadata is spread over the whole file.
    assembly: Vec<Input>,
    /// The settings that the user chose for that assembly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    overrides: Option<Options>,
    /// What the two files of a pair disagreed on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    conflict: Option<String>,
}

pub(super) fn write(shown: &Shown) -> String {
    let config = &shown.config;
    let passes: Vec<&str> = shown.passes().iter().map(|pass| pass.name).collect();
    let (before, assembly) = match &shown.origin {
        Origin::Assembly(_, input) => (Text::new(), input.files.clone()),
        _ => (shown.trace.before.to_string().into(), Vec::new()),
    };
    let stored = Stored {
        format: FORMAT.to_owned(),
        version: VERSION,
        function: shown.trace.after.name().to_owned(),
        origin: match shown.origin {
            Origin::Lowered(_) => StoredOrigin::Lowered,
            _ if shown.is_lone() => StoredOrigin::Listing,
            _ => StoredOrigin::Aligned,
        },
        titles: shown.titles.clone(),
        options: Options {
            pass: Some(passes.join(",")),
            target: Some(config.triple.value.clone()),
            cpu: Some(config.cpu.value.clone()),
            features: Some(config.features.to_string()),
            relocation_model: Some(config.relocation_model.value.clone()),
            strategy: config.strategy.clone(),
            ..Options::default()
        },
        assumed: [&config.triple, &config.cpu]
            .map(|setting| setting.origin == targets::SettingOrigin::Assumed),
        ir: config.ir.text().into(),
        before,
        decisions: shown.trace.decisions.clone(),
        assembly,
        conflict: shown.conflict.clone(),
        overrides: shown.context().and_then(|context| context.overrides.clone()),
    };
    serde_json::to_string_pretty(&stored).unwrap_or_default()
}

pub(super) fn read(text: &str) -> Result<Shown> {
    let malformed = |error: serde_json::Error| {
        let what = if error.is_eof() {
            "this JSON is cut off"
        } else {
            "this JSON is not a trace exported from spillscope"
        };
        Error::invalid(error.line() as u32, format!("{what}: {error}"))
    };
    if matches!(GateFigures::of_saved_report(text), Some(Ok(_))) {
        let message = "this is a saved report, which only `spillscope check` reads; open the build itself";
        return Err(Error::invalid(0, message));
    }
    let header: Header = serde_json::from_str(text).map_err(malformed)?;
    if header.format != FORMAT || header.version != VERSION {
        let Header { format, version } = header;
        return Err(Error::unsupported(
            0,
            format!("version {version} of `{format}`; this is version {VERSION} of `{FORMAT}`"),
        ));
    }
    let stored: Stored = serde_json::from_str(text).map_err(malformed)?;
    let damaged = |what: &str| Error::invalid(0, format!("this trace is damaged: {what}"));
    if !stored.assembly.is_empty() {
        if !stored
            .assembly
            .iter()
            .all(|input| clean_any(input.text.clone()).is_ok_and(|cleaned| cleaned.kind == Kind::Assembly))
        {
            return Err(damaged("its `assembly` is not assembly"));
        }
        let first_name = stored.assembly[0].name.clone();
        let mut document = Document::open(stored.assembly, stored.overrides.unwrap_or_default())?;
        // The user may have swapped the builds, against their names.
        if document.before.as_ref().is_some_and(|before| before.title != first_name) {
            document.swap();
        }
        let index = document.names.iter().position(|name| *name == stored.function);
        let index = index.ok_or_else(|| damaged("its assembly does not have its function"))?;
        return document.show(index, None);
    }
    let before =
        Function::read(stored.before, 1).map_err(|error| damaged(&format!("in `before`, {error}")))?;
    let trace = Trace::replay(before, &stored.decisions)
        .filter(is_sane)
        .ok_or_else(|| damaged("its decisions do not fit its function"))?;
    let mut config =
        Config::resolve(&stored.options, &Arc::default(), &Arc::new(Ir::read(stored.ir)), &trace.before);
    for (setting, is_assumed) in [&mut config.triple, &mut config.cpu].into_iter().zip(stored.assumed) {
        if is_assumed {
            setting.origin = targets::SettingOrigin::Assumed;
        }
    }
    let origin = match stored.origin {
        StoredOrigin::Lowered => Origin::Lowered(config.passes(&trace.before)?),
        StoredOrigin::Aligned => Origin::Mir(Sides::Two),
        StoredOrigin::Listing => Origin::Mir(Sides::One),
    };
    let mut shown = Shown::new(trace, config, origin).titled(stored.titles);
    shown.conflict = stored.conflict;
    if stored.origin != StoredOrigin::Lowered {
        shown.recovered = recovered(&shown.analyse(), &shown.trace.before);
    }
    Ok(shown)
}

/// Whether the trace keeps within what the reader would have accepted, so that views can rely on it.
fn is_sane(trace: &Trace) -> bool {
    let is_sane = |change: &Change| match change {
        Change::ObjectSet { object } => object.is_within_limits(),
        Change::Placed { place: Place::Memory { offset }, .. } => {
            (-MAX_FRAME_BYTES..=MAX_FRAME_BYTES).contains(offset)
        }
        Change::Placed { place: Place::Lane { part, lane, lanes, .. }, .. } => {
            lane < lanes && *lanes <= 64 && *part < 1024
        }
        Change::Placed { place: Place::Register { part, .. }, .. } => *part < 1024,
        _ => true,
    };
    trace.decisions.iter().all(|decision| {
        decision.cause.instruction.is_none_or(|id| id.index() < trace.before.id_count())
            && decision.cause.frame_index.is_none_or(|index| index.id() <= 1 << 25)
            && decision.changes.iter().all(is_sane)
    })
}
