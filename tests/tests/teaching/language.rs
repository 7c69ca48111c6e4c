//! What programs mean, and which are refused.

use spillscope_core::ErrorKind;
use spillscope_core::backend::Threads;
use spillscope_core::regalloc::{ValueClass, ValueKind};
use spillscope_core::teach::CompiledProgram;
use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::language::{MAX_PARAMETERS, MAX_PRESSURE, MAX_STATEMENTS, compile, is_source};

fn result(body: &str, arguments: &[i32]) -> i32 {
    let program = CompiledProgram::new(&format!("fn f(a, b):\n{body}"), "aarch64").unwrap();
    let arguments: Vec<_> = arguments.iter().copied().map(Argument::Integer).collect();
    program.interpret(0, &arguments).unwrap().0.results[0]
}

fn vectors(source: &str) -> Vec<String> {
    let program = compile(source, Threads::Lanes).unwrap();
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
        assert!(is_source(text) && compile(text, Threads::One).is_ok(), "{text:?}");
    }
    assert!(!is_source("# RUN: llc\nname: fn"));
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
        (
            "fn f(a):\n x = a / 2",
            "line 2, column 8: expected the end of the line, found `/`; there is no division",
        ),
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
        let error = compile(source, Threads::One).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{source:?} gave {error}");
    }
}

#[test]
fn limits_are_refused() {
    let many = |line: &dyn Fn(usize) -> String| (0..=MAX_PRESSURE).map(line).collect::<String>();
    let crowded = many(&|n| format!("x{n} = a\n")) + &many(&|n| format!("a = a + x{n}\n"));
    for body in ["a = 1\n".repeat(MAX_STATEMENTS), format!("g({}1)", "1, ".repeat(MAX_PARAMETERS)), crowded] {
        assert_eq!(compile(&format!("fn f(a):\n{body}"), Threads::One).unwrap_err().kind, ErrorKind::Limit);
    }
    for body in ["l: goto l", "f()"] {
        let program = CompiledProgram::new(&format!("fn f():\n{body}"), "aarch64").unwrap();
        assert_eq!(program.interpret(0, &[]).unwrap_err().kind, ErrorKind::Limit);
    }
}

#[test]
fn a_call_passes_on_that_a_parameter_is_an_array() {
    let program = compile("fn f(n, p):\n g(p)\nfn g(q):\n q[0] = 1", Threads::One).unwrap();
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
fn a_branch_on_tid_is_refused_wherever_it_comes_from() {
    let error = |source| compile(source, Threads::Separate).unwrap_err().to_string();
    assert!(
        error("fn f():\nl: if tid < 2 goto l")
            .starts_with("line 2, column 7: not supported: a divergent branch")
    );
    assert!(error("fn f():\n g(tid)\nfn g(p):\nl: if p goto l").contains("`p`, which depends on `tid`"));
    assert!(compile("fn f(n):\n x = n\n if x goto l\n x = tid\nl: return x", Threads::Lanes).is_ok());
}
