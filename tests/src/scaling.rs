//! Inputs of any size and shape, in each language that spillscope reads.
//!
//! Every function stores all its slots, then reloads, changes and stores them in turn through its
//! blocks, and at last reloads them all.

use std::fmt::Write;

#[derive(Clone, Copy)]
pub struct Shape {
    pub functions: usize,
    pub blocks: usize,
    /// How many slots each block visits.
    pub visits: usize,
    pub slots: usize,
    pub flow: Flow,
}

#[derive(Clone, Copy)]
pub enum Flow {
    /// One loop after another, each around an `if`.
    Loops,
    /// Each loop inside the last.
    Nested,
    /// Every block may go to the end.
    Exits,
}

/// What a function's spills are of.
#[derive(Clone, Copy, PartialEq)]
pub enum Spills {
    Sgpr,
    Vgpr,
    Aarch64,
    X86,
    Riscv,
}

enum Line {
    Label(usize),
    Store(usize),
    Reload(usize),
    Add,
    BranchTo(usize),
    Return,
}

impl Shape {
    pub const SMALL: Self = Self { functions: 1, blocks: 8, visits: 4, slots: 8, flow: Flow::Loops };

    pub fn mir(self, spills: Spills) -> String {
        let (flags, kind) = match spills {
            Spills::Sgpr => ("amdgcn-amd-amdhsa -mcpu=gfx942 -run-pass=si-lower-sgpr-spills", "sgpr-spill"),
            // Its offsets reach any slot, so that a spill is one instruction at every size.
            Spills::Vgpr => ("amdgcn-amd-amdhsa -mcpu=gfx1201 -run-pass=prologepilog", "default"),
            Spills::Aarch64 => ("aarch64-linux-gnu -run-pass=prologepilog", "default"),
            Spills::X86 => ("x86_64-linux-gnu -run-pass=prologepilog", "default"),
            Spills::Riscv => ("riscv64 -mattr=+m -run-pass=prologepilog", "default"),
        };
        let mut function = String::from("tracksRegLiveness: true\nstack:\n");
        for id in 0..self.slots {
            _ = writeln!(
                function,
                "  - {{ id: {id}, type: spill-slot, size: 4, alignment: 4, stack-id: {kind} }}"
            );
        }
        if matches!(spills, Spills::Sgpr | Spills::Vgpr) {
            function += "machineFunctionInfo:\n  stackPtrOffsetReg: '$sgpr32'\n  frameOffsetReg: '$sgpr33'\n";
        }
        function += "body: |\n";
        function.extend(self.lines().iter().map(|line| line.mir(spills)));
        format!("# RUN: llc -mtriple={flags}\n")
            + &self.each(|name| format!("---\nname: {name}\n{function}...\n"))
    }

    /// AArch64 code before and after an allocator that gives each virtual register a slot.
    pub fn allocation(self) -> [String; 2] {
        let line = |line: &Line| match line {
            Line::Store(slot) => format!("    %{slot}:gpr32 = COPY $w0\n"),
            Line::Reload(slot) => format!("    $w0 = COPY %{slot}\n"),
            _ => line.mir(Spills::Aarch64),
        };
        let body: String = self.lines().iter().map(line).collect();
        let before =
            self.each(|name| format!("---\nname: {name}\ntracksRegLiveness: true\nbody: |\n{body}...\n"));
        let after = self.mir(Spills::Aarch64).replace(" -run-pass=prologepilog", "");
        [format!("# RUN: llc -mtriple=aarch64-linux-gnu\n{before}"), after]
    }

    /// One dump of each function, with its spills still to be lowered.
    pub fn log(self) -> String {
        let mut dump = String::from("Frame Objects:\n");
        for id in 0..self.slots {
            _ = writeln!(dump, "  fi#{id}: size=4, align=4, at location [SP]");
        }
        for line in self.lines() {
            dump.extend(line.mir(Spills::Vgpr).lines().flat_map(|line| [&line[2..], "\n"]));
        }
        self.each(|name| {
            format!(
                "# *** IR Dump After Stack Slot Coloring (stack-slot-coloring) ***:\n\
                 # Machine code for function {name}: NoPHIs, TracksLiveness, NoVRegs\n{dump}\n\
                 # End machine code for function {name}.\n\n"
            )
        })
    }

