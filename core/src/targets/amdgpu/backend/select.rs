//! Chooses instructions: scalar ones when the result is scalar, vector ones otherwise.

use std::fmt::{self, Display};

use super::{
    ALL_THREADS, BUFFER, KERNEL_ARGUMENTS, SCALAR_SCRATCH, SCRATCH_RESOURCE, VECTOR_SCRATCH, WAITS_FOR,
    kernel_argument_offset,
};
use crate::backend::Location::{self, Constant, Incoming, Register, Slot};
use crate::backend::{
    ArithmeticOpcodes, BodyText, Conditions, FunctionFacts, MachineOperation, MaskStep, Operator, Relation,
    Spellings, emit,
};
use crate::regalloc::ValueClass::{self, Scalar, Vector};

pub(super) const SCALAR_OPCODES: ArithmeticOpcodes = Spellings(
    Operator::ARITHMETIC,
    ["S_ADD_I32", "S_SUB_I32", "S_MUL_I32", "S_AND_B32", "S_OR_B32", "S_XOR_B32", "S_LSHL_B32", "S_ASHR_I32"],
);
pub(super) const VECTOR_OPCODES: ArithmeticOpcodes = Spellings(
    Operator::ARITHMETIC,
    [
        "V_ADD_U32_e64",
        "V_SUB_U32_e64",
        "V_MUL_LO_U32_e64",
        "V_AND_B32_e64",
        "V_OR_B32_e64",
        "V_XOR_B32_e64",
        "V_LSHLREV_B32_e64",
        "V_ASHRREV_I32_e64",
    ],
);
pub(super) const SCALAR_COMPARISONS: Conditions<&str> =
    Spellings(Relation::ALL, ["EQ", "LG", "LT", "LE", "GT", "GE"]);
pub(super) const VECTOR_COMPARISONS: Conditions<&str> =
    Spellings(Relation::ALL, ["EQ", "NE", "LT", "LE", "GT", "GE"]);
/// These constants are encoded in the operand itself.
const INLINE: std::ops::RangeInclusive<i32> = -16..=64;
const STACK_EFFECTS: &str = "implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32";

pub(super) fn select(facts: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation) {
    match instruction {
        MachineOperation::Enter => {
            if facts.is_root {
                emit!(
                    body,
                    "{BUFFER} = S_LOAD_DWORDX2_IMM {KERNEL_ARGUMENTS}, 0, 0 :: (invariant load (s64), addrspace 4)"
                );
            }
            if facts.diverges {
                emit!(body, "{ALL_THREADS} = S_MOV_B64 $exec");
                mask(facts, body, MaskStep::WaitFor(0));
            }
        }
        MachineOperation::Mask(step) => mask(facts, body, step),
        MachineOperation::LoadWord { .. } | MachineOperation::StoreWord { .. } => {
            unreachable!("the language refuses `M` where there are threads")
        }
        MachineOperation::Move { to, from, .. } => transfer(body, to, from),
        MachineOperation::Binary { to: to @ Register(Scalar, _), operator, left, right } => {
            scalar(body, to, operator, left, right)
        }
        MachineOperation::Binary { to, operator, left, right } => vector(body, to, operator, left, right),
        MachineOperation::Load { to, array, index } => load(facts, body, to, array, index),
        MachineOperation::Store { array, index, value } => store(body, array, index, value),
        MachineOperation::PrepareCall(_) => emit!(body, "ADJCALLSTACKUP 0, 0, {STACK_EFFECTS}"),
        MachineOperation::Call(callee, _) => {
            let name = &callee.name;
            let reads: String =
                (0..callee.parameters.len()).map(|number| format!(", implicit $vgpr{number}")).collect();
            emit!(
                body,
                "$sgpr4_sgpr5 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @{name}, \
                 target-flags(amdgpu-rel32-hi) @{name}, implicit-def dead $scc"
            );
            emit!(
                body,
                "dead $sgpr30_sgpr31 = SI_CALL killed $sgpr4_sgpr5, @{name}, csr_amdgpu, implicit {SCRATCH_RESOURCE}, \
                 implicit {BUFFER}{reads}, implicit-def $vgpr0"
            );
            emit!(body, "ADJCALLSTACKDOWN 0, 0, {STACK_EFFECTS}");
        }
        // A vector register that is tested holds the same value in every lane.
        MachineOperation::Branch { comparison, left, right, block }
            if is_vector(left) || is_vector(right) =>
        {
            compare_vectors(body, comparison, left, right);
            emit!(body, "S_CBRANCH_VCCNZ {block}, implicit killed $vcc");
        }
        MachineOperation::Branch { comparison, left, right, block } => {
            compare_scalars(body, comparison, left, right);
            emit!(body, "S_CBRANCH_SCC1 {block}, implicit killed $scc");
        }
        MachineOperation::Jump { block } => emit!(body, "S_BRANCH {block}"),
        MachineOperation::Return(result, _) => {
            hand_over(facts, body, result);
            leave(facts, body);
        }
    }
}

