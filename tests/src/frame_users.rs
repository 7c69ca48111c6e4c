//! Random AMDGPU functions around a single use of a frame index, in the corners that compiled code
//! seldom reaches: no free register of some bank, SCC or VCC live, an offset at the edge of its field.

use fastrand::Rng;
use spillscope_core::targets::amdgpu::registers::{Bank, Register};
use spillscope_core::targets::amdgpu::subtarget::{Agprs, CPUS, Subtarget};

/// The `llc` flags, and a `.mir` file under a `RUN` line with them.
pub fn generate(seed: u64) -> (Vec<String>, String) {
    let rng = &mut Rng::with_seed(seed);
    let (cpu, wave64, flat, is_kernel) = (pick(rng, CPUS), rng.bool(), rng.u8(..3) == 0, rng.u8(..3) == 0);
    let subtarget = Subtarget::named(cpu, wave64.then_some(64), flat).expect("a known GPU");
    let features = [(flat && subtarget.flat_scratch, "+enable-flat-scratch"), (wave64, "+wavefrontsize64")];
    let features = features.iter().filter(|(wanted, _)| *wanted).map(|(_, name)| format!("-mattr={name}"));
    let flags: Vec<_> = ["-mtriple=amdgcn-amd-amdhsa".to_owned(), format!("-mcpu={cpu}")]
        .into_iter()
        .chain(features)
        .collect();

    let (instruction, slot) = if rng.bool() { spill(rng, &subtarget) } else { address(rng, &subtarget) };
    let all = |bank, range: std::ops::Range<u16>| range.map(move |index| Register::new(bank, index, 1));
    let sgprs = pick(rng, &[18, 18, 29, 106]);
    let mut live: Vec<_> = all(Bank::Sgpr, 4..sgprs)
        .filter(|each| !(30..34).contains(&each.first) && each.first != 28)
        .collect();
    let exec_copy = Register::new(Bank::Sgpr, 84, subtarget.mask_dwords());
    live.retain(|each| {
        each.first < subtarget.addressable_sgprs && !(each.overlaps(exec_copy) && instruction.contains("WWM"))
    });
    live.extend(all(
        Bank::Vgpr,
        0..pick(rng, &[20, 20, 39, 39 + u16::from(subtarget.agprs != Agprs::Separate)]),
    ));
    live.extend(all(
        Bank::Agpr,
        0..if subtarget.agprs == Agprs::None { 0 } else { pick(rng, &[20, 30, 32]) },
    ));
    live.extend(
        [Register::SCC, Register::VCC.slice(0, subtarget.mask_dwords()), Register::sgpr(28)]
            .into_iter()
            .filter(|_| rng.bool()),
    );
    let list = |flag: &str| live.iter().map(|register| format!(", {flag} {register}")).collect::<String>();
    let inputs = if instruction.contains("implicit killed $scc") || instruction.contains("implicit $scc") {
        ", implicit-def $scc"
    } else {
        ""
    };
    let inputs =
        format!("{inputs}{}", if instruction.contains("implicit $vcc") { ", implicit-def $vcc" } else { "" });

    let padding = pick(rng, &[0, 0, 16, 64, 200, 2036, 2044, 4076, 4084, 4088, 4092, 9000, 8_388_600]);
    let padding = if padding == 0 {
        String::new()
    } else {
        format!("  - {{ id: 0, size: {padding}, alignment: 4 }}\n")
    };
    let arguments = match (is_kernel, subtarget.architected_scratch, subtarget.flat_scratch) {
        (false, ..) | (_, true, _) => "",
        (_, _, true) => {
            "flatScratchInit: { reg: '$sgpr0_sgpr1' }, privateSegmentWaveByteOffset: { reg: '$sgpr2' }"
        }
        _ => {
            "privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }, privateSegmentWaveByteOffset: { reg: '$sgpr4' }"
        }
    };
    let resource = if subtarget.flat_scratch { "$private_rsrc_reg" } else { "$sgpr0_sgpr1_sgpr2_sgpr3" };
    let source = format!(
        "# RUN: llc {} -run-pass=prologepilog
--- |
  define {}void @f() #0 {{ ret void }}
  attributes #0 = {{ \"amdgpu-num-vgpr\"=\"40\" \"amdgpu-flat-work-group-size\"=\"1,64\" {}}}
...
---
name: f
tracksRegLiveness: true
stack:
{padding}  - {{ id: 1, {slot}, alignment: 4 }}
machineFunctionInfo:
  isEntryFunction: {is_kernel}
  hasSpilledVGPRs: true
  scratchRSrcReg: '{resource}'
  frameOffsetReg: '$sgpr33'
  stackPtrOffsetReg: '$sgpr32'
  sgprForEXECCopy: '{}'
  argumentInfo: {{ {arguments} }}
body: |
  bb.0:
    S_NOP 0{}{inputs}
    {instruction}
    S_NOP 0{}
    {}
...
",
        flags.join(" "),
        if is_kernel { "amdgpu_kernel " } else { "" },
        if subtarget.flat_scratch { "" } else { "\"amdgpu-no-flat-scratch-init\" " },
        if instruction.contains("WWM") { exec_copy.to_string() } else { String::new() },
        list("implicit-def"),
        list("implicit"),
        if is_kernel { "S_ENDPGM 0" } else { "SI_RETURN" },
    );
    (flags, source)
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A save and then a restore of `%stack.1`, and that slot's keys.
fn spill(rng: &mut Rng, subtarget: &Subtarget) -> (String, String) {
    let vector =
        if subtarget.agprs != Agprs::None && rng.bool() { ("A", Bank::Agpr) } else { ("V", Bank::Vgpr) };
    let (class, bank) = pick(rng, &[vector, vector, vector, ("S", Bank::Sgpr), ("WWM_V", Bank::Vgpr)]);
    let dwords = if class == "WWM_V" { 1 } else { pick(rng, &[1, 2, 3, 4, 5, 7, 8]) };
    let (register, bits) = (Register::new(bank, 8, dwords), 32 * dwords);
    let (stack, rest) = if class == "S" {
        (", stack-id: sgpr-spill", "implicit $exec, implicit $sgpr32")
    } else {
        ("", "$sgpr32, 0, implicit $exec")
    };
    let code = format!(
        "SI_SPILL_{class}{bits}_SAVE killed {register}, %stack.1, {rest} :: (store (s{bits}) into %stack.1, align 4, addrspace 5)
    {register} = SI_SPILL_{class}{bits}_RESTORE %stack.1, {rest} :: (load (s{bits}) from %stack.1, align 4, addrspace 5)"
    );
    (code, format!("type: spill-slot, size: {}{stack}", 4 * dwords))
}

fn address(rng: &mut Rng, subtarget: &Subtarget) -> (String, String) {
    let (constant, carry) =
        (pick(rng, &["0", "4", "60", "1000"]), Register::new(Bank::Sgpr, 26, subtarget.mask_dwords()));
    let inline = pick(rng, &["0", "4", "60"]);
    let (scalar, vector) = (pick(rng, &[constant, "$sgpr8", "$sgpr9"]), pick(rng, &["$vgpr8", "$vgpr9"]));
    let (any, wide) = (
        pick(rng, &[inline, vector]),
        pick(rng, &[inline, vector, if subtarget.has_wide_literals() { "$sgpr8" } else { inline }]),
    );
    let either_way = |rng: &mut Rng, other: &str| {
        if rng.bool() { format!("%stack.1, {other}") } else { format!("{other}, %stack.1") }
    };
    let mut choices = vec![
        "$sgpr8 = S_MOV_B32 %stack.1".to_owned(),
        "$vgpr8 = V_MOV_B32_e32 %stack.1, implicit $exec".to_owned(),
        format!(
            "$sgpr8 = S_ADD_I32 {}, implicit-def dead $scc\n    S_CMP_EQ_U32 0, 0, implicit-def $scc",
            either_way(rng, scalar)
        ),
        format!("$sgpr8 = S_OR_B32 {}, implicit-def $scc", either_way(rng, "$sgpr9")),
        "$sgpr8 = S_MUL_I32 %stack.1, $sgpr9".to_owned(),
        "$sgpr8 = S_CSELECT_B32 %stack.1, $sgpr9, implicit $scc".to_owned(),
        "$sgpr8 = S_ADDC_U32 %stack.1, $sgpr9, implicit-def $scc, implicit $scc".to_owned(),
        format!("$vgpr8 = V_OR_B32_e32 %stack.1, {vector}, implicit $exec"),
        format!("$vgpr8 = V_MAD_U32_U24_e64 {vector}, 4, %stack.1, 0, implicit $exec"),
        format!(
            "$vgpr8, dead {carry} = V_ADD_CO_U32_e64 {}, 0, implicit $exec\n    {carry} = IMPLICIT_DEF",
            either_way(rng, any)
        ),
    ];
    if subtarget.adds_without_carry() {
        choices.push(format!("$vgpr8 = V_ADD_U32_e32 %stack.1, {vector}, implicit $exec"));
        choices.push(format!(
            "$vgpr8 = V_ADD_U32_e32 {}, %stack.1, implicit $exec",
            pick(rng, &[inline, vector])
        ));
        choices.push(format!("$vgpr8 = V_ADD_U32_e64 {}, 0, implicit $exec", either_way(rng, wide)));
    } else {
        choices.push(format!("$vgpr8 = V_ADD_CO_U32_e32 %stack.1, {vector}, implicit-def dead $vcc, implicit $exec\n    $vcc = IMPLICIT_DEF"));
    }
    let (flat_tail, resource) = ("0, implicit $exec, implicit $flat_scr", "$sgpr0_sgpr1_sgpr2_sgpr3");
    if subtarget.flat_scratch {
        choices.push(format!("$vgpr8 = SCRATCH_LOAD_DWORD_SADDR %stack.1, {inline}, {flat_tail}"));
        choices.push(format!("SCRATCH_STORE_DWORD_SADDR $vgpr8, %stack.1, {inline}, {flat_tail}"));
    } else {
        choices.push(format!(
            "$vgpr8 = BUFFER_LOAD_DWORD_OFFEN %stack.1, {resource}, 0, {inline}, 0, 0, implicit $exec"
        ));
        choices.push(format!(
            "BUFFER_STORE_SHORT_OFFEN $vgpr8, %stack.1, {resource}, 0, {inline}, 0, 0, implicit $exec"
        ));
    }
    if subtarget.scratch_with_both_bases {
        choices.push(format!("$vgpr8 = SCRATCH_LOAD_DWORD_SVS $vgpr9, %stack.1, {inline}, {flat_tail}"));
    }
    (choices.swap_remove(rng.usize(..choices.len())), "size: 64".to_owned())
}
