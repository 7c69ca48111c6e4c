// Frames that are compiled, but not run.
void use(void *);
void stop(long, long, long, long, long, long, long) __attribute__((noreturn));
void seven(long, long, long, long, long, long, long);
void eight(long, long, long, long, long, long, double, double, double, double, double, double, double, double, double,
           long);
long next(long);

__attribute__((preserve_none)) long keeps_none(long a) { return next(a) + next(a + 1); }
__attribute__((noreturn)) void never_returns(long a) { seven(1, 2, 3, 4, 5, 6, a), stop(1, 2, 3, 4, 5, 6, a); }
void back_to_back(long a) { seven(1, 2, 3, 4, 5, 6, a), seven(1, 2, 3, 4, 5, 6, 7); }
void chosen_late(long a, double x, double y) { eight(1, 2, 3, 4, 5, 6, x, x, x, x, x, x, x, x, a ? x : y, a); }
long tail_from_stack(long a, long b, long c, long d, long e, long f, long (*g)(long)) { return next(a), g(b); }
void *frame_address(void) { return __builtin_frame_address(0); }
void *return_address(void) { return __builtin_return_address(0); }
long saves_everything(void) { return __builtin_unwind_init(), next(1); }
__attribute__((force_align_arg_pointer)) long forced(long a) { return next(a) + 1; }

__thread int counter;
int thread_local_value(void) { return counter; }

long two_addresses(long a) {
  long first = a, second;
  __asm__("mov %1, %%rbx\n\tmov %%rbx, %0" : "=m"(second) : "m"(first) : "rbx");
  return second;
}

void realigned_late(int wanted) {
  if (wanted) {
    _Alignas(32) char buffer[32];
    use(buffer);
  }
}
