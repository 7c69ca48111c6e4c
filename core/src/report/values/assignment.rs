//! Reads from a line of source which variable gets a value. Optimisation drops many from the debug info, and on
//! GPUs all the elements of arrays.
//!
//! It knows no one language: only the brackets, operators and assignments of C and those that look like it.

/// Of a longer line, as generated code has, nothing is read.
const LONGEST_LINE: usize = 1000;
const ASSIGNMENTS: [&str; 12] = ["<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ":=", "="];
/// From the loosest to the tightest.
const BINARY: [&[&str]; 11] = [
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const OTHERS: [&str; 5] = ["->", "::", "++", "--", "=>"];

/// A word, an operator, or a pair of brackets with all that is in them.
struct Token<'a> {
    text: &'a str,
    /// Where it starts in the line, from 1.
    column: usize,
}

/// What the operation at `column` is assigned to, if it is the last one before the assignment: `q[]` at the `*` of
/// `q[d] = Q[d] * scale`, but nothing at the `Q`, which is only a step on the way.
pub(super) fn target(line: &str, column: usize) -> Option<String> {
    if line.len() > LONGEST_LINE {
        return None;
    }
    let mut tokens = split(line, 1);
    loop {
        let at = tokens
            .iter()
            .position(|token| (token.column..token.column + token.text.len()).contains(&column))?;
        if let Some(found) = target_among(&tokens, at, column) {
            return Some(found);
        }
        let Token { text, column } = tokens[at];
        tokens = split(text.strip_prefix(['(', '['])?, column + 1);
    }
}

fn target_among(tokens: &[Token], at: usize, column: usize) -> Option<String> {
    let ends = |token: &Token| matches!(token.text, ";" | "," | "{" | "}" | ")" | "]");
    let start = tokens[..at].iter().rposition(ends).map_or(0, |before| before + 1);
    let end = tokens[at..].iter().position(ends).map_or(tokens.len(), |length| at + length);
    let (statement, at) = (&tokens[start..end], at - start);
    let here = statement.get(at).filter(|token| token.column == column)?;
    if matches!(here.text, "++" | "--") {
        return name(&statement[..at]).or_else(|| name(statement.get(at + 1..at + 2)?));
    }
    let assignment = statement.iter().rposition(|token| ASSIGNMENTS.contains(&token.text))?;
    let (left, right) = (&statement[..assignment], &statement[assignment + 1..]);
    let is_last = match at.checked_sub(assignment + 1) {
        Some(at) => matches!(statement[assignment].text, "=" | ":=") && is_last_operation(right, at),
        None => at == assignment,
    };
    // `let x: f32 = …`
    let declared = left.iter().position(|token| token.text == ":").map_or(left, |colon| &left[..colon]);
    if is_last { name(declared) } else { None }
}

/// Whether the token at `at` stands for the whole expression.
fn is_last_operation(expression: &[Token], at: usize) -> bool {
    let looseness = |at: usize| {
        let follows_operand = expression[..at].last().is_some_and(|before| is_operand(before.text));
        if follows_operand {
            BINARY.iter().position(|level| level.contains(&expression[at].text))
        } else {
            None
        }
    };
    let operators = (0..expression.len()).rev().filter_map(|at| Some((looseness(at)?, at)));
    match operators.min_by_key(|&(looseness, _)| looseness) {
        Some((_, last)) => at == last,
        // A call, a load or a conversion is placed at its start, and a member or a method at its name.
        None => match expression.iter().rposition(|token| matches!(token.text, "." | "->")) {
            Some(dot) => at == dot + 1,
            None => at == 0,
        },
    }
}

/// The variable at the end of some tokens: `x` of `int x`, `s->sum`, `acc[]` of `for (…) acc[d]`.
fn name(tokens: &[Token]) -> Option<String> {
    let mut pieces = Vec::new();
    let mut rest = tokens;
    loop {
        let (last, before) = rest.split_last()?;
        rest = before;
        if last.text.starts_with('[') {
            pieces.push("[]");
            continue;
        }
        if !last.text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return None;
        }
        pieces.push(last.text);
        match rest {
            [before @ .., dot] if matches!(dot.text, "." | "->") => {
                pieces.push(dot.text);
                rest = before;
            }
            // In `*p = x` the value is not `p`, but in `int *p = x` it is.
            [.., before, star] if star.text == "*" && !before.text.starts_with(char::is_alphabetic) => {
                return None;
            }
            [star] if star.text == "*" => return None,
            _ => break,
        }
    }
    pieces.dedup();
    Some(pieces.into_iter().rev().collect())
}

fn is_operand(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '(' | '[' | '"' | '\''))
}

fn split(text: &str, first_column: usize) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next()
        && !rest.starts_with("//")
    {
        let length = match first {
            '(' | '[' => bracket_length(rest),
            '"' => rest[1..].find('"').map_or(rest.len(), |inside| inside + 2),
            '0'..='9' => number_length(rest),
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => {
                let operators = ASSIGNMENTS.iter().chain(&OTHERS).chain(BINARY.into_iter().flatten());
                let lengths =
                    operators.filter(|operator| rest.starts_with(**operator)).map(|operator| operator.len());
                lengths.max().unwrap_or(first.len_utf8())
            }
        };
        tokens.push(Token { text: &rest[..length], column: first_column + text.len() - rest.len() });
        rest = rest[length..].trim_start();
    }
    tokens
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn bracket_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        depth == 0
    };
    text.bytes().position(closes).map_or(text.len(), |last| last + 1)
}

/// Takes in the point and the exponent's sign of `1.5e-3f`.
fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    let ends = |c: char| {
        let follows_exponent = matches!(std::mem::replace(&mut previous, c), 'e' | 'E');
        !(is_word(c) || c == '.' || follows_exponent && matches!(c, '+' | '-'))
    };
    text.find(ends).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::target;

    /// `@` stands before the operation.
    fn at(line: &str) -> Option<String> {
        target(&line.replace('@', ""), line.find('@').unwrap() + 1)
    }

    #[test]
    fn the_last_operation_is_named_after_what_it_is_assigned_to() {
        for (line, name) in [
            ("for (int d = 0; d < D; d++) { q[d] = Q[row * D + d] @* scale; acc[d] = 0.f; }", "q[]"),
            ("for (int d = 0; d < D; d++) acc[d] @+= p * Vs[j][d];", "acc[]"),
            ("for (int d = 0; d < D; d@++) x = 1;", "d"),
            ("for (int d = n @- 1; d < D; d++)", "d"),
            ("float m = 1e-3f, *l = 0, k = a * b @- -c * 1e-3f;", "k"),
            ("const float *row = base @+ i * n;", "row"),
            ("s->tile[i][j].re = @f(a + b);", "s->tile[].re"),
            ("let mut é: u32 = a.@wrapping_add(b);", "é"),
        ] {
            assert_eq!(at(line).as_deref(), Some(name), "{line}");
        }
    }

    #[test]
    fn a_step_on_the_way_has_no_name() {
        for line in [
            "q[d] = @Q[row * D + d] * scale;",
            "q[d] = Q[row * D @+ d];",
            "x = a @* b + c;",
            "x = a @- b - c;",
            "x += a @* b;",
            "@x[i] += b;",
            "*p = a @+ b;",
            "if (a @== b) x = 1;",
            "x = 1; // y = a @+ b",
            "x = 1;@",
        ] {
            assert_eq!(at(line), None, "{line}");
        }
    }
}
