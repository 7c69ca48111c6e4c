//! Joins libFuzzer to the readers of `spillscope_tests::robustness`.

use std::fs;
use std::path::Path;

use spillscope_tests::robustness::{Reader, mutate};

/// Defines the fuzz target for one of the readers.
#[macro_export]
macro_rules! target {
    ($reader:ident) => {
        libfuzzer_sys::fuzz_target!(init: $crate::write_seeds(spillscope_tests::robustness::$reader), |bytes: &[u8]| {
            (spillscope_tests::robustness::$reader.exercise)(&String::from_utf8_lossy(bytes));
        });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate_in_place(buffer, size, most, seed)
        });
    };
}

/// Fills the folder that `cargo fuzz run` is about to read, unless an earlier run has.
pub fn write_seeds(reader: Reader) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(reader.name);
    if !folder.join("seed-0").exists() {
        fs::create_dir_all(&folder).expect("a writable corpus");
        for (number, text) in (reader.seeds)().iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), text).expect("a writable corpus");
        }
    }
}

/// Changes lines, operands and numbers half of the time, and leaves the rest to libFuzzer's bytes.
pub fn mutate_in_place(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    if rng.bool() {
        return libfuzzer_sys::fuzzer_mutate(buffer, size, most);
    }
    let text = mutate(&String::from_utf8_lossy(&buffer[..size]), &mut rng);
    let size = text.len().min(most);
    buffer[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
}