    /// For AArch64, with LLVM's comment on each spill.
    pub fn assembly(self) -> String {
        let lines = self.lines();
        self.each(|name| {
            format!("{name}:\n{}", lines.iter().map(|line| line.assembly(name)).collect::<String>())
        })
    }

    /// The same with a frame and no comments, so that the spills have to be inferred.
    pub fn bare_assembly(self) -> String {
        let (lines, bytes) = (self.lines(), (4 * self.slots).next_multiple_of(16));
        let bare = |line: &Line, name: &str| match (line, line.assembly(name)) {
            (Line::Return, code) => format!("\tadd\tsp, sp, #{bytes}\n{code}"),
            (_, code) => code.replace(" // 4-byte Folded Spill", "").replace(" // 4-byte Folded Reload", ""),
        };
        // With registers to spare, what is in the frame would be taken for variables.
        let crowding: String = (1..29).map(|number| format!("\tmov\tx{number}, #0\n")).collect();
        self.each(|name| {
            let code: String = lines.iter().map(|line| bare(line, name)).collect();
            format!("{name}:\n\tsub\tsp, sp, #{bytes}\n{crowding}{code}")
        })
    }

    /// The same as [`Self::assembly`], with a variable and a source line for each slot.
    pub fn assembly_with_variables(self) -> String {
        let lines = self.lines();
        let named = |line: &Line, name: &str| match (line, line.assembly(name)) {
            (Line::Store(slot), code) => {
                format!("\t//DEBUG_VALUE: {name}:v{slot} <- $w0\n\t.loc\t1 {} 0\n{code}", slot + 1)
            }
            (_, code) => code,
        };
        let function =
            |name: &str| format!("{name}:\n{}", lines.iter().map(|it| named(it, name)).collect::<String>());
        "\t.file\t1 \"/src\" \"f.c\"\n".to_owned() + &self.each(function)
    }

    /// As nvdisasm prints it, without the record of spills.
    pub fn sass(self) -> String {
        let lines = self.lines();
        let function = |name: &str| {
            let mut text = format!(
                "\t.section\t.text.{name},\"ax\",@progbits\n{name}:\n\
                 /*0000*/ MOV R1, c[0x0][0x28] ;\n/*0010*/ IADD3 R1, R1, -{:#x}, RZ ;\n",
                4 * self.slots
            );
            let mut address = 0x20;
            for line in &lines {
                let code = match line {
                    Line::Label(block) => {
                        _ = writeln!(text, ".L_{name}_{block}:");
                        continue;
                    }
                    Line::Store(slot) => format!("STL [R1+{:#x}], R4", 4 * slot),
                    Line::Reload(slot) => format!("LDL R4, [R1+{:#x}]", 4 * slot),
                    Line::Add => "IADD3 R4, R4, 0x1, RZ".to_owned(),
                    Line::BranchTo(block) => format!("@P0 BRA `(.L_{name}_{block})"),
                    Line::Return => "EXIT".to_owned(),
                };
                _ = writeln!(text, "/*{address:04x}*/ {code} ;");
                address += 16;
            }
            text
        };
        "\t.headerflags\t@\"EF_CUDA_64BIT_ADDRESS EF_CUDA_SM86\"\n".to_owned() + &self.each(function)
    }

    /// In the teaching language, with a variable for each slot.
    pub fn program(self) -> String {
        let statement = |line: &Line| match line {
            Line::Label(block) => format!("b{block}:\n"),
            Line::Store(slot) => format!("  v{slot} = x + 1\n"),
            Line::Reload(slot) => format!("  x = x ^ v{slot}\n"),
            Line::Add => String::new(),
            Line::BranchTo(block) => format!("  if x goto b{block}\n"),
            Line::Return => "  return x\n".to_owned(),
        };
        let body: String = self.lines().iter().map(statement).collect();
        self.each(|name| format!("fn {name}(x):\n{body}"))
    }

    fn each(self, function: impl Fn(&str) -> String) -> String {
        (0..self.functions).map(|number| function(&format!("f{number}"))).collect()
    }

