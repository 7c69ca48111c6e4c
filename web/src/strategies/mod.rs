//! Picking and comparing historical strategies.

use crate::Page;

pub fn install(_page: Page) {}
