//! AMDGPU.

pub struct AmdgpuBackend;

impl crate::allocate::Backend for AmdgpuBackend {}
