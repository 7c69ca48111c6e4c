//! The program's source files, opened beside what the compiler made of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::source::SourceContent;
use super::{Document, Input};
use crate::mir::{debug, is_library};
use crate::report::{SourceFile, SourceFiles};

/// Of the languages that LLVM, GCC and NVIDIA's compilers take.
const EXTENSIONS: &str = "c cc cpp cxx c++ cppm ixx h hh hpp hxx inc inl ipp tcc def cl cu cuh hip sycl m mm rs zig \
                          swift go d jl py mojo f for f77 f90 f95 f03 f08 adb ads ispc glsl comp vert frag hlsl \
                          metal slang odin nim cr";

impl Input {
    /// Whether its name is that of a program's source file. Beside another input, it is read as one.
    pub fn is_source(&self) -> bool {
        Self::is_source_name(&self.name)
    }

    pub fn is_source_name(name: &str) -> bool {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
    }
}

impl Document {
    /// With these as the program's source files, whatever they are called.
    pub fn with_sources(mut self, sources: Vec<Input>) -> Self {
        let files = sources.into_iter().map(|input| SourceFile::new(input.name, input.text));
        self.source_files = Arc::new(SourceFiles(files.collect()));
        self
    }

    /// The paths that the debug info of the only or second input names, without those of libraries.
    pub fn source_paths(&self) -> Vec<String> {
        let paths = match &self.after.content {
            SourceContent::Mir(session) => debug::source_paths(session.module.ir().text()),
            SourceContent::Trace(shown) => debug::source_paths(shown.config.ir.text()),
            SourceContent::Assembly(assembly) => assembly.source_paths(),
            SourceContent::Totals(_) => Vec::new(),
            SourceContent::Log(_) => (0..self.after.names.len())
                .flat_map(|at| debug::commented_paths(self.after.text(at)))
                .collect(),
        };
        let own = paths.iter().filter(|path| !is_library(path)).map(ToString::to_string);
        own.collect::<BTreeSet<_>>().into_iter().collect()
    }
}
