// Frames with vector slots. The functions follow the rules of ../runs/callees.h.
#include <riscv_vector.h>

#include "../runs/callees.h"

#define LOAD(group, at) __riscv_vle64_v_i64##group((const int64_t *)data + (at), 2)
#define STORE(group, at, value) __riscv_vse64_v_i64##group((int64_t *)data + (at), value, 2)

long one_vector(long *data) {
  vint64m1_t kept = LOAD(m1, 0);
  long seen = observe(data[2]);
  STORE(m1, 4, kept);
  return seen;
}

long groups_and_locals(long *data, long x) {
  vint64m1_t one = LOAD(m1, 0);
  vint64m2_t two = LOAD(m2, 2);
  vint64m8_t eight = LOAD(m8, 4);
  long words[5] = {x, data[9]};
  exchange(words, 2, sizeof(long));
  STORE(m1, 10, one), STORE(m2, 12, two), STORE(m8, 14, eight);
  return words[1] + x;
}

long tuples(long *data) {
  vint64m1x7_t seven = __riscv_vlseg7e64_v_i64m1x7((const int64_t *)data, 2);
  vint64m2x3_t three = __riscv_vlseg3e64_v_i64m2x3((const int64_t *)data + 14, 2);
  long seen = observe(1);
  __riscv_vsseg7e64_v_i64m1x7((int64_t *)data + 20, seven, 2);
  __riscv_vsseg3e64_v_i64m2x3((int64_t *)data + 40, three, 2);
  return seen;
}

long vectors_and_arguments(long *data, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  vint64m4_t kept = LOAD(m4, 0);
  long seen = observe_twelve(j, i, h, g, f, e, d, c, b, 1, 2, 3);
  STORE(m4, 2, kept);
  return seen + j;
}

long vectors_and_alloca(long *data, long count) {
  vint64m2_t kept = LOAD(m2, 0);
  long cells[(count & 3) + 1];
  cells[0] = count;
  exchange(cells, 1, 16);
  STORE(m2, 2, kept);
  return cells[0];
}

long vectors_and_aligned(long *data, long x) {
  vint64m2_t kept = LOAD(m2, 0);
  _Alignas(64) long words[3] = {x, data[9]};
  exchange(words, 2, 64);
  STORE(m2, 2, kept);
  return observe_twelve(1, 2, 3, 4, 5, 6, 7, 8, words[0], words[1], x, 9) + x;
}

long far_vectors(long *data) {
  vint64m1_t kept = LOAD(m1, 0);
  long far[700];
  far[0] = data[3];
  exchange(far, 1, sizeof(long));
  STORE(m1, 2, kept);
  return far[0] + __riscv_vmv_x_s_i64m1_i64(kept);
}

__attribute__((riscv_vector_cc)) long saves_vectors(long *data) { return observe(data[0]) + 1; }

__attribute__((riscv_vector_cc)) long saves_some_vectors(long *data) {
  __asm__ volatile("" ::: "v1", "v2", "v3", "v5", "v24", "v25", "v26", "v27");
  return data[1];
}
