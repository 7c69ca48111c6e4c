//! Reads one function's YAML document: its keys, then the blocks and instructions of its body.

use super::function::{Braces, InstructionNode, Link, SourceSpan};
use super::ids::leading_number;
use super::operand::{byte_set, find_in};
use super::properties::Section;
use super::respell::respell;
use super::scan::{Hints, InstructionParts};
use super::{Block, BlockId, Function, Instruction, InstructionId, LiveIn, Successor, Text, lines, yaml};
use crate::{Error, Result};

impl Function {
    /// Reads the document in `source`, which starts on `first_line` of the user's text.
    pub fn read(source: Text, first_line: i32) -> Result<Self> {
        Self::read_usual_spelling(source.clone(), first_line, &[]).or_else(|error| {
            let respelled = respell(&source);
            match Self::read_usual_spelling(respelled.text.into(), first_line, &respelled.continuations) {
                // The first has the column in the user's own text.
                Err(later) if (later.line, &later.message) == (error.line, &error.message) => Err(error),
                result => result,
            }
        })
    }

    /// The lines that start at the offsets in `continuations` share the number of the line above.
    fn read_usual_spelling(source: Text, first_line: i32, continuations: &[usize]) -> Result<Self> {
        let line = super::user_line(first_line);
        let function = Self { line, source: source.clone(), indent: 2, ..Self::default() };
        let mut reader = BodyReader {
            function,
            nodes: Vec::new(),
            origins: Vec::new(),
            source: &source,
            line,
            line_start: 0,
            consumed: 0,
            bundle: None,
        };
        reader.read_document(first_line, continuations)?;
        reader.check_references()?;
        let mut function =
            Self { nodes: reader.nodes.into(), origins: reader.origins.into(), ..reader.function };
        let name = function
            .properties
            .raw("name")
            .ok_or_else(|| Error::invalid(line, "this function has no `name:`"))?;
        function.name = yaml::unescaped(name).into_owned();
        Ok(function)
    }
}

struct BodyReader<'a> {
    function: Function,
    nodes: Vec<InstructionNode>,
    origins: Vec<SourceSpan>,
    source: &'a Text,
    line: u32,
    line_start: usize,
    /// The end of the last line that went into a block header or an instruction.
    consumed: usize,
    /// The line of an open bundle's `{`.
    bundle: Option<u32>,
}

/// A top-level key whose value is still being read.
struct OpenSection<'a> {
    key: &'a str,
    start: usize,
    line: u32,
}

impl<'a> BodyReader<'a> {
    fn read_document(&mut self, first_line: i32, continuations: &[usize]) -> Result<()> {
        let source: &'a str = self.source;
        let mut open: Option<OpenSection> = None;
        let mut in_body = false;
        self.function.trailer_start = source.len();
        let mut number = first_line - 1;
        for (start, line) in lines(source) {
            if continuations.binary_search(&start).is_err() {
                number += 1;
            }
            (self.line, self.line_start) = (super::user_line(number), start);
            match line.as_bytes() {
                [b'.', b'.', b'.', ..] => {
                    self.function.trailer_start = start;
                    break;
                }
                [b' ' | b'\t' | b'\r' | b'\n', ..] if in_body => self.read_body_line(line)?,
                [b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] => {}
                [b'-' | b'}' | b']', ..] if !in_body => {}
                _ => {
                    let written = &line[..line.bytes().position(|byte| byte == b':').unwrap_or(0)];
                    let key = yaml::key(written);
                    if key.is_empty() || key.bytes().any(|byte| matches!(byte, b' ' | b'$' | b'%')) {
                        return Err(
                            self.invalid(line, "expected a YAML key; the lines of a body must be indented")
                        );
                    }
                    match open.replace(OpenSection { key, start: start + written.len() + 1, line: self.line })
                    {
                        Some(section) => self.close(&section, start)?,
                        None => self.function.preamble_end = start,
                    }
                    if key == "body" && self.function.properties.raw(key).is_some() {
                        return Err(self.invalid(line, "a second `body:`; separate functions with `---`"));
                    }
                    in_body = key == "body";
                    self.consumed = start + line.len();
                    if in_body {
                        self.reserve();
                    }
                }
            }
        }
        if let Some(line) = self.bundle {
            return Err(Error::invalid(line, "this bundle's `{` is never closed"));
        }
        open.map_or(Ok(()), |section| self.close(&section, self.function.trailer_start))
    }

