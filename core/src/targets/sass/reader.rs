//! Puts the code of each section together with what its cubin records, and hands over its functions.

use super::flow::SectionFlow;
use super::frame::Frames;
use super::instruction::opcode_of;
use super::metadata::{self, Cubin, Recorded};
use super::occupancy::{Multiprocessor, version};
use super::printout::{self, CodeSection};
use super::{ABOUT, budget, counters, effects};
use crate::listing::{
    CounterOperation, Declared, Dialect, Routine, RoutineInstruction, Routines, StatedResources,
};
use crate::mir::{Function, SourceMap, Text};
use crate::{Error, Result};

pub struct Syntax;

/// Earlier GPUs have other instructions, and steer their threads with a stack.
const OLDEST: u32 = 70;
/// Notes name no more GPUs than this.
const MOST_GPUS: usize = 32;
const SHARED_MEMORY_OPCODES: [&str; 8] =
    ["LDS", "STS", "LDSM", "STSM", "ATOMS", "LDGSTS", "UBLKCP", "UTMALDG"];

impl Dialect for Syntax {
    fn triple(&self, _: &str) -> &'static str {
        ABOUT.triple
    }

    fn is_printed_in(&self, lines: &str) -> bool {
        printout::recognises(lines)
    }

    fn operation_in(&self, line: &str) -> CounterOperation {
        counters::operation(line)
    }

    fn routines(&self, text: &Text) -> Result<Routines> {
        let cubins = metadata::read(text);
        let (mut routines, mut notes) = (Vec::new(), Vec::new());
        let (mut builds, mut too_old) = (Vec::new(), Vec::new());
        for section in printout::sections(text) {
            let first = section.rows[0];
            let cubin = &cubins[cubins.partition_point(|cubin| cubin.start <= first.offset) - 1];
            let cpu = cubin.cpu.as_deref();
            let is_too_old = cpu.and_then(version).is_some_and(|version| version < OLDEST);
            let list = if is_too_old { &mut too_old } else { &mut builds };
            if list.len() < MOST_GPUS && !list.iter().any(|&(listed, _)| listed == cpu) {
                list.push((cpu, first.line));
            }
            if !is_too_old {
                routines.extend(functions(text, &section, cubin));
            }
        }
        if routines.is_empty() {
            return Err(match too_old.first() {
                Some(&(Some(cpu), line)) => Error::unsupported(
                    line,
                    format!(
                        "SASS for {cpu}; it is read from sm_{OLDEST} on, so give nvcc -arch=sm_75 or later"
                    ),
                ),
                _ => Error::wrong_stage(
                    0,
                    "this describes a cubin, but has none of its code.",
                    super::CUOBJDUMP,
                ),
            });
        }
        if builds.len() > 1 {
            let each = |&(cpu, line): &(Option<&str>, u32)| {
                format!("{} from line {line}", cpu.unwrap_or("an unnamed one"))
            };
            notes.push(format!(
                "This holds code for several GPUs: {}.",
                builds.iter().map(each).collect::<Vec<_>>().join(", ")
            ));
        }
        for (cpu, line) in builds {
            match cpu {
                None => notes.push(format!(
                    "At line {line}: the listing names no GPU, so occupancy is unknown until you choose one."
                )),
                Some(cpu) if Multiprocessor::named(cpu).is_none() => {
                    notes.push(format!("At line {line}: {cpu} is not a GPU that spillscope knows, so its occupancy is unknown."));
                }
                Some(_) => {}
            }
        }
        let is_cut = routines.last().is_some_and(|last| last.is_excerpt && last.name != Function::PASTED);
        let is_partial = is_cut || !too_old.is_empty();
        for (cpu, line) in too_old {
            notes.push(format!(
                "At line {line}: code for {} is older than sm_{OLDEST}, and is left out.",
                cpu.unwrap_or_default()
            ));
        }
        if let Some(inferred) =
            routines.iter().find(|routine| !routine.states_spills && routine.spill_count() > 0)
        {
            notes.push(format!(
                "At line {}: the listing lacks ptxas's record of the spills in {}, so they are inferred. nvdisasm \
                 prints that record unless it is given -c, and cuobjdump does with -elf.",
                inferred.line, inferred.name
            ));
        }
        Ok(Routines { all: routines, notes, is_partial })
    }
}

