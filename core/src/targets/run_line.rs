//! A file's `# RUN: llc …` line, and what becomes of each flag on it.

use super::Target;
use crate::mir::Module;
use crate::{Error, Note, Result};

#[derive(Clone, Debug, Default)]
pub struct RunLine {
    /// Names without their dashes, and values.
    flags: Vec<(String, String)>,
    /// 0 if it is not from a `.mir` file.
    pub line: u32,
}

/// What lowering does about a flag. A refusal says what the flag asks for.
#[derive(Clone, Copy, Debug)]
pub enum FlagRule {
    /// It is obeyed, or it has no bearing on the passes that spillscope runs.
    Accepted,
    Refused(&'static str),
    RefusedIfOn(&'static str),
    RefusedIfOff(&'static str),
}

/// Here and in a target's own rules, spaces part the flags, and a final `*` stands for any ending.
const OBEYED: &str = "mtriple march mcpu mattr relocation-model O O0 O1 O2 O3 run-pass passes p start-before \
    start-after frame-pointer stackrealign enable-ipra force-dwarf-frame-section";

/// Input, output and diagnostics, and what concerns only earlier or later passes.
const HARMLESS: &str = "o x I stop-before stop-after filetype simplify-mir mir-debug-loc asm-* show-mc-* \
    verify-* disable-verify print-* filter-print-funcs debug debug-* debugify-* debugger-tune stats time-* \
    pass-remarks* fatal-warnings dwarf* split-dwarf-* emit-call-site-info experimental-debug-variable-locations \
    enable-new-pm opaque-pointers global-isel* fast-isel* pre-RA-sched post-RA-scheduler enable-misched \
    enable-post-misched misched* regalloc* sgpr-regalloc vgpr-regalloc wwm-regalloc optimize-regalloc \
    stress-regalloc split-spill-mode no-stack-coloring no-stack-slot-sharing enable-shrink-wrap* \
    stack-symbol-ordering stack-size-section function-sections data-sections unique-section-names addrsig \
    code-model float-abi fp-contract denormal-fp-math* enable-no-* enable-unsafe-fp-math disable-tail-calls \
    enable-tail-merge tail-dup-* tail-merge-* disable-block-placement disable-branch-fold disable-copyprop \
    disable-machine-* disable-post-ra disable-peephole disable-lsr disable-cgp enable-machine-outliner";

const COMMON: &[(&str, FlagRule)] = &[
    (OBEYED, FlagRule::Accepted),
    (HARMLESS, FlagRule::Accepted),
    // Flags of earlier releases that shaped every target's frames.
    ("stack-alignment", FlagRule::Refused("another alignment of the stack")),
    ("disable-fp-elim", FlagRule::RefusedIfOn("this way to keep a frame pointer; use `-frame-pointer=all`")),
    ("stack-protector-guard*", FlagRule::Refused("another place for the stack guard")),
];

impl RunLine {
    pub fn of(module: &Module) -> Self {
        let words = module.run_line();
        Self { line: words.first().map_or(0, |word| module.line_of(word)), ..Self::read(&words) }
    }

    pub fn read(words: &[&str]) -> Self {
        let mut flags = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let flag = word.trim_start_matches('-');
            if flag.is_empty() || flag.len() == word.len() {
                continue;
            }
            let next = words.get(at + 1).filter(|next| !next.starts_with(['-', '%', '<']));
            let (name, value) = flag.split_once('=').unwrap_or((flag, next.unwrap_or(&"")));
            flags.push((name.to_owned(), value.trim_matches(['"', '\'']).to_owned()));
        }
        Self { flags, line: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.flags.is_empty()
    }

    /// The value of `-name=value` or `-name value`; empty for a bare `-name`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    /// Whether a flag is switched on or off, if it is there.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.flag(name).map(is_on)
    }

    pub fn is_unoptimised(&self) -> bool {
        self.flag("O0").is_some() || self.flag("O") == Some("0")
    }

    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }

    /// The passes that it names to run, for either pass manager.
    pub(super) fn passes(&self) -> Vec<&str> {
        let lists = ["run-pass", "passes", "p", "start-before"].into_iter().flat_map(|flag| self.all(flag));
        let changes_code = |name: &&str| {
            !["", "none", "module", "function", "machine-function", "machineverifier"].contains(name)
                && !["require<", "invalidate<", "print", "verify"].iter().any(|start| name.starts_with(start))
        };
        lists.flat_map(|list| list.split([',', '(', ')'])).filter(changes_code).collect()
    }

    /// Refuses the flags that would change the result and are not obeyed.
    pub(super) fn check(&self, target: &dyn Target) -> Result<()> {
        for (name, value) in &self.flags {
            let refused = match rule(name, target) {
                Some(FlagRule::Refused(what)) => what,
                Some(FlagRule::RefusedIfOn(what)) if is_on(value) => what,
                Some(FlagRule::RefusedIfOff(what)) if !is_on(value) => what,
                _ => continue,
            };
            return Err(Error::unsupported(self.line, format!("`-{name}` on the RUN line: {refused}")));
        }
        Ok(())
    }

    /// One for each flag that is not known.
    pub(super) fn notes(&self, target: &dyn Target) -> Vec<Note> {
        let unknown = self.flags.iter().filter(|(name, _)| rule(name, target).is_none());
        let say = |name| format!("`-{name}` is ignored; spillscope does not know what it changes.");
        unknown.map(|(name, _)| Note::new(self.line, say(name))).collect()
    }
}

fn rule(flag: &str, target: &dyn Target) -> Option<FlagRule> {
    let matches =
        |pattern: &str| pattern.strip_suffix('*').map_or(flag == pattern, |start| flag.starts_with(start));
    let mut rules = target.flags().iter().chain(COMMON);
    rules.find(|(patterns, _)| patterns.split(' ').any(matches)).map(|&(_, rule)| rule)
}

fn is_on(value: &str) -> bool {
    !["0", "false", "False", "FALSE"].contains(&value)
}
