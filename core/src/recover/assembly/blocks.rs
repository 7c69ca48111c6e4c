//! Turns one function's lines into blocks.

use rustc_hash::FxHashMap;

use super::debug::DebugInfo;
use super::edges::{ListedBlock, ListedBlocks};
use super::labels::{block_number, is_block, is_local, table_entry};
use super::{Chunk, outlined};
use crate::Result;
use crate::flow::Control;
use crate::listing::{Line, Statement, words};
use crate::mir::{BlockId, Function, Instruction, Position, Successor, Text, count_lines, lines};
use crate::report::{CodePoint, Coverage};

/// Why there are no counts where a disassembly was copied without its addresses.
pub(super) const NO_ADDRESSES: &str = "a branch goes to an address, and the lines have none; keep them, or give llvm-objdump --symbolize-operands";

pub(super) struct ReadFunction {
    pub function: Function,
    pub coverage: Coverage,
    pub debug: DebugInfo,
    pub undefined: Vec<(u32, Text)>,
    /// See [`ReportCode::addresses`](crate::report::ReportCode::addresses) and [`ReportCode::shares`](crate::report::ReportCode::shares).
    pub addresses: Vec<u64>,
    pub shares: Vec<f32>,
    /// Whether it may start after its function's prologue.
    pub lacks_start: bool,
}

impl ReadFunction {
    /// With no code yet.
    pub fn new(chunk: &Chunk) -> Result<Self> {
        let name = serde_json::Value::from(chunk.name.as_str());
        Ok(Self {
            function: Function::read(format!("name: {name}\n").into(), chunk.line as i32)?,
            coverage: Coverage::default(),
            debug: DebugInfo::default(),
            undefined: Vec::new(),
            addresses: Vec::new(),
            shares: Vec::new(),
            lacks_start: !chunk.has_label || chunk.has_gap,
        })
    }

    /// `code` is the text of each instruction, with the number of its line.
    pub fn add_block(&mut self, id: BlockId, label: Text, code: impl Iterator<Item = (Text, u32)>) {
        self.function.insert_block(id, label, None);
        for (text, line) in code {
            if let Some(inserted) = self.function.insert(Position::EndOf(id), Instruction::new(text)) {
                self.function.set_line(inserted, line);
            }
        }
    }

    pub fn set_successors(&mut self, id: BlockId, successors: impl Iterator<Item = BlockId>) {
        self.function
            .set_successors(id, Some(successors.map(|block| Successor { block, weight: None }).collect()));
    }
}

/// An instruction as it is written.
#[derive(Clone, Copy)]
struct WrittenInstruction<'a> {
    line: u32,
    whole: &'a str,
    parts: Line<'a>,
}