fn hand_over(facts: &FunctionFacts, body: &mut BodyText, result: Option<Location>) {
    match result {
        Some(result) if facts.is_root => store(body, Constant(0), Location::Thread, result),
        None if facts.is_root => {}
        _ => transfer(body, Register(Vector, 0), result.unwrap_or(Constant(0))),
    }
}

fn leave(facts: &FunctionFacts, body: &mut BodyText) {
    emit!(body, "{}", if facts.is_root { "S_ENDPGM 0" } else { "SI_RETURN implicit $vgpr0" });
}

fn mask(facts: &FunctionFacts, body: &mut BodyText, step: MaskStep) {
    match step {
        MaskStep::Narrow { comparison, left, right } => {
            compare_vectors(body, comparison, left, right);
            emit!(
                body,
                "$sgpr4_sgpr5 = S_AND_SAVEEXEC_B64 killed $vcc, implicit-def $exec, implicit-def dead $scc, implicit $exec"
            );
        }
        MaskStep::Others => {
            emit!(body, "$exec = S_XOR_B64 $exec, killed $sgpr4_sgpr5, implicit-def dead $scc")
        }
        MaskStep::WaitFor(place) => emit!(body, "{WAITS_FOR} = V_MOV_B32_e32 {place}, implicit $exec"),
        MaskStep::Wake(place) => {
            emit!(body, "$exec = S_MOV_B64 {ALL_THREADS}");
            emit!(body, "V_CMP_EQ_I32_e32 {place}, {WAITS_FOR}, implicit-def $vcc, implicit $exec");
            emit!(body, "$exec = S_MOV_B64 killed $vcc");
        }
        MaskStep::Repeat(block) => emit!(body, "S_CBRANCH_EXECNZ {block}, implicit $exec"),
        MaskStep::Finish(result) => {
            hand_over(facts, body, result);
            mask(facts, body, MaskStep::WaitFor(0));
        }
        MaskStep::End => {
            emit!(body, "$exec = S_MOV_B64 {ALL_THREADS}");
            leave(facts, body);
        }
    }
}

/// A register or a constant as an operand.
pub(super) fn text(location: Location) -> impl Display {
    fmt::from_fn(move |f| match location {
        Register(class, number) => {
            f.write_str(if class == Scalar { "$sgpr" } else { "$vgpr" })?;
            number.fmt(f)
        }
        Constant(constant) => constant.fmt(f),
        _ => f.write_str("$noreg"),
    })
}

fn is_vector(location: Location) -> bool {
    matches!(location, Register(Vector, _))
}

fn transfer(body: &mut BodyText, to: Location, from: Location) {
    match (to, from) {
        _ if to == from => {}
        (Slot(class, slot), _) => {
            let (from, (bank, rest)) = (text(in_register(body, from, class, 0)), spill_form(class));
            emit!(
                body,
                "SI_SPILL_{bank}32_SAVE {from}, {slot}, {rest} :: (store (s32) into {slot}, addrspace 5)"
            );
        }
        (Register(own, _), Slot(class, slot)) if own == class => {
            let (to, (bank, rest)) = (text(to), spill_form(class));
            emit!(
                body,
                "{to} = SI_SPILL_{bank}32_RESTORE {slot}, {rest} :: (load (s32) from {slot}, addrspace 5)"
            );
        }
        (Register(Scalar, to), Incoming(position)) => {
            let offset = kernel_argument_offset(position);
            emit!(
                body,
                "$sgpr{to} = S_LOAD_DWORD_IMM {KERNEL_ARGUMENTS}, {offset}, 0 :: (invariant load (s32), addrspace 4)"
            );
        }
        (Register(Scalar, to), Register(Scalar, _) | Constant(_)) => {
            emit!(body, "$sgpr{to} = S_MOV_B32 {}", text(from))
        }
        (Register(Scalar, to), _) => {
            let from = text(in_register(body, from, Vector, 0));
            emit!(body, "$sgpr{to} = V_READFIRSTLANE_B32 {from}, implicit $exec");
        }
        // With one wave, a thread's index is the number of lanes below its own.
        (Register(Vector, to), Location::Thread) => {
            emit!(body, "$vgpr{to} = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec");
            emit!(body, "$vgpr{to} = V_MBCNT_HI_U32_B32_e64 -1, $vgpr{to}, implicit $exec");
        }
        (_, Register(..) | Constant(_)) => {
            emit!(body, "{} = V_MOV_B32_e32 {}, implicit $exec", text(to), text(from))
        }
        _ => {
            let from = in_register(body, from, Scalar, 0);
            transfer(body, to, from);
        }
    }
}

/// A spill pseudo's letter for a class, and its operands after the slot.
fn spill_form(class: ValueClass) -> (char, &'static str) {
    match class {
        Scalar => ('S', "implicit $exec, implicit $sgpr32"),
        Vector => ('V', "$sgpr32, 0, implicit $exec"),
    }
}

