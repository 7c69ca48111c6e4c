//! The teaching language, its allocators and its lessons, on small cases.

mod allocators;
mod books;
mod course;
mod grading;
mod grading_properties;
mod language;
mod lessons;
mod views;
