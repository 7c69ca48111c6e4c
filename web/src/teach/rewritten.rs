//! The Rewritten panel: the program after each round, side by side, and last with its registers.

use leptos::prelude::*;
use spillscope_core::teach::rewritten::{LineRole, RewrittenLine, RewrittenProgram};
use spillscope_worker::questions::allocator::AskRewritten;

use super::lab::Lab;
use crate::widgets::{boxed, heading, paragraph};

pub fn view(lab: Lab) -> AnyView {
    let columns = lab.page.draw(|| AskRewritten, |programs| programs.iter().map(column).collect());
    view! { <div class="round-programs" tabindex="0" role="group" aria-label="The program after each round">{columns}</div> }.into_any()
}

fn column((program, left_out): &(RewrittenProgram, usize)) -> AnyView {
    let mut parts = vec![heading(&program.title)];
    parts.extend(program.lines.iter().map(line));
    if *left_out > 0 {
        parts.push(paragraph("muted", &format!("and {left_out} more")));
    }
    boxed("round", parts)
}

fn line(line: &RewrittenLine) -> AnyView {
    let (class, hint) = match line.role {
        LineRole::Ordinary => ("", None),
        LineRole::SpillCode => ("spill-code", Some("Spill code")),
        LineRole::Phi => ("phi", Some("Takes the argument of the edge that control came along")),
        LineRole::Vanished => {
            ("vanished", Some("Both sides have the same register, so there is no instruction"))
        }
    };
    view! { <div class=class title=hint><span class="muted">{line.line}</span><code>{line.text.clone()}</code></div> }.into_any()
}
