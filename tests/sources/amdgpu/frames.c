// Frames beyond spills: locals whose address is taken, stack arguments, dynamic and aligned
// allocations, tail calls, and registers that inline assembly overwrites.
#include "gpu.h"

#define NOINLINE __attribute__((noinline))
typedef struct { int word[24]; } Record;
typedef int int32 __attribute__((ext_vector_type(32)));

void consume(void *pointer, int value);
int combine(int32 first, int32 second, Record record);
int next(int value);

NOINLINE int leaf_locals(int i, int j) {
  volatile char bytes[7];
  volatile short halves[9];
  volatile int words[40];
  bytes[3] = i, halves[i] = j, words[j] = i, words[5] = j;
  return bytes[j] + halves[2] + words[i + 3] + (int)(unsigned long)&words[4];
}

NOINLINE int far_locals(int i, int j) {
  volatile int near[5], far[3000], beyond[8];
  near[i] = j, far[j] = i, far[2999] = j, beyond[1] = i, beyond[i] = 2;
  consume((void *)(i > j ? near : beyond), j);
  return near[1] + far[i] + beyond[3] + beyond[j];
}

NOINLINE int stack_arguments(int32 first, int32 second, Record record, int i) {
  record.word[i] += second[30];
  return combine(second, first, record) + first[i & 31] + record.word[2];
}

NOINLINE int aligned_arguments(int32 first, int32 second, int i) {
  __attribute__((aligned(128))) int buffer[20];
  consume(buffer, second[31]);
  return buffer[i] + second[7] + first[1];
}

NOINLINE int dynamic(int count, int i) {
  int fixed[3], *cells = __builtin_alloca(4 * count);
  consume(cells, i), consume(fixed, cells[i]);
  return cells[1] + fixed[2];
}

NOINLINE int tail(int value) { return next(next(value) + value); }

NOINLINE int overwrites(int value) {
  __asm__ volatile("" ::: "s34", "s35", "s48", "s49", "v40", "v41");
  return value + 1;
}

NOINLINE float divergent_calls(GLOBAL float *data, int count) {
  float v[30];
  UNROLL for (int i = 0; i < 30; i++) v[i] = data[i * count];
  for (int round = 0; round < count; round++) {
    if (v[0] > v[1]) v[2] += next(round);
    UNROLL for (int i = 0; i < 30; i++) v[i] = v[i] * v[(i + 7) % 30] + round;
  }
  float sum = 0;
  UNROLL for (int i = 0; i < 30; i++) sum += v[i];
  return sum;
}

KERNEL locals(GLOBAL int *out, int i) {
  volatile int small[4], large[1500], after[6];
  small[i] = 1, large[THREAD] = 2, after[2] = i, after[THREAD] = 3;
  out[THREAD] = small[THREAD] + large[i] + large[1400] + after[i] + after[4];
}

KERNEL calls(GLOBAL int *out, int i, int count) {
  int local[10];
  consume(local, i);
  consume(__builtin_alloca(count), local[i]);
  out[THREAD] = leaf_locals(i, THREAD) + far_locals(THREAD, i) + local[3];
}
