// Arguments on the stack, in calls, tail calls and variadic calls.
#include <stdarg.h>

typedef int int32 __attribute__((ext_vector_type(32)));

int spread(int32 first, int second, int third);
int print(int count, ...);

int passes_on_the_stack(int value, int other) { return spread(value, other, 7) + other; }

int tail_with_stack_arguments(int32 first, int second, int third) { return spread(first, third, second + 1); }

int variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  int sum = 0;
  for (int i = 0; i < count; i++) sum += va_arg(list, int);
  va_end(list);
  return print(2, sum, 1.5) + count;
}
