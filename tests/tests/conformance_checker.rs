//! The checker on LLVM's own output.

use spillscope_core::Options;
use spillscope_core::check::{Verdict, verify};
use spillscope_tests::{files_under, llvm, path, read};

#[test]
#[ignore = "needs LLVM"]
fn llvms_lowerings_are_proved() {
    let mut proved = 0;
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
                    proved += 1;
                }
            }
        }
    }
    assert!(proved > 50, "{proved}");
}

/// Without optimisation a loop reads lanes that nothing has written, in a VGPR that the pass moves.
#[test]
#[ignore = "needs LLVM"]
fn unoptimised_frames_are_proved() {
    let flags = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", "-O0"];
    let ir = llvm::compile_c(&path("sources/amdgpu/frames.c"), &flags);
    let (before, after) = llvm::around_pass(&ir, &["-O0"], "prologepilog").unwrap();
    for report in verify(before, after, &Options::default()).unwrap().functions {
        assert_eq!(report.verdict, Verdict::Proved, "{report:#?}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_shader_must_find_its_scratch_memory_as_its_driver_says() {
    let ir = read(&path("sources/amdgpu/shaders.ll"));
    for (system, cpu, features, right, wrong) in [
        ("-amdpal", "gfx700", "", ", 4, 0, implicit-def", ", 16, 0, implicit-def"),
        ("-amdpal", "gfx900", "", "= S_MOV_B32 $sgpr8", "= S_MOV_B32 $sgpr0"),
        ("-amdpal", "gfx1030", "", "S_BITSET0_B32 21", "S_BITSET0_B32 22"),
        ("-amdpal", "gfx1010", "+enable-flat-scratch", ", 65535,", ", 255,"),
        (
            "mesa-mesa3d",
            "gfx803",
            "",
            "S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 0",
            "S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 8",
        ),
        ("-", "gfx803", "", "SCRATCH_RSRC_DWORD1", "SCRATCH_RSRC_DWORD0"),
    ] {
        let flags =
            [format!("-mtriple=amdgcn-{system}"), format!("-mcpu={cpu}"), format!("-mattr={features}")];
        let (before, after) =
            llvm::around_pass(&ir, &flags.each_ref().map(String::as_str), "prologepilog").unwrap();
        let verdicts = |after: String| -> Vec<_> {
            let reports = verify(before.as_str(), after, &Options::default()).unwrap().functions;
            reports.iter().map(|report| report.verdict).collect()
        };
        assert!(verdicts(after.replace(right, wrong)).contains(&Verdict::Violated), "{flags:?}");
        assert!(verdicts(after).iter().all(|&verdict| verdict == Verdict::Proved), "{flags:?}");
    }
}
