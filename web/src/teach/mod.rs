//! The teaching language, its allocators and the lessons.

use crate::Page;

pub fn install(_page: Page) {}
