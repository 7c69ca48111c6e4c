//! The live sets and the pressure beside each line of a program.

use arcstr::ArcStr;

use super::CompiledProgram;
use crate::regalloc::{AnalysedFunction, ValueClass, VariableId, VariableSet};

/// What is known about each line that has a statement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// In order.
    lines: Vec<LineSets>,
    /// By function, the names of its values.
    names: Vec<Vec<ArcStr>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct LineSets {
    line: u32,
    function: usize,
    /// In, then out.
    live: [VariableSet; 2],
    /// By class.
    pressure: [usize; 2],
    /// What its instruction asks of an allocator.
    demand: Option<String>,
}

impl Annotations {
    pub fn new(compiled: &CompiledProgram) -> Self {
        let mut annotations = Self::default();
        if compiled.program.bare.is_some() {
            return annotations;
        }
        for (function, analysed) in compiled.analyses.iter().enumerate() {
            let AnalysedFunction { code, liveness, .. } = analysed;
            annotations.names.push(code.variables.iter().map(|variable| variable.name.clone()).collect());
            let mut end = 0;
            for statements in code.statements.chunk_by(|one, next| one.line == next.line) {
                let start = end;
                end += statements.len();
                annotations.lines.push(LineSets {
                    line: statements[0].line,
                    function,
                    live: [liveness.live_in(start).clone(), liveness.live_out(end - 1).clone()],
                    pressure: ValueClass::ALL.map(|class| analysed.pressure(start..end, class)),
                    demand: compiled
                        .describe_demand(&compiled.program.functions[function].statements[end - 1].operation),
                });
            }
        }
        annotations
    }

    /// By class.
    pub fn pressure(&self, line: u32) -> Option<[usize; 2]> {
        Some(self.sets(line)?.pressure)
    }

    /// A line's sets in full, which the columns may have no room for.
    pub fn describe(&self, line: u32) -> Option<String> {
        let [live_in, live_out] = self.live(line)?;
        let demand = self.sets(line)?.demand.as_ref().map(|demand| format!("; {demand}")).unwrap_or_default();
        Some(format!("Line {line}: live in {{{live_in}}}, live out {{{live_out}}}{demand}"))
    }

    /// The names of what is live into a line, and out of it.
    pub fn live(&self, line: u32) -> Option<[String; 2]> {
        let LineSets { function, live, .. } = self.sets(line)?;
        let name = |value: VariableId| self.names[*function][value].as_str();
        Some(live.each_ref().map(|values| values.iter().map(name).collect::<Vec<_>>().join(" ")))
    }

    fn sets(&self, line: u32) -> Option<&LineSets> {
        Some(&self.lines[self.lines.binary_search_by_key(&line, |sets| sets.line).ok()?])
    }
}
