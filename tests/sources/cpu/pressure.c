// More live values than a CPU has registers: in a loop with a call, in a nest, and around a switch.
int step(int);
void fill(int *);

#define EIGHT(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7)
#define EACH(f) EIGHT(f, 1) EIGHT(f, 2)
#define LOAD(n) int x##n = in[n];
#define MIX(n) sum = (sum ^ x##n) * 31;
#define STIR(n) x##n += sum >> (n % 8);

int across_calls(volatile int *in, int count) {
  int buffer[8], sum = 0;
  fill(buffer);
  EACH(LOAD)
  for (int i = 0; i < count; i++) {
    sum += step(sum) + buffer[i & 7];
    EACH(MIX)
  }
  return sum;
}

int nested(volatile int *in, int rows, int columns) {
  int sum = 0;
  EACH(LOAD)
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      sum = step(sum);
      EACH(MIX)
    }
    EACH(STIR)
  }
  return sum;
}

int dispatch(volatile int *in, const char *code) {
  int sum = 0;
  EACH(LOAD)
  for (;; code++) switch (*code) {
    case 0: return sum;
    case 1: sum = step(sum); break;
    case 2: EIGHT(MIX, 1) break;
    case 3: EIGHT(MIX, 2) break;
    case 4: EIGHT(STIR, 1) break;
    case 5: EIGHT(STIR, 2) break;
    case 6: sum = step(x10 + x27); break;
  }
}
