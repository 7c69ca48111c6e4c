/* Functions whose frames differ in shape. */
#include <stdarg.h>

void use(void *);
int next(int);
long many(long, long, long, long, long, long, long, long, long, long, long);
double scale(double);
typedef float quad __attribute__((vector_size(16)));
struct record { long field[9]; };
void take(struct record);

int leaf(int a, int b) { return a * b + 1; }

int leaf_with_locals(int i) {
  volatile int table[8] = {0};
  return table[i & 7];
}

int sum(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  int total = 0;
  while (count--) total += next(va_arg(arguments, int));
  va_end(arguments);
  return total;
}

int variable_length(int n) {
  int fixed[4], buffer[n];
  use(fixed);
  use(buffer);
  return buffer[0] + fixed[1] + many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, n);
}

int variable_length_and_large(int n) {
  int fixed[400], buffer[n];
  volatile int near = n;
  use(fixed);
  use(buffer);
  return buffer[0] + fixed[1] + near;
}

int over_aligned(int n) {
  _Alignas(64) int line[16];
  use(line);
  return line[3] + n;
}

int over_aligned_and_variable(int n) {
  _Alignas(128) int line[16];
  char buffer[n];
  use(line);
  use(buffer);
  return line[3];
}

long stack_arguments(long a, long b, long c, long d, long e, long f, long g, long h, long i, char j) {
  return many(i, j, a, b, c, d, e, f, g, h, i) + a + j;
}

long tail_call(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k) {
  next(a);
  return many(k, j, a, b, c, d, e, f, g, h, i);
}

int early_exit(int *p, int n) {
  if (!p) return 0;
  return next(n) + next(*p);
}

int large(int i) {
  volatile char first = i;
  char buffer[5000];
  volatile short last = i;
  use(buffer);
  return buffer[4500] + first + last;
}

int huge(int i) {
  volatile long first = i;
  char buffer[70000];
  volatile quad last = {i};
  use(buffer);
  return buffer[69999] + first + last[0];
}

int vast_leaf(int i) {
  volatile char first[3], buffer[20000000], last[3];
  first[1] = last[2] = buffer[i] = i;
  return first[0] + buffer[17000000] + last[0];
}

double floats_across_calls(double a, double b, double c) { return scale(a) * b + scale(b) * c + scale(c) * a; }

quad vectors_across_calls(quad a, quad b) {
  next(0);
  return a * b;
}

void by_value(struct record r) {
  r.field[2] = next(1);
  take(r);
}

void *frame_address(void) { return __builtin_frame_address(0); }
void *return_address(void) { return __builtin_return_address(0); }

_Noreturn void stop(void);
void never_returns(int n) {
  next(n);
  next(n);
  stop();
}

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15)
#define LOAD(i) long v##i = p[i];
#define ADD(i) total += v##i * next(i);

long far_spills(volatile long *p) {
  long total = 0;
  char buffer[40000];
  EACH(LOAD)
  use(buffer);
  EACH(ADD)
  return total;
}

long far_arguments(long a, long b, long c, long d, long e, long f, long g, long h, volatile long *p, char j) {
  long total = j;
  volatile char buffer[40000];
  EACH(LOAD)
  buffer[a] = 1;
  EACH(ADD)
  return total + j;
}
