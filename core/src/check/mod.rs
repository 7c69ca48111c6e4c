//! The symbolic machine behind the verdict and the stepper.
//!
//! **State.** One state holds the registers and spill memory of both functions, each word a
//! symbolic [value](value). A vector word has two parts, for the threads that follow the current
//! path and for all other lanes, and either part may have single lanes written.
//!
//! **Steps.** A target states the [effects](Effects) of the instructions that spill code is made
//! of. Each side runs those on its own. All others are opaque: they must pair up in order and
//! read equal values, and then get the same fresh results ([`events`]).
//!
//! **Joins.** Words that hold one value on every edge share a phi ([`join`]). A loop is assumed
//! to change nothing until its back edge shows otherwise, and the function is walked again until
//! the assumptions hold. That last walk is an inductive proof over all paths.
//!
//! **Verdict.** A mismatch in that walk is only a suspicion. It is taken apart edge by edge
//! ([`compare`]), which dismisses it or suggests a path, and the path is then run with no
//! merging ([`Execution`]). `violated` means that a run went wrong. `proved` means that no
//! suspicion is left and nothing was left unmodelled. Anything else is `unknown`.

mod algebra;
mod blocks;
mod calls;
mod compare;
mod decoder;
mod effects;
mod events;
mod execution;
mod explain;
mod frame;
mod inquiry;
mod join;
mod lanes;
mod layout;
mod machine;
mod masks;
mod memory;
mod names;
mod normal;
mod op;
mod opaque;
mod program;
mod proof;
mod record;
mod semantics;
mod state;
mod value;
mod verdict;
mod walk;

pub use effects::Effects;
pub use execution::{Execution, Holding, HoldingKind};
pub use op::{Access, Lanes, MaskUse, Operator, Temp};
pub use proof::Checker;
pub use semantics::{Cell, Convention, Frame, Model, Pair, Place, Semantics, Shape, Side};
pub use value::Base;
pub use verdict::{Finding, FindingKind, Report, Site, Verdict, Verified};

use rustc_hash::FxHashMap;

use crate::mir::{Function, Text};
use crate::targets::{Config, Origin};
use crate::{Error, Options, Result, Session};

/// Checks that `after` does what `before` does. [`Checker`] does the same in slices.
pub fn check(before: &Function, after: &Function, config: &Config) -> Report {
    Checker::new(before.clone(), after.clone(), config.clone()).finish()
}

/// Checks each function of one `.mir` file against its namesake in another.
pub fn verify(before: impl Into<Text>, after: impl Into<Text>, options: &Options) -> Result<Verified> {
    let open =
        |text: Text, which: &str| Session::open(text, options.clone()).map_err(|error| blame(error, which));
    let (before, after) = (open(before.into(), "before")?, open(after.into(), "after")?);
    let lowered: FxHashMap<&str, _> =
        after.module.functions().iter().map(|source| (source.name.as_str(), source)).collect();
    let mut errors = Vec::new();
    let functions = before.module.functions().iter().map(|source| {
        let Some(partner) = lowered.get(source.name.as_str()) else {
            return Report::unknown(&source.name, "The after file has no function of this name.");
        };
        let read = || {
            Ok((
                source.read().map_err(|error| blame(error, "before"))?,
                partner.read().map_err(|error| blame(error, "after"))?,
            ))
        };
        match read() {
            Ok((original, lowered)) => {
                let config = better_known(before.config(&original), || after.config(&lowered));
                Checker::new(original, lowered, config).finish()
            }
            Err::<_, Error>(error) => {
                let report = Report::unknown(&source.name, error.to_string());
                errors.push(error);
                report
            }
        }
    });
    let functions: Vec<Report> = functions.collect();
    if !errors.is_empty() && errors.len() == functions.len() {
        return Err(errors.swap_remove(0));
    }
    Ok(Verified { functions })
}

fn blame(error: Error, which: &str) -> Error {
    Error { message: format!("{} (in the {which} file)", error.message), ..error }
}

/// The before file's settings, unless more of them had to be guessed than of the after file's.
fn better_known(before: Config, after: impl FnOnce() -> Config) -> Config {
    let guesses = |config: &Config| {
        [&config.triple, &config.cpu].iter().filter(|it| it.origin == Origin::Assumed).count()
    };
    if guesses(&before) == 0 {
        return before;
    }
    let after = after();
    if guesses(&after) < guesses(&before) { after } else { before }
}
