//! The programs under `tests/sources` that the checker is judged on, as LLVM IR.

use super::pairs::Pair;
use crate::{files_under, llvm, path, read};

pub const LEVELS: [&str; 2] = ["-O0", "-O2"];
const AARCH64: &str = "aarch64-linux-gnu";
const RISCV: &str = "riscv64-linux-gnu";
const X86: &str = "x86_64-linux-gnu";
const AMDGPU: &str = "amdgcn-amd-amdhsa";

pub struct Program {
    pub name: String,
    pub ir: String,
    /// For llc.
    pub flags: Vec<String>,
}

impl Program {
    fn new(source: &str, variant: &str, ir: String, flags: &[&str]) -> Self {
        let stem = source.split('.').next().unwrap_or(source).replace('/', "-");
        let flags = flags.iter().map(|flag| flag.to_string()).collect();
        Self { name: format!("{stem}-{variant}"), ir, flags }
    }

    pub fn flags(&self) -> Vec<&str> {
        self.flags.iter().map(String::as_str).collect()
    }

    /// LLVM's and spillscope's result for each pass that lowers spills.
    pub fn lowerings(&self) -> Vec<Pair> {
        let is_gpu = self.flags.iter().any(|flag| flag.contains(AMDGPU));
        let passes: &[&str] =
            if is_gpu { &["si-lower-sgpr-spills", "prologepilog"] } else { &["prologepilog"] };
        let mut pairs = Vec::new();
        for pass in passes {
            let (before, after) = llvm::around_pass(&self.ir, &self.flags(), pass).expect("llc compiles it");
            let name = format!("{} {pass}", self.name);
            pairs.extend(Pair::lowered(format!("{name} by spillscope"), before.clone()));
            pairs.push(Pair { name, pass: pass.to_string(), before, after });
        }
        pairs
    }

    /// The pair around each allocator that runs at its level, and around its rewriter.
    pub fn allocations(&self) -> Vec<Pair> {
        let has = |word| self.flags.iter().any(|flag| flag.contains(word));
        // RISC-V allocates its vectors first, and AMDGPU its scalars and then its whole-wave registers.
        let runs: &[&str] = if has(AMDGPU) {
            &["", ",2"]
        } else if has(RISCV) {
            &["", ",1"]
        } else {
            &[""]
        };
        let mut stages = Vec::new();
        for run in runs {
            let rewriter = format!("virtregrewriter{run}");
            if has("-O0") {
                stages.push((None, format!("regallocfast{run}"), format!("regallocfast{run}")));
                continue;
            }
            stages.push((None, format!("greedy{run}"), rewriter.clone()));
            let basic = match (has(AMDGPU), has(RISCV), run.is_empty()) {
                (true, _, true) => "-sgpr-regalloc=basic",
                (true, _, false) => "-vgpr-regalloc=basic",
                (_, true, true) => "-riscv-rvv-regalloc=basic",
                _ => "-regalloc=basic",
            };
            stages.push((Some(basic), "regallocbasic".to_owned(), rewriter));
        }
        let pair = |(choice, first, last): (Option<&str>, String, String)| {
            let flags = [&self.flags()[..], choice.as_slice()].concat();
            let [before, after] = [format!("-stop-before={first}"), format!("-stop-after={last}")]
                .map(|stop| llvm::llc(&[&flags[..], &[&stop]].concat(), &self.ir).expect("llc compiles it"));
            let name = format!("{} {first} to {last}", self.name);
            Pair {
                name,
                pass: first,
                before: format!("# RUN: llc {}\n{before}", self.flags.join(" ")),
                after,
            }
        };
        stages.into_iter().map(pair).collect()
    }
}

fn ir_of(source: &str, clang_flags: &[&str]) -> String {
    let file = path("sources").join(source);
    if source.ends_with(".ll") { read(&file) } else { llvm::compile_c(&file, clang_flags) }
}

/// The programs that `sources/runs/driver.c` can run.
pub fn aarch64(level: &str) -> Vec<Program> {
    let compile = |source| {
        let ir = ir_of(source, &["-target", AARCH64, "-fno-pic", level]);
        Program::new(source, &format!("aarch64{level}"), ir, &[&format!("-mtriple={AARCH64}"), level])
    };
    ["runs/calls.c", "runs/unwinding.cpp", "runs/conventions.ll"].map(compile).into()
}

/// The C and C++ among them with signing and probes, and with Apple's frames.
pub fn aarch64_variants(level: &str) -> Vec<Program> {
    let variants: [(_, _, &[_]); 2] = [
        ("hardened", AARCH64, &["-fno-pic", "-mbranch-protection=pac-ret", "-fstack-clash-protection"]),
        ("apple", "arm64-apple-macos14", &["-fno-stack-protector"]),
    ];
    let mut programs = Vec::new();
    for (name, triple, flags) in variants {
        for source in ["runs/calls.c", "runs/unwinding.cpp"] {
            let ir = ir_of(source, &[&["-target", triple, level], flags].concat());
            programs.push(Program::new(
                source,
                &format!("{name}{level}"),
                ir,
                &[&format!("-mtriple={triple}"), level],
            ));
        }
    }
    programs
}

