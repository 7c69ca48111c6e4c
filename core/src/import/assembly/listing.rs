//! Turns one function's lines into blocks and finds their successors.

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use super::statement::{Line, Statement, block_number, is_local, words};
use super::{Chunk, Machine, amdgpu};
use crate::Result;
use crate::flow::Control;
use crate::mir::{BlockId, Function, Instruction, Position, Successor, Text, count_lines, lines};

pub(super) struct Listing {
    pub function: Function,
    pub source_lines: Vec<(u32, ArcStr)>,
    pub undefined: Vec<(u32, Text)>,
}

#[derive(Default)]
struct Block<'a> {
    label: Option<&'a str>,
    /// LLVM's number for it.
    number: Option<u32>,
    /// Its first instruction's place among all of them.
    start: usize,
}

/// An instruction as it is written.
#[derive(Clone, Copy)]
struct Written<'a> {
    line: u32,
    whole: &'a str,
    /// Without its comment.
    code_length: u32,
}

impl Written<'_> {
    fn code(&self) -> &str {
        &self.whole[..self.code_length as usize]
    }
}

pub(super) fn read(chunk: &Chunk, machine: Machine, files: &FxHashMap<u32, String>) -> Result<Listing> {
    let name = serde_json::Value::from(chunk.name.as_str());
    let mut listing = Listing {
        function: Function::read(format!("name: {name}\n").into(), chunk.line as i32)?,
        source_lines: Vec::new(),
        undefined: Vec::new(),
    };
    let control = |code: &str| match machine {
        Machine::Amdgpu(_) => amdgpu::control(code),
        Machine::Cpu(cpu) => cpu.control(&Statement::new(code)),
    };
    // Where comments were filtered out, a block that is only fallen into starts after a branch.
    let blocks_are_marked = chunk.text.contains("%bb.");
    let mut blocks = vec![Block::default()];
    let mut instructions = Vec::with_capacity(count_lines(&chunk.text) as usize + 1);
    let mut tables: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let (mut table, mut after_branch) = (None, false);
    for (number, (_, raw)) in (chunk.line..).zip(lines(&chunk.text)) {
        let line = Line::new(raw);
        let commented = line.comment.strip_prefix("%bb.").filter(|_| line.code.is_empty());
        let commented = commented.and_then(|rest| rest.split_once(':')?.0.parse().ok());
        let label = line.label().filter(|label| is_local(label));
        table = label.map_or(table, |label| label.contains("JTI").then_some(label));
        let is_block = |label: &&str| {
            block_number(label).is_some() || label.trim_start_matches(".L").parse::<u32>().is_ok()
        };
        let label = label.filter(is_block);
        let is_instruction = line.is_instruction();
        let is_branch = is_instruction && !blocks_are_marked && control(line.code) != Control::Continues;
        if label.is_some() || commented.is_some() || after_branch && is_instruction && !is_branch {
            blocks.pop_if(|last| {
                last.start == instructions.len() && last.label.is_none() && last.number.is_none()
            });
            blocks.push(Block {
                label,
                number: label.and_then(block_number).or(commented),
                start: instructions.len(),
            });
            after_branch = false;
        }
        if is_instruction {
            instructions.push(Written {
                line: number,
                whole: raw.trim_ascii(),
                code_length: line.code.len() as u32,
            });
            after_branch = is_branch;
        } else if let Some(location) = line.directive(".loc") {
            listing.source_lines.extend(source_line(location, files).map(|source| (number, source.into())));
        } else if let Some(register) = line.comment.strip_prefix("implicit-def: $") {
            listing
                .undefined
                .extend(words(register).next().map(|name| (number, chunk.text.substr_from(name))));
        } else if let Some(table) = table {
            tables
                .entry(table)
                .or_default()
                .extend(words(line.code).find(|word| block_number(word).is_some()));
        }
    }

    let ids = block_ids(&blocks);
    let labelled: FxHashMap<&str, BlockId> =
        blocks.iter().zip(&ids).filter_map(|(block, &id)| Some((block.label?, id))).collect();
    let function = &mut listing.function;
    function.reserve(instructions.len(), blocks.len());
    for (at, (block, &id)) in blocks.iter().zip(&ids).enumerate() {
        let label =
            block.label.map_or_else(|| format!("bb.{}", id.0).into(), |label| chunk.text.substr_from(label));
        function.insert_block(id, label, None);
        let mut targets = Vec::new();
        let mut falls_through = true;
        let own =
            &instructions[block.start..blocks.get(at + 1).map_or(instructions.len(), |next| next.start)];
        for written in own {
            let (Written { line, whole, .. }, code) = (*written, written.code());
            if let Some(inserted) =
                function.insert(Position::EndOf(id), Instruction::new(chunk.text.substr_from(whole)))
            {
                function.set_line(inserted, line);
            }
            let named = targets.len();
            // A long branch computes its target some instructions ahead of the jump.
            if code.bytes().any(|byte| matches!(byte, b'L' | b'B')) {
                targets.extend(words(code).filter_map(|word| labelled.get(word)));
            }
            let control = control(code);
            falls_through &= matches!(control, Control::Continues | Control::Terminator);
            let is_indirect = control == Control::Jump
                && targets.len() == named
                && (code.contains(['*', '$'])
                    || code.starts_with(['b', 'j']) && !code.contains(['.', '_', '@']));
            if is_indirect {
                // The table's address is usually taken in the same block, but may be hoisted out of a loop.
                let table =
                    own.iter().flat_map(|written| words(written.code())).find_map(|word| tables.get(word));
                let mut entries: Vec<&str> =
                    table.map_or_else(|| tables.values().flatten().copied().collect(), Vec::clone);
                entries.sort_unstable();
                targets.extend(entries.into_iter().filter_map(|label| labelled.get(label)));
            }
        }
        targets.extend(ids.get(at + 1).filter(|_| falls_through));
        function.set_successors(
            id,
            targets.into_iter().map(|&block| Successor { block, weight: None }).collect(),
        );
    }
    Ok(listing)
}

/// LLVM's numbers where the file has them, and unused ones elsewhere.
fn block_ids(blocks: &[Block]) -> Vec<BlockId> {
    let mut taken: FxHashMap<u32, usize> =
        blocks.iter().enumerate().filter_map(|(at, block)| Some((block.number?, at))).collect();
    let mut next = 0;
    let id = |(at, block): (usize, &Block)| {
        BlockId(block.number.filter(|number| taken.get(number) == Some(&at)).unwrap_or_else(|| {
            while taken.contains_key(&next) {
                next += 1;
            }
            taken.insert(next, at);
            next
        }))
    };
    blocks.iter().enumerate().map(id).collect()
}

/// Reads the operands of `.loc`. Line 0 marks code that belongs to no line, as a spill often does; it
/// is shown with the line before it.
fn source_line(location: &str, files: &FxHashMap<u32, String>) -> Option<String> {
    let mut numbers = location.split_ascii_whitespace().map(str::parse::<u32>);
    let (file, line) = (numbers.next()?.ok()?, numbers.next()?.ok().filter(|&line| line > 0)?);
    Some(files.get(&file).map_or_else(|| format!("line {line}"), |name| format!("{name}:{line}")))
}