/// The location itself if it is a register of the class, or else a scratch register, loaded.
fn in_register(body: &mut BodyText, location: Location, class: ValueClass, scratch: u8) -> Location {
    if matches!(location, Register(own, _) if own == class) {
        return location;
    }
    let register = Register(class, if class == Scalar { SCALAR_SCRATCH } else { VECTOR_SCRATCH + scratch });
    transfer(body, register, location);
    register
}

/// A vector instruction can read one scalar register, and no constant but an inline one.
fn vector_operands(body: &mut BodyText, left: Location, right: Location) -> [impl Display + use<>; 2] {
    let fits = |location| match location {
        Register(..) => true,
        Constant(constant) => INLINE.contains(&constant),
        _ => false,
    };
    let two_scalars =
        matches!((left, right), (Register(Scalar, one), Register(Scalar, other)) if one != other);
    let left = if fits(left) && !two_scalars { left } else { in_register(body, left, Vector, 0) };
    let right = if fits(right) { right } else { in_register(body, right, Vector, 1) };
    [left, right].map(text)
}

fn scalar(body: &mut BodyText, to: Location, operator: Operator, left: Location, right: Location) {
    if let Operator::Compare(comparison) = operator {
        compare_scalars(body, comparison, left, right);
        return emit!(body, "{} = S_CSELECT_B32 1, 0, implicit killed $scc", text(to));
    }
    let opcode = SCALAR_OPCODES.of(operator);
    let carry = if operator == Operator::Multiply { "" } else { ", implicit-def dead $scc" };
    emit!(body, "{} = {opcode} {}, {}{carry}", text(to), text(left), text(right));
}

fn vector(body: &mut BodyText, to: Location, operator: Operator, left: Location, right: Location) {
    if let Operator::Compare(comparison) = operator {
        compare_vectors(body, comparison, left, right);
        return emit!(body, "{} = V_CNDMASK_B32_e64 0, 0, 0, 1, killed $vcc, implicit $exec", text(to));
    }
    let opcode = VECTOR_OPCODES.of(operator);
    let mut operands = vector_operands(body, left, right);
    // A vector shift takes its count first.
    if operator.shifts() {
        operands.reverse();
    }
    let clamp = if matches!(operator, Operator::Add | Operator::Subtract) { ", 0" } else { "" };
    emit!(body, "{} = {opcode} {}, {}{clamp}, implicit $exec", text(to), operands[0], operands[1]);
}

fn compare_scalars(body: &mut BodyText, comparison: Relation, left: Location, right: Location) {
    let left = in_register(body, left, Scalar, 0);
    let name = SCALAR_COMPARISONS.of(comparison);
    emit!(body, "S_CMP_{name}_I32 {}, {}, implicit-def $scc", text(left), text(right));
}

fn compare_vectors(body: &mut BodyText, comparison: Relation, left: Location, right: Location) {
    let [left, right] = vector_operands(body, left, right);
    emit!(body, "$vcc = V_CMP_{}_I32_e64 {left}, {right}, implicit $exec", VECTOR_COMPARISONS.of(comparison));
}

fn load(facts: &FunctionFacts, body: &mut BodyText, to: Location, array: Location, index: Location) {
    // The scalar cache does not see vector stores, so it serves only a program that makes none.
    if facts.read_only && !is_vector(to) {
        let offset = text(Register(Scalar, SCALAR_SCRATCH));
        emit!(body, "{offset} = S_LSHL2_ADD_U32 {}, {}, implicit-def dead $scc", text(index), text(array));
        return emit!(
            body,
            "{} = S_LOAD_DWORD_SGPR {BUFFER}, killed {offset}, 0 :: (load (s32), addrspace 1)",
            text(to)
        );
    }
    let offset = element(body, array, index);
    let loaded = if is_vector(to) { to } else { offset };
    emit!(
        body,
        "{} = GLOBAL_LOAD_DWORD_SADDR {BUFFER}, killed {}, 0, 0, implicit $exec :: (load (s32), addrspace 1)",
        text(loaded),
        text(offset)
    );
    transfer(body, to, loaded);
}

fn store(body: &mut BodyText, array: Location, index: Location, value: Location) {
    let value = text(in_register(body, value, Vector, 1));
    let offset = text(element(body, array, index));
    emit!(
        body,
        "GLOBAL_STORE_DWORD_SADDR killed {offset}, {value}, {BUFFER}, 0, 0, implicit $exec :: (store (s32), addrspace 1)"
    );
}

/// Leaves an element's offset in the first scratch register.
fn element(body: &mut BodyText, array: Location, index: Location) -> Location {
    let ([index, array], offset) = (vector_operands(body, index, array), Register(Vector, VECTOR_SCRATCH));
    emit!(body, "{} = V_LSHL_ADD_U32_e64 {index}, 2, {array}, implicit $exec", text(offset));
    offset
}
