/* Other calling conventions, and far slots while every register is busy. */
void use(void *);
int next(int);
typedef float quad __attribute__((vector_size(16)));

__attribute__((preserve_most)) int keeps_most(int a) { return next(a) + next(a + 1); }
__attribute__((preserve_all)) int keeps_all(int a) { return next(a) + next(a + 1); }
__attribute__((preserve_none)) int keeps_none(int a) { return next(a) + next(a + 1); }

__attribute__((aarch64_vector_pcs)) quad keeps_vectors(quad a) {
  next(1);
  return a;
}

__thread int counter;
int thread_local_value(void) { return counter; }

int saves_everything(void) {
  __builtin_unwind_init();
  return next(1);
}

void variadic(int, ...);
#define TEN a, a, a, a, a, a, a, a, a, a

void large_call(long a) {
  int local;
  use(&local);
  variadic(1, TEN, TEN, TEN, TEN, TEN);
}

void realigned_late(int wanted) {
  if (wanted) {
    _Alignas(32) char buffer[32];
    use(buffer);
  }
}

#define SIX(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5)
#define EACH(F) SIX(F, 1) SIX(F, 2) SIX(F, 3) SIX(F, 4) SIX(F, 5) SIX(F, 6)
#define LOAD(i) long v##i = p[i];
#define STORE(i) p[i] = v##i;

void emergency(volatile long *p, int n) {
  volatile char far;
  volatile char buffer[9000];
  buffer[n] = 1;
  EACH(LOAD)
  far = 1;
  EACH(STORE)
}
