//! Whether the checker proves a wrong mutant:
//! `bench_mutants [--allocation] [--each N] [--seed N] [--only TEXT] [--out FOLDER] [FOLDER...]`.
//!
//! The inputs are the pairs of `before.mir` and `after.mir` under the folders, or else LLVM's and
//! spillscope's lowerings of `tests/sources`, of which those for CPUs are also run. `--each` is
//! the number of mutants of a function, `--only` picks inputs by name, and `--out` gets the offenders.
//! `--allocation` takes LLVM's allocations instead, makes only an allocator's mistakes, and runs every mutant.

use std::path::Path;
use std::process::ExitCode;

use spillscope_tests::checking::mutants::Tally;
use spillscope_tests::checking::pairs::pairs_under;
use spillscope_tests::checking::{sources, take_option};

fn main() -> ExitCode {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_of_allocation = arguments.iter().any(|argument| argument == "--allocation");
    let chosen = |tally: Tally| if is_of_allocation { tally.of_allocation() } else { tally };
    let mut option = |name| take_option(&mut arguments, name);
    let each = option("--each").map_or(20, |each| each.parse().expect("a number after --each"));
    let seed = option("--seed").map_or(1, |seed| seed.parse().expect("a number after --seed"));
    let (only, out) = (option("--only").unwrap_or_default(), option("--out"));
    let mut tally;
    if arguments.iter().any(|argument| Path::new(argument).is_dir()) {
        tally = chosen(Tally::with_verifier(seed));
        pairs_under(arguments)
            .filter(|pair| pair.name.contains(&only))
            .for_each(|pair| tally.add(&pair, each));
    } else {
        tally = chosen(Tally::with_qemu(seed));
        for program in sources::with_frames().iter().filter(|program| program.name.contains(&only)) {
            let pairs = if is_of_allocation { program.allocations() } else { program.lowerings() };
            pairs.iter().for_each(|pair| tally.add(pair, each));
        }
    }
    if let Some(out) = out {
        tally.save_offenders(Path::new(&out));
    }
    print!("{tally}");
    if tally.offenders.is_empty() && tally.total().violated > 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