pub(super) fn read(chunk: &Chunk) -> Result<ReadFunction> {
    let dialect = chunk.file.dialect;
    let mut listing = ReadFunction::new(chunk)?;
    listing.debug = DebugInfo::new(&chunk.name, &chunk.text);
    let has_block_comments = chunk.text.contains("%bb.");
    // Where comments or unused labels were filtered out, a block may start after any branch.
    let blocks_are_marked = has_block_comments && chunk.text.contains("func_end");
    let mut blocks = vec![ListedBlock::default()];
    let mut instructions = Vec::with_capacity(count_lines(&chunk.text) as usize + 1);
    let mut tables: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let mut table = None;
    // The position that follows the last branch and its delay slot.
    let mut after_branch = None;
    let mut is_address_taken = false;
    for (number, (offset, raw)) in (chunk.line..).zip(lines(&chunk.text)) {
        let line = Line::new(raw);
        let commented = if line.code.is_empty() { line.comment.strip_prefix("%bb.") } else { None };
        let commented = commented.and_then(|rest| rest.split_once(':')?.0.parse().ok());
        let label = line.label.filter(|label| is_local(label));
        table = label.or(table);
        let label = label.filter(|label| is_block(label));
        // It is said on a label of its own, ahead of the block's.
        is_address_taken |= line.comment.starts_with("Block address taken");
        let is_instruction = line.is_instruction();
        let is_branch =
            is_instruction && !blocks_are_marked && dialect.control(line.code) != Control::Continues;
        // A block may end in several branches to other blocks, but a return is reached only past them.
        let follows_branch = is_instruction
            && after_branch == Some(instructions.len())
            && !(is_branch && Statement::new(line.code).names_block());
        if label.is_some() || commented.is_some() || follows_branch || chunk.has_gap && line.is_gap() {
            blocks.pop_if(|last| {
                last.start == instructions.len() && last.label.is_none() && last.number.is_none()
            });
            blocks.push(ListedBlock {
                label,
                number: label.and_then(block_number).or(commented),
                start: instructions.len(),
                is_address_taken: std::mem::take(&mut is_address_taken),
                ..ListedBlock::default()
            });
            after_branch = None;
        }
        if !is_instruction && let Some(block) = blocks.last_mut() {
            block.read_comment(line.comment);
            if line.mark().is_some() {
                listing
                    .coverage
                    .lose_counts(number, "a spill comment matches no access, as it is beside no instruction");
            }
            let point = CodePoint { block: blocks.len() - 1, position: instructions.len() };
            listing.debug.read_line(number, offset, line, point, chunk);
        }
        if line.has_broken_mark() {
            listing.coverage.lose_counts(number, "a spill comment is cut short or wrapped");
        }
        if is_instruction {
            table = None;
            instructions.push(WrittenInstruction { line: number, whole: raw.trim_ascii(), parts: line });
            if is_branch && line.code.ends_with('>') && Statement::new(line.code).symbol.contains("+0x") {
                listing.coverage.lose_counts(number, NO_ADDRESSES);
            }
            if is_branch {
                after_branch = Some(instructions.len() + dialect.bundles(line.code));
            }
        } else if let Some(register) = line.comment.strip_prefix("implicit-def: $") {
            listing
                .undefined
                .extend(words(register).next().map(|name| (number, chunk.text.substr_from(name))));
        } else if let Some(table) = table.filter(|label| label.contains("JTI") || is_block(label))
            && let Some(entry) = table_entry(line.code)
        {
            // GCC's tables have labels like those of its blocks.
            blocks.pop_if(|last| last.label == Some(table) && last.start == instructions.len());
            tables.entry(table).or_default().push(entry);
        }
    }

    let ids = block_ids(&blocks);
    let mut edges = ListedBlocks::new(&blocks, &tables, dialect, has_block_comments);
    listing.function.reserve(instructions.len(), blocks.len());
    for (at, (block, &id)) in blocks.iter().zip(&ids).enumerate() {
        let label =
            block.label.map_or_else(|| format!("bb.{}", id.0).into(), |label| chunk.text.substr_from(label));
        let own =
            &instructions[block.start..blocks.get(at + 1).map_or(instructions.len(), |next| next.start)];
        listing.add_block(id, label, own.iter().map(|each| (chunk.text.substr_from(each.whole), each.line)));
        edges.add(own.iter().map(|written| written.parts));
    }
    let coverage = &mut listing.coverage;
    if let Some(line) = outlined::line_hiding_spills(chunk) {
        coverage
            .lose_counts(line, "outlined code may use the frame, and LLVM leaves no Spill comments in it");
    }
    coverage.is_open = chunk.has_gap
        || !(chunk.has_label && chunk.has_end)
            && (edges.has_missing_target || edges.falls_off && !chunk.has_end);
    coverage.is_excerpt = coverage.is_open || !chunk.has_label;
    if coverage.is_excerpt {
        coverage.stated_loops = blocks.iter().map(|block| (block.depth, block.is_header)).collect();
    }
    for (successors, &id) in edges.finish().into_iter().zip(&ids) {
        listing.set_successors(id, successors.into_iter().map(|to| ids[to]));
    }
    Ok(listing)
}

/// LLVM's numbers where the file has them, and unused ones elsewhere.
fn block_ids(blocks: &[ListedBlock]) -> Vec<BlockId> {
    let mut taken: FxHashMap<u32, usize> =
        blocks.iter().enumerate().filter_map(|(at, block)| Some((block.number?, at))).collect();
    let mut next = 0;
    let id = |(at, block): (usize, &ListedBlock)| {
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
