//! The reader takes what `llc` writes for any target at any point, and prints it back unchanged.

use spillscope_core::mir::Module;
use spillscope_tests::{llvm, path};

const TRIPLES: [&str; 9] = [
    "x86_64-linux-gnu",
    "x86_64-pc-windows-msvc",
    "riscv64-linux-gnu",
    "hexagon-linux-musl",
    "powerpc64le-linux-gnu",
    "thumbv7-linux-gnueabihf",
    "s390x-linux-gnu",
    "arm64-apple-macos13",
    "mips64el-linux-gnuabi64",
];

#[test]
#[ignore = "needs LLVM"]
fn every_target_reads_and_prints_back() {
    let usual = TRIPLES.iter().flat_map(|triple| {
        ["finalize-isel", "virtregrewriter", "livedebugvalues", "stack-frame-layout"]
            .map(|pass| (*triple, "-global-isel=0", pass))
    });
    for (triple, selector, pass) in usual.chain([("aarch64-linux-gnu", "-global-isel", "regbankselect")]) {
        let ir = llvm::compile_c(&path("sources/reader.c"), &["-target", triple, "-g"]);
        let mir = llvm::llc(&[selector, &format!("-stop-after={pass}")], &ir)
            .unwrap_or_else(|error| panic!("{triple} {pass}: {error}"));
        let module = Module::read(mir.as_str(), 1).unwrap();
        let printed = module.print(|index, out| {
            let function =
                module.functions()[index].read().unwrap_or_else(|error| panic!("{triple} {pass}: {error}"));
            assert!(
                function.name().ends_with("échelle") && module.ir().function(function.name()).is_some(),
                "{triple}"
            );
            function.print(out);
        });
        assert!(printed == mir, "{triple} {pass}");
    }
}
