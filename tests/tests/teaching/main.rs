//! The teaching language, its allocators and its lessons, on small cases.

mod allocators;
mod books;
mod course;
mod language;
