//! What AMDGPU assembly says about itself, in directives, comments and metadata.

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::expression::Symbols;
use crate::listing::{Declarations, Declared, Measure, StatedResources, Total};
use crate::mir::{Ir, IrFunction, lines, yaml};
use crate::targets::amdgpu::subtarget::Subtarget;

/// Spellings that first appear with a GPU, newest first.
const TELLTALES: [(&str, &[&str]); 8] = [
    ("gfx1201", &["s_wait_kmcnt", "s_wait_loadcnt"]),
    ("gfx1100", &["s_delay_alu", "s_load_b", "_store_b32", "_load_b32"]),
    ("gfx1030", &["amdhsa_wavefront_size32", "wavefront_size32 = 1", "s_clause", "_nc_u32", "saveexec_b32"]),
    ("gfx942", &["amdhsa_enable_private_segment", "scratch_load", "scratch_store"]),
    ("gfx90a", &["; AccumOffset"]),
    ("gfx908", &["; NumAgprs", "v_accvgpr"]),
    ("gfx900", &["global_load", "global_store", "v_add_co_u32"]),
    ("gfx803", &["v_add_u32"]),
];

const STORES: [&str; 2] = [
    "LLVM counts when it lowers spills; later passes removed or merged some of the stores.",
    "LLVM counts only what the allocator spilled. The rest are saves that the prologue adds, registers that \
     carry scalar spills to memory, and stores that later passes duplicated.",
];
const SCRATCH: [&str; 2] = [
    "We count spill slots. The file's figure also holds private arrays, alignment, a word for the register \
     scavenger, outgoing arguments and the frames of called functions.",
    "Some slot is reached from two bases that we could not relate, and is counted twice.",
];
const WAVES: [&str; 2] = [
    "LLVM does not round LDS up to the blocks in which it is handed out, and older releases leave out more. \
     Or the GPU has more registers than the one assumed.",
    "Something that the assembly does not record lowers it, such as the size of a workgroup.",
];

pub(super) fn read(file: &str, functions: &[(&str, &str)]) -> Declarations {
    let mut notes = Vec::new();
    let (cpu, is_cpu_assumed) = processor(file, &mut notes);
    let mut symbols = Symbols::default();
    for at in memmem::find_iter(file.as_bytes(), ".set ") {
        if let Some((name, expression)) = rest_of_line(file, at + ".set ".len()).split_once(',') {
            symbols.define(name.trim(), expression);
        }
    }
    let metadata = file
        .split_once("\namdhsa.kernels:")
        .map_or("", |(_, rest)| rest.split("\namdhsa.").next().unwrap_or(rest));
    let kernels: FxHashMap<_, _> = yaml::items(metadata)
        .filter_map(|kernel| Some((yaml::unescaped(key(kernel, ".name")?), kernel)))
        .collect();
    let file_wave_size = match after(file, ".wavefront_size:") {
        Some("32" | "0x20") => Some(32),
        Some(_) => Some(64),
        None => wave_size_in_code(file),
    };
    // Both came with LLVM 22.
    let comments_bundles = symbols.has("amdgpu.max_num_named_barrier")
        || memmem::find_iter(file.as_bytes(), "s_clause").any(|at| rest_of_line(file, at).contains("-byte"));

    let mut all = Vec::new();
    for &(name, text) in functions {
        let figures =
            DeclaredFigures::read(text, kernels.get(name).copied().unwrap_or_default(), &mut symbols);
        let mut features = Vec::new();
        if figures.wave_size().or_else(|| wave_size_in_code(text)).or(file_wave_size) == Some(64) {
            features.push("+wavefrontsize64");
        }
        if figures.first(&[
            ".amdhsa_workgroup_processor_mode",
            ".workgroup_processor_mode",
            "enable_wgp_mode",
        ]) == Some(0)
        {
            features.push("+cumode");
        }
        all.push(Declared {
            cpu: Some(cpu.to_owned()),
            is_cpu_assumed,
            features: features.join(","),
            definition: figures.definition(),
            resources: figures.resources(),
            totals: figures.totals(),
            comments_bundles,
        });
    }
    Declarations { notes, functions: all }
}

/// The GPU, and whether it is only assumed.
fn processor<'a>(file: &'a str, notes: &mut Vec<(usize, String)>) -> (&'a str, bool) {
    let declared = [".amdgcn_target", ".amd_amdgpu_isa", "amdhsa.target:"].iter().find_map(|directive| {
        let at = memmem::find(file.as_bytes(), directive.as_bytes())?;
        let target = rest_of_line(file, at);
        Some((at, target[target.find("gfx")?..].split([':', '"', '\'', '+']).next()?))
    });
    let told = || {
        let found = TELLTALES.iter().find(|(_, words)| words.iter().any(|word| file.contains(word)));
        found.map(|&(cpu, _)| cpu)
    };
    let Some((at, declared)) = declared else {
        let cpu = told().unwrap_or("gfx900");
        notes.push((0, format!("the file names no GPU, so {cpu} is assumed from its instructions")));
        return (cpu, true);
    };
    match Subtarget::named(declared, None, false) {
        None => notes.push((
            at,
            format!("{declared} is not a GPU that spillscope knows, so its occupancy is unknown"),
        )),
        // Without `-mcpu`, llc declares its default GPU whatever each function was compiled for.
        Some(gpu)
            if gpu.generation <= 7
                && let Some(cpu) = told() =>
        {
            let note = format!(
                "the file declares {declared}, but its instructions are like those of {cpu}, which is assumed"
            );
            notes.push((at, note));
            return (cpu, true);
        }
        Some(_) => {}
    }
    (declared, false)
}

