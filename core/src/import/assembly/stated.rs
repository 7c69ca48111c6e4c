//! What AMDGPU assembly says about itself, in comments and metadata, set beside what we count.

use rustc_hash::FxHashMap;

use super::Chunk;
use super::expression::Symbols;
use crate::mir::{Ir, IrFunction, lines, yaml};
use crate::report::{Analysis, Code, Direction, Limit, Place, Report, Resources, Stated, registers_used};

/// A class that spills may leave this many registers unnamed: the four SGPRs that are set aside for the
/// scratch resource start at a multiple of four.
const UNUSED_AT_LIMIT: u32 = 7;

/// A figure is `None` where the file does not give it, or gives it in terms of code that is elsewhere.
#[derive(Clone, Debug, Default)]
pub(super) struct Figures {
    pub scratch_bytes: Option<u32>,
    /// These three include what the function calls.
    sgprs: Option<u32>,
    vgprs: Option<u32>,
    agprs: Option<u32>,
    /// Raised above what is used if `amdgpu-waves-per-eu` sets a maximum.
    padded_vgprs: Option<u32>,
    lds_bytes: Option<u32>,
    occupancy: Option<u32>,
    sgpr_spills: Option<u32>,
    pub vgpr_spills: Option<u32>,
    workgroup_size: Option<u32>,
    has_fixed_workgroup: bool,
}

/// The figures of each of `functions`.
pub(super) fn read(text: &str, functions: &[Chunk]) -> Vec<Figures> {
    let mut symbols = Symbols::default();
    for at in memchr::memmem::find_iter(text.as_bytes(), ".set ") {
        let definition = text[at + ".set ".len()..].lines().next().and_then(|line| line.split_once(','));
        if let Some((name, expression)) = definition {
            symbols.define(name.trim(), expression);
        }
    }
    let metadata = text
        .split_once("\namdhsa.kernels:")
        .map_or("", |(_, rest)| rest.split("\namdhsa.").next().unwrap_or(rest));
    // An item's first key shares the line of its dash, so keys are found by their indentation.
    fn key<'a>(kernel: &'a str, name: &str) -> Option<&'a str> {
        lines(kernel).find_map(|(_, line)| line.strip_prefix("    ")?.strip_prefix(name)?.strip_prefix(':'))
    }
    let kernels: FxHashMap<_, _> = yaml::items(metadata)
        .filter_map(|kernel| Some((yaml::unescaped(key(kernel, ".name")?), kernel)))
        .collect();

    let mut all = Vec::new();
    for function in functions {
        let kernel = kernels.get(function.name.as_str()).copied().unwrap_or_default();
        let number = |name| key(kernel, name)?.trim().parse().ok();
        let mut figures = Figures {
            sgpr_spills: number(".sgpr_spill_count"),
            vgpr_spills: number(".vgpr_spill_count"),
            workgroup_size: number(".max_flat_workgroup_size"),
            has_fixed_workgroup: key(kernel, ".reqd_workgroup_size").is_some(),
            ..Figures::default()
        };
        let info = memchr::memmem::find(function.text.as_bytes(), b"; codeLenInByte")
            .map_or("", |at| &function.text[at..]);
        let comments = info.lines().map_while(|line| line.trim_start().strip_prefix("; "));
        for (name, value) in comments.filter_map(|comment| comment.split_once(": ")) {
            *match name {
                "TotalNumSgprs" | "NumSgprs" => &mut figures.sgprs,
                "NumVgprs" => &mut figures.vgprs,
                "NumAgprs" => &mut figures.agprs,
                "NumVGPRsForWavesPerEU" => &mut figures.padded_vgprs,
                "ScratchSize" => &mut figures.scratch_bytes,
                "LDSByteSize" => &mut figures.lds_bytes,
                "Occupancy" => &mut figures.occupancy,
                _ => continue,
            } = symbols.evaluate(value);
        }
        all.push(figures);
    }
    all
}

impl Figures {
    /// The attribute that the metadata records.
    pub fn definition(&self) -> IrFunction {
        let Some(most) = self.workgroup_size else { return IrFunction::default() };
        let least = if self.has_fixed_workgroup { most } else { 1 };
        let header = format!("define void @f() \"amdgpu-flat-work-group-size\"=\"{least},{most}\"");
        Ir::read(header.into()).function("f").unwrap_or_default()
    }

