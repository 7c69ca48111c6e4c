//! `callSites:` and `calledGlobals:` name each call by its block and its place there, which a lowering moves.

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::mir::{Function, InstructionId};
use crate::trace::{Cause, Rewriter};

const LISTS: [&str; 2] = ["callSites", "calledGlobals"];

/// The calls that the lists name before a lowering.
pub struct CallSites(Vec<(&'static str, Vec<ListedCall>)>);

struct ListedCall {
    call: InstructionId,
    /// Where the numbers after `bb:` and `offset:` are in the list's text.
    numbers: [Range<usize>; 2],
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum CallSiteReason {
    CallsMoved,
}

impl fmt::Display for CallSiteReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "The file lists calls by their place in a block, so the list follows them to where they now are.",
        )
    }
}

impl CallSites {
    pub fn read(function: &Function) -> Self {
        let lists = LISTS.into_iter().filter_map(|key| {
            let list = function.properties().raw(key).filter(|list| list.contains("bb:"))?;
            let calls: FxHashMap<_, _> = places(function).map(|(id, place)| (place, id)).collect();
            let site = |(start, _)| {
                let block = number_after("bb:", list, start)?;
                let numbers = [block.clone(), number_after("offset:", list, block.end)?];
                let [block, offset] = numbers.clone().map(|digits| list[digits].parse().ok());
                Some(ListedCall { call: *calls.get(&[block?, offset?])?, numbers })
            };
            Some((key, list.match_indices(" bb:").filter_map(site).collect()))
        });
        Self(lists.collect())
    }

    pub fn follow(self, rewriter: &mut Rewriter) {
        for (key, sites) in self.0 {
            let function = rewriter.function();
            let places: FxHashMap<_, _> = places(function).collect();
            let old = function.properties().raw(key).unwrap_or_default();
            let (mut new, mut copied) = (String::new(), 0);
            for ListedCall { call, numbers } in sites {
                for (digits, number) in numbers.into_iter().zip(places.get(&call).into_iter().flatten()) {
                    let Some(between) = old.get(copied..digits.start) else { continue };
                    new.extend([between, &number.to_string()]);
                    copied = digits.end;
                }
            }
            new += &old[copied..];
            if new != old {
                rewriter
                    .because(Cause::FUNCTION, CallSiteReason::CallsMoved)
                    .set_property(key, new.trim_end());
            }
        }
    }
}

/// Each instruction's block, and its place in that, counted from 0.
fn places(function: &Function) -> impl Iterator<Item = (InstructionId, [usize; 2])> {
    function.blocks().iter().enumerate().flat_map(|(position, block)| {
        function.instructions_in(block).enumerate().map(move |(offset, (id, _))| (id, [position, offset]))
    })
}

/// The digits after `key`, if that is the next key from `start` on.
fn number_after(key: &str, list: &str, start: usize) -> Option<Range<usize>> {
    let value = list[start..].trim_start_matches([' ', ',', '\n']).strip_prefix(key)?.trim_ascii_start();
    let first = list.len() - value.len();
    Some(first..first + value.bytes().take_while(u8::is_ascii_digit).count())
}
