//! A value's life in words, for Why.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::life::{Life, Lives, Role, ValueStage, Why};
use spillscope_core::engine::report::rounded;
use spillscope_core::engine::{FrameIndex, InstructionId};
use spillscope_core::view::{Side, counted};

use super::{Focus, Followed};
use crate::questions::Question;
use crate::{Destination, Model, Phrase, Prose};

/// The least used come first, and they are the ones that explain a choice.
const MOST_RIVALS: usize = 40;
const MOST_STAGES: usize = 30;
const MOST_LINKS: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct AskStory;

#[derive(Serialize, Deserialize)]
pub struct Story {
    /// Its virtual register.
    pub name: String,
    /// Whether it matters more than what the pass on screen did with the selected row.
    pub leads: bool,
    pub sentence: Prose,
    /// Its class, and what the allocator added for it.
    pub facts: String,
    pub caveat: Option<String>,
    /// Why it has no register. Empty if it has one.
    pub reading: Prose,
    pub is_avoidable: bool,
    /// Where the rivals are counted.
    pub contest: String,
    pub rivals: Vec<Rival>,
    /// Empty but in a log.
    pub stages: Vec<StoryStage>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Rival {
    pub link: Phrase,
    pub weight: String,
    pub place: String,
    pub has_register: bool,
    /// Whether it is the value that the story is about.
    pub is_own: bool,
}

#[derive(Serialize, Deserialize)]
pub struct StoryStage {
    pub pass: usize,
    pub pass_name: String,
    pub slot: Option<FrameIndex>,
    pub is_current: bool,
    pub event: Prose,
}

impl Question for AskStory {
    type Answer = Story;

    fn answer(&self, model: &Model) -> Option<Story> {
        let (followed, focus) = (Followed::of(model)?, Focus::of(model)?);
        let (lives, account) = (followed.all.across(focus.root.pass)?, followed.all.account(focus.root)?);
        let (why, is_chosen) = (account.why.as_ref(), model.settings.value.get().is_some());
        let cited = why.and_then(|why| why.at).and_then(|id| Some((lives.line_of(id)?, id)));
        // Another pass's lines are not in the panes.
        let linked = if focus.root.pass == followed.pass { cited } else { None };
        let traffic = account.life.traffic();
        let mut story = Story {
            name: account.life.name.clone(),
            leads: is_chosen || followed.here().is_some(),
            sentence: phrases(&account.sentence, &account.life.name, linked),
            facts: [account.life.class, &traffic].join(if traffic.is_empty() { "" } else { " · " }),
            caveat: lives.caveat.clone(),
            reading: why.map(|why| phrases(&why.sentences.join(" "), "", linked)).unwrap_or_default(),
            is_avoidable: why.is_some_and(Why::is_avoidable),
            contest: String::new(),
            rivals: Vec::new(),
            stages: Vec::new(),
        };
        if let (Some(why), Some((line, _))) = (why, cited) {
            story.contest = format!("{} at line {line}", counted(why.competitors.len(), "competitor"));
            if why.competitors.len() > MOST_RIVALS {
                story.contest += &format!("; the {MOST_RIVALS} least used");
            }
            story.rivals = rivals(lives, why, &account.life);
        }
        // A pinned slot has a journey of its own.
        if let Some(passes) = model.passes()
            && (is_chosen || model.settings.pinned.get().is_none())
        {
            let stage = |stage: &ValueStage| StoryStage {
                pass: stage.pass,
                pass_name: passes[stage.pass].name.clone(),
                slot: stage.slot,
                is_current: Some(stage.pass) == followed.pass,
                event: phrases(&stage.event, "", None),
            };
            story.stages = account.stages.iter().take(MOST_STAGES).map(stage).collect();
        }
        Some(story)
    }
}

fn rivals(lives: &Lives, why: &Why, own: &Life) -> Vec<Rival> {
    let mut rivals = Vec::new();
    for (rank, competitor) in why.competitors.iter().enumerate() {
        let life = lives.life(competitor.value);
        let is_own = life.name == own.name;
        if rank >= MOST_RIVALS && !is_own {
            continue;
        }
        let place = match &competitor.place {
            Some(place) => place.clone(),
            None if lives.caveat.is_some() => "unknown".to_owned(),
            None => "not kept".to_owned(),
        };
        let (weight, has_register) = (rounded(life.weight).to_string(), competitor.has_register);
        rivals.push(Rival { link: link(life), weight, place, has_register, is_own });
    }
    rivals
}

fn link(life: &Life) -> Phrase {
    Phrase::Link(Destination::Value(life.name.clone()), life.title())
}

/// Code stands between backticks. The value with this name, and the line that is cited, become links.
fn phrases(sentence: &str, value: &str, cited: Option<(u32, InstructionId)>) -> Prose {
    let mut prose = Vec::new();
    for (at, part) in sentence.split('`').enumerate() {
        if at % 2 == 0 {
            prose.extend(with_line(part, cited));
        } else if part == value {
            prose.push(Phrase::Link(Destination::Value(part.to_owned()), part.to_owned()));
        } else {
            prose.push(Phrase::Code(part.to_owned()));
        }
    }
    prose
}

fn with_line(text: &str, cited: Option<(u32, InstructionId)>) -> Prose {
    if let Some((line, id)) = cited {
        let words = format!("line {line}");
        if let Some((before, after)) = text.split_once(&words)
            && !after.starts_with(|next: char| next.is_ascii_digit())
        {
            let link = Phrase::Link(Destination::ValueAt(id), words);
            return vec![Phrase::text(before), link, Phrase::text(after)];
        }
    }
    vec![Phrase::text(text)]
}

/// The values of the selected row and of its slot, as links: the way to them without a pointer.
#[derive(Serialize, Deserialize)]
pub struct AskRowValues;

impl Question for AskRowValues {
    type Answer = Vec<Prose>;

    fn answer(&self, model: &Model) -> Option<Vec<Prose>> {
        let (followed, row) = (Followed::of(model)?, model.selected_row()?);
        let (mut written, mut read) = (Vec::new(), Vec::new());
        if let Some(lives) = followed.here() {
            let side = if row.before.is_some() { Side::Before } else { Side::After };
            for &(value, role) in row.instruction(side).map_or(&[][..], |id| lives.roles_at(side, id)) {
                let list = if matches!(role, Role::Use | Role::Store) { &mut read } else { &mut written };
                list.push(lives.life(value));
            }
        }
        let held = row.slots.first().map(|&slot| followed.held_by(slot)).unwrap_or_default();
        let mut lists = vec![("Writes", written), ("Reads", read)];
        if held.len() > 1 {
            lists.push(("The slot holds in turn", held));
        }
        lists.retain(|(_, values)| !values.is_empty());
        Some(lists.into_iter().map(|(verb, values)| listed(verb, &values)).collect())
    }
}

fn listed(verb: &str, values: &[&Life]) -> Prose {
    let mut prose = Vec::new();
    for life in values.iter().take(MOST_LINKS) {
        prose.push(Phrase::Text(if prose.is_empty() { format!("{verb} ") } else { ", ".to_owned() }));
        prose.push(link(life));
    }
    let rest = values.len().saturating_sub(MOST_LINKS);
    prose.push(Phrase::Text(if rest > 0 { format!(" and {rest} more. ") } else { ". ".to_owned() }));
    prose
}
