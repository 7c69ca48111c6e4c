//! Derives `types.d.ts` from the Rust types that the package takes and returns.

use std::collections::BTreeMap;

use spillscope_core::engine::{VerifiedLog, proof, report};
use spillscope_core::teach::interpret::Argument;
use spillscope_core::{Options, teach};
use ts_rs::{Config, TS, TypeVisitor};

use crate::allocate::Allocated;
use crate::lower::{Failure, LoweredFunction};

// `lower` puts this together, partly from getters, and options are read one by one.
#[derive(TS)]
#[expect(dead_code)]
struct Lowered<'a> {
    output: String,
    /// The functions that could not be lowered, which `output` has as they came.
    errors: Vec<Failure<'a>>,
    /// What was passed over or assumed. Worked out when first read.
    notes: Vec<String>,
    /// Worked out when first read.
    functions: Vec<LoweredFunction<'a>>,
}

#[derive(TS)]
#[ts(optional_fields)]
#[expect(dead_code)]
struct ReportOptions {
    #[ts(flatten)]
    settings: Options,
    /// An earlier build, to compare with.
    #[ts(type = "string | Uint8Array", optional)]
    before: Option<String>,
    /// The text of the program's source files, by name or path. They name values that debug info does not.
    #[ts(type = "Record<string, string>", optional)]
    sources: Option<String>,
    /// A profile from callgrind or `perf annotate`, for a disassembly of the same build.
    #[ts(type = "string | Uint8Array", optional)]
    profile: Option<String>,
    /// How often loops go round, each by its `key` or by its `file:line`.
    #[ts(type = "Record<string, number>", optional)]
    trips: Option<String>,
}

#[derive(TS)]
#[ts(optional_fields)]
#[expect(dead_code)]
struct AllocateFields {
    #[ts(flatten)]
    settings: teach::Options,
    /// Runs the lowered code of the first function on these.
    inputs: Option<Vec<Argument>>,
}

/// The declaration of each type that it visits, and of all that those name.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // A number or an array has no declaration.
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.by_name.insert(name.clone(), declaration.clone()) {
            Some(earlier) => assert_eq!(earlier, declaration, "two types are called `{name}`"),
            None => T::visit_dependencies(self),
        }
    }
}

fn derived() -> String {
    // The package returns every integer as a number.
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    all.visit::<Options>();
    all.visit::<Lowered>();
    all.visit::<proof::Verified>();
    all.visit::<VerifiedLog>();
    all.visit::<ReportOptions>();
    all.visit::<spillscope_core::engine::ReportWithTables>();
    all.visit::<Allocated>();
    all.visit::<teach::grading::GradeOptions>();
    all.visit::<teach::grading::Grade>();
    AllocateFields::visit_dependencies(&mut all);
    // A summary works this field out as it is serialized.
    all.visit::<report::Bases>();
    let summary = all.by_name.get_mut("Summary").expect("a report has one");
    *summary = summary.replacen("= {", "= { basis: Bases,", 1);
    let targets: Vec<String> = teach::machines().map(|machine| format!("{:?}", machine.name)).collect();
    let mut text = format!(
        "// Derived from the Rust types by `UPDATE=1 cargo test -p spillscope`.\n\n\
         export type AllocateOptions = Partial<{}> & {{ target?: {} }};\n",
        AllocateFields::inline(&all.config),
        targets.join(" | ")
    );
    for declaration in all.by_name.values() {
        text.extend(["\n", declaration]);
    }
    // Rust's links mean nothing in these comments.
    let text = text.replace("[`", "`").replace("`]", "`").replace("`None`", "`null`");
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn the_types_are_those_of_the_rust_code() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/types.d.ts");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, derived()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == derived();
    assert!(is_current, "{path} is out of date; run `UPDATE=1 cargo test -p spillscope`");
}
