#include <riscv_vector.h>

float opacity(void);

void blend(float *out, const float *front, const float *back, size_t count) {
  vfloat32m2_t near = __riscv_vle32_v_f32m2(front, count), far = __riscv_vle32_v_f32m2(back, count);
  __riscv_vse32_v_f32m2(out, __riscv_vfmacc_vf_f32m2(far, opacity(), near, count), count);
}
