//! The engine on the command line: `spillscope lower FILE [PASS [STRATEGY]]` prints the lowered
//! file, and `spillscope verify BEFORE AFTER` the verdicts as JSON.

use std::process::ExitCode;

use spillscope_core::Options;

fn run(arguments: &[&str]) -> Result<String, Box<dyn std::error::Error>> {
    match arguments {
        ["lower", file, rest @ ..] => {
            let [pass, strategy] = [0, 1].map(|at| rest.get(at).map(|word| word.to_string()));
            let options = Options { pass, strategy, ..Options::default() };
            let lowered = spillscope_core::lower(std::fs::read_to_string(file)?, &options)?;
            lowered.errors.iter().for_each(|(name, error)| eprintln!("{name}: {error}"));
            lowered.notes().iter().for_each(|note| eprintln!("{note}"));
            Ok(lowered.output)
        }
        ["verify", before, after] => {
            let (before, after) = (std::fs::read_to_string(before)?, std::fs::read_to_string(after)?);
            let verified = spillscope_core::check::verify(before, after, &Options::default())?;
            Ok(serde_json::to_string_pretty(&verified)? + "\n")
        }
        _ => Err("usage: spillscope lower FILE [PASS [STRATEGY]] | verify BEFORE AFTER".into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(output) => print!("{output}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
