//! The processors whose assembly is refused, so that none is mistaken for one that is read.

use crate::listing::Line;

/// Each with the starts of lines that only its assembly has, written with single spaces.
const UNREAD: [(&str, &[&str]); 17] = [
    ("Hexagon", &["allocframe(", "memd(r", "memw(r", "jumpr r31", "r31:30 = ", "r0 = add(", "r29 = add("]),
    (
        "LoongArch",
        &["addi.d $", "addi.w $", "st.d $", "st.w $", "ld.d $", "ld.w $", "add.d $a", "add.w $a", "jirl $"],
    ),
    (
        "PowerPC",
        &["blr\n", "mflr ", "stdu ", "stwu ", "lwz ", ".abiversion ", ".machine power", ".machine ppc"],
    ),
    ("SystemZ", &["br %r14\n", "stmg %r", "aghi %r", "lgr %r", ".machinemode zarch"]),
    ("SPARC", &["save %sp,", "restore\n", "restore %", ".register %g", "add %sp,", "add %o", "mov %o"]),
    ("WebAssembly", &[".functype ", "local.get ", "end_function\n"]),
    ("BPF", &["*(u64 *)(r", "*(u32 *)(r", "exit\n", "r0 = ", "w0 = "]),
    ("AVR", &["__SREG__ = ", ".set __SREG__,", "in r28,", "ldi r", "std Y+"]),
    (
        "MSP430",
        &[".section .MSP430.attributes", ".mspabi_attribute ", "call #", "mov.w r1,", "sub #", "mov #"],
    ),
    ("Xtensa", &["entry a1,", "entry sp,", "s32i a", "s32i.n a", "l32i a", "l32i.n a", "retw"]),
    ("M68k", &["move.l ", "movem.l ", "suba.l ", "link.w ", "rts\n"]),
    ("SuperH", &["mov.l r", "mov.l @", "sts.l pr,"]),
    ("VE", &["b.l.t (", "adds.l %s", "lea %s"]),
    ("Lanai", &["st %fp, [--%sp]"]),
    ("XCore", &["entsp ", "retsp ", ".cc_top "]),
    ("Alpha", &["ldgp $", "lda $30,", "stq $", "ret $31,"]),
    ("R600", &["CF_END", "ALU clause starting at"]),
];

/// The processor that a line gives away, if its assembly is not read.
pub fn processor_of(line: Line) -> Option<&'static str> {
    let code = line.code.split_ascii_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    let found = UNREAD.iter().find(|(_, starts)| starts.iter().any(|start| code.starts_with(start)));
    found.map(|&(name, _)| name)
}
