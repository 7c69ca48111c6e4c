//! `allocate`.
