//! Pairs of AMDGPU functions, written briefly.
//!
//! A fixture is a diff: `-` lines are only in the before function and `+` lines only in the after
//! function. `s4`, `v1` and `s[4:5]` stand for registers, and `SAVE`, `RELOAD`, `STORE`, `LOAD`,
//! `USE` and `DEF` for the instructions in `expand`. A first line `ON FLAGS SIZE` gives other flags
//! for llc and another size of the frame.

use spillscope_core::check::{Checker, VerifiedFunction};
use spillscope_core::{Options, Session};

const RESOURCE: &str = "$sgpr0_sgpr1_sgpr2_sgpr3";

fn register(word: &str) -> Option<String> {
    let bank = word.get(..1).filter(|bank| ["s", "v", "a"].contains(bank))?;
    let range = word[1..].trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let names: Vec<_> =
        (first.parse::<u8>().ok()?..=last.parse().ok()?).map(|at| format!("{bank}gpr{at}")).collect();
    Some(format!("${}", names.join("_")))
}

fn expand(line: &str) -> String {
    let spelled = |word: &str| {
        let name = word.trim_end_matches(',');
        register(name).unwrap_or(name.to_owned()) + &word[name.len()..]
    };
    let words: Vec<String> = line.split_whitespace().map(spelled).collect();
    let class = |register: &str| if register.starts_with("$s") { "S" } else { "V" };
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["SAVE", data, slot] => {
            format!("SI_SPILL_{}32_SAVE {data}, %stack.{slot}, $sgpr32, 0, implicit $exec", class(data))
        }
        ["RELOAD", data, slot] => {
            format!("{data} = SI_SPILL_{}32_RESTORE %stack.{slot}, $sgpr32, 0, implicit $exec", class(data))
        }
        ["STORE", data, offset] => {
            format!("BUFFER_STORE_DWORD_OFFSET {data}, {RESOURCE}, $sgpr32, {offset}, 0, 0, implicit $exec")
        }
        ["LOAD", data, offset] => {
            format!("{data} = BUFFER_LOAD_DWORD_OFFSET {RESOURCE}, $sgpr32, {offset}, 0, 0, implicit $exec")
        }
        ["USE", data] => format!("S_NOP 0, implicit {data}"),
        ["DEF", data] => format!("S_NOP 1, implicit-def {data}"),
        _ => words.join(" "),
    }
}

/// A callable function with slots 0 and 1 and a local 2, at offsets 0, 4 and 8, and an SGPR slot 3.
pub fn checker(fixture: &str) -> Checker {
    let (setting, fixture) = (fixture.strip_prefix("ON ").and_then(|rest| rest.split_once('\n')))
        .unwrap_or(("-mcpu=gfx900 16", fixture));
    let (flags, size) = setting.rsplit_once(' ').unwrap();
    let side = |own: char, stack_size: u32| {
        let lines = fixture
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with(own) || !line.starts_with(['-', '+']));
        let indented =
            |line: String| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
        let body: String = lines.map(|line| indented(expand(line.trim_start_matches(own)))).collect();
        let text = format!(
            "# RUN: llc -mtriple=amdgcn-amd-amdhsa {flags} -run-pass=prologepilog
---
name: f
frameInfo: {{ stackSize: {stack_size} }}
stack:
  - {{ id: 0, type: spill-slot, offset: 0, size: 4, alignment: 4 }}
  - {{ id: 1, type: spill-slot, offset: 4, size: 4, alignment: 4 }}
  - {{ id: 2, offset: 8, size: 4, alignment: 4 }}
  - {{ id: 3, type: spill-slot, size: 8, alignment: 4, stack-id: sgpr-spill }}
body: |
  bb.0:
{body}    SI_RETURN
"
        );
        let session = Session::open(text, Options::default()).unwrap();
        let function = session.module.functions()[0].read().unwrap();
        (session.config(&function), function)
    };
    let ((config, before), (_, after)) = (side('-', 0), side('+', size.parse().unwrap()));
    Checker::new(before, after, config)
}

pub fn report(fixture: &str) -> VerifiedFunction {
    checker(fixture).finish()
}
