//! AMDGPU.

pub struct AmdgpuBudget;

impl crate::report::Budget for AmdgpuBudget {}
