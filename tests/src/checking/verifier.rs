//! What LLVM's machine verifier says of a function, apart from the state of its liveness notes.
//!
//! `killed`, `dead` and `renamable` are removed first. A register that a later block reads undefined is
//! then added to its live-ins and read at the end of its predecessors, until llc is content or the
//! trail reaches a place where nothing has defined it.

use super::document::{Document, blocks_named};
use crate::llvm;

const UNDEFINED: &str = "Using an undefined physical register";
/// What the message has, in lower case, if it is about registers or the list of operands.
const ABOUT_REGISTERS: [&str; 9] =
    ["register", "operand", "tied", "subreg", "constant bus", "sgpr", "vgpr", "agpr", "definition"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opinion {
    Accepted,
    /// Accepted once the liveness notes are mended.
    Liveness,
    Registers(String),
    /// For the order of instructions, the edges, an immediate or the like.
    Other(String),
}

struct Complaint {
    message: String,
    block: Option<u32>,
    register: Option<String>,
    instruction: String,
}

/// Without the flags that only advise later passes, and what llc prints but cannot read back.
pub fn without_hints(mir: &str) -> String {
    let lines = mir.split_inclusive('\n').filter(|line| !line.starts_with("  scavengeFI:"));
    let mut out = String::new();
    for line in lines {
        let line =
            if line.contains("CFI_INSTRUCTION") { line.replace("<mcsymbol >", "") } else { line.to_owned() };
        out += &line.replace(" killed ", " ").replace(" dead ", " ").replace(" renamable ", " ");
    }
    out
}

fn complaints(mir: &str, flags: &[&str]) -> Vec<Complaint> {
    let own = ["-run-pass=none", "-verify-machineinstrs", "-disable-symbolication"];
    let Err(log) = llvm::llc_mir(&[flags, &own].concat(), mir) else { return Vec::new() };
    let read = |report: &str| {
        let field = |name| report.lines().find_map(|line| line.strip_prefix(name));
        let operand = field("- operand").unwrap_or_default();
        Complaint {
            message: report.split(" ***").next().unwrap_or_default().to_owned(),
            block: field("- basic block:").and_then(|line| blocks_named(line).next()),
            register: operand.split(' ').find(|word| word.starts_with('$')).map(str::to_owned),
            instruction: field("- instruction:").unwrap_or_default().trim().to_owned(),
        }
    };
    let found: Vec<_> = log.split("*** Bad machine code: ").skip(1).map(read).collect();
    if !found.is_empty() {
        return found;
    }
    let error = log.lines().find_map(|line| line.split_once("error: ")?.1.rsplit(": ").next());
    vec![read(error.unwrap_or("llc crashes"))]
}

/// The first complaint of an undefined register that no live-in list can answer.
fn truly_undefined(mir: &str, flags: &[&str], mut found: Vec<Complaint>) -> Option<String> {
    let (mut document, mut added) = (Document::read(mir), Vec::new());
    loop {
        found.retain(|complaint| complaint.message == UNDEFINED);
        found.first()?;
        let earlier = added.len();
        for complaint in found {
            let message = format!("{UNDEFINED}: {}", complaint.instruction);
            let Some(wanted) = complaint.block.zip(complaint.register) else { return Some(message) };
            if wanted.0 == document.blocks[0].number || added[..earlier].contains(&wanted) {
                return Some(message);
            }
            for block in &mut document.blocks {
                if block.number == wanted.0 {
                    block.live_ins.push(wanted.1.clone());
                }
                if blocks_named(&block.successors).any(|successor| successor == wanted.0) {
                    block.instructions.push(format!("KILL implicit {}", wanted.1));
                }
            }
            added.push(wanted);
        }
        found = complaints(&document.print(), flags);
    }
}

pub fn opinion(mir: &str, flags: &[&str]) -> Opinion {
    let mir = without_hints(mir);
    let found = complaints(&mir, flags);
    if found.is_empty() {
        return Opinion::Accepted;
    }
    let mut other = None;
    for Complaint { message, instruction, .. } in &found {
        let (lower, text) = (message.to_lowercase(), format!("{message}: {instruction}"));
        if message == UNDEFINED || lower.starts_with("live in register") {
            continue;
        }
        if ABOUT_REGISTERS.iter().any(|word| lower.contains(word)) && !lower.contains("register flag") {
            return Opinion::Registers(text);
        }
        other.get_or_insert(text);
    }
    match truly_undefined(&mir, flags, found) {
        Some(message) => Opinion::Registers(message),
        None => other.map_or(Opinion::Liveness, Opinion::Other),
    }
}