    fn lines(self) -> Vec<Line> {
        let end = self.blocks + 1;
        let mut lines = vec![Line::Label(0)];
        lines.extend((0..self.slots).flat_map(|slot| [Line::Add, Line::Store(slot)]));
        for block in 1..end {
            lines.push(Line::Label(block));
            for slot in (0..self.visits).map(|visit| (block * self.visits + visit) % self.slots) {
                lines.extend([Line::Reload(slot), Line::Add, Line::Store(slot)]);
            }
            lines.extend(match self.flow {
                Flow::Loops if block % 4 == 0 => Some(Line::BranchTo(block - 3)),
                Flow::Loops => (block % 4 == 1).then(|| Line::BranchTo(end.min(block + 2))),
                Flow::Nested => (2 * block > end).then(|| Line::BranchTo(end - block)),
                Flow::Exits => Some(Line::BranchTo(end)),
            });
        }
        lines.push(Line::Label(end));
        lines.extend((0..self.slots).flat_map(|slot| [Line::Reload(slot), Line::Add]));
        lines.push(Line::Return);
        lines
    }
}

impl Line {
    fn mir(&self, spills: Spills) -> String {
        let (register, store, reload, rest) = match spills {
            Spills::Sgpr => {
                ("$sgpr4", "SI_SPILL_S32_SAVE", "SI_SPILL_S32_RESTORE", "implicit $exec, implicit $sgpr32")
            }
            Spills::Vgpr => {
                ("$vgpr0", "SI_SPILL_V32_SAVE", "SI_SPILL_V32_RESTORE", "$sgpr32, 0, implicit $exec")
            }
            Spills::Aarch64 => ("$w0", "STRWui", "LDRWui", "0"),
            Spills::X86 => ("$eax", "MOV32mr", "MOV32rm", "1, $noreg, 0, $noreg"),
            Spills::Riscv => ("$x10", "SW", "LW", "0"),
        };
        let instruction = match (self, spills) {
            (Line::Label(block), _) => return format!("  bb.{block}:\n    liveins: {register}\n"),
            (Line::Store(slot), Spills::X86) => {
                format!("{store} %stack.{slot}, {rest}, {register} :: (store (s32) into %stack.{slot})")
            }
            (Line::Store(slot), _) => {
                format!("{store} {register}, %stack.{slot}, {rest} :: (store (s32) into %stack.{slot})")
            }
            (Line::Reload(slot), _) => {
                format!("{register} = {reload} %stack.{slot}, {rest} :: (load (s32) from %stack.{slot})")
            }
            (Line::Add, Spills::Sgpr) => "$sgpr4 = S_MUL_I32 $sgpr4, 3".to_owned(),
            (Line::Add, Spills::Vgpr) => "$vgpr0 = V_NOT_B32_e32 $vgpr0, implicit $exec".to_owned(),
            (Line::Add, Spills::Aarch64) => "$w0 = MADDWrrr $w0, $w0, $w0".to_owned(),
            (Line::Add, Spills::X86) => "$eax = IMUL32rr $eax, $eax, implicit-def dead $eflags".to_owned(),
            (Line::Add, Spills::Riscv) => "$x10 = MULW $x10, $x10".to_owned(),
            (Line::BranchTo(block), Spills::Aarch64) => format!("CBZW $w0, %bb.{block}"),
            (Line::BranchTo(block), Spills::X86) => format!("JCC_1 %bb.{block}, 4, implicit undef $eflags"),
            (Line::BranchTo(block), Spills::Riscv) => format!("BEQ $x10, $x0, %bb.{block}"),
            (Line::BranchTo(block), _) => format!("S_CBRANCH_SCC1 %bb.{block}, implicit undef $scc"),
            (Line::Return, Spills::Aarch64) => "RET_ReallyLR implicit $w0".to_owned(),
            (Line::Return, Spills::X86) => "RET 0, $eax".to_owned(),
            (Line::Return, Spills::Riscv) => "PseudoRET implicit $x10".to_owned(),
            (Line::Return, _) => format!("SI_RETURN implicit {register}"),
        };
        format!("    {instruction}\n")
    }

    fn assembly(&self, function: &str) -> String {
        match self {
            Line::Label(block) => format!(".LBB{}_{block}:\n", &function[1..]),
            Line::Store(slot) => format!("\tstr\tw0, [sp, #{}] // 4-byte Folded Spill\n", 4 * slot),
            Line::Reload(slot) => format!("\tldr\tw0, [sp, #{}] // 4-byte Folded Reload\n", 4 * slot),
            Line::Add => "\tadd\tw0, w0, #1\n".to_owned(),
            Line::BranchTo(block) => format!("\tcbz\tw0, .LBB{}_{block}\n", &function[1..]),
            Line::Return => "\tret\n".to_owned(),
        }
    }
}
