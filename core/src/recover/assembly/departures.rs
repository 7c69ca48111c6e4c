//! Tells the jumps and calls from which control does not come back to a function.

use crate::listing::{Dialect, Line, RegisterValues, Units, words};
use crate::mir::Function;

/// Whether some straight code still has its function's frame at its end, although it moves the stack pointer there as
/// an epilogue does. It has then only made the frame, or dropped the arguments of a call.
pub(super) fn keeps_frame<'a>(
    dialect: &dyn Dialect,
    code: impl Iterator<Item = &'a str>,
    starts_function: bool,
) -> bool {
    let (stack, function) = (Units::STACK_POINTER, Function::default());
    let mut interpret = dialect.interpreter(&function, 1);
    let mut values = RegisterValues::on_entry(None);
    let (start, mut has_grown) = (values.of(stack), false);
    for text in code {
        if let Some((units, value)) = interpret(Line::new(text), &values).assignment
            && units == stack
        {
            values.set(stack.first, value);
            has_grown |= value.offset < 0;
        }
    }
    let end = values.of(stack);
    has_grown && end.base == start.base && (end.offset < 0 || end.offset == 0 && !starts_function)
}

/// Whether a call, or a relocation, names a function of the C or C++ library or of Rust's that never returns.
pub(super) fn never_returns(callee: &str) -> bool {
    const NAMES: &[&str] = &[
        "abort",
        "exit",
        "Exit",
        "quick_exit",
        "pthread_exit",
        "thrd_exit",
        "errx",
        "verr",
        "verrx",
        "stack_chk_fail",
        "chk_fail",
        "assert_fail",
        "assert_rtn",
        "assert_func",
        "Unwind_Resume",
        "cxa_throw",
        "cxa_rethrow",
        "cxa_bad_cast",
        "cxa_bad_typeid",
        "cxa_throw_bad_array_new_length",
        "longjmp",
        "siglongjmp",
        "longjmp_chk",
        "clang_call_terminate",
        "ZSt9terminatev",
    ];
    words(callee).map(|word| word.trim_start_matches('_')).any(|name| {
        NAMES.contains(&name)
            || name.starts_with("ZSt") && name.contains("__throw_")
            || name.starts_with("ZN4core9panicking")
    })
}
