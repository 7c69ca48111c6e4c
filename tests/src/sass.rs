//! Made-up kernels with frames as ptxas lays them out, printed as each of NVIDIA's tools would.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Nvdisasm,
    /// `nvdisasm -c -plr`.
    LiveRanges,
    Cuobjdump,
    /// `cuobjdump -sass -elf -res-usage`.
    Elf,
    CompilerExplorer,
}

pub struct Kernel {
    pub code: Vec<Line>,
    /// The position at which its subroutine starts.
    pub subroutine: usize,
}

pub struct Line {
    text: String,
    /// The position that it branches to or calls.
    target: Option<usize>,
    pub is_spill: bool,
    pub loop_depth: u32,
}

impl Style {
    pub const ALL: [Self; 5] =
        [Self::Nvdisasm, Self::LiveRanges, Self::Cuobjdump, Self::Elf, Self::CompilerExplorer];

    pub fn has_record(self) -> bool {
        matches!(self, Self::Nvdisasm | Self::Elf)
    }
}

impl Kernel {
    /// It has an array at the bottom of its frame, perhaps empty, and passes one value to its subroutine in a slot.
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut kernel = Self { code: Vec::new(), subroutine: 0 };
        let array_bytes = 16 * rng.u32(0..4);
        let slots: Vec<u32> = (0..rng.u32(1..8)).map(|slot| array_bytes + 8 * slot).collect();
        let passed = array_bytes + 8 * slots.len() as u32;
        let width = |offset: u32| if offset.is_multiple_of(24) { ".64" } else { "" };
        kernel.add("MOV R1, c[0x0][0x28]".to_owned(), 0);
        kernel.add(format!("IADD3 R1, R1, -{:#x}, RZ", passed + 8), 0);
        kernel.add("LDG.E.128 R4, [R2.64]".to_owned(), 0);
        for offset in (0..array_bytes).step_by(16) {
            kernel.add(format!("STL.128 [R1+{offset:#x}], R4"), 0);
        }
        for &offset in &slots {
            kernel.add(format!("STL{} [R1+{offset:#x}], R4", width(offset)), 0).is_spill = true;
        }
        let mut headers = Vec::new();
        for _ in 0..rng.usize(5..40) {
            let (depth, offset) = (headers.len() as u32, slots[rng.usize(..slots.len())]);
            let guard = ["", "@P0 ", "@!P1 "][rng.usize(..3)];
            match rng.u32(0..6) {
                0 => {
                    headers.push(kernel.code.len());
                    kernel.add("ISETP.GE.AND P0, PT, R4, R5, PT".to_owned(), depth + 1);
                }
                1 if depth > 0 => kernel.add("@P0 BRA".to_owned(), depth).target = headers.pop(),
                2 if array_bytes > 0 => {
                    kernel.add("LEA R8, R4, R1, 0x2".to_owned(), depth);
                    kernel.add(format!("{guard}LDL R5, [R8]"), depth);
                    kernel.add(format!("LDL R6, [R1+{:#x}]", array_bytes - 4), depth);
                }
                3 => {
                    kernel.add(format!("{guard}STL{} [R1+{offset:#x}], R6", width(offset)), depth).is_spill =
                        true
                }
                _ => {
                    kernel.add(format!("{guard}LDL{} R6, [R1+{offset:#x}]", width(offset)), depth).is_spill =
                        true
                }
            }
        }
        while let Some(header) = headers.pop() {
            kernel.add("@P0 BRA".to_owned(), headers.len() as u32 + 1).target = Some(header);
        }
        kernel.add(format!("STL [R1+{passed:#x}], R6"), 0).is_spill = true;
        let call = kernel.code.len();
        kernel.add("CALL.REL.NOINC".to_owned(), 0);
        for &offset in &slots {
            kernel.add(format!("LDL.LU{} R4, [R1+{offset:#x}]", width(offset)), 0).is_spill = true;
        }
        kernel.add("EXIT".to_owned(), 0);
        kernel.subroutine = kernel.code.len();
        kernel.code[call].target = Some(kernel.subroutine);
        kernel.add(format!("LDL.LU R10, [R1+{passed:#x}]"), 0).is_spill = true;
        kernel.add("RET.REL.NODEC R10 0x0".to_owned(), 0);
        let end = kernel.code.len();
        kernel.add("BRA".to_owned(), 0).target = Some(end);
        kernel.add("NOP".to_owned(), 0);
        kernel
    }

    fn add(&mut self, text: String, loop_depth: u32) -> &mut Line {
        self.code.push_mut(Line { text, target: None, is_spill: false, loop_depth })
    }

    pub fn print(&self, style: Style) -> String {
        let mut text = self.heading(style);
        let has_labels = !matches!(style, Style::Cuobjdump | Style::Elf);
        let label = |position: usize| {
            if position == self.subroutine { "$k$step".to_owned() } else { format!(".L_x_{position}") }
        };
        let table = if style == Style::LiveRanges { "   // |  3 : v ^ |" } else { "" };
        for (position, line) in self.code.iter().enumerate() {
            if has_labels && self.code.iter().any(|other| other.target == Some(position)) {
                _ = writeln!(text, "{}:{table}", label(position));
            }
            let code = match line.target {
                Some(target) if has_labels => format!("{} `({})", line.text, label(target)),
                Some(target) => format!("{} {:#x}", line.text, target * 16),
                None => line.text.clone(),
            };
            let address = position * 16;
            _ = match style {
                Style::CompilerExplorer => writeln!(text, " {code} "),
                _ if has_labels => writeln!(text, "        /*{address:04x}*/   {code} ;{table}"),
                _ => writeln!(
                    text,
                    "        /*{address:04x}*/   {code} ;   /* 0x00000a0000017a02 */\n    /* 0x000fe40000000f00 */"
                ),
            };
        }
        text
    }

    fn heading(&self, style: Style) -> String {
        let flags =
            "\t.headerflags\t@\"EF_CUDA_64BIT_ADDRESS EF_CUDA_SM86 EF_CUDA_VIRTUAL_SM(EF_CUDA_SM80)\"\n";
        let spills =
            self.code.iter().enumerate().filter(|(_, line)| line.is_spill).map(|(position, _)| position * 16);
        let section =
            "\t.section\t.text.k,\"ax\",@progbits\n\t.sectioninfo\t@\"SHI_REGISTERS=64\"\nk:\n.text.k:\n";
        let function = format!("\tcode for sm_86\n\t\tFunction : k\n{flags}");
        match style {
            Style::Nvdisasm => {
                let entry = |address: usize| {
                    format!(
                        "  /*0000*/ \t.word\t0x00000001\n  /*0000*/ \t.byte\t{:#04x}, {:#04x}, 0x00, 0x00\n",
                        address & 255,
                        address >> 8
                    )
                };
                format!(
                    "{flags}\t.section\t.nv.info.k,\"\",@\"SHT_CUDA_INFO\"\n\t//----- nvinfo : EIATTR_ANNOTATIONS\n  \
                     /*0000*/ \t.byte\t0x04, 0x55\n  /*0002*/ \t.short\t(.L_2 - .L_1)\n.L_1:\n{}.L_2:\n{section}",
                    spills.map(entry).collect::<String>()
                )
            }
            Style::LiveRanges => format!("{flags}{section}"),
            Style::Cuobjdump => function,
            Style::Elf => format!(
                "Fatbin elf code:\n64bit elf: type=2, abi=7, sm=86\n.section .symtab\n 0x7 {:#x} 0x20 0x2 0 0x10 $k$step\n \
                 0x8 0 0x900 0x12 0x10 0x10 k\n.nv.info.k\n\tAttribute:\tEIATTR_ANNOTATIONS\n\tValue:{}Resource usage:\n \
                 Function k:\n  REG:64 STACK:96 SHARED:0\n{function}",
                self.subroutine * 16,
                spills
                    .map(|address| format!("\tSpillRefill : \tOffset : {address:#x}\n"))
                    .collect::<String>()
            ),
            Style::CompilerExplorer => "k:\n".to_owned(),
        }
    }
}
