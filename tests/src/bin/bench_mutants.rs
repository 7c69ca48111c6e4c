//! How many planted faults the checker catches: `bench_mutants [FOLDER...]`.
//!
//! Each folder holds an AMDGPU `before.mir` and `after.mir`. Without any, the inputs are generated
//! functions and spillscope's own lowerings. `VERBOSE=1` lists the harmless mutants.

use std::path::Path;
use std::process::ExitCode;

use spillscope_core::Options;
use spillscope_tests::checking::{functions, mutants::Tally};

const MUTANTS_OF_EACH_KIND: usize = 8;

fn main() -> ExitCode {
    let (mut tally, mut rng) = (Tally::default(), fastrand::Rng::with_seed(1));
    let folders: Vec<String> = std::env::args().skip(1).collect();
    for folder in &folders {
        let [before, after] =
            ["before.mir", "after.mir"].map(|name| spillscope_tests::read(&Path::new(folder).join(name)));
        tally.add(&before, &after, MUTANTS_OF_EACH_KIND, &mut rng);
    }
    for seed in (0..200).filter(|_| folders.is_empty()) {
        let before =
            functions::generate(seed, if seed % 2 == 0 { "prologepilog" } else { "si-lower-sgpr-spills" });
        if let Ok(lowered) = spillscope_core::lower(before.as_str(), &Options::default()) {
            tally.add(&before, &lowered.output, MUTANTS_OF_EACH_KIND, &mut rng);
        }
    }
    if std::env::var_os("VERBOSE").is_some() {
        tally.harmless.iter().for_each(|mutant| println!("harmless: {mutant}"));
    }
    print!("{tally}");
    if tally.unexplained.is_empty() && tally.total().violated > 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
