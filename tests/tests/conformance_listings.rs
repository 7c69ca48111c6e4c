//! Fresh assembly for many processors is read right or refused by name, and occupancy is llc's.

use spillscope_core::engine::{Document, Input, ModuleReport};
use spillscope_core::report::{Basis, OddityKind, Report};
use spillscope_core::{Options, Result};
use spillscope_tests::llvm::{llc, run};
use spillscope_tests::{path, read};

fn report(text: &str) -> Result<ModuleReport> {
    // No pass by this name exists, so MIR is reported as it stands.
    let options = Options { pass: Some("none".to_owned()), ..Options::default() };
    Ok(Document::open(vec![Input::new("", text)], options)?.report())
}

/// `command` is a compiler and its flags.
fn compile(command: &str, source: &str) -> String {
    let language = if source.ends_with(".cpp") { "c++" } else { "c" };
    let (compiler, flags) = command.split_once(' ').unwrap_or((command, ""));
    let mut arguments = vec!["-O2", "-w", "-S", "-x", language, "-", "-o", "-"];
    arguments.extend(flags.split_whitespace());
    run(compiler, &arguments, &read(&path(&format!("sources/cpu/{source}")))).unwrap()
}

/// Every comment is counted, and every slot is both stored and reloaded, which shows its address is right.
fn check(target: &str, source: &str) {
    let assembly = compile(&format!("clang-22 -target {target}"), source);
    let module = report(&assembly).unwrap();
    assert!(module.notes.is_empty(), "{target}: {:?}", module.notes);
    assert_eq!(module.functions.len(), assembly.matches("-- Begin function").count(), "{target}");
    let lines: Vec<&str> = assembly.lines().collect();
    let is_marked = |line: &str| line.ends_with(" Spill") || line.ends_with(" Reload");
    let accesses = module.functions.iter().flat_map(|it| &it.slots).flat_map(|slot| &slot.accesses);
    let found: Vec<usize> = accesses.map(|access| access.site.line as usize - 1).collect();
    assert!(!found.is_empty(), "{target}");
    for (at, line) in lines.iter().enumerate() {
        let may_be_in_delay_slot = target.starts_with("mips") && found.contains(&at);
        let is_pushed =
            ["\tpush", "\tpop"].iter().any(|start| line.starts_with(start)) && found.contains(&at);
        assert_eq!(
            found.contains(&at),
            is_marked(line) || may_be_in_delay_slot || is_pushed,
            "{target}: {line}"
        );
    }
    for function in &module.functions {
        let dead = function.oddities.iter().find(|oddity| oddity.kind == OddityKind::DeadStore);
        assert!(dead.is_none() || target.contains("-O0"), "{target}: {dead:?}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn clangs_spills_are_found_in_every_frame() {
    for target in [
        "x86_64-linux-gnu -masm=intel",
        "x86_64-linux-gnu -march=skylake-avx512 -g",
        "x86_64-linux-gnu -mapxf",
        "x86_64-linux-gnu -O0",
        "x86_64-apple-macos",
        "x86_64-windows-msvc",
        "i686-linux-gnu",
        "i686-windows-msvc",
        "aarch64-linux-gnu",
        "aarch64-windows-msvc",
        "arm64-apple-macos",
        "armv7a-linux-gnueabihf",
        "thumbv7m-none-eabi",
        "thumbv8.1m.main-none-eabihf -march=armv8.1-m.main+mve.fp",
        "riscv32-none-elf -march=rv32im_zca_zcmp",
        "riscv64-linux-gnu -march=rv64gcv",
        "mips-linux-gnu",
        "mips-linux-gnu -mmicromips",
        "mipsisa32r6-linux-gnu",
        "mips64el-linux-gnuabi64",
    ] {
        check(target, "frames.c");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn exception_handlers_share_the_slots_of_their_function() {
    for target in [
        "x86_64-windows-msvc",
        "i686-windows-msvc",
        "aarch64-windows-msvc",
        "x86_64-linux-gnu",
        "aarch64-linux-gnu",
    ] {
        check(target, "handlers.cpp");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn spills_in_delay_slots_are_those_that_have_comments_when_the_slots_stay_empty() {
    let mut uncommented = 0;
    for target in ["mips", "mips64el", "mipsisa32r6"] {
        let filled = compile(&format!("clang-22 -target {target}"), "frames.c");
        let empty =
            compile(&format!("clang-22 -target {target} -mllvm -disable-mips-delay-filler"), "frames.c");
        let comments = |text: &str| text.matches(" Spill\n").count() + text.matches(" Reload\n").count();
        let functions = report(&filled).unwrap().functions;
        let ours: u32 = functions.iter().map(|it| it.summary.spill_instructions().value().unwrap()).sum();
        assert_eq!(ours as usize, comments(&empty), "{target}");
        uncommented += comments(&empty) - comments(&filled);
    }
    assert!(uncommented > 0);
}

#[test]
#[ignore = "needs LLVM"]
fn clauses_that_lose_their_comments_give_the_same_counts_or_none() {
    let mut same = 0;
    for gpu in ["gfx1030", "gfx1100", "gfx1201"] {
        let commented =
            compile(&format!("clang-22 -target amdgcn-amd-amdhsa -nogpulib -mcpu={gpu}"), "frames.c");
        // As older releases write it.
        let line =
            |line| if str::contains(line, "s_clause") { line.split(';').next().unwrap() } else { line };
        let bare = commented
            .lines()
            .map(line)
            .collect::<Vec<_>>()
            .join("\n")
            .replace("max_num_named_barrier", "other");
        for (old, new) in report(&bare).unwrap().functions.iter().zip(report(&commented).unwrap().functions) {
            let [old, new] = [old, &new].map(|it| it.summary.spill_instructions().value());
            assert!(new.is_some() && (old.is_none() || old == new), "{gpu}: {old:?} for {new:?}");
            same += usize::from(old == new);
        }
    }
    println!("{same} of 15 are the same");
    assert!(same > 0);
}

#[test]
#[ignore = "needs LLVM and GCC"]
fn assembly_without_comments_has_counts_only_where_spills_are_inferred() {
    for command in [
        "gcc",
        "gcc -masm=intel",
        "gcc -g -fverbose-asm",
        "aarch64-linux-gnu-gcc",
        "clang-22 -fno-verbose-asm -target riscv64",
        "clang-22 -fno-verbose-asm -target arm64-apple-macos",
        "clang-22 -fno-verbose-asm -target mips",
    ] {
        let module = report(&compile(command, "pressure.c")).unwrap();
        let is_unknown = command.ends_with("mips");
        let expected = (3, usize::from(is_unknown));
        assert_eq!((module.functions.len(), module.notes.len()), expected, "{command}: {:?}", module.notes);
        for function in &module.functions {
            assert_eq!(function.summary.cost.basis() == Basis::Unknown, is_unknown, "{command}");
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn other_processors_are_refused_by_name() {
    for (target, name) in [
        ("avr", "AVR"),
        ("hexagon", "Hexagon"),
        ("lanai", "Lanai"),
        ("loongarch64", "LoongArch"),
        ("msp430", "MSP430"),
        ("powerpc", "PowerPC"),
        ("powerpc64le", "PowerPC"),
        ("s390x", "SystemZ"),
        ("sparc", "SPARC"),
        ("sparcv9", "SPARC"),
        ("ve", "VE"),
        ("wasm32", "WebAssembly"),
        ("xcore", "XCore"),
        ("xtensa", "Xtensa"),
    ] {
        let refusal =
            report(&compile(&format!("clang-22 -target {target}"), "pressure.c")).expect_err(target);
        assert!(refusal.message.contains(&format!("assembly for {name};")), "{target}: {refusal}");
    }
}

/// Kernels that take all sorts of registers and LDS. Theirs fills whole blocks, where LLVM's count is right.
fn kernels(random: &mut fastrand::Rng) -> String {
    let kernel = |at: usize| {
        let threads = [64, 128, 192, 256, 512, 1024][random.usize(..6)];
        let (vgpr, sgpr) =
            (random.u32(4..if threads > 256 { 64 } else { 256 }) >> random.u32(..2), random.u32(16..78));
        let vcc = if random.bool() { ",~{vcc}" } else { "" };
        let waves = if random.u32(..5) == 0 { r#""amdgpu-waves-per-eu"="1,4""# } else { "" };
        let (bytes, store) =
            (2560 * random.u32(1..12), format!("store volatile i8 0, ptr addrspace(3) @lds{at}"));
        let store = if random.bool() { &store } else { "" };
        format!(
            "@lds{at} = addrspace(3) global [{bytes} x i8] poison\n\
             define amdgpu_kernel void @k{at}() \"amdgpu-flat-work-group-size\"=\"1,{threads}\" {waves} {{\n\
             call void asm sideeffect \"\", \"~{{v{vgpr}}},~{{s{sgpr}}}{vcc}\"()\n{store}\nret void\n}}\n"
        )
    };
    (0..10).map(kernel).collect()
}

#[test]
#[ignore = "needs LLVM"]
fn occupancy_is_llcs_or_unknown_on_every_system_and_in_every_mode() {
    const OLD: &str = "gfx600 gfx700 gfx801 gfx802 gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950";
    const NEW: &str = "gfx1010 gfx1030 gfx1100 gfx1102 gfx1151 gfx1201";
    let modes = |gpu| ["", "+wavefrontsize64", "+cumode", "+wavefrontsize64,+cumode"].map(|mode| (gpu, mode));
    let mut random = fastrand::Rng::with_seed(1);
    let (mut agreeing, mut unknown, mut wrong) = ([0; 3], [0; 3], Vec::new());
    for (gpu, mode) in OLD.split(' ').map(|gpu| (gpu, "")).chain(NEW.split(' ').flat_map(modes)) {
        for system in ["amdhsa", "amdpal", "mesa3d", "unknown"] {
            if (gpu, system) == ("gfx600", "amdhsa") {
                continue;
            }
            let (ir, flags) =
                (kernels(&mut random), format!("-mtriple=amdgcn-amd-{system} -mcpu={gpu} -mattr={mode}"));
            let compile = |more: &str| {
                llc(&format!("{flags} {more}").split_whitespace().collect::<Vec<_>>(), &ir).unwrap()
            };
            let assembly = compile("");
            let stated = assembly.lines().filter_map(|line| line.strip_prefix("; Occupancy: ")?.parse().ok());
            let stated: Vec<u32> = stated.collect();
            let unstated = assembly.replace("; Occupancy: ", "; Hidden: ");
            let mir = format!("# RUN: llc {flags}\n{}", compile("-stop-after=prologepilog"));
            for (form, text) in [assembly, unstated, mir].iter().enumerate() {
                let waves = |it: &Report| it.summary.known_occupancy().map(|occupancy| occupancy.waves);
                let ours: Vec<_> = report(text).unwrap().functions.iter().map(waves).collect();
                assert_eq!(ours.len(), stated.len(), "{flags}");
                for (at, (ours, &theirs)) in ours.into_iter().zip(&stated).enumerate() {
                    match ours {
                        None => unknown[form] += 1,
                        Some(ours) if ours == theirs => agreeing[form] += 1,
                        Some(ours) => wrong.push(format!("{flags}, form {form}, k{at}: {ours} for {theirs}")),
                    }
                }
            }
        }
    }
    println!("With the comment, without it, and in MIR: {agreeing:?} agree and {unknown:?} are unknown");
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
    assert!(unknown[0] == 0 && unknown[2] == 0 && agreeing[1] > unknown[1]);
}
