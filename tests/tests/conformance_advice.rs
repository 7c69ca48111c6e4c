//! Compiles kernels that spill again with the setting that the report advises. Run by `./x conformance`.

use std::collections::BTreeMap;

use spillscope_core::Options;
use spillscope_core::engine::report::{Report, Storage};
use spillscope_core::engine::{Document, Input};
use spillscope_tests::cuda::Build;
use spillscope_tests::llvm::run;
use spillscope_tests::path;

fn reports(listing: String) -> Vec<Report> {
    Document::open(vec![Input::new("", listing)], Options::default()).unwrap().report().functions
}

fn spilled_bytes(report: &Report) -> u32 {
    report.slots.iter().filter(|slot| slot.storage == Storage::Memory).map(|slot| slot.bytes).sum()
}

#[derive(Debug, Default)]
struct Tally {
    advised: u32,
    /// No spill to memory is left, and the occupancy is at least the one that was promised.
    held: u32,
    /// At most a quarter of the spilled bytes is left.
    nearly_held: u32,
}

impl Tally {
    /// `compile` gives the listing under a setting.
    fn add(&mut self, case: &str, first: &str, compile: impl Fn(&str) -> String) {
        let mut rebuilt: BTreeMap<String, Vec<Report>> = BTreeMap::new();
        for report in reports(compile(first)).iter().filter(|report| spilled_bytes(report) > 0) {
            let Some(steps) = &report.steps else { continue };
            let Some(step) = steps.advised() else { continue };
            assert!(steps.advice.as_ref().unwrap().contains(&step.setting));
            let again =
                rebuilt.entry(step.setting.clone()).or_insert_with(|| reports(compile(&step.setting)));
            let again = again.iter().find(|again| again.summary.name == report.summary.name).unwrap();
            let (left, waves) = (spilled_bytes(again), again.summary.known_occupancy().unwrap().waves);
            self.advised += 1;
            self.nearly_held += u32::from(left * 4 <= spilled_bytes(report));
            if left == 0 && waves >= step.waves {
                self.held += 1;
            } else {
                let (name, before) = (&report.summary.name, spilled_bytes(report));
                println!(
                    "{case} {name}: {before} bytes became {left} at {waves} waves after: {:?}",
                    steps.advice
                );
            }
        }
    }

    fn assert_good(&self) {
        println!("{self:?}");
        assert!(self.advised >= 20 && self.held * 10 >= self.advised * 9);
    }
}

#[test]
#[ignore = "needs the CUDA tools"]
fn on_nvidia() {
    let mut tally = Tally::default();
    for (gpu, size, first) in [
        ("sm_70", 6, "__launch_bounds__(256, 8)"),
        ("sm_75", 10, "__launch_bounds__(128, 8)"),
        ("sm_80", 16, "__launch_bounds__(128, 6)"),
        ("sm_86", 5, "__maxnreg__(32)"),
        ("sm_89", 12, "__launch_bounds__(64, 12)"),
        ("sm_90", 8, "__launch_bounds__(512, 3)"),
        ("sm_100", 20, "__launch_bounds__(256, 2)"),
        ("sm_120", 7, "__launch_bounds__(128, 10)"),
    ] {
        tally.add(gpu, first, |setting| {
            // nvcc cuts its arguments at commas.
            let defined = [format!("-DSIZE={size}"), format!("-DSETTING={}", setting.replace(',', "\\,"))];
            let flags = ["-cubin", "-arch", gpu, &defined[0], &defined[1]];
            Build::new(&path("sources/cuda/demanding.cu"), &flags).print("nvdisasm", &[])
        });
    }
    tally.assert_good();
}

#[test]
#[ignore = "needs LLVM 22"]
fn on_amdgpu() {
    let mut tally = Tally::default();
    let source = path("sources/cuda/demanding.cu");
    for (gpu, size, first) in [
        ("gfx803", 8, "amdgpu_waves_per_eu(5)"),
        ("gfx900", 10, ""),
        ("gfx908", 9, "amdgpu_waves_per_eu(8)"),
        ("gfx90a", 8, "amdgpu_waves_per_eu(8)"),
        ("gfx942", 18, ""),
        ("gfx950", 12, "amdgpu_waves_per_eu(6)"),
        ("gfx1030", 9, "amdgpu_waves_per_eu(16)"),
        ("gfx1100", 13, "amdgpu_waves_per_eu(16)"),
        ("gfx1201", 12, "amdgpu_num_vgpr(80)"),
    ] {
        tally.add(gpu, &format!("__attribute__(({first}))"), |setting| {
            let defined = [format!("-mcpu={gpu}"), format!("-DSIZE={size}"), format!("-DSETTING={setting}")];
            let flags = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-S", "-o", "-", "-x", "c++"];
            let defined = defined.each_ref().map(String::as_str);
            run("clang-22", &[&flags[..], &defined, &[source.to_str().unwrap()]].concat(), "").unwrap()
        });
    }
    tally.assert_good();
}
