//! The verdict, its findings and the steppers.

use crate::Page;

pub fn install(_page: Page) {}
