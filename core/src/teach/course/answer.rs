//! Compares what a student typed with the engine's answer.

/// How the engine spells an empty set.
pub(super) const NONE: &str = "none";

const NUMBERS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
];

/// Words that may stand beside a number without changing it, in the singular. Any other, such as "not", may.
const BESIDE_A_NUMBER: &str = "access address answer are at b byte copy copies exactly executed frame function in instruction \
    is it lane left load move need needed of offset only per phi pressure reg register reload result return sgpr \
    size slot spill stack store the there thread time total value variable vgpr φ";

/// Order, case, punctuation and a unit such as "bytes" do not matter.
pub(super) fn matches(typed: &str, expected: &str) -> bool {
    if typed.contains(['<', '>', '≤', '≥', '≠', '~']) || typed.contains("!=") {
        return false;
    }
    let given = words(typed);
    if expected == NONE {
        let is_empty_set = given.is_empty() && typed.contains(['{', '[', '∅']);
        return is_empty_set || matches!(given.join(" ").as_str(), NONE | "nothing" | "empty" | "ø" | "-");
    }
    let Ok(wanted) = expected.parse::<i64>() else { return given == words(expected) };
    let is_harmless = |word: &str| {
        let singulars =
            [word, word.strip_suffix('s').unwrap_or(word), word.strip_suffix("es").unwrap_or(word)];
        BESIDE_A_NUMBER.split(' ').any(|known| singulars.contains(&known))
    };
    given.iter().any(|word| number(word) == Some(wanted))
        && given.iter().all(|word| number(word) == Some(wanted) || is_harmless(word))
}

/// Sorted, and each once.
fn words(answer: &str) -> Vec<String> {
    let pieces = answer.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
    let mut words: Vec<String> = pieces.map(|word| word.trim_end_matches('.').to_lowercase()).collect();
    words.retain(|word| !word.is_empty() && word != "and");
    words.sort_unstable();
    words.dedup();
    words
}

fn number(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None if word == NONE => Some(0),
        None => word
            .parse()
            .ok()
            .or_else(|| (0..).zip(NUMBERS).find(|&(_, name)| name == word).map(|(number, _)| number)),
    }
}
