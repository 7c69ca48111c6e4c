//! What directives and comments say of the program's source: lines, and where variables are.

use arcstr::ArcStr;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::Chunk;
use super::dwarf::{VariableHome, VariablePlacement};
use crate::listing::{
    AddressValue, Dialect, Direction, Line, LineEffects, RegisterValues, SPILL_AREA, Units,
};
use crate::mir::debug::{DebugVariable, Expression};
use crate::mir::{SourceLine, SourceMap, Text, joined_path};
use crate::report::{Binding, CodePoint, PressureRegisters, ReportCode, Scale, Seat, SlotPlace};

const DEBUG_VALUE: &str = "DEBUG_VALUE: ";

/// The paths that `.file` gives to numbers.
pub(super) type SourcePaths = FxHashMap<u32, ArcStr>;

/// Of one function.
#[derive(Default)]
pub(super) struct DebugInfo {
    /// By line of the input.
    pub lines: SourceMap,
    /// What follows each `DEBUG_VALUE:`, in order.
    values: Vec<(CodePoint, Text)>,
    /// What the debug sections say, where no comments do.
    placements: Vec<(CodePoint, VariablePlacement)>,
    has_debug_values: bool,
    /// As the last `.loc` has it, which may be a line of inlined code.
    location: Option<SourceLine>,
    has_gcc_names: bool,
    has_locations: bool,
    symbol: String,
}

impl DebugInfo {
    pub fn new(symbol: &str, text: &str) -> Self {
        Self {
            has_gcc_names: text.contains(SPILL_AREA),
            has_debug_values: text.contains(DEBUG_VALUE),
            symbol: symbol.to_owned(),
            ..Self::default()
        }
    }

    /// Reads a line that is no instruction. It starts `offset` bytes into the function, and stands at `point`.
    pub fn read_line(&mut self, number: u32, offset: usize, line: Line, point: CodePoint, chunk: &Chunk) {
        let address = chunk.text.range().start + offset;
        // CodeView puts the number of the function first.
        let location = line.directive(".loc").or_else(|| Some(line.directive(".cv_loc")?.split_once(' ')?.1));
        if line.label.is_some()
            && let Some(dwarf) = chunk.file.dwarf()
        {
            // An inlined call may start or end here.
            self.push_location(number, address, chunk);
            if !self.has_debug_values && chunk.file.frame().is_some() {
                self.placements
                    .extend(dwarf.placements_at(address).map(|placement| (point, placement.clone())));
            }
        }
        if let Some(location) = location {
            self.has_locations = true;
            if line.comment.contains(" @[ ")
                && let Some(own) = SourceLine::read_chain(line.comment)
            {
                self.location = None;
                self.lines.push(number, own);
            } else {
                self.location = source_line(location, &chunk.file.sources);
                self.push_location(number, address, chunk);
            }
        } else if let Some(value) = line.comment.strip_prefix(DEBUG_VALUE) {
            self.values.push((point, chunk.text.substr_from(value)));
        } else if let Some(source) = julia_line(line.comment) {
            self.lines.push(number, source);
        } else if self.has_gcc_names
            && !self.has_locations
            && let Some((place, _)) = line.comment.split_once(": ")
            && let Some(source) = SourceLine::read(place)
        {
            // Without `-g`, GCC's quotations of the source still give its lines.
            self.lines.push(number, source);
        }
    }

    fn push_location(&mut self, number: u32, address: usize, chunk: &Chunk) {
        let own = match (self.location.clone(), chunk.file.dwarf()) {
            (Some(location), Some(dwarf)) => dwarf.own_line(location, address),
            (location, _) => location,
        };
        if let Some(own) = own {
            self.lines.push(number, own);
        }
    }

    /// Adds the debug values that stand at a point, given what the registers hold there.
    pub fn bind_at(
        &self,
        point: CodePoint,
        values: &RegisterValues,
        dialect: &dyn Dialect,
        code: &mut ReportCode,
    ) {
        let Some(budget) = code.budget else { return };
        for text in standing_at(&self.values, point) {
            code.bindings.extend(self.read_value(text, point, values, budget.registers()));
        }
        for VariablePlacement { variable, piece, home, .. } in standing_at(&self.placements, point) {
            if let Some(seat) = seat_of(*home, values, dialect, budget.registers()) {
                code.bindings.push(Binding { point, variable: variable.clone(), piece: *piece, seat });
            }
        }
    }

    /// Reads `scope:name <- [DW_OP_plus_uconst 8] [$rsp+0]`, of which the scope and the brackets are optional.
    fn read_value(
        &self,
        text: &str,
        point: CodePoint,
        values: &RegisterValues,
        file: &PressureRegisters,
    ) -> Option<Binding> {
        let (name, rest) = text.split_once(" <- ")?;
        let (terms, operand) = match rest.strip_prefix('[').filter(|rest| rest.starts_with("DW_OP")) {
            Some(rest) => rest.split_once("] ")?,
            None => ("", rest),
        };
        let (register, displacement) = match operand.strip_prefix('[') {
            Some(address) => {
                let (register, displacement) = address.strip_suffix(']')?.split_once('+')?;
                (register, Some(displacement.parse::<i32>().ok()?))
            }
            None => (operand, None),
        };
        let units = file.physical(register.strip_prefix('$')?)?;
        let Expression { offset, piece } = Expression::read(terms, displacement.is_some())?;
        let seat = match offset {
            Some(offset) => {
                seat_at(values.of(units).moved_by(offset).moved_by(displacement.unwrap_or(0).into()))
            }
            None => Seat::Register(units),
        };
        // Only a function's outermost variables have its name before them.
        let (scope, name) = name.rsplit_once(':').unwrap_or(("", name));
        let is_inlined = !self.symbol.contains(scope.split(['<', '{']).next().unwrap_or_default());
        let variable = DebugVariable { name: name.into(), is_inlined };
        (!name.is_empty()).then_some(Binding { point, variable, piece, seat })
    }