/// The C and C++ among them for x86-64: as they are, small with probes, and with a frame pointer.
pub fn x86(level: &str) -> Vec<Program> {
    let variants: [(_, &[_]); 3] = [
        ("x86", &[level]),
        ("x86-small", &["-Oz", "-fstack-clash-protection"]),
        ("x86-framed", &[level, "-fno-omit-frame-pointer"]),
    ];
    let mut programs = Vec::new();
    for (name, flags) in &variants[..if level == "-O0" { 1 } else { 3 }] {
        for source in ["runs/calls.c", "runs/unwinding.cpp"] {
            let ir = ir_of(source, &[&["-target", X86, "-fno-pic"], *flags].concat());
            programs.push(Program::new(
                source,
                &format!("{name}{level}"),
                ir,
                &[&format!("-mtriple={X86}"), level],
            ));
        }
    }
    programs
}

/// The C and C++ among them for RV64, and those with far slots and with vectors.
pub fn riscv(level: &str) -> Vec<Program> {
    let compile = |(source, flag)| {
        let ir = ir_of(source, &["-target", RISCV, "-fno-pic", "-mno-relax", level, flag]);
        Program::new(source, &format!("riscv{level}"), ir, &[&format!("-mtriple={RISCV}"), level])
    };
    let variants = [
        ("runs/calls.c", "-march=rv64gc"),
        ("runs/unwinding.cpp", "-march=rv64gc"),
        ("riscv/crowded.c", "-fstack-clash-protection"),
        ("riscv/vectors.c", "-march=rv64gcv"),
    ];
    variants.map(compile).into()
}

/// Values of every type that are spilled around calls, for processors with different vector instructions.
pub fn folded() -> Vec<Program> {
    let variants = [
        (X86, "-march=x86-64"),
        (X86, "-march=x86-64-v3"),
        (X86, "-march=x86-64-v4"),
        (AARCH64, "-march=armv8-a"),
        (AARCH64, "-mcpu=neoverse-v1"),
        (RISCV, "-march=rv64gcv"),
    ];
    let compile = |(triple, processor): (&str, &str)| {
        let ir = ir_of("cpu/folded.c", &["-target", triple, processor, "-O2", "-w"]);
        Program::new("cpu/folded.c", processor, ir, &[&format!("-mtriple={triple}"), "-O2"])
    };
    variants.map(compile).into()
}

/// With few enough registers that they spill.
pub fn amdgpu(sources: &[&str], gpu: &str, level: &str) -> Vec<Program> {
    let cpu = format!("-mcpu={gpu}");
    let compile = |source: &&str| {
        let source = format!("amdgpu/{source}.c");
        let ir = ir_of(&source, &["-target", AMDGPU, &cpu, "-nogpulib", level]).replace(
            "\"target-cpu\"",
            "\"amdgpu-num-sgpr\"=\"48\" \"amdgpu-num-vgpr\"=\"40\" \"target-cpu\"",
        );
        Program::new(&source, &format!("{gpu}{level}"), ir, &[&format!("-mtriple={AMDGPU}"), &cpu, level])
    };
    sources.iter().map(compile).collect()
}

/// The IR files for ARM, MIPS and R600.
pub fn other_targets(level: &str) -> Vec<Program> {
    let targets: [(&str, &[&str]); 3] = [
        ("arm", &["-mtriple=armv7-linux-gnueabi", "-relocation-model=pic"]),
        ("mips", &["-mtriple=mipsel-linux-gnu", "-mcpu=mips32r6"]),
        ("r600", &["-mtriple=r600--", "-mcpu=redwood"]),
    ];
    let mut programs = Vec::new();
    for (target, flags) in targets {
        for file in files_under(&path("sources").join(target), "ll") {
            let source = format!("{target}/{}", file.file_name().expect("a file").display());
            programs.push(Program::new(&source, &level[1..], read(&file), &[flags, &[level]].concat()));
        }
    }
    programs
}

/// The programs for the targets with frames, at both levels.
pub fn with_frames() -> Vec<Program> {
    let mut programs = Vec::new();
    for level in LEVELS {
        programs.extend(aarch64(level));
        programs.extend(aarch64_variants(level));
        programs.extend(x86(level));
        programs.extend(riscv(level));
        for gpu in ["gfx900", "gfx1100"] {
            programs.extend(amdgpu(&["arguments", "calls", "frames"], gpu, level));
        }
        programs.extend(amdgpu(&["divergent", "scratch"], "gfx90a", level));
    }
    programs
}
