//! AMDGPU.

pub struct AmdgpuSemantics;

impl crate::check::Semantics for AmdgpuSemantics {}
