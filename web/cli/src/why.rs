//! `spillscope why`.

use anyhow::{Result, bail};
use serde::Serialize;
use spillscope_core::engine::life::{Account, FunctionLives};
use spillscope_core::engine::{Document, Workers};

use crate::arguments::{VerifyFormat, Why};
use crate::compiler::Wanted;
use crate::terminal::{self, FAINT, STRONG, UNSURE, inline, styled};
use crate::{Status, input, progress};

#[derive(Serialize)]
struct FunctionAccounts<'a> {
    name: &'a str,
    /// Why some values' places are unknown.
    caveats: Vec<String>,
    /// The names of a log's passes, which the values' stages count.
    passes: Vec<String>,
    values: Vec<Account>,
}

pub fn run(arguments: &Why) -> Result<Status> {
    let Why { inputs, values } = arguments;
    let wanted = Wanted::Log(inputs.function.as_deref());
    let first = input::load(inputs.first.as_deref(), &inputs.command, wanted)?;
    let options = inputs.settings.options()?;
    let document = match &inputs.after {
        Some(after) => input::open(Some(first), input::read(after, wanted)?, options)?,
        None => input::open(None, first, options)?,
    };
    let is_chosen =
        |&index: &usize| inputs.function.as_ref().is_none_or(|name| *name == document.names[index]);
    let chosen: Vec<usize> = (0..document.names.len()).filter(is_chosen).collect();
    if let (Some(name), []) = (&inputs.function, &chosen[..]) {
        bail!("there is no function called {name}");
    }
    let functions = progress::in_parallel("Following values", chosen.len(), |workers| {
        workers.map(chosen.len(), |at| tell(&document, chosen[at], values))
    });
    let functions: Vec<FunctionAccounts> = functions.into_iter().flatten().collect();
    if functions.is_empty() {
        bail!(
            "no registers are allocated here; give a pass log, or the .mir files from -stop-before=greedy and \
             -stop-after=virtregrewriter"
        );
    }
    if !values.is_empty() && functions.iter().all(|function| function.values.is_empty()) {
        bail!("no value is called {}", values.join(" or "));
    }
    match inputs.format {
        VerifyFormat::Json => terminal::print_json(&functions)?,
        VerifyFormat::Text => terminal::print_styled(&functions.iter().map(text).collect::<String>())?,
    }
    Ok(if functions.iter().all(|function| function.caveats.is_empty()) {
        Status::Fine
    } else {
        Status::Undecided
    })
}

fn tell<'a>(document: &'a Document, index: usize, wanted: &[String]) -> Option<FunctionAccounts<'a>> {
    let lives: FunctionLives = document.lives(index);
    lives.rounds().next()?;
    let values = if wanted.is_empty() {
        lives.spilled()
    } else {
        wanted.iter().flat_map(|it| lives.named(it)).collect()
    };
    Some(FunctionAccounts {
        name: &document.names[index],
        caveats: lives.rounds().filter_map(|(_, lives)| lives.caveat.clone()).collect(),
        passes: document.passes(index).into_iter().map(|run| run.name).collect(),
        values: values.into_iter().filter_map(|value| lives.account(value)).collect(),
    })
}

fn text(function: &FunctionAccounts) -> String {
    if function.values.is_empty() && function.caveats.is_empty() {
        return String::new();
    }
    let mut text = format!("{}\n", styled(STRONG, function.name));
    for caveat in &function.caveats {
        text += &format!("  {}\n", styled(UNSURE, caveat));
    }
    for account in &function.values {
        text += &format!("  {}\n", inline(&account.sentence));
        if let Some(why) = &account.why {
            let reading = why.sentences.join(" ");
            let reading =
                if why.is_avoidable() { styled(UNSURE, &reading) } else { inline(&reading).into_owned() };
            text += &format!("    our reading: {reading}\n");
        }
        for stage in account.stages.iter().filter(|stage| stage.event != account.sentence) {
            text += &format!(
                "    {}\n",
                styled(FAINT, &format!("{}: {}", function.passes[stage.pass], stage.event))
            );
        }
    }
    text
}
