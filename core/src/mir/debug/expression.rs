//! The DWARF expression of a debug value, as far as it says that something holds the variable itself.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Expression {
    /// If set, the variable is in memory this many bytes from the operand. Else it is the operand.
    pub offset: Option<i64>,
    /// If this is only a piece of the variable, how many pieces of its size lie before it.
    pub piece: Option<u32>,
}

impl Expression {
    /// Reads the terms, between commas or spaces. `None` if the variable is computed from the operand, as `i + 1`
    /// is, or lies behind a second pointer.
    pub fn read(terms: &str, is_indirect: bool) -> Option<Self> {
        let mut words = terms.split([',', ' ']).filter(|word| !word.is_empty());
        let (mut offset, mut loads, mut piece, mut constant) = (0_i64, 0, None, 0_i64);
        while let Some(word) = words.next() {
            let mut number = || words.next()?.parse::<u32>().ok();
            match word.strip_prefix("DW_OP_")? {
                "plus_uconst" if loads == 0 => offset = offset.checked_add(number()?.into())?,
                "constu" => constant = number()?.into(),
                "minus" if loads == 0 => offset = offset.checked_sub(constant)?,
                "deref" => loads += 1,
                "deref_size" => loads += number().map(|_| 1)?,
                "LLVM_arg" if number()? == 0 => {}
                "LLVM_fragment" => piece = Some(number()?.checked_div(number()?)?),
                "LLVM_convert" => _ = words.nth(1),
                // With a constant before them, these two give the address space on a GPU.
                "swap" | "xderef" | "stack_value" => {}
                _ => return None,
            }
        }
        match loads + u32::from(is_indirect) {
            0 if offset == 0 => Some(Self { offset: None, piece }),
            1 => Some(Self { offset: Some(offset), piece }),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_variable_from_what_is_computed_from_it() {
        let offset = |terms, is_indirect| Expression::read(terms, is_indirect).map(|read| read.offset);
        assert_eq!(offset("", false), Some(None));
        assert_eq!(offset("DW_OP_constu 5, DW_OP_swap, DW_OP_xderef", false), Some(None));
        assert_eq!(offset("DW_OP_plus_uconst 16, DW_OP_deref", false), Some(Some(16)));
        assert_eq!(offset("DW_OP_constu, 8, DW_OP_minus", true), Some(Some(-8)));
        assert_eq!(offset("DW_OP_plus_uconst 1, DW_OP_stack_value", false), None);
        assert_eq!(offset("DW_OP_deref, DW_OP_plus_uconst 1, DW_OP_stack_value", false), None);
        assert_eq!(offset("DW_OP_plus_uconst 8, DW_OP_deref", true), None);
        assert_eq!(offset("DW_OP_LLVM_entry_value 1", false), None);
        assert_eq!(offset("DW_OP_LLVM_fragment 0 0", false), None);
    }
}
