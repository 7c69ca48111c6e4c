//! All that the page can ask. An answer holds what is drawn and no more, so it is small whatever the input.

pub mod allocator;
pub mod coverage;
pub mod editing;
pub mod execution;
pub mod exports;
pub mod flow;
pub mod grading;
pub mod lessons;
pub mod loops;
pub mod moving;
pub mod occupancy;
pub mod outline;
pub mod panes;
pub mod passes;
pub mod pressure;
pub mod program;
pub mod program_source;
pub mod reports;
pub mod run;
pub mod slots;
pub mod strategies;
pub mod subject;
pub mod tables;
pub mod values;
pub mod variables;
pub mod verdict;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Model;
use crate::protocol::{decode, encode};

/// A question holds only what the settings do not say.
pub trait Question: Listed + Serialize + DeserializeOwned + 'static {
    type Answer: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// `None` where the question does not apply.
    fn answer(&self, model: &Model) -> Option<Self::Answer>;

    fn to_bytes(&self) -> Vec<u8> {
        encode(&(Self::NAME, self))
    }
}

pub trait Listed {
    const NAME: &'static str;
}

macro_rules! questions {
    ($($module:ident::$name:ident,)*) => {
        $(impl Listed for $module::$name {
            const NAME: &'static str = stringify!($name);
        })*

        pub(crate) fn answer(question: &[u8], model: &Model) -> Vec<u8> {
            let (name, fields): (&str, _) = postcard::take_from_bytes(question).expect("a question has a name");
            match name {
                $(stringify!($name) => encode(&decode::<$module::$name>(fields).answer(model)),)*
                _ => panic!("the worker is older than the page, and lacks {name}; reload the page"),
            }
        }
    };
}

questions! {
    allocator::AskEdges,
    allocator::AskLiveness,
    allocator::AskRewritten,
    allocator::AskStep,
    allocator::AskStepPicture,
    editing::AskAfterText,
    editing::AskCaret,
    execution::AskExecution,
    execution::AskReplay,
    exports::AskCopy,
    exports::AskDownload,
    exports::AskExports,
    exports::AskLink,
    exports::AskUnpacked,
    flow::AskFlow,
    grading::AskGrade,
    lessons::AskIsRight,
    lessons::AskLesson,
    lessons::AskLessonWork,
    lessons::AskLessons,
    loops::AskLoops,
    moving::AskRow,
    moving::AskUnfold,
    occupancy::AskSteps,
    outline::AskOutline,
    panes::AskLines,
    panes::AskLowering,
    panes::AskSelection,
    panes::AskStrip,
    passes::AskJourneys,
    passes::AskOtherFault,
    passes::AskPasses,
    pressure::AskPressure,
    program::AskFunctionAt,
    program::AskLiveSets,
    program::AskMargin,
    program::AskProgram,
    program::AskTraffic,
    program_source::AskSourceLines,
    program_source::AskSourcePane,
    reports::AskOddities,
    reports::AskStated,
    run::AskPlot,
    run::AskRun,
    slots::AskNextSlot,
    slots::AskSlots,
    slots::AskStorage,
    strategies::AskStrategies,
    strategies::AskStrategyTable,
    subject::AskFunctions,
    subject::AskTargetMenu,
    tables::AskTable,
    variables::AskHeadline,
    variables::AskVariableWhy,
    values::AskAllocates,
    values::AskChart,
    values::AskCourse,
    values::AskRowValues,
    values::AskStory,
    verdict::AskVerdict,
}
