//! What programs mean, and which are refused.

use spillscope_core::ErrorKind;
use spillscope_core::regalloc::{ValueClass, ValueKind};
use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::language::{self, MAX_PARAMETERS, MAX_PRESSURE, MAX_STATEMENTS, is_source};
use spillscope_core::teach::program::SourceProgram;
use spillscope_core::teach::{CompiledProgram, find_machine};

fn compile(source: &str, machine: &str) -> spillscope_core::Result<SourceProgram> {
    language::compile(source, find_machine(machine)?.backend)
}

fn result(body: &str, arguments: &[i32]) -> i32 {
    let program = CompiledProgram::new(&format!("fn f(a, b):\n{body}"), "aarch64").unwrap();
    let arguments: Vec<_> = arguments.iter().copied().map(Argument::Integer).collect();
    program.interpret(0, &arguments).unwrap().0.results[0]
}

fn vectors(source: &str) -> Vec<String> {
    let program = compile(source, "amdgpu").unwrap();
    let variables = program.functions.iter().flat_map(|code| &code.variables);
    variables
        .filter(|variable| variable.class == ValueClass::Vector)
        .map(|variable| variable.name.to_string())
        .collect()
}

#[test]
fn operators_wrap_and_are_signed() {
    for (expression, a, b, expected) in [
        ("a + b", i32::MAX, 1, i32::MIN),
        ("a * b", 65536, 65537, 65536),
        ("a >> b", -8, 1, -4),
        ("a << b", 1, 33, 2),
        ("a < b", -1, 0, 1),
        ("a ≥ b", -1, 0, 0),
        ("a<-1", -2, 0, 1),
        ("a -1", 5, 0, 4),
        ("-a", 5, 0, -5),
        ("a / b", -7, 2, -3),
        ("a % b", -7, 2, -1),
        ("a − b", 7, 2, 5),
        ("a & 0xffffffff", -7, 0, -7),
        ("-2147483648 - 1", 0, 0, i32::MAX),
    ] {
        assert_eq!(result(&format!("x = {expression}\nreturn x"), &[a, b]), expected, "{expression}");
    }
}

#[test]
fn text_as_people_save_it_reads_the_same() {
    assert_eq!(result("x := a\r\n\ty <- x + 1;\r\nend: α ← y * b # größe\r\nreturn α", &[2, 5]), 15);
    let marked = "\u{feff}# comment\n\nfn f():\n\u{a0}return 1";
    for text in [marked, "Try this:\n```python\nfn f():\n  return 1\n```\n", "fn f():\r  return 1\r"] {
        assert!(is_source(text) && compile(text, "aarch64").is_ok(), "{text:?}");
    }
    assert!(!is_source("# RUN: llc\nname: fn"));
}

#[test]
fn the_notation_of_courses_is_read() {
    let body = "s = 0 // sum\ntop: M[a + 4] = b\n x = mem[4 + a]\n s += x\n b -= 1\n if (b > 0) goto top\n s <<= 1\n return(s)";
    assert_eq!(result(body, &[100, 3]), 12);
    assert_eq!(result("x = M[a - 1]\n rerun(x)\n return x", &[0, 0]), 0);
    let program = compile("fn f(M):\n x = M[0]\n return x", "amdgpu").unwrap();
    assert_eq!(program.signatures[0].parameters[0].kind, ValueKind::Array);
    for text in
        ["// c\nfn f():", "Fn f(a):", "live in: k j\n", "graph:\n a - b", "intervals:\n a: 1 2", "graph:"]
    {
        assert!(is_source(text), "{text}");
    }
    for text in ["graph:\n\tpushq %rbp", "graph:\n\t.cfi_startproc", "fn:\n\tret", "graph: // @graph\n ret"] {
        assert!(!is_source(text), "{text}");
    }
}

#[test]
fn a_machine_refuses_what_it_cannot_do() {
    let error = |source, machine| compile(source, machine).unwrap_err().to_string();
    assert!(error("fn f(a):\n x = a / 2", "amdgpu").contains("division on this machine"));
    assert!(error("fn f(a):\n x = M[a]", "ptx").contains("`M[…]` on a GPU"));
    assert!(error("fn f(a):\n g()\nl: if tid goto l", "amdgpu").starts_with("line 2: not supported: a call"));
    assert!(error("fn f():", "riscv32").contains("choose one of textbook, "));
    let program = CompiledProgram::new("fn f(a):\n x = 1 % a", "textbook").unwrap();
    assert_eq!(
        program.interpret(0, &[Argument::Integer(0)]).unwrap_err().to_string(),
        "line 2: this divides by zero"
    );
}

#[test]
fn threads_part_ways_at_a_branch_on_tid_and_meet_again() {
    let source =
        "fn f(n):\n s = 0\n i = tid\ntop: if i == 0 goto out\n s += n\n i -= 1\n goto top\nout: return s";
    let program = CompiledProgram::new(source, "amdgpu").unwrap();
    assert_eq!(program.interpret(0, &[Argument::Integer(5)]).unwrap().0.results, [0, 5, 10, 15]);
    assert_eq!(vectors(source), ["n", "s", "i", "tid"]);
}

