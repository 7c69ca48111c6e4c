//! Signs the return address on the way in, and authenticates it on each way out.
//!
//! The frame pass only marks the places. A later one picks the instructions for the key and the processor.

use super::emit::FrameWriter;
use super::reason::Reason;
use super::registers::Register;
use crate::flow::{Control, first_terminator};
use crate::targets::Config;
use crate::targets::emit::{DESTROY, Emitter, Opcode, SETUP};
use crate::targets::scavenger::RegisterEffects;
use crate::trace::Rewriter;

const SIGN: Opcode = Opcode { name: "PAUTH_PROLOGUE", writes: &["lr"], reads: &["lr", "sp"] };
const AUTHENTICATE: Opcode = Opcode { name: "PAUTH_EPILOGUE", ..SIGN };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signing {
    Never,
    /// Around the frame, if `lr` is saved in it.
    IfSaved,
    /// Around the whole function, wherever its frame is.
    Always,
}

impl Signing {
    pub fn of(config: &Config) -> Self {
        match config.definition.attribute("sign-return-address") {
            _ if config.definition.has("naked") => Self::Never,
            _ if config.definition.attribute("ptrauth-returns").is_some() => Self::IfSaved,
            Some("non-leaf") => Self::IfSaved,
            Some("all") => Self::Always,
            _ => Self::Never,
        }
    }
}

pub fn sign(signing: Signing, out: &mut FrameWriter) {
    out.because(Reason::Sign { always: signing == Signing::Always });
    out.emit(SIGN.code());
}

pub fn authenticate(out: &mut FrameWriter) {
    out.because(Reason::Authenticate);
    out.emit(AUTHENTICATE.code());
}

/// For [`Signing::Always`], once the frame is there.
pub fn around_function(rewriter: &mut Rewriter) {
    let function = rewriter.function();
    let emitter = Emitter::without_location(function.start_of(&function.blocks()[0]));
    let returns = |block: &&_| {
        function.last_code(block).is_some_and(|(_, last)| Register::control(last) == Control::Return)
    };
    let ends = function.blocks().iter().filter(returns);
    let ends = ends.map(|block| Emitter::at(function, first_terminator(function, block, &Register::control)));
    let ends: Vec<_> = ends.collect();
    sign(Signing::Always, &mut FrameWriter { rewriter, emitter, flag: SETUP });
    for emitter in ends {
        authenticate(&mut FrameWriter { rewriter, emitter, flag: DESTROY });
    }
}