fn wave_size_in_code(code: &str) -> Option<u32> {
    let has = |word: &str| memmem::find(code.as_bytes(), word.as_bytes()).is_some();
    if has("saveexec_b64") {
        Some(64)
    } else if has("saveexec_b32") {
        Some(32)
    } else {
        None
    }
}

fn rest_of_line(text: &str, at: usize) -> &str {
    text[at..].lines().next().unwrap_or_default()
}

fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    Some(rest_of_line(text, memmem::find(text.as_bytes(), word.as_bytes())? + word.len()).trim())
}

/// An item's first key shares the line of its dash, so keys are found by their indentation.
fn entry(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("    ")?.split_once(':').filter(|(key, _)| key.starts_with('.'))
}

fn key<'a>(kernel: &'a str, name: &str) -> Option<&'a str> {
    lines(kernel).filter_map(|(_, line)| entry(line)).find(|(key, _)| *key == name).map(|(_, value)| value)
}

/// One function's numbers by name, from its descriptor, its comments and its metadata. A number is `None`
/// where it is given in terms of code that is elsewhere.
struct DeclaredFigures<'a>(Vec<(&'a str, Option<u32>)>);

impl<'a> DeclaredFigures<'a> {
    fn read(text: &'a str, metadata: &'a str, symbols: &mut Symbols<'a>) -> Self {
        let from = |word: &str| {
            let start = memmem::find(text.as_bytes(), word.as_bytes()).unwrap_or(text.len());
            text[start..].lines().map(str::trim).skip(1)
        };
        let comments = from("; codeLenInByte").map_while(|line| line.strip_prefix("; "));
        let descriptor = from(".amdhsa_kernel ").take_while(|line| !line.starts_with(".end_"));
        let old_descriptor = from(".amd_kernel_code_t").take_while(|line| !line.starts_with(".end_"));
        let pairs = comments
            .filter_map(|comment| comment.split_once(": "))
            .chain(descriptor.filter_map(|line| line.split_once(' ')))
            .chain(old_descriptor.filter_map(|line| line.split_once(" = ")))
            .chain(lines(metadata).filter_map(|(_, line)| entry(line)));
        Self(pairs.map(|(name, value)| (name, symbols.evaluate(value.trim()))).collect())
    }

    fn first(&self, names: &[&str]) -> Option<u32> {
        names.iter().find_map(|name| self.0.iter().find(|(own, _)| own == name)?.1)
    }

    fn wave_size(&self) -> Option<u32> {
        if let Some(is_narrow) = self.first(&[".amdhsa_wavefront_size32", "enable_wavefront_size32"]) {
            return Some(if is_narrow == 1 { 32 } else { 64 });
        }
        // VGPRs are encoded in blocks of four for wave64, and of eight for wave32.
        let (vgprs, blocks) = (self.first(&["NumVGPRsForWavesPerEU"])?, self.first(&["VGPRBlocks"])?);
        (vgprs > 4).then(|| if vgprs.div_ceil(4) - 1 == blocks { 64 } else { 32 })
    }

    /// The attribute that the metadata records.
    fn definition(&self) -> IrFunction {
        let Some(most) = self.first(&[".max_flat_workgroup_size"]) else { return IrFunction::default() };
        let least = if self.0.iter().any(|(name, _)| *name == ".reqd_workgroup_size") { most } else { 1 };
        let header = format!("define void @f() \"amdgpu-flat-work-group-size\"=\"{least},{most}\"");
        Ir::read(header.into()).function("f").unwrap_or_default()
    }

    fn resources(&self) -> StatedResources {
        StatedResources {
            vectors: self.first(&["NumVgprs"]).map(|vgprs| [vgprs, self.first(&["NumAgprs"]).unwrap_or(0)]),
            all_vectors: self.first(&[
                "NumVGPRsForWavesPerEU",
                ".amdhsa_next_free_vgpr",
                "workitem_vgpr_count",
                ".vgpr_count",
            ]),
            all_scalars: self.first(&["TotalNumSgprs", "NumSgprs", ".sgpr_count", "wavefront_sgpr_count"]),
            shared_bytes: self.first(&[
                "LDSByteSize",
                ".amdhsa_group_segment_fixed_size",
                "workgroup_group_segment_byte_size",
                ".group_segment_fixed_size",
            ]),
            waves: self.first(&["Occupancy"]),
        }
    }

    fn totals(&self) -> Vec<Total> {
        totals([".sgpr_spill_count", ".vgpr_spill_count", "ScratchSize", "Occupancy"], |key| {
            self.first(&[key])
        })
    }
}

/// `keys` name the spilled SGPRs, the spilled VGPRs, the scratch bytes and the waves.
pub fn totals(keys: [&'static str; 4], value_of: impl Fn(&str) -> Option<u32>) -> Vec<Total> {
    let rows = [
        (Measure::WordsStoredToLanes, "SGPRs stored to lanes", STORES),
        (Measure::WordsStoredElsewhere, "VGPRs and AGPRs stored", STORES),
        (Measure::MemoryBytes, "Bytes of scratch for each thread", SCRATCH),
        (Measure::Waves, "Waves for each SIMD", WAVES),
    ];
    let total =
        |((measure, what, reasons), key)| Some(Total { measure, what, key, value: value_of(key)?, reasons });
    rows.into_iter().zip(keys).filter_map(total).collect()
}