    pub fn resources(&self, code: &Code) -> Resources {
        let [sgprs, vgprs, agprs, _] = registers_used(code);
        Resources {
            registers: [sgprs, self.vgprs.unwrap_or(vgprs), self.agprs.unwrap_or(agprs), 0],
            all_scalars: self.sgprs,
            reserved_vectors: self.padded_vgprs,
            shared_bytes: self.lds_bytes,
        }
    }

    pub fn complete(&self, analysis: &Analysis, report: &mut Report) {
        infer_limits(analysis, report);
        let stored = |to_lanes: bool| {
            let stores = analysis
                .slots
                .spills()
                .map(|(_, each)| each)
                .filter(|each| each.direction == Direction::Store);
            stores
                .filter(|each| matches!(each.place, Place::Lanes(_)) == to_lanes)
                .map(|each| each.bytes.div_ceil(4))
                .sum()
        };
        const REMOVED: &str =
            "LLVM counts when it lowers spills; later passes removed or merged some of the stores.";
        const ADDED: &str = "LLVM counts only what the allocator spilled. The rest are saves that the prologue adds, \
                             registers that carry scalar spills to memory, and stores that later passes duplicated.";
        let waves = report.summary.occupancy.as_ref().map(|occupancy| occupancy.waves);
        // Each with its reasons for being under and over what the file states.
        let rows = [
            (
                "SGPRs stored to lanes",
                ".sgpr_spill_count",
                Some(stored(true)),
                self.sgpr_spills,
                [REMOVED, ADDED],
            ),
            (
                "VGPRs and AGPRs stored",
                ".vgpr_spill_count",
                Some(stored(false)),
                self.vgpr_spills,
                [REMOVED, ADDED],
            ),
            (
                "Bytes of scratch for each thread",
                "ScratchSize",
                Some(report.summary.memory_bytes),
                self.scratch_bytes,
                [
                    "We count spill slots. The file's figure also holds private arrays, alignment, a word for the register \
                 scavenger, outgoing arguments and the frames of called functions.",
                    "Some slot is reached from two bases that we could not relate, and is counted twice.",
                ],
            ),
            (
                "Waves for each SIMD",
                "Occupancy",
                waves,
                self.occupancy,
                [
                    "The GPU may have more registers than the one assumed, or its LLVM counts occupancy differently.",
                    "Something that the assembly does not record lowers it, such as a smallest workgroup size or CU mode.",
                ],
            ),
        ];
        let stated = rows.into_iter().filter_map(|(what, key, ours, theirs, [under, over])| {
            let (ours, theirs) = ours.zip(theirs)?;
            let explanation = (ours != theirs).then(|| if ours < theirs { under } else { over }.to_owned());
            Some(Stated { what, key, ours, theirs, explanation })
        });
        report.stated = stated.collect();
    }
}

/// Most attributes do not reach the assembly. But a class that spills has run into its limit, and a class
/// that goes past the limit we know of had a higher one.
fn infer_limits(analysis: &Analysis, report: &mut Report) {
    let used = registers_used(&analysis.code);
    let classes = analysis.code.budget.map_or(&[][..], |budget| budget.classes());
    for pressure in &mut report.pressure {
        let Some(class) = classes.iter().position(|class| class.name == pressure.class) else { continue };
        let (registers, known) = (used[class], pressure.limit.as_ref().map_or(0, |limit| limit.registers));
        // One alone may be the caller's frame pointer.
        let spills = pressure.spilled_registers.iter().any(|&registers| registers > 1);
        if registers > known {
            pressure.limit = spills.then(|| Limit {
                registers,
                reason: "inferred, as it spills without going higher".to_owned(),
            });
        } else if spills && registers + UNUSED_AT_LIMIT < known {
            let reason = format!(
                "inferred, as it spills without going higher. Calls, launch bounds or an attribute such as \
                 amdgpu-waves-per-eu keep it below {known}"
            );
            pressure.limit = Some(Limit { registers, reason });
        }
    }
}
