// A whole program with frames of every kind. It prints a line for each.
#include <stdarg.h>

int printf(const char *, ...);
int snprintf(char *, unsigned long, const char *, ...);
void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));

#define APART __attribute__((noinline))
#define UNROLL _Pragma("unroll")
typedef double Wide __attribute__((vector_size(64)));
typedef struct { long word[9]; } Record;
typedef struct { int tag; char name[24]; } Named;

static unsigned long state = 1;

APART unsigned long noise(void) { return state = state * 6364136223846793005 + 1442695040888963407; }

APART void fill(void *bytes, long count, long alignment) {
  if ((long)bytes % alignment) printf("misaligned\n");
  for (long i = 0; i < count; i++) ((unsigned char *)bytes)[i] = noise() >> 56;
}

APART long in_the_red_zone(long x) {
  volatile long cells[7];
  for (int i = 0; i < 7; i++) cells[i] = x + i * i;
  return cells[x & 3] * cells[6];
}

APART long just_past_the_red_zone(long x) {
  volatile long cells[17];
  for (int i = 0; i < 17; i++) cells[i] = x ^ i;
  return cells[x & 15] + cells[16];
}

APART unsigned long crowded(int rounds) {
  unsigned long v[20];
  UNROLL for (int i = 0; i < 20; i++) v[i] = noise();
  while (rounds--) {
    unsigned long seen = noise();
    UNROLL for (int i = 0; i < 20; i++) v[i] = (v[i] ^ seen) + v[(i + 7) % 20] / 3;
  }
  UNROLL for (int i = 1; i < 20; i++) v[0] += v[i];
  return v[0];
}

APART unsigned narrow(unsigned char a, unsigned char b, unsigned short c) {
  unsigned char quotient = a / (b | 1), rest = a % (b | 1), high = c >> 8;
  return quotient + (noise() >> 60) * rest + (noise() >> 61) * high;
}

APART unsigned long nine(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

APART unsigned long pushes(long x) {
  int kept[3];
  fill(kept, sizeof kept, 4);
  unsigned long first = nine(x, 1, 2, 3, 4, 5, kept[0], x, (long)&kept[1] - (long)kept);
  return nine(first >> 9, 1, 2, 3, 4, 5, 6, 7, kept[2]) + nine(1, 2, 3, 4, 5, 6, 7, 8, x);
}

APART unsigned long by_value(Record record, double scale, long double extended) {
  return record.word[0] ^ record.word[8] ^ (long)(extended * (noise() >> 50) + extended * scale);
}

APART double variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count--) sum += va_arg(list, int) * 0.5, sum += va_arg(list, double);
  va_end(list);
  return sum;
}

APART double wide(double x) {
  Wide a = {x, 1, 2, 3, 4, 5, 6, 7}, b = a * a;
  for (int i = 0; i < 3; i++) a += b * (double)(noise() >> 60), b -= a;
  return a[0] + a[3] + b[5] + b[7];
}

APART unsigned long dynamic(int count) {
  _Alignas(64) unsigned char fixed[70];
  unsigned char grown[count];
  fill(fixed, 70, 64), fill(grown, count, 1);
  return nine(1, 2, 3, 4, 5, 6, fixed[69], grown[count - 1], count);
}

APART long pages(int at) {
  unsigned char few[9000];
  fill(few, sizeof few, 1);
  return few[at];
}

APART long many_pages(int at) {
  if (at < 0) return 0;
  _Alignas(32) unsigned char many[70000];
  fill(many, sizeof many, 32);
  return many[at];
}

APART long guarded(int x) {
  int taken = x;
  char small[3], large[40];
  Named named = {x};
  fill(&taken, 1, 4), fill(small, 3, 1);
  snprintf(large, sizeof large, "%d", taken), snprintf(named.name, sizeof named.name, "%s!", large);
  return small[x & 1] + named.name[1] + crowded(x & 3);
}

APART __attribute__((preserve_most)) long keeps_most(long x) { return noise() % 1000 + x; }

static int compare(const void *a, const void *b) { return *(const unsigned char *)a - *(const unsigned char *)b; }

APART long recursive(int depth) {
  if (depth == 0) return 1;
  unsigned char bytes[12];
  fill(bytes, 12, 1), qsort(bytes, 12, 1, compare);
  return bytes[depth] + recursive(depth - 1) + keeps_most(depth);
}

int main(int count, char **words) {
  Record record;
  fill(&record, sizeof record, 8);
  printf("%ld %ld\n", in_the_red_zone(count + 1), just_past_the_red_zone(count + 8));
  printf("%lx\n", crowded(count + 4));
  printf("%x\n", narrow(200 + count, 6 + count, 0x1234 * count));
  printf("%lx\n", pushes(count));
  printf("%lx\n", by_value(record, count * 1.5, count * 2.25L));
  printf("%g\n", variadic(9, 1, 1.0, 2, 2.0, 3, 3.0, 4, 4.0, 5, 5.0, 6, 6.0, 7, 7.0, 8, 8.0, count, 9.0));
  printf("%g\n", wide(count));
  printf("%lx\n", dynamic(count + 5000));
  printf("%ld\n", pages(count + 8000));
  printf("%ld\n", many_pages(count + 60000));
  printf("%lx\n", guarded(count));
  printf("%ld\n", recursive(count + 6));
}
