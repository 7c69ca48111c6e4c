; Graphics entry points and the functions that they call, each with something in scratch memory.

declare amdgpu_gfx float @sample(float, i32 inreg)

define amdgpu_ps float @pixel(i32 inreg %base, i32 %index, float %value) {
  %table = alloca [40 x float], addrspace(5)
  %stored = getelementptr float, ptr addrspace(5) %table, i32 %index
  store volatile float %value, ptr addrspace(5) %stored
  %loaded = getelementptr float, ptr addrspace(5) %table, i32 %base
  %result = load volatile float, ptr addrspace(5) %loaded
  ret float %result
}

define amdgpu_vs float @vertex(ptr addrspace(4) inreg %constants, ptr addrspace(1) %data) #0 {
  %a = load volatile <16 x float>, ptr addrspace(1) %data
  %b = load volatile <16 x float>, ptr addrspace(1) %data
  %c = load volatile <16 x float>, ptr addrspace(1) %data
  store volatile <16 x float> %a, ptr addrspace(1) %data
  store volatile <16 x float> %b, ptr addrspace(1) %data
  store volatile <16 x float> %c, ptr addrspace(1) %data
  %result = load float, ptr addrspace(4) %constants
  ret float %result
}

define amdgpu_hs float @hull(<8 x i32> inreg %system, i32 inreg %table, i32 %index) {
  %cells = alloca [2000 x float], addrspace(5)
  %cell = getelementptr float, ptr addrspace(5) %cells, i32 %index
  %result = load volatile float, ptr addrspace(5) %cell
  ret float %result
}

define amdgpu_cs void @compute(ptr addrspace(1) inreg %out, i32 inreg %mode, float %value) #1 {
  %local = alloca float, addrspace(5)
  store volatile float %value, ptr addrspace(5) %local
  %result = call amdgpu_gfx float @filter(float %value, i32 inreg %mode)
  store float %result, ptr addrspace(1) %out
  ret void
}

define amdgpu_gfx float @filter(float %value, i32 inreg %mode) {
  %first = call amdgpu_gfx float @sample(float %value, i32 inreg %mode)
  %second = call amdgpu_gfx float @sample(float %first, i32 inreg 3)
  %sum = fadd float %second, %value
  ret float %sum
}

define amdgpu_gfx i32 @whole_wave(i32 %value) {
  %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %value, i32 0)
  %doubled = add i32 %filled, %filled
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %doubled)
  ret i32 %result
}

attributes #0 = { "amdgpu-num-vgpr"="32" }
attributes #1 = { "amdgpu-git-ptr-high"="0x1234" }
