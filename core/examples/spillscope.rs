//! The engine on the command line. `lower` prints the lowered file; `verify` and `report` print JSON.

use std::io::Write;
use std::process::ExitCode;

use spillscope_core::Options;
use spillscope_core::engine::{Document, Input, Text};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: spillscope lower FILE [PASS [STRATEGY]] | verify BEFORE AFTER | verify LOG | report [BEFORE] FILE";

fn read(path: &str) -> Result<Text> {
    let bytes = std::fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    Ok(spillscope_core::decode(&bytes))
}

fn document(paths: &[&str]) -> Result<Document> {
    let inputs = paths.iter().map(|&path| Ok(Input::new(path, read(path)?))).collect::<Result<_>>()?;
    Ok(Document::open(inputs, Options::default())?)
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

fn run(arguments: &[&str]) -> Result<String> {
    match arguments {
        ["lower", file, rest @ ..] => {
            let [pass, strategy] = [0, 1].map(|at| rest.get(at).map(|word| word.to_string()));
            let options = Options { pass, strategy, ..Options::default() };
            let lowered = spillscope_core::lower(read(file)?, &options)?;
            lowered.errors.iter().for_each(|(name, error)| eprintln!("{name}: {error}"));
            lowered.notes().iter().for_each(|note| eprintln!("{note}"));
            Ok(lowered.output)
        }
        ["verify", log] => json(&document(&[log])?.verify_passes()?),
        ["verify", before, after] => {
            json(&spillscope_core::engine::verify(read(before)?, read(after)?, &Options::default())?)
        }
        ["report", files @ ..] => json(&document(files)?.report()),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let output = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
    match output.and_then(|output| Ok(std::io::stdout().write_all(output.as_bytes())?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
