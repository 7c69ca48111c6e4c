//! Support for testing the checker: functions to lower, faults to plant, and a second opinion.

pub mod functions;
pub mod mutants;
pub mod wave;
