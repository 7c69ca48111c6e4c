//! Whether the checker raises a false alarm around any pass from register allocation on:
//! `bench_pipeline [--only TEXT] [--flags 'LLC FLAGS'] [--write FOLDER] [FILE.ll | FOLDER]...`.
//!
//! A folder holds pairs of `before.mir` and `after.mir`, which are judged without llc. IR files are compiled
//! with `--flags`. With neither, the inputs are those of `tests/sources`. `--only` picks inputs by name.
//! `--write` saves the pairs of what is compiled instead of judging them.

use std::path::Path;
use std::process::ExitCode;

use spillscope_tests::checking::alarms::Alarms;
use spillscope_tests::checking::pairs::pairs_under;
use spillscope_tests::checking::sources::{self, LEVELS, Program};
use spillscope_tests::checking::{pipeline, take_option};
use spillscope_tests::read;

fn main() -> ExitCode {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut option = |name| take_option(&mut arguments, name);
    let (only, flags, write) = (option("--only").unwrap_or_default(), option("--flags"), option("--write"));
    let load = |file: &String| Program {
        name: Path::new(file).file_stem().expect("a file").display().to_string(),
        ir: read(Path::new(file)),
        flags: flags.iter().flat_map(|flags| flags.split_whitespace()).map(str::to_owned).collect(),
    };
    let mut programs: Vec<_> = arguments.iter().filter(|file| file.ends_with(".ll")).map(load).collect();
    if programs.is_empty() && !arguments.iter().any(|argument| Path::new(argument).is_dir()) {
        programs = sources::with_frames();
        programs.extend(LEVELS.into_iter().flat_map(sources::other_targets));
    }
    programs.retain(|program| program.name.contains(&only));
    if let Some(folder) = write {
        programs.iter().for_each(|program| pipeline::save(program, Path::new(&folder)));
        return ExitCode::SUCCESS;
    }
    let mut alarms = Alarms::default();
    let saved = pairs_under(arguments).filter(|pair| pair.name.contains(&only));
    programs.iter().flat_map(pipeline::pairs).chain(saved).for_each(|pair| alarms.add(&pair));
    print!("{alarms}");
    if alarms.passes() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
