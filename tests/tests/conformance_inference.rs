//! With a compiler's comments taken out, the spills that are inferred are those that the comments marked.

use std::collections::BTreeSet;

use spillscope_core::Options;
use spillscope_core::engine::{Document, Input};
use spillscope_core::report::SlotCost;
use spillscope_tests::llvm::run;
use spillscope_tests::{path, read};

/// Each processor's GCC, its triple, and what starts a comment.
const TARGETS: [(&str, &str, &str); 3] = [
    ("gcc", "x86_64-linux-gnu", "#"),
    ("aarch64-linux-gnu-gcc", "aarch64-linux-gnu", "//"),
    ("riscv64-linux-gnu-gcc", "riscv64-linux-gnu", "#"),
];

/// The lines that are marked, those of them that are found, and the others that are reported as spills.
fn score(assembly: &str, comment: &str) -> [usize; 3] {
    let (mut marked, mut bare) = (BTreeSet::new(), String::new());
    for (number, line) in (1..).zip(assembly.lines()) {
        let (code, remark) = line.split_once(comment).unwrap_or((line, ""));
        if !code.trim().is_empty() && ["%sfp", " Spill", " Reload"].iter().any(|mark| remark.contains(mark)) {
            marked.insert(number);
        }
        bare.extend([code.trim_end(), "\n"]);
    }
    let module = Document::open(vec![Input::new("", bare)], Options::default()).unwrap().report();
    let lines = |is_chosen: fn(&&SlotCost) -> bool| -> BTreeSet<u32> {
        let slots = module.functions.iter().flat_map(|function| &function.slots).filter(is_chosen);
        slots.flat_map(|slot| &slot.accesses).map(|access| access.site.line).collect()
    };
    let found = lines(|_| true).intersection(&marked).count();
    [marked.len(), found, lines(|slot| !slot.callee_saved).difference(&marked).count()]
}

#[test]
#[ignore = "needs LLVM and the cross GCCs"]
fn inferred_spills_are_the_marked_ones() {
    for (gcc, triple, comment) in TARGETS {
        let mut total = [0; 3];
        for name in ["frames.c", "pressure.c"] {
            let source = read(&path(&format!("sources/cpu/{name}")));
            for flags in [&["-O2"][..], &["-Os", "-fno-omit-frame-pointer"]] {
                for (compiler, own) in [(gcc, "-fverbose-asm"), ("clang-22", &format!("--target={triple}"))] {
                    let arguments = [flags, &[own, "-w", "-S", "-x", "c", "-", "-o", "-"]].concat();
                    let scored = score(&run(compiler, &arguments, &source).unwrap(), comment);
                    total = std::array::from_fn(|at| total[at] + scored[at]);
                }
            }
        }
        let [marked, found, wrong] = total.map(|count| count as f64);
        let (recall, precision) = (found / marked, found / (found + wrong));
        println!("{triple}: {marked} marked, recall {recall:.3}, precision {precision:.3}");
        assert!(recall >= 0.97 && precision >= 0.95, "{triple}");
    }
}
