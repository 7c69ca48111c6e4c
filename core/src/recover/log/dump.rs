//! One dump of a function, rewritten line for line as MIR so that the one reader serves both.

use rustc_hash::FxHashSet;

use super::pass_name::PassName;
use super::unstated;
use crate::mir::{FrameIndex, Function, MAX_FRAME_BYTES, ObjectKind, StackObject, Text, lines};
use crate::{Error, Result, input};

pub(super) struct Dump {
    /// From its `# Machine code` line up to its `# End` line.
    pub text: Text,
    pub line: u32,
    pub pass: PassName,
    pub is_before: bool,
    pub is_whole: bool,
}

impl Dump {
    pub fn new(text: Text, line: u32, banner: &str, is_whole: bool) -> Self {
        let (pass, is_before) = PassName::of_banner(banner);
        Self { text, line, pass, is_before, is_whole }
    }

    /// Whether the frames and the code are the same, whatever the properties and positions.
    pub fn is_like(&self, other: &Self) -> bool {
        self.text == other.text
            || self.text.lines().skip(1).map(content).eq(other.text.lines().skip(1).map(content))
    }

    /// Each line with its number, and without its position.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        (self.line..).zip(self.text.lines().map(content))
    }

    /// The position of each instruction of `function`, which was read from this dump, if it has any.
    pub fn positions(&self, function: &Function) -> Option<Vec<Option<u32>>> {
        let position = |line: &str| line.trim_ascii_start().split_once('B')?.0.parse().ok();
        let by_line: Vec<Option<u32>> = self.text.lines().map(position).collect();
        let of = |(id, _)| *by_line.get(function.line_of(id).checked_sub(self.line)? as usize)?;
        by_line.iter().any(Option::is_some).then(|| function.instructions().map(of).collect())
    }

    /// `IsSSA`, `NoVRegs` and the like.
    pub fn has_property(&self, name: &str) -> bool {
        self.text
            .lines()
            .next()
            .and_then(|heading| heading.rsplit_once(':'))
            .is_some_and(|(_, list)| list.contains(name))
    }

    /// Whether the allocator ran out of registers.
    pub fn has_failed(&self) -> bool {
        self.has_property("FailedRegAlloc")
    }

    /// The lines under `Frame Objects:`, each as its number and its description.
    pub fn frame_lines(&self) -> impl Iterator<Item = (i32, &str)> {
        let header =
            lines(&self.text).map(|(_, line)| content(line)).take_while(|line| !line.starts_with("bb."));
        header.filter_map(|line| {
            let (number, description) = line.strip_prefix("fi#")?.split_once(':')?;
            Some((number.parse::<i32>().ok().filter(|number| number.unsigned_abs() < 1 << 24)?, description))
        })
    }

    /// `variables` is how many objects the function had before allocation, and `is_laid_out` whether its
    /// frame is final, if the log tells.
    pub fn read(&self, name: &str, variables: Option<i32>, is_laid_out: Option<bool>) -> Result<Function> {
        let is_code = |line: &str| {
            content(line).starts_with("bb.") || !self.is_whole && input::is_mir_code(content(line))
        };
        let header = lines(&self.text).take_while(|(_, line)| !is_code(line)).count();
        let is_misplaced =
            |line: &str| input::is_mir_code(line) || line.contains("bb.") && line.ends_with(':');
        if let Some((number, _)) = self.lines().take(header).skip(1).find(|(_, line)| is_misplaced(line)) {
            return Err(Error::invalid(
                number,
                "expected a block's label, such as `bb.0:`, with nothing before it",
            ));
        }
        let mut body = String::with_capacity(self.text.len());
        for (_, line) in lines(&self.text).skip(header) {
            let line = content(line);
            body.extend([if line.starts_with("bb.") { "  " } else { "    " }, line, "\n"]);
        }
        if !self.is_whole {
            // Text that was cut, or copied in part, may name what it does not have.
            let missing = input::missing_blocks(&body);
            body += &missing;
        }

        let mut above = format!("name: {}\n", serde_json::Value::from(name));
        for (key, property) in
            [("tracksRegLiveness", "TracksLiveness"), ("noVRegs", "NoVRegs"), ("isSSA", "IsSSA")]
        {
            above += &format!("{key}: {}\n", self.has_property(property));
        }
        above += &unstated::constants(self.lines().take(header).map(|(_, line)| line));
        if self.frame_lines().next().is_none() && !self.is_whole {
            above += &(input::stack_objects(&body) + &unstated::properties(&body, &mut [], false));
        } else {
            let mut objects = self.objects(&body, variables);
            // Until they are laid out, all objects of the stack share one location.
            let mut offsets =
                objects.iter().filter(|object| !object.index.is_fixed()).map(|object| object.offset);
            let is_laid_out = is_laid_out
                .unwrap_or_else(|| offsets.next().is_some_and(|first| offsets.any(|offset| offset != first)));
            above += &unstated::properties(&body, &mut objects, is_laid_out);
            above += &input::stack_lists(&objects);
        }
        above += if body.starts_with("  bb.") { "body: |\n" } else { "body: |\n  bb.4294967295:\n" };
        let first_line = self.line as i32 + header as i32 - above.lines().count() as i32;
        let mut function = Function::read((above + &body).into(), first_line)?;
        function.is_cut_off = !self.is_whole;
        Ok(function)
    }

    /// A dump does not say which objects are spill slots. Those made after allocation starts are; failing
    /// that, those that memory operands name and whose address goes nowhere else.
    fn objects(&self, body: &str, variables: Option<i32>) -> Vec<StackObject> {
        let [mut named, mut accessed, mut escaped, mut saved] = std::array::from_fn(|_| FxHashSet::default());
        for line in body.lines().filter(|line| line.contains("stack.")) {
            let (code, memory) = line.split_once(" :: ").unwrap_or((line, ""));
            named.extend(mentions(code));
            if line.contains("DBG_") {
                continue;
            }
            accessed.extend(mentions(memory));
            escaped.extend(mentions(code).filter(|index| !mentions(memory).any(|named| named == *index)));
            if code.contains("frame-setup") {
                saved.extend(mentions(memory));
            }
        }
        let fixed = self.frame_lines().filter(|&(number, _)| number < 0).count() as i32;
        let object = |(number, description): (i32, &str)| {
            let field = |key: &str| {
                let rest = description.split_once(key)?.1;
                rest[..rest.find([',', ']', ' ']).unwrap_or(rest.len())].parse::<i64>().ok()
            };
            // Operands count fixed objects up from the lowest.
            let index =
                if number < 0 { FrameIndex::fixed((number + fixed).max(0)) } else { FrameIndex(number) };
            let stack =
                description.split_once("id=").and_then(|(_, rest)| rest.bytes().next()).map(|id| id & 15);
            let is_spill = match variables {
                _ if number < 0 => saved.contains(&index),
                Some(variables) => number >= variables && (accessed.contains(&index) || stack == Some(1)),
                None => stack == Some(1) || accessed.contains(&index) && !escaped.contains(&index),
            };
            let kind = if description.contains("variable sized") {
                ObjectKind::VariableSized
            } else if is_spill {
                ObjectKind::SpillSlot
            } else {
                ObjectKind::Default
            };
            let size = field("size=").unwrap_or(0).clamp(0, MAX_FRAME_BYTES);
            let stack_id = stack.map(|number| StackObject::stack_id_of(number).to_owned());
            StackObject {
                // LLVM takes -1 to mean no place, and prints none.
                offset: field("[SP").unwrap_or(-i64::from(size > 0 && !description.contains("at location"))),
                stack_id,
                ..StackObject::new(index, kind, size, field("align=").unwrap_or(1))
            }
        };
        // A dead object stays only while an instruction still names it.
        let is_listed = |&(number, description): &(i32, &str)| {
            !description.ends_with("dead") || named.contains(&FrameIndex(number))
        };
        self.frame_lines().filter(is_listed).map(object).collect()
    }
}

/// A line without its indentation and its position, such as `128B`.
fn content(line: &str) -> &str {
    let line = line.trim_ascii();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    match rest.strip_prefix('B') {
        Some(code) if rest.len() < line.len() => code.trim_ascii_start(),
        _ => line,
    }
}

fn mentions(text: &str) -> impl Iterator<Item = FrameIndex> {
    text.match_indices('%').filter_map(|(at, _)| FrameIndex::parse(&text[at..]))
}
