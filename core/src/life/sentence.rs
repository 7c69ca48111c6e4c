//! A value's life in words. Code stands between backticks.

use super::{Life, Lives, Mark, Piece, PlaceKind, Role, ValueId};
use crate::words::counted;

/// A longer list of registers ends in "and others".
const MOST_NAMED: usize = 4;

impl Lives {
    /// "`%30` was split in three around the call at line 41; the middle piece went to slot 4."
    pub fn sentence(&self, value: ValueId) -> String {
        let life = self.life(value);
        let name = match &life.variables[..] {
            [] => format!("`{}`", life.name),
            variables => format!("`{}` (`{}`)", life.name, variables.join("`, `")),
        };
        let remade = places(life.count(Role::Remake));
        let told = match &life.pieces[..] {
            [] if self.caveat.is_some() => return format!("Where {name} is kept is unknown."),
            [] => "takes no register, as nothing reads a value from it".to_owned(),
            _ if !life.is_spilled() && life.count(Role::Remake) > 0 => {
                format!("is not kept{}, but made again {remade}", self.around(value, "across"))
            }
            [only] if only.kind == PlaceKind::Virtual => "is left whole".to_owned(),
            [only] if only.kind == PlaceKind::Register => format!("stays in {}", place(only)),
            [only] => format!("never has a register: it lives in {}", place(only)),
            pieces if life.is_spilled() => {
                format!(
                    "was split in {}{}; {}",
                    number(pieces.len()),
                    self.around(value, "around"),
                    spills(life)
                )
            }
            pieces => {
                format!("was split in {}, which are in {}", number(pieces.len()), listed(pieces.iter()))
            }
        };
        match life.lost_at.first().and_then(|&id| self.line_of(id)) {
            Some(line) => format!("{name} {told}. The proof does not find it at line {line}."),
            None => format!("{name} {told}."),
        }
    }

    /// The calls that the value has no register at.
    fn around(&self, value: ValueId, preposition: &str) -> String {
        let Some(competition) = &self.competition else { return String::new() };
        match self.calls_missed(competition, value, &self.absence(competition, value))[..] {
            [] => String::new(),
            [call] => format!(" {preposition} the call at line {}", self.lines[call.position as usize]),
            ref calls => format!(" {preposition} {} calls", calls.len()),
        }
    }
}

impl Life {
    /// `1 store, 3 reloads, 1 copy`: what the allocator added for it.
    pub fn traffic(&self) -> String {
        let kinds = [(Role::Store, "store"), (Role::Reload, "reload"), (Role::Remake, "remake")];
        let mut parts: Vec<String> = kinds
            .iter()
            .filter(|(role, _)| self.count(*role) > 0)
            .map(|&(role, noun)| counted(self.count(role), noun))
            .collect();
        match self.count(Role::Copy) {
            0 => {}
            1 => parts.push("1 copy".to_owned()),
            copies => parts.push(format!("{copies} copies")),
        }
        parts.join(", ")
    }
}

/// Which pieces went where.
fn spills(life: &Life) -> String {
    let pieces = &life.pieces;
    // In a loop, a value may be reloaded into the piece that it came from.
    let is_in_register = |mark: &Mark| mark.piece.is_some_and(|at| pieces[at as usize].kind.is_register());
    let comes_back = life.marks.iter().any(|mark| mark.role == Role::Reload && is_in_register(mark));
    let spilled: Vec<usize> = (0..pieces.len()).filter(|&at| !pieces[at].kind.is_register()).collect();
    let which = match spilled[..] {
        [0] => "the first piece",
        [1] if pieces.len() == 3 => "the middle piece",
        [at] if at + 1 == pieces.len() && !comes_back => "the last piece",
        [1] if pieces.len() > 2 => "the second piece",
        [_] => "one piece",
        _ => &format!("{} pieces", number(spilled.len())),
    };
    format!("{which} went to {}", listed(spilled.iter().map(|&at| &pieces[at])))
}

fn place(piece: &Piece) -> String {
    if piece.kind.slot().is_some() { piece.place.clone() } else { format!("`{}`", piece.place) }
}

/// `a, b and c`, each once.
fn listed<'a>(pieces: impl Iterator<Item = &'a Piece>) -> String {
    let mut names: Vec<String> = Vec::new();
    for name in pieces.map(place) {
        if names.len() <= MOST_NAMED && !names.contains(&name) {
            names.push(if names.len() == MOST_NAMED { "others".to_owned() } else { name });
        }
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

fn number(count: usize) -> String {
    let words = ["two", "three", "four", "five", "six", "seven", "eight", "nine"];
    count
        .checked_sub(2)
        .and_then(|at| words.get(at))
        .map_or_else(|| count.to_string(), |&word| word.to_owned())
}

fn places(count: usize) -> String {
    if count == 1 { "where it is needed".to_owned() } else { format!("in {} places", number(count)) }
}
