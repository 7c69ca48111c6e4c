//! The checker on LLVM's own output.

use spillscope_core::Options;
use spillscope_core::check::{Verdict, verify};
use spillscope_tests::checking::mutants::Tally;
use spillscope_tests::{files_under, llvm, path};

#[test]
#[ignore = "needs LLVM"]
fn llvms_lowerings_are_proved_and_their_mutants_caught() {
    let (mut tally, mut rng) = (Tally::default(), fastrand::Rng::with_seed(1));
    for source in files_under(&path("sources/amdgpu"), "c") {
        for cpu in
            ["gfx90a", "gfx1100"].into_iter().filter(|&cpu| cpu == "gfx90a" || !source.ends_with("matrix.c"))
        {
            let ir = llvm::compile_c(
                &source,
                &["-target", "amdgcn-amd-amdhsa", &format!("-mcpu={cpu}"), "-nogpulib"],
            );
            let ir = ir.replace(
                "\"target-cpu\"",
                "\"amdgpu-num-sgpr\"=\"48\" \"amdgpu-num-vgpr\"=\"40\" \"target-cpu\"",
            );
            for pass in ["si-lower-sgpr-spills", "prologepilog"] {
                let (before, after) = llvm::around_pass(&ir, &[], pass).unwrap();
                for report in verify(before.as_str(), after.as_str(), &Options::default()).unwrap().functions
                {
                    assert_eq!(
                        report.verdict,
                        Verdict::Proved,
                        "{} on {cpu}, {pass}: {report:#?}",
                        source.display()
                    );
                }
                tally.add(&before, &after, 2, &mut rng);
            }
        }
    }
    assert!(tally.unexplained.is_empty() && tally.total().violated > 50, "{tally}");
}