/// The kernel or function that a section is named after, and its subroutines.
fn functions(text: &Text, section: &CodeSection, cubin: &Cubin) -> Vec<Routine> {
    let rows = &section.rows;
    let name = section.name.unwrap_or(Function::PASTED);
    let nothing = Recorded::default();
    let recorded = cubin.sections.get(name).unwrap_or(&nothing);
    let flow = SectionFlow::new(section, &recorded.jump_tables);
    let is_kernel = !rows[flow.functions[0].clone()].iter().any(|row| opcode_of(row.code) == "RET");
    // A toolkit that records no spills at all may be one that never does.
    let record = (recorded.is_described && cubin.records_spills).then_some(&recorded.spills[..]);
    let frames = Frames::new(section, &flow, is_kernel, record);
    let callees = effects::callees(section, &flow, &frames.is_guest);
    let calls_out = (0..callees.len()).any(|function| flow.calls(function).count() > callees[function].len());
    let declared = declared(section, cubin, recorded, calls_out);

    let routine = |(function, callees): (usize, effects::Callees)| {
        let positions = flow.functions[function].clone();
        let (first, last) = (rows[positions.start], rows[positions.end - 1]);
        let label = section.label_at(positions.start).filter(|label| !label.starts_with(".L"));
        let own_name = match label.or_else(|| cubin.symbol(name, first.address)) {
            _ if function == 0 => name.to_owned(),
            Some(label) => label.to_owned(),
            None => format!("{name}+{:#x}", first.address),
        };
        let mut source_map = SourceMap::default();
        let sources = &section.sources[..section.sources.partition_point(|(at, _)| *at < positions.end)];
        let in_force = sources.partition_point(|(at, _)| *at <= positions.start).saturating_sub(1);
        for (position, source) in &sources[in_force..] {
            source_map.push(rows[*position].line, source.clone());
        }
        let instruction = |position: usize| {
            let row = rows[position];
            RoutineInstruction {
                code: text.substr_from(row.code),
                line: row.line,
                address: row.address,
                role: frames.roles[position],
            }
        };
        let is_open = flow.is_open(section, function);
        let line_bytes =
            memchr::memchr(b'\n', text[last.offset..].as_bytes()).unwrap_or(text.len() - last.offset);
        Routine {
            name: own_name,
            range: first.offset..last.offset + line_bytes,
            line: first.line,
            declared: declared.clone(),
            instructions: positions.map(instruction).collect(),
            blocks: flow.blocks(section, function),
            source_map,
            variable_bytes: frames.variable_bytes[function],
            has_variables: frames.has_variables[function],
            states_spills: frames.are_stated,
            is_excerpt: is_open || function == 0 && section.name.is_none() && !first.code.contains(" R1, "),
            is_open: is_open || frames.shares_slots[function],
            effects: Box::new(move |instructions| effects::of_function(instructions, &callees)),
        }
    };
    callees.into_iter().enumerate().map(routine).collect()
}

fn declared(section: &CodeSection, cubin: &Cubin, recorded: &Recorded, calls_out: bool) -> Declared {
    let gpu = cubin.cpu.as_deref().and_then(Multiprocessor::named);
    let included = gpu.filter(|gpu| gpu.version >= 90).map_or(0, |gpu| gpu.reserved_bytes());
    let shared_bytes =
        recorded.shared_bytes.map(|bytes| bytes.saturating_sub(included)).filter(|&bytes| bytes > 0);
    let uses_shared = || section.rows.iter().any(|row| SHARED_MEMORY_OPCODES.contains(&opcode_of(row.code)));
    Declared {
        cpu: cubin.cpu.clone(),
        definition: budget::definition(recorded, calls_out),
        resources: StatedResources {
            all_vectors: if calls_out {
                recorded.registers
            } else {
                recorded.registers.or(recorded.own_registers)
            },
            // What is used and not declared gets its size at the launch.
            shared_bytes: shared_bytes.or_else(|| (!uses_shared()).then_some(0)),
            ..StatedResources::default()
        },
        ..Declared::default()
    }
}