    /// Room for an instruction on every line that is left, unless they are too short to be any.
    fn reserve(&mut self) {
        let body = &self.source[self.consumed..];
        let most = (super::count_lines(body) as usize + 1).min(body.len() / 32);
        self.nodes.reserve_exact(most);
        self.origins.reserve_exact(most);
    }

    fn close(&mut self, section: &OpenSection, mut end: usize) -> Result<()> {
        if section.key == "body" {
            self.function.body_tail = (self.consumed, end);
            end =
                section.start + lines(&self.source[section.start..]).next().map_or(0, |(_, line)| line.len());
        }
        let value = self.source.substr(section.start..end);
        if matches!(section.key, "stack" | "fixedStack") {
            self.function.frame.read(&value, section.key == "fixedStack", section.line)?;
        }
        self.function.properties.sections.push(Section { key: self.source.substr_from(section.key), value });
        Ok(())
    }

    fn read_body_line(&mut self, line: &'a str) -> Result<()> {
        let content = line.trim_ascii();
        let end = self.line_start + line.len();
        match content.as_bytes() {
            [] | [b';', ..] => return Ok(()),
            [b'b', b'b', b'.', ..] => self.read_label(content)?,
            [b'}', ..] => self.close_bundle(content, end)?,
            [b's' | b'l', ..] => {
                if let Some(list) = content.strip_prefix("successors:") {
                    let successors = self.read_list(list, "a block such as `%bb.1`", Successor::read)?;
                    self.header(content)?.successors.get_or_insert_default().extend(successors);
                } else if let Some(list) = content.strip_prefix("liveins:") {
                    let live_ins =
                        self.read_list(list, "a physical register", |item| LiveIn::read(self.source, item))?;
                    let known = &mut self.header(content)?.live_ins;
                    if known.is_empty() { *known = live_ins } else { known.extend(live_ins) }
                } else {
                    self.read_instruction(content, end)?;
                }
            }
            _ => self.read_instruction(content, end)?,
        }
        if let Some(source) = self.open_header().and_then(|block| block.source.as_mut()) {
            source.end = end;
        }
        self.consumed = end;
        Ok(())
    }

    fn read_label(&mut self, content: &'a str) -> Result<()> {
        let id = leading_number(&content[3..])
            .map(BlockId)
            .ok_or_else(|| self.invalid(&content[3..], "expected a block number"))?;
        let label = without_comment(content)
            .strip_suffix(':')
            .ok_or_else(|| self.invalid(content, "expected `:` after this block's label"))?;
        if let Some(line) = self.bundle {
            return Err(Error::invalid(line, "this bundle's `{` is never closed"));
        } else if self.function.positions.insert(id, self.function.blocks.len()).is_some() {
            return Err(self.invalid(content, format!("bb.{} is defined twice", id.0)));
        }
        self.function.indent = self.offset(content) - self.line_start;
        let block = Block::new(id, self.source.substr_from(label), self.line);
        self.function.blocks.push(Block { source: Some(self.consumed..self.consumed), ..block });
        Ok(())
    }

