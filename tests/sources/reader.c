// What a MIR reader can trip over: a non-ASCII name, inline assembly with punctuation, a jump table,
// a constant pool, variadic arguments, a thread-local, and calls.
_Thread_local int depth;
int sum(int count, ...);

double échelle(int x, double y) {
  int cells[8];
  __asm__ volatile("/* \"a, (b\" ; %0 */" ::"r"(cells) : "memory");
  switch (x) {
  case 1: return échelle(3, y * 1.7);
  case 2: return sum(2, x, y);
  case 3: return échelle(7, y) + cells[x];
  case 4: return 77.25;
  case 5: return depth++;
  }
  return y;
}
