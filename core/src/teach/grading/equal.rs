//! Which of some places are sure to hold the same value.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PlaceContent {
    Unset,
    /// Overwritten by the statement on this line, with nothing of use.
    Lost(u32),
    Constant(i32),
    /// Equal to what has the same number, and not known to be equal to anything else.
    Numbered(u32),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Equalities {
    contents: Vec<PlaceContent>,
    next: u32,
}

impl Equalities {
    pub fn new(places: usize) -> Self {
        Self { contents: vec![PlaceContent::Unset; places], next: 0 }
    }

    pub fn get(&self, place: usize) -> PlaceContent {
        self.contents[place]
    }

    pub fn set(&mut self, place: usize, content: PlaceContent) {
        self.contents[place] = content;
    }

    /// A value that no place holds yet.
    pub fn fresh(&mut self) -> PlaceContent {
        self.next += 1;
        PlaceContent::Numbered(self.next - 1)
    }

    /// What is true of both. Values are numbered in the order of their places, so equal facts compare equal.
    pub fn common(&self, other: &Self) -> Self {
        let mut numbers = BTreeMap::new();
        let mut contents = Vec::with_capacity(self.contents.len());
        for (&own, &theirs) in self.contents.iter().zip(&other.contents) {
            let next = numbers.len() as u32;
            contents.push(match own {
                PlaceContent::Unset | PlaceContent::Lost(_) | PlaceContent::Constant(_) if own == theirs => {
                    own
                }
                _ => PlaceContent::Numbered(*numbers.entry((own, theirs)).or_insert(next)),
            });
        }
        Self { contents, next: numbers.len() as u32 }
    }
}
