//! The pass timeline and the reports.

use crate::Page;

pub fn install(_page: Page) {}
