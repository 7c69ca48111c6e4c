// Frames of every kind, for driver.c to run.
#include <stdarg.h>

#include "callees.h"

#define UNROLL _Pragma("unroll")
#define TWELVE long *data, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
typedef long long2 __attribute__((vector_size(16)));

long across_calls(long *data, long rounds) {
  long v[13];
  UNROLL for (int i = 0; i < 13; i++) v[i] = data[3 * i];
  for (long round = rounds & 3; round >= 0; round--) {
    long seen = observe(v[0]);
    UNROLL for (int i = 0; i < 13; i++) v[i] = v[i] * seen + v[(i + 5) % 13];
  }
  UNROLL for (int i = 0; i < 13; i++) data[3 * i] = v[i];
  return v[1];
}

double floating(long *data, double x, double y) {
  long2 kept = *(long2 *)(data + 2);
  double first = observe_double(x), second = observe_double(y + first);
  *(long2 *)(data + 4) = kept + (long)second;
  return x < y ? first * y : second - x;
}

long stack_arguments(TWELVE) {
  long seen = observe_twelve(l, k, j, i, h, g, f, e, d, c, b, data[0]);
  return seen + j - l * b;
}

long tail_with_stack_arguments(TWELVE) {
  data[1] = observe(i);
  return observe_twelve(b, c, d, e, f, g, h, data[0], l, i, j, k);
}

long tail_or_early_return(long *data, long x) {
  if (x & 1) return data[2];
  return observe(observe(x) + x);
}

long tail_through_pointer(long *data, long x) {
  long (*volatile callee)(long) = observe;
  return callee(data[x & 7]);
}

// Apple passes these arguments otherwise than the driver does.
#ifndef __APPLE__
long variadic(long *data, long count, ...) {
  va_list list;
  va_start(list, count);
  long sum = 0;
  for (long i = count & 7; i < 10; i++) sum = 3 * sum + va_arg(list, long) + (long)va_arg(list, double);
  va_end(list);
  return observe(sum) + data[0];
}

long calls_variadic(long *data, long a, double x) {
  return observe_list(9, a, x, data[0], 1.0, data[1], x, 3L, 2.0, a, x, data[2], x, 5L, x, a, 4.0, data[3], -x) + a;
}
#endif

long by_value(long *data, int tag) { return observe_record(*(Record *)data, tag) + tag; }

long dynamic(long *data, long count) {
  long fixed[2] = {data[0], count}, words = (count & 7) + 1, *cells = __builtin_alloca(8 * words);
  _Pragma("clang loop vectorize(disable)") for (long i = 0; i < words; i++) cells[i] = data[i] + i;
  exchange(cells, words, 16), exchange(fixed, 2, 8);
  return observe_twelve(1, 2, 3, 4, 5, 6, 7, 8, fixed[0], cells[0], count, 9) + cells[words - 1] + fixed[1];
}

long over_aligned(TWELVE) {
  _Alignas(128) long cells[3] = {b, k, data[0]};
  exchange(cells, 3, 128);
  return cells[c & 1] + l;
}

long aligned_and_dynamic(long *data, long count) {
  _Alignas(64) long fixed[2] = {data[0], count};
  long cells[(count & 3) + 1];
  cells[0] = data[1];
  exchange(fixed, 2, 64), exchange(cells, 1, 16);
  return fixed[1] - cells[0];
}

long far_locals(long *data, long x) {
  long near[2] = {x, data[0]}, far[5000];
  far[0] = x, far[4999] = data[1];
  exchange(near, 2, 8), exchange(far, 1, 8), exchange(far + 4999, 1, 8);
  return near[1] + far[0] * far[4999];
}

long far_and_aligned(long *data, long x) {
  _Alignas(256) long far[1500];
  far[0] = x, far[1499] = data[1];
  exchange(far, 1, 256), exchange(far + 1499, 1, 8);
  return far[0] - far[1499];
}

Pair leaf(long *data, long x, int y) {
  volatile char byte = x;
  volatile short half = y;
  volatile int word = x >> 9;
  long inserted = (data[0] & ~0xff00L) | (x & 0xff) << 8;
  return (Pair){byte + half + inserted, x > y ? word : 0x123456789abcL};
}

long constrained(long *data, long x, long y) {
  long sum;
#ifdef __x86_64__
  __asm__("lea 1(%1), %0\n\txor %2, %0" : "=&r"(sum) : "r"(x), "m"(y) : "cc");
  __asm__("mov $7, %%r12\n\tadd %%r12, %0" : "+r"(y) : : "r12", "cc");
#elif defined(__riscv)
  __asm__("addi %0, %1, 1\n\txor %0, %0, %2" : "=&r"(sum) : "r"(x), "r"(y));
  __asm__("li s4, 7\n\tadd %0, %0, s4" : "+r"(y) : : "s4");
#else
  __asm__("add %0, %1, #1\n\teor %0, %0, %2" : "=&r"(sum) : "r"(x), "r"(y));
  __asm__("mov x20, #7\n\tadd %0, %0, x20" : "+r"(y) : : "x20");
#endif
  return sum * y + data[0];
}

long switched(long *data, long x) {
  switch (x & 7) {
    case 0: return observe(data[0]) + x;
    case 1: data[1] = x; break;
    case 2: data[2] = observe(x); break;
    case 3: return data[3];
    case 4: x = observe(4) ^ x; break;
  }
  return x + 1;
}
