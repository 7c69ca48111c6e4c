//! Pass logs, assembly and pairs of files, turned into traces.

use serde::{Deserialize, Serialize};

use crate::mir::Text;
use crate::targets::{Config, Pass};
use crate::trace::Trace;
use crate::{Error, Options, Result, Session};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub text: Text,
}

pub struct Document {
    pub notes: Vec<String>,
    pub names: Vec<String>,
    pub first_function: usize,
    session: Session,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Lowered,
    Aligned,
    Listing,
}

#[derive(Clone, Debug)]
pub struct Shown {
    pub trace: Trace,
    pub config: Config,
    pub passes: Vec<&'static Pass>,
    pub origin: Origin,
    pub is_assembly: bool,
    pub problem: Option<Error>,
    pub pass: Option<usize>,
    pub titles: [String; 2],
}

pub fn open(inputs: Vec<Input>, options: Options) -> Result<Document> {
    let [input] = &inputs[..] else { return Err(Error::unsupported(0, "more than one file")) };
    let session = Session::open(input.text.clone(), options)?;
    let names: Vec<_> = session.module.functions().iter().map(|function| function.name.clone()).collect();
    let mut document = Document { notes: Vec::new(), names, first_function: 0, session };
    document.first_function =
        (0..document.names.len()).max_by_key(|&index| document.spill_count(index)).unwrap_or(0);
    Ok(document)
}

impl Document {
    pub fn session(&self) -> Option<&Session> {
        Some(&self.session)
    }

    pub fn spill_count(&self, index: usize) -> usize {
        memchr::memmem::find_iter(self.session.module.functions()[index].text.as_bytes(), " :: (store")
            .count()
    }

    pub fn show(&self, index: usize, pass: Option<usize>) -> Result<Shown> {
        let function = self.session.module.functions()[index].read()?;
        let config = self.session.config(&function);
        let (trace, passes, origin, problem) = match self.session.lower_function(function.clone()) {
            Ok(lowering) => (lowering.trace, lowering.passes, Origin::Lowered, None),
            Err(error) => (Trace::unchanged(function), Vec::new(), Origin::Listing, Some(error)),
        };
        Ok(Shown {
            trace,
            config,
            passes,
            origin,
            is_assembly: false,
            problem,
            pass,
            titles: Default::default(),
        })
    }
}

impl Shown {
    pub fn export(&self) -> String {
        serde_json::to_string(&self.trace.decisions).expect("decisions are JSON")
    }
}

impl From<crate::Lowering> for Shown {
    fn from(crate::Lowering { config, passes, trace }: crate::Lowering) -> Self {
        let (origin, titles) = (Origin::Lowered, Default::default());
        Self { trace, config, passes, origin, is_assembly: false, problem: None, pass: None, titles }
    }
}
