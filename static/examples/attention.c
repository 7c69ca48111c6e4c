// Attention on an AMD GPU, one query for each thread. attention.s is from
//   clang -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -S -gline-tables-only attention.c
#define D 48
typedef __attribute__((address_space(1))) float *floats;

__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(256, 256), amdgpu_waves_per_eu(16)))
void attend(floats Q, floats K, floats V, floats O, int n, float scale) {
  int row = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
  float q[D], acc[D];
  #pragma unroll
  for (int d = 0; d < D; d++) {
    q[d] = Q[row * D + d] * scale;
    acc[d] = 0.f;
  }
  float top = -1e30f, total = 0.f;
  for (int j = 0; j < n; j++) {
    float score = 0.f;
    #pragma unroll
    for (int d = 0; d < D; d++)
      score += q[d] * K[j * D + d];
    float next = __builtin_fmaxf(top, score);
    float fade = __builtin_amdgcn_exp2f(top - next);
    float p = __builtin_amdgcn_exp2f(score - next);
    total = total * fade + p;
    top = next;
    #pragma unroll
    for (int d = 0; d < D; d++)
      acc[d] = acc[d] * fade + p * V[j * D + d];
  }
  #pragma unroll
  for (int d = 0; d < D; d++)
    O[row * D + d] = acc[d] * __builtin_amdgcn_rcpf(total);
}
