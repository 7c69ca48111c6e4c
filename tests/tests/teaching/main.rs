//! The teaching language, its allocators and its lessons, on small cases.

mod allocators;
mod course;
mod language;
