define amdgpu_kernel void @lookup(ptr addrspace(1) %out, i32 %put, i32 %get, i32 %v) {
  %table = alloca [6 x i32], align 4, addrspace(5)
  %last = alloca i32, align 4, addrspace(5)
  store volatile i32 %v, ptr addrspace(5) %table
  store volatile i32 %get, ptr addrspace(5) %last
  %w = getelementptr [6 x i32], ptr addrspace(5) %table, i32 0, i32 %put
  store volatile i32 %v, ptr addrspace(5) %w
  %i = load volatile i32, ptr addrspace(5) %last
  %r = getelementptr [6 x i32], ptr addrspace(5) %table, i32 0, i32 %i
  %x = load volatile i32, ptr addrspace(5) %r
  store i32 %x, ptr addrspace(1) %out
  ret void
}
