//! `spillscope lower`.

use anyhow::{Context, Result};
use spillscope_core::engine::Document;

use crate::arguments::Lower;
use crate::compiler::Wanted;
use crate::{Status, input, progress, terminal};

pub fn run(arguments: &Lower) -> Result<Status> {
    let options = arguments.settings.options()?;
    let first_pass = options.pass.as_deref().and_then(|passes| passes.split(',').next());
    let input = input::read(&arguments.file, Wanted::Mir(first_pass.unwrap_or("prologepilog")))?;
    let document = Document::open_mir(input.text, options).context(input.name.clone())?;
    let lowered =
        progress::in_parallel("Lowering", document.names.len(), |workers| document.lower_on(workers));
    let lowered = lowered.context(input.name)?;
    terminal::print_plain(&lowered.output)?;
    terminal::notes(&lowered.notes());
    for (name, error) in &lowered.errors {
        terminal::say("not lowered", format_args!("{name}: {error}"));
    }
    Ok(if lowered.errors.is_empty() { Status::Fine } else { Status::Undecided })
}
