// Frames that need stack probes, and uses of the return address.
void use(void *, ...);
extern __thread long counter;
typedef struct { long word[200]; } Large;

#define ARRAY(name, bytes, alignment) \
  void name(void) { _Alignas(alignment) char array[bytes]; use(array); }
ARRAY(unprobed, 1024, 16)
ARRAY(just_probed, 1040, 16)
ARRAY(one_page, 4096, 16)
ARRAY(four_pages, 18000, 16)
ARRAY(five_pages, 20480, 16)
ARRAY(vast, 20000000, 16)
ARRAY(aligned_small, 100, 64)
ARRAY(aligned_medium, 2000, 64)
ARRAY(aligned_large, 9000, 64)
ARRAY(page_aligned, 100, 8192)

int large_leaf(int at) {
  volatile char array[8000];
  array[at] = 1;
  return array[7];
}

int shrink_wrapped(int count, int *result) {
  if (count < 3) return 0;
  char array[30000];
  use(array, count);
  return *result;
}

void dynamic(int count) {
  char fixed[100], array[count];
  use(array, fixed);
}

void aligned_and_dynamic(int count) {
  _Alignas(32) char fixed[64];
  use(fixed, __builtin_alloca(count));
}

#define TEN(x) x, x, x, x, x, x, x, x, x, x
void many_arguments(long count) {
  char array[count];
  use(array, TEN(TEN(count)), TEN(TEN(count)));
}

void *return_address(int calls) {
  if (calls) use(0);
  return __builtin_return_address(0);
}

void indirect_tail_call(void (*callee)(int), int argument) {
  use(0);
  callee(argument);
}

long thread_local_sum(long step) { return counter += step; }
