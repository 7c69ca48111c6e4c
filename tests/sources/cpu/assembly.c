// Inline assembly with several operands in the frame, some of them far, and a function that is nothing else.

int operands(int at) {
  volatile char low[5000], high[5000];
  int first = at, second = 2, third;
  low[at] = high[at];
  __asm__ volatile("" : "+m"(first), "+m"(second), "=m"(third) : "m"(low[4999]), "m"(high[4999]), "r"(at));
  return first + second + third;
}

__attribute__((naked)) void naked(void) { __asm__("nop"); }
