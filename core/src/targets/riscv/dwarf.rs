//! Unwind directives and debug expressions that count in vector registers.

use super::arithmetic::Offset;
use super::registers::Register;

const DEFINE_FRAME: u8 = 0x0f;
const SAVED_AT: u8 = 0x10;
const CONSTANT: u8 = 0x11;
const MULTIPLY: u8 = 0x1e;
const PLUS: u8 = 0x22;
const FROM_STACK_POINTER: u8 = 0x72;
const FROM_REGISTER: u8 = 0x92;
/// DWARF's numbers for `v0`, and for `vlenb` with its encoding.
const FIRST_VECTOR: u8 = 96;
const VLENB: (u16, [u8; 2]) = (7202, [0xa2, 0x38]);

pub fn frame_above_stack_pointer(depth: Offset) -> String {
    escape(&[DEFINE_FRAME], &[&[FROM_STACK_POINTER, 0], &adding(depth)[..]].concat())
}

pub fn saved_at(register: Register, offset: Offset) -> String {
    let number = if let Register::Vectors(number, _) = register { number } else { 0 };
    escape(&[SAVED_AT, FIRST_VECTOR + number], &adding(offset))
}

/// The terms of a `!DIExpression` that add the size of this many vector registers.
pub fn debug_terms(vectors: i64) -> Option<String> {
    let sum = if vectors < 0 { "DW_OP_minus" } else { "DW_OP_plus" };
    let (count, vlenb) = (vectors.abs(), VLENB.0);
    (vectors != 0).then(|| format!("DW_OP_constu, {count}, DW_OP_bregx, {vlenb}, 0, DW_OP_mul, {sum}"))
}

fn escape(head: &[u8], expression: &[u8]) -> String {
    let bytes = [head, &[expression.len() as u8], expression].concat();
    format!("escape {}", bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", "))
}

fn adding(Offset { bytes, vectors }: Offset) -> Vec<u8> {
    let mut expression = Vec::new();
    if bytes != 0 {
        push_constant(bytes, &mut expression);
        expression.push(PLUS);
    }
    push_constant(vectors, &mut expression);
    expression.extend([FROM_REGISTER, VLENB.1[0], VLENB.1[1], 0, MULTIPLY, PLUS]);
    expression
}

/// Seven bits to a byte, the lowest first.
fn push_constant(mut number: i64, expression: &mut Vec<u8>) {
    expression.push(CONSTANT);
    while !(-64..64).contains(&number) {
        expression.push(number as u8 | 0x80);
        number >>= 7;
    }
    expression.push(number as u8 & 0x7f);
}