    /// GCC names the operands of an instruction in its comment, in their order.
    pub fn bind_operands(&self, position: usize, line: Line, effects: &LineEffects, code: &mut ReportCode) {
        if !self.has_gcc_names {
            return;
        }
        let names: Vec<&str> = line.comment.split(',').map(str::trim).collect();
        let stored = effects.memory.iter().filter(|access| access.direction == Direction::Store);
        let stored: Vec<Units> = stored.filter_map(|access| access.register).collect();
        let block = code.block_at(position);
        let mut bind = |point, name: Option<&&str>, units| {
            if let Some((name, piece)) = name.and_then(|name| gcc_variable(name)) {
                let variable = DebugVariable { name: name.into(), is_inlined: false };
                code.bindings.push(Binding { point, variable, piece, seat: Seat::Register(units) });
            }
        };
        let mut registers = names.iter().filter(|name| **name != SPILL_AREA);
        for &units in &stored {
            bind(CodePoint { block, position }, registers.next(), units);
        }
        if let ([result], []) = (&effects.writes[..], &stored[..]) {
            // In AT&T's syntax the result comes last.
            let name = if line.code.contains(", %") { names.last() } else { names.first() };
            let name = if line.code.contains(',') { name } else { None };
            bind(CodePoint { block, position: position + 1 }, name, *result);
        }
    }
}

/// Whether a compilation has debug sections, and lacks LLVM's comments on inlined calls or on variables.
pub(super) fn needs_dwarf(text: &str) -> bool {
    let has = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    has("debug_abbrev") && !(has(" @[ ") && has(DEBUG_VALUE))
}

/// Of some items in order, those at a point.
fn standing_at<T>(items: &[(CodePoint, T)], point: CodePoint) -> impl Iterator<Item = &T> {
    let key = |point: &CodePoint| (point.block, point.position);
    let rest = &items[items.partition_point(|(at, _)| key(at) < key(&point))..];
    rest.iter().take_while(move |(at, _)| key(at) == key(&point)).map(|(_, item)| item)
}

fn seat_of(
    home: VariableHome,
    values: &RegisterValues,
    dialect: &dyn Dialect,
    file: &PressureRegisters,
) -> Option<Seat> {
    let units = |number| file.physical(&dialect.dwarf_register(number)?);
    Some(match home {
        VariableHome::Register(number) => Seat::Register(units(number)?),
        VariableHome::Memory(base, offset) => seat_at(values.of(units(base)?).moved_by(offset)),
        VariableHome::Frame(offset) => {
            let on_entry = AddressValue::on_entry(Units::STACK_POINTER);
            seat_at(on_entry.moved_by(dialect.return_address_bytes()).moved_by(offset))
        }
    })
}

fn seat_at(address: AddressValue) -> Seat {
    Seat::Memory(
        SlotPlace::Memory(address.base, Scale::Bytes { vectors: address.scaled }),
        address.offset.into(),
    )
}

/// The variable and the piece that a name of GCC's stands for, unless it is one of its temporaries: `tmp97`, `_12`,
/// `ivtmp.30`, `pretmp_4`, `MEM[…]`. A piece of an aggregate is `x$4` or `p$y`.
fn gcc_variable(name: &str) -> Option<(&str, Option<u32>)> {
    let (name, member) = name.split_once('$').unwrap_or((name, ""));
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_temporary = stem.len() < name.len()
        && (["tmp", "_", "cstore_", "reassocpow_"].contains(&stem)
            || stem.ends_with("tmp_")
            || stem.ends_with("__"));
    let is_identifier = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_identifier && !is_temporary).then(|| (name, member.parse().ok()))
}

/// Reads ``│ @ a.jl:3 within `f` ``. What was inlined has a further bar for each call, and is passed over.
fn julia_line(comment: &str) -> Option<SourceLine> {
    let place = comment.strip_prefix(['┌', '│'])?.strip_prefix(" @ ")?;
    SourceLine::read(place.split(" within ").next()?)
}

/// Reads the operands of `.loc`.
fn source_line(location: &str, files: &SourcePaths) -> Option<SourceLine> {
    let mut numbers = location.split_ascii_whitespace().map_while(|word| word.parse::<u32>().ok());
    let (file, line) = (numbers.next()?, numbers.next()?);
    Some(SourceLine { file: files.get(&file).cloned(), line, column: numbers.next().unwrap_or(0) })
}

/// Reads `.file 1 "directory" "name.c"`, and CodeView's `.cv_file 1 "name.c" "checksum"`.
pub(super) fn source_files(text: &str) -> SourcePaths {
    let file = |at: usize| {
        let count = [(".", 2), (".cv_", 1)].iter().find(|(start, _)| text[..at].ends_with(start))?.1;
        let (number, rest) = text[at + "file".len()..].lines().next()?.split_once('"')?;
        let strings: Vec<&str> = rest.split('"').collect();
        let path = match strings[..] {
            [directory, gap, name, ..] if count == 2 && gap.trim().is_empty() => joined_path(directory, name),
            _ => strings[0].into(),
        };
        Some((number.trim().parse().ok()?, path.replace("\\\\", "\\").into()))
    };
    memmem::find_iter(text.as_bytes(), "file").filter_map(file).collect()
}
