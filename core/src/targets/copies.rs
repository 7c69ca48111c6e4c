//! `COPY` becomes a real move, in the targets whose pass is `postrapseudos`.

use std::fmt;

use serde::Serialize;

use crate::mir::{Draft, Instruction, InstructionId, Position};
use crate::trace::Rewriter;

/// A copy from one physical register to another.
pub struct Transfer<'a> {
    pub to: &'a str,
    pub from: &'a str,
    /// `killed ` or nothing, to go before the source.
    pub killed: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Reason {
    CopyMoved,
    IdleCopy,
    UnknownMove,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CopyMoved => {
                "Now that both registers are known, the copy becomes the move between their kinds."
            }
            Self::IdleCopy => {
                "This copy moves nothing that is needed. At most a KILL stays, to say what is live."
            }
            Self::UnknownMove => {
                "Left as it is: LLVM expands this copy too, but spillscope knows no move for it."
            }
        })
    }
}

/// `moves` gives the instructions that do a copy, or none if it does not know them.
pub fn expand(id: InstructionId, rewriter: &mut Rewriter, moves: &dyn Fn(Transfer) -> Vec<String>) {
    let (copy, cause) = (rewriter.function()[id].clone(), rewriter.cause_of(id));
    let (Some(to), Some(from)) = (copy.operand(0), copy.operand(1)) else { return };
    let implicit: Vec<_> = copy.operands().skip(2).collect();
    let is_dead = copy.operands().filter(|operand| operand.is_def()).all(|operand| operand.is_dead());
    if is_dead || from.is_undef() || to.value == from.value && !implicit.is_empty() {
        let kill = Draft { opcode: "KILL".to_owned(), ..Draft::from(&copy) };
        return rewriter.because(cause, Reason::IdleCopy).rewrite(id, kill);
    } else if to.value == from.value {
        return rewriter.because(cause, Reason::IdleCopy).remove(id);
    }
    let killed = if from.is_killed() { "killed " } else { "" };
    let moves = to.physical().zip(from.physical()).map(|(to, from)| moves(Transfer { to, from, killed }));
    let mut moves: Vec<_> =
        moves.into_iter().flatten().map(|text| Draft::from(&Instruction::new(text))).collect();
    let Some(last) = moves.last_mut() else {
        rewriter.because(cause, Reason::UnknownMove);
        return;
    };
    last.arguments.extend(implicit.iter().map(|operand| operand.text.to_owned()));
    rewriter.because(cause, Reason::CopyMoved);
    for each in moves {
        rewriter.insert(Position::Before(id), format_args!("{each}{}", super::shared::location(&copy)));
    }
    rewriter.remove(id);
}
