//! How many planted faults the checker catches: `bench_mutants [FOLDER...]`.
//!
//! The inputs are the AMDGPU pairs of `before.mir` and `after.mir` under the folders, or else generated
//! functions and spillscope's own lowerings. `VERBOSE=1` lists the harmless and the unknown.

use std::process::ExitCode;

use spillscope_core::Options;
use spillscope_tests::checking::{functions, mutants::Tally, pairs_in_arguments};

const MUTANTS_OF_EACH_KIND: usize = 8;

fn main() -> ExitCode {
    let (mut tally, mut rng) = (Tally { runs_all: true, ..Tally::default() }, fastrand::Rng::with_seed(1));
    let mut has_pairs = false;
    for (_, before, after) in pairs_in_arguments().filter(|(_, before, _)| before.contains("amdgcn")) {
        has_pairs = true;
        tally.add(&before, &after, MUTANTS_OF_EACH_KIND, &mut rng);
    }
    for seed in (0..200).filter(|_| !has_pairs) {
        let before =
            functions::generate(seed, if seed % 2 == 0 { "prologepilog" } else { "si-lower-sgpr-spills" });
        if let Ok(lowered) = spillscope_core::lower(before.as_str(), &Options::default()) {
            tally.add(&before, &lowered.output, MUTANTS_OF_EACH_KIND, &mut rng);
        }
    }
    if std::env::var_os("VERBOSE").is_some() {
        tally.remarks.iter().for_each(|remark| println!("{remark}"));
    }
    print!("{tally}");
    if tally.unexplained.is_empty() && tally.total().violated > 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
