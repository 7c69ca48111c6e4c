//! What a terminal shows beside a compiler's output: prompts, diagnostics and crashes.

/// Each line, and the one below it.
pub(crate) fn lines_with_next(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split('\n').zip(text.split('\n').skip(1).chain([""]))
}

/// Whether a line is chatter, or the source that a diagnostic quotes above its caret on the `next`.
pub(crate) fn is_chatter_or_quoted(line: &str, next: &str) -> bool {
    let is_caret = |line: &str| line.contains('^') && line.chars().all(|c| " ~^|".contains(c));
    is_caret(next) || is_caret(line) || is_chatter(line)
}

/// Whether a line is a shell prompt, a compiler's diagnostic or ctest's heading.
pub(super) fn is_chatter(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    let is_prompt = matches!(first, "$" | "%" | ">" | "+" | "❯" | "PS" | "julia>")
        // GCC's `call<tab>f@PLT<tab>#` is no `user@host:~#`.
        || first.contains('@') && first.ends_with(['$', '#']) && !first.contains('\t');
    let is_diagnostic = !line.starts_with([' ', '\t', '#', ';'])
        && ["warning: ", "remark: ", "error: ", "note: "]
            .iter()
            .any(|label| after_label(line, label).is_some());
    let is_count = line.ends_with(" generated.") && first.parse::<u32>().is_ok();
    let is_ctest = ["Test command: ", "Test timeout ", "Working Directory: ", "Test project "]
        .iter()
        .any(|start| line.starts_with(start));
    is_prompt || is_diagnostic || is_count || is_ctest
}

fn after_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (before, message) = line.split_once(label)?;
    // In `parse_error: # @parse_error`, a comment follows the name of a function.
    (!before.contains('"') && !message.trim_start().starts_with(['#', ';', '/', '@'])).then_some(message)
}

/// Whether a trimmed line is the compiler saying that it failed.
pub(crate) fn is_failure(line: &str) -> bool {
    const STARTS: [&str; 5] = [
        "LLVM ERROR: ",
        "*** Bad machine code",
        "UNREACHABLE executed",
        "PLEASE submit a bug",
        "Stack dump:",
    ];
    if line.starts_with(['%', '!', '@', ';', '#', '.', '$'])
        && !line.starts_with("./")
        && !line.starts_with("../")
    {
        return false;
    }
    let is_error =
        after_label(line, "error: ").is_some() && (line.starts_with("error: ") || line.contains(" error: "));
    is_error
        || STARTS.iter().any(|start| line.starts_with(start))
        || line.contains(": Assertion ") && line.ends_with(" failed.")
}

/// The sentence that goes ahead of all else, for a line that [`is_failure`].
pub(crate) fn failure(number: u32, line: &str) -> String {
    const LONGEST: usize = 300;
    if line.starts_with("PLEASE") || line.starts_with("Stack dump") {
        return format!(
            "The compiler crashed with an error at line {number}, so its output is not complete."
        );
    }
    let quoted = &line[..line.floor_char_boundary(LONGEST)];
    format!("The compiler reported an error at line {number}, so its code cannot be relied on: {quoted}")
}
