//! What the user knows of how the program runs: a profile, or the trips of some loops.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::source::{OpenedSource, SourceContent};
use super::{Document, Input, Kind, Text, readable_name};
use crate::input::clean_any;
use crate::report::{Comparison, MeasuredProfile, Report, TRIPS_ALLOWED, Unit, is_callgrind, read_callgrind};
use crate::{Error, Note, Result};

impl Input {
    /// Whether it is a profile from callgrind. Beside another input, it measures that.
    pub fn is_profile(&self) -> bool {
        is_callgrind(&self.text)
    }

    /// Whether a file is named as callgrind's profiles are.
    pub fn is_profile_name(name: &str) -> bool {
        name.contains("callgrind.out") || name.ends_with(".callgrind")
    }

    /// Whether a file of this name goes beside a compiler's output.
    pub fn is_companion_name(name: &str) -> bool {
        Self::is_source_name(name) || Self::is_profile_name(name)
    }
}

impl Document {
    /// With the frequencies that callgrind or `perf annotate` measured for the only or second input.
    pub fn with_profile(mut self, text: impl Into<Text>) -> Result<Self> {
        let text = text.into();
        let first = self.after.listing(0, &self.options);
        if self.kind() != Kind::Assembly || first.is_ok_and(|first| first.analyse().code.addresses.is_empty())
        {
            return Err(needs_disassembly());
        }
        let profile = if is_callgrind(&text) {
            // Callgrind demangles names unless it is told not to.
            read_callgrind(
                &text,
                &self.names.iter().flat_map(|name| [name.clone(), readable_name(name)]).collect(),
            )
        } else {
            self.read_samples(text)
        };
        let profile = profile
            .map_err(|error| Error { message: format!("in the profile, {}", error.message), ..error })?;
        Arc::make_mut(&mut self.runs).profile = Some(Arc::new(profile));
        Ok(self)
    }

    /// With these as the trips of loops, each named by its `key` or by its `file:line`.
    pub fn with_trips(mut self, trips: BTreeMap<String, f64>) -> Result<Self> {
        if let Some((name, count)) = trips.iter().find(|(_, count)| !TRIPS_ALLOWED.contains(*count)) {
            let most = TRIPS_ALLOWED.end();
            return Err(Error::invalid(
                0,
                format!("a loop runs from 1 to {most:e} trips, not {count} as given for {name}"),
            ));
        }
        Arc::make_mut(&mut self.runs).trips = trips;
        Ok(self)
    }

    fn read_samples(&self, text: Text) -> Result<MeasuredProfile> {
        let neither = || {
            let message = "there are neither callgrind's counts nor the samples of `perf annotate`.";
            Error::wrong_stage(0, message, "perf annotate --stdio -n")
        };
        let source =
            clean_any(text).and_then(|cleaned| OpenedSource::read(String::new(), cleaned, &self.options));
        let source = source
            .ok()
            .filter(|source| matches!(source.content, SourceContent::Assembly(_)))
            .ok_or_else(neither)?;
        let mut profile = MeasuredProfile::new(Unit::Samples);
        for (index, name) in source.names.iter().enumerate() {
            let code = source.listing(index, &self.options)?.analyse().code;
            for (&address, &share) in code.addresses.iter().zip(&code.shares) {
                profile.add(name, address, share.into());
            }
        }
        if profile.functions().next().is_none() {
            return Err(neither());
        }
        Ok(profile)
    }

    /// A note for each of the user's trips that names no loop.
    pub(super) fn unused_trips(&self, functions: &[Report], comparisons: &[Comparison]) -> Vec<Note> {
        let earlier =
            comparisons.iter().flat_map(|each| &each.loops).filter_map(|change| change.before.as_ref());
        let loops = functions.iter().flat_map(|function| &function.loops).chain(earlier);
        let is_unused = |name: &&String| {
            !loops.clone().any(|each| each.key == **name || each.site.source.as_deref() == Some(name))
        };
        let note = |name| Note::new(0, format!("No loop is at {name}, so its trips are ignored."));
        self.runs.trips.keys().filter(is_unused).map(note).collect()
    }
}

pub(super) fn needs_disassembly() -> Error {
    let message = "a profile goes by addresses, so open it with the disassembly of the program that ran.";
    Error::wrong_stage(0, message, "objdump -d -l ./program")
}
