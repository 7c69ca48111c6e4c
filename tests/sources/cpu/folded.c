// Every kind of operation on values that a call has just sent to the stack, so that an allocator folds, commutes
// and makes again whatever it can.

void interrupt(void);
void keep(const void *);

#define EIGHT(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7)
#define LOAD(n) type a##n = in[n], b##n = in[n + 8];
#define STORE(n) out[n] = a##n, out[n + 8] = b##n;
#define STEP(n) a##n = step(a##n, b##n, fresh); fresh = step(fresh, a##n, b##n); b##n = step(in[n], fresh, b##n); interrupt();

#define OPERATION(name, T, expression)                                                        \
  static inline __attribute__((always_inline)) T name##_step(T x, T y, T z) { return expression; } \
  void name(const T *in, T *out, int trips) {                                                 \
    typedef T type;                                                                           \
    T (*const step)(T, T, T) = name##_step;                                                   \
    EIGHT(LOAD)                                                                               \
    for (int trip = 0; trip < trips; trip++) {                                                \
      T fresh = in[trip];                                                                     \
      EIGHT(STEP)                                                                             \
    }                                                                                         \
    EIGHT(STORE)                                                                              \
  }

#define INTEGERS(name, T)                                          \
  OPERATION(name##_sums, T, (x + y) ^ (z - 3))                     \
  OPERATION(name##_products, T, x * y + z / (y | 1))               \
  OPERATION(name##_choices, T, x < y ? z : y ? x >> 3 : -z)        \
  OPERATION(name##_bits, T, (x & y ? x << (z & 7) : ~y) | (z == 0))

INTEGERS(byte, unsigned char)
INTEGERS(half, short)
INTEGERS(word, int)
INTEGERS(wide, unsigned long)

#define REALS(name, T)                                     \
  OPERATION(name##_fused, T, x * y + z)                    \
  OPERATION(name##_constants, T, (x + 0) * 3 - z / y)      \
  OPERATION(name##_choices, T, x < 0 ? z : x >= y ? -y : 1)

REALS(single, float)
REALS(double_, double)
REALS(extended, long double)
OPERATION(converted, double, (float)x + (int)y + (double)(long)z)

#define SHUFFLE __builtin_shufflevector
#define VECTORS(name, bytes)                                                                          \
  typedef float name##_floats __attribute__((vector_size(bytes)));                                    \
  typedef int name##_ints __attribute__((vector_size(bytes)));                                        \
  OPERATION(name##_fused, name##_floats, x * y + z * 5.0f)                                            \
  OPERATION(name##_compared, name##_floats, (name##_floats)((x < y) & (name##_ints)z | (z > 0) & 7))  \
  OPERATION(name##_logic, name##_ints, (x & y | ~z) + (x > z) * 9)

VECTORS(small, 16)
VECTORS(large, 64)
typedef double pair __attribute__((vector_size(16)));
OPERATION(blended, small_floats, SHUFFLE(x, y, 0, 5, 2, 7) + SHUFFLE(z, y, 4, 1, 2, 3))
OPERATION(inserted, small_floats, SHUFFLE(x, y, 0, 6, 2, 3) - SHUFFLE(z, y, 6, 7, 2, 3))
OPERATION(halves, pair, SHUFFLE(x, y, 0, 2) * SHUFFLE(y, z, 1, 3) + SHUFFLE(x, z, 2, 1))

// The last of these arrive on the stack, and are loaded from there again.
long arguments(long a, long b, long c, long d, long e, long f, long g, long h, int i, char j, long k, long l) {
  char buffer[16];
  long sum = 0;
  while (a-- > 0) {
    keep(buffer);
    sum += (b ^ g) * (c - h) + (d & i) + (e | j) + (f < k ? l : sum);
    b += sum, c ^= b, d -= c, e *= d, f += e;
    keep("text");
  }
  return sum;
}