#[test]
fn errors_name_their_place_and_cause() {
    for (source, expected) in [
        ("", "line 1: a program starts with"),
        ("x = 1", "line 1, column 1: a program starts with"),
        ("fn f(a, a):", "line 1, column 9: there is already a parameter"),
        ("fn f(a)", "line 1, column 7: expected `:` after this"),
        (
            "fn f(a):\n x = a + a * 2",
            "line 2, column 12: expected the end of the line, found `*`; a line does one",
        ),
        ("fn f(a):\n x = 1 / 0", "line 2, column 10: this divides by zero"),
        ("fn f(s):\n retrun s", "line 2, column 2: `retrun` is not a keyword; did you mean `return`?"),
        ("fn f(s):\n retrun(s)", "line 2, column 2: `retrun` is not a keyword; did you mean `return`?"),
        ("fn f(s):\n Return", "line 2, column 2: `Return` is not a keyword; did you mean `return`?"),
        ("fn f(s):\nl: got l", "line 2, column 4: `got` is not a keyword; did you mean `goto`?"),
        ("fn f(s):\nl: fi (s) goto l", "line 2, column 4: `fi` is not a keyword; did you mean `if`?"),
        ("def f(s):", "line 1, column 1: `def` is not a keyword; did you mean `fn`?"),
        ("fn f(s):\nloop\n s = 1", "line 2, column 1: a label ends with a colon: write `loop:`"),
        ("fn f(s):\nloop s = 1\n goto loop", "line 2, column 1: a label ends with a colon"),
        ("fn f(s):\n int x = 1", "line 2, column 2: a variable needs no declaration"),
        ("fn f(s):\n s++", "line 2, column 3: there is no `++`; write `s += 1`"),
        ("fn f(s):\n while (s) {", "line 2, column 2: there is no `while`"),
        ("fn f(s):\n return s, s", "line 2, column 10: a function returns one value"),
        ("fn f(s):\n x = M[s + s]", "line 2, column 12: an address is a variable plus or minus a number"),
        ("fn f(s):\n live-out: t", "line 2, column 12: `t` is never set"),
        ("graph:\n a: b a", "line 2, column 7: `a` cannot interfere with itself"),
        ("intervals:\n a: 4 1", "line 2, column 7: the interval of `a` ends before it starts"),
        ("intervals:\n a: 1 2\n a: 3 4", "line 3, column 2: `a` has an interval already"),
        ("fn f(a):\n é = 4294967296", "line 2, column 6: `4294967296` is not a 32-bit integer"),
        ("fn f(a):\n if a = 1 goto l", "line 2, column 7: write `==`"),
        ("fn f(a):\n while a:", "line 2, column 2: there is no `while`"),
        ("fn f(a):\n goto out", "line 2, column 7: there is no label `out`"),
        ("fn f(a):\nl:\nl:", "line 3, column 1: the label `l` is already on line 2"),
        ("fn f(a):\n return y", "line 2, column 9: `y` is never set"),
        (
            "fn f(a):\n if a goto l\n y = 1\nl: return y",
            "line 4, column 11: `y` can be read here before it is set",
        ),
        ("fn f(a):\n x = a[0]\n return a", "line 3, column 9: `a` is an array"),
        ("fn f(a):\n p = 1\n x = p[0]", "line 3, column 6: `p` is not an array"),
        ("fn f(a):\n x = f()", "line 2, column 6: `f` takes 1 argument(s), not 0"),
        ("fn f(a):\n return tid", "line 2, column 9: `tid` is a GPU thread's index"),
    ] {
        let error = compile(source, "aarch64").unwrap_err().to_string();
        assert!(error.starts_with(expected), "{source:?} gave {error}");
    }
}

#[test]
fn limits_are_refused() {
    let many = |line: &dyn Fn(usize) -> String| (0..=MAX_PRESSURE).map(line).collect::<String>();
    let crowded = many(&|n| format!("x{n} = a\n")) + &many(&|n| format!("a = a + x{n}\n"));
    for body in ["a = 1\n".repeat(MAX_STATEMENTS), format!("g({}1)", "1, ".repeat(MAX_PARAMETERS)), crowded] {
        assert_eq!(compile(&format!("fn f(a):\n{body}"), "aarch64").unwrap_err().kind, ErrorKind::Limit);
    }
    for body in ["l: goto l", "f()"] {
        let program = CompiledProgram::new(&format!("fn f():\n{body}"), "aarch64").unwrap();
        assert_eq!(program.interpret(0, &[]).unwrap_err().kind, ErrorKind::Limit);
    }
}

#[test]
fn a_call_passes_on_that_a_parameter_is_an_array() {
    let program = compile("fn f(n, p):\n g(p)\nfn g(q):\n q[0] = 1", "aarch64").unwrap();
    let kinds: Vec<ValueKind> =
        program.signatures[0].parameters.iter().map(|parameter| parameter.kind).collect();
    assert_eq!(kinds, [ValueKind::Integer, ValueKind::Array]);
}

#[test]
fn only_what_depends_on_tid_is_a_vector() {
    assert_eq!(vectors("fn f(a, n):\n x = a[tid]\n m = n * 2\n y = x + m\n return y"), ["x", "tid", "y"]);
    assert_eq!(vectors("fn f(n):\n t = tid + 1\n u = t\n t = n\n v = t + 1\n return u"), ["tid", "u", "t.v"]);
    assert_eq!(vectors("fn f(n):\n x = g(n, tid)\n return x\nfn g(p, q):\n return p"), ["tid"]);
}

#[test]
fn on_ptx_a_branch_on_tid_is_refused_wherever_it_comes_from() {
    let error = |source| compile(source, "ptx").unwrap_err().to_string();
    assert!(
        error("fn f():\nl: if tid < 2 goto l")
            .starts_with("line 2, column 7: not supported: a divergent branch")
    );
    assert!(error("fn f():\n g(tid)\nfn g(p):\nl: if p goto l").contains("`p`, which depends on `tid`"));
    assert!(compile("fn f(n):\n x = n\n if x goto l\n x = tid\nl: return x", "amdgpu").is_ok());
}
