//! `COPY` becomes a real move, in the targets whose pass is `postrapseudos`.

use std::fmt;

use serde::Serialize;

use super::emit::Emitter;
use crate::mir::{Draft, Instruction, InstructionId, Operand, OperandKind, Position};
use crate::trace::Rewriter;
use crate::{Error, Result};

pub const MALFORMED: &str = "a `COPY` needs one register to write and one to read, as in `$to = COPY $from`";

/// A copy from one physical register to another.
pub struct Transfer<'a> {
    pub to: &'a str,
    pub from: &'a str,
    /// Whether this is the source's last use.
    pub kills: bool,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum CopyReason {
    CopyMoved,
    IdleCopy,
    UnknownMove,
}

impl fmt::Display for CopyReason {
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

/// Its destination and its source, unless it is malformed.
pub fn operands_of_copy(copy: &Instruction) -> Option<[Operand<'_>; 2]> {
    let mut operands = copy.operands();
    let (to, from) = (operands.next()?, operands.next()?);
    let is_register = |operand: &Operand| {
        let named = matches!(
            operand.kind,
            OperandKind::Physical(_) | OperandKind::Virtual(_) | OperandKind::NoRegister
        );
        named && !operand.is_implicit() && !operand.value.contains(" $") && !operand.value.contains(" %")
    };
    let is_transfer = is_register(&to) && to.is_def() && is_register(&from) && !from.is_def();
    (is_transfer && operands.all(|operand| operand.is_implicit())).then_some([to, from])
}

/// `moves` gives the instructions that do a copy, or none if it does not know them.
pub fn expand(
    id: InstructionId,
    rewriter: &mut Rewriter,
    moves: &dyn Fn(Transfer) -> Vec<Draft>,
) -> Result<()> {
    let (copy, cause) = (rewriter.function()[id].clone(), rewriter.cause_of(id));
    let [to, from] =
        operands_of_copy(&copy).ok_or_else(|| Error::invalid(rewriter.line_of(id), MALFORMED))?;
    let implicit: Vec<_> = copy.operands().skip(2).collect();
    let is_dead = copy.operands().filter(|operand| operand.is_def()).all(|operand| operand.is_dead());
    if is_dead || from.is_undef() || to.value == from.value && !implicit.is_empty() {
        let kill = Draft { opcode: "KILL".to_owned(), ..Draft::from(&copy) };
        rewriter.because(cause, CopyReason::IdleCopy).rewrite(id, kill);
        return Ok(());
    } else if to.value == from.value {
        rewriter.because(cause, CopyReason::IdleCopy).remove(id);
        return Ok(());
    }
    let transfer = |(to, source)| moves(Transfer { to, from: source, kills: from.is_killed() });
    let mut moves = to.physical().zip(from.physical()).map(transfer).unwrap_or_default();
    let Some(last) = moves.last_mut() else {
        rewriter.because(cause, CopyReason::UnknownMove);
        return Ok(());
    };
    last.arguments.extend(implicit.iter().map(|operand| operand.text.to_owned()));
    rewriter.because(cause, CopyReason::CopyMoved);
    let emitter = Emitter::at(rewriter.function(), Position::Before(id));
    for each in moves {
        emitter.emit_draft(rewriter, each);
    }
    rewriter.remove(id);
    Ok(())
}
