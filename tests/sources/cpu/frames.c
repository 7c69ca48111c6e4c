// Spills in frames of every shape: large, realigned, sized at run time, and with arguments on the stack.

typedef float vector __attribute__((vector_size(16)));
void tick(void);
long get(long);
void fill(char *);
long many(long, long, long, long, long, long, long, long, long, long);

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define ALL(X) TEN(X, 1) TEN(X, 2) TEN(X, 3)
#define LOAD(i) __auto_type a##i = p[i];
#define CALL(i) p[i] = a##i + get(a##i);
#define SCALE(i) p[i] = a##i * p[i + 1];

long large(volatile long *p, int n) {
  char bytes[70000];
  ALL(LOAD)
  fill(bytes);
  for (int i = 0; i < n; i++) { ALL(CALL) }
  return bytes[n];
}

long realigned(volatile long *p, int n) {
  char bytes[n], line[64] __attribute__((aligned(64)));
  ALL(LOAD)
  fill(bytes);
  fill(line);
  if (n > 3) { ALL(CALL) }
  return bytes[1];
}

void reals(volatile double *p, int n) {
  TEN(LOAD, 1) TEN(LOAD, 2)
  while (n--) { tick(); TEN(SCALE, 1) TEN(SCALE, 2) }
}

void vectors(volatile vector *p, int n) {
  LOAD(0) LOAD(1) LOAD(2)
  while (n--) { tick(); SCALE(0) SCALE(1) SCALE(2) }
}

long table(volatile long *p, int n) {
  ALL(LOAD)
  for (;;) {
    switch (get(n)) {
    case 0: CALL(10) CALL(20) break;
    case 1: CALL(11) CALL(30) break;
    case 2: CALL(12) CALL(39) break;
    case 3: many(a13, a14, a15, a16, a17, a18, a19, a21, a22, a23); break;
    case 4: CALL(24) CALL(25) break;
    default: ALL(CALL) return 1;
    }
  }
}
