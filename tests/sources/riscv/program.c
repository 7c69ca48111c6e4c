// A whole program without a C library, so that it runs on RV32 too. It prints a digest of all that it computes.
#include <stdarg.h>

#include "crowded.c"
#ifdef __riscv_vector
#include "vectors.c"
#endif

#define APART __attribute__((noinline))

static unsigned long digest = 1;
static _Alignas(16) long data[160];

APART long observe(long value) {
  volatile unsigned long below[64];
  digest = (digest ^ value) * 0x9e3779b1 + (digest >> 13);
  for (int i = 0; i < 64; i++) below[i] = digest;
  return below[value & 63];
}

APART long observe_twelve(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l) {
  return observe(a + b - c + (d ^ e) - f + g - h) + observe(i) + observe(j) + observe(k) + observe(l);
}

APART long observe_list(int count, ...) {
  va_list list;
  va_start(list, count);
  for (int i = 0; i < count; i++) observe(va_arg(list, long));
  va_end(list);
  return observe(count);
}

APART void exchange(long *words, long count, long alignment) {
  observe((unsigned long)words & (alignment - 1));
  for (long i = 0; i < count; i++) words[i] = observe(words[i]);
}

APART static long aligned_and_dynamic(long count) {
  _Alignas(64) long fixed[2] = {data[0], count};
  long cells[(count & 3) + 1];
  cells[0] = observe_list(10, 1L, 2L, 3L, 4L, 5L, 6L, 7L, count, fixed[0], data[1]);
  exchange(fixed, 2, 64), exchange(cells, 1, 16);
  return fixed[1] - cells[0];
}

APART static long many_pages(void) {
  long cells[9000];
  cells[0] = data[0], cells[8999] = data[1];
  exchange(cells, 1, sizeof(long)), exchange(cells + 8999, 1, sizeof(long));
  return cells[0] ^ cells[8999];
}

void *memset(void *to, int byte, __SIZE_TYPE__ count) {
  while (count--) ((volatile char *)to)[count] = byte;
  return to;
}

#ifdef __riscv_32e
#define NUMBER "t0"
#else
#define NUMBER "a7"
#endif

static void call_kernel(long number, long first, void *second, long third) {
  register long call __asm__(NUMBER) = number, a0 __asm__("a0") = first, a2 __asm__("a2") = third;
  register void *a1 __asm__("a1") = second;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(call) : "memory");
}

void _start(void) {
  enum { WRITE = 64, EXIT = 93 };
  static long (*volatile simple[])(long *) = {
      sized_251, sized_255, sized_316, sized_318, sized_507, sized_560, sized_571, sized_700, sized_827, sized_1100,
#ifdef __riscv_vector
      one_vector, tuples, far_vectors,
#endif
  };
  for (int i = 0; i < 160; i++) data[i] = observe(i);
  for (unsigned i = 0; i < sizeof simple / sizeof *simple; i++) observe(simple[i](data));
  observe(crowded(data, 2)), observe(page_aligned(data, 1)), observe(aligned_and_dynamic(data[2])), observe(many_pages());
#ifdef __riscv_vector
  observe(groups_and_locals(data, 3)), observe(vectors_and_alloca(data, 2)), observe(vectors_and_aligned(data, 4));
  observe(vectors_and_arguments(data, 1, 2, 3, 4, 5, 6, 7, 8, 9));
  vint64m1_t kept = LOAD(m1, 0);
  observe(saves_vectors(data) + saves_some_vectors(data));
  STORE(m1, 2, kept);
#endif
  for (int i = 0; i < 160; i++) observe(data[i]);
  char text[9];
  for (int i = 0; i < 8; i++) text[i] = 'a' + (digest >> 4 * i & 15);
  text[8] = '\n';
  call_kernel(WRITE, 1, text, 9), call_kernel(EXIT, 0, 0, 0);
}