    fn read_list<T>(
        &self,
        list: &'a str,
        expected: &str,
        read: impl Fn(&'a str) -> Option<T>,
    ) -> Result<Vec<T>> {
        let list = without_comment(list);
        let mut items = Vec::with_capacity(memchr::memchr_iter(b',', list.as_bytes()).count() + 1);
        let mut start = 0;
        while start < list.len() {
            let end = find_in(list.as_bytes(), start, &const { byte_set(b",") });
            let item = list[start..end].trim_ascii();
            if !item.is_empty() {
                items.push(read(item).ok_or_else(|| self.invalid(item, format!("expected {expected}")))?);
            }
            start = end + 1;
        }
        Ok(items)
    }

    fn read_instruction(&mut self, content: &'a str, line_end: usize) -> Result<()> {
        let parts =
            InstructionParts::scan(content).map_err(|(at, message)| self.invalid(&content[at..], message))?;
        if parts.hints.contains(Hints::IRREGULAR) {
            return Err(self.invalid(content, "cannot read this instruction around its tabs or comments"));
        }
        let (code, tail) = content.split_at(parts.end as usize);
        let brace = if tail.is_empty() { None } else { tail.trim_ascii_start().strip_prefix('{') };
        if let Some(tail) = brace.filter(|tail| self.bundle.is_some() || !without_comment(tail).is_empty()) {
            return Err(self.invalid(tail, "a bundle's `{` must end its line, and bundles do not nest"));
        }
        let mut surroundings = [(self.consumed, self.offset(code)), (self.offset(tail), line_end)];
        let id = InstructionId(self.nodes.len() as u32);
        let Some(block) = self.function.blocks.last_mut() else {
            return Err(
                self.invalid(content, "expected a block label such as `bb.0:` before the first instruction")
            );
        };
        if block.first.is_none()
            && let Some(header) = &mut block.source
        {
            // Blank lines go with the header, so that they stay above code inserted at the block's start.
            let gap = lines(&self.source[header.end..self.line_start]);
            header.end += gap
                .take_while(|(_, line)| line.trim_ascii().is_empty())
                .map(|(_, line)| line.len())
                .sum::<usize>();
            surroundings[0].0 = header.end;
        }
        let previous = block.last.replace(id);
        match previous {
            Some(previous) => self.nodes[previous.index()].next = Link::to(Some(id)),
            None => block.first = Some(id),
        }
        self.nodes.push(InstructionNode {
            instruction: Instruction::from_parts(self.source.substr_from(code), parts),
            block: block.id,
            previous: Link::to(previous),
            next: Link::to(None),
            bundled: self.bundle.is_some(),
            removed: false,
        });
        let [before, after] = surroundings;
        self.origins.push(SourceSpan {
            line: self.line,
            surroundings: [(before.0 as u32, before.1 as u32), (after.0 as u32, after.1 as u32)],
            braces: Braces { opens: brace.is_some(), closes: false },
        });
        self.bundle = self.bundle.or(brace.map(|_| self.line));
        Ok(())
    }

    fn close_bundle(&mut self, content: &str, line_end: usize) -> Result<()> {
        self.bundle.take().ok_or_else(|| self.invalid(content, "this `}` closes no bundle"))?;
        if without_comment(content) != "}" {
            return Err(self.invalid(content, "a bundle's `}` must have its line to itself"));
        }
        if let Some(SourceSpan { surroundings: [_, after], braces, .. }) = self.origins.last_mut() {
            (after.1, braces.closes) = (line_end as u32, true);
        }
        Ok(())
    }

    /// Every block and stack object that the body names must exist.
    fn check_references(&self) -> Result<()> {
        let function = &self.function;
        for block in &function.blocks {
            if let Some(missing) =
                block.successors.iter().flatten().find(|to| function.position(to.block).is_none())
            {
                return Err(Error::invalid(
                    block.line,
                    format!("its successor {} is not defined", missing.block),
                ));
            }
        }
        for (InstructionNode { instruction, .. }, origin) in self.nodes.iter().zip(&self.origins) {
            let is_known = |index| function.frame.get(index).is_some();
            if !instruction.names_block()
                && (!instruction.has_frame_index() || instruction.frame_indices().all(is_known))
            {
                continue;
            }
            for operand in instruction.arguments() {
                let block = operand.block().is_some_and(|block| function.position(block).is_none());
                if block || operand.frame_index().is_some_and(|index| function.frame.get(index).is_none()) {
                    let (name, list) =
                        (operand.value, if block { "the body" } else { "`stack:` or `fixedStack:`" });
                    return Err(Error {
                        line: origin.line,
                        ..self.invalid(name, format!("{name} is not defined in {list}"))
                    });
                }
            }
        }
        Ok(())
    }

    /// The last block, if no instruction has followed its label yet.
    fn open_header(&mut self) -> Option<&mut Block> {
        self.function.blocks.last_mut().filter(|block| block.first.is_none())
    }

    fn header(&mut self, content: &str) -> Result<&mut Block> {
        if self.open_header().is_none() {
            return Err(
                self.invalid(content, "this line belongs between a block's label and its instructions")
            );
        }
        let last = self.function.blocks.len() - 1;
        Ok(&mut self.function.blocks[last])
    }

    fn offset(&self, slice: &str) -> usize {
        slice.as_ptr() as usize - self.source.as_ptr() as usize
    }

    /// An error at the start of `slice`, on the current line.
    fn invalid(&self, slice: &str, message: impl Into<String>) -> Error {
        let before = self.source[..self.offset(slice)].rsplit('\n').next().unwrap_or_default();
        Error::invalid(self.line, message).at_column(before.chars().count() as u32 + 1)
    }
}

fn without_comment(text: &str) -> &str {
    text[..memchr::memchr(b';', text.as_bytes()).unwrap_or(text.len())].trim_ascii()
}
