// Overruns a small stack with each kind of frame, then forges a return address, and prints what became of it.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, GUARD = 2 * PAGE, BELOW = 64 * PAGE, STACK = 2 * PAGE };
static char *memory, *volatile escaped, *volatile fault;
static sigjmp_buf stopped;
static volatile long dynamic_bytes = 50000;

static void stop(int number, siginfo_t *info, void *context) {
  fault = info->si_addr;
  siglongjmp(stopped, 1);
}

static __attribute__((noinline)) long use(char *array, long bytes) {
  escaped = array;
  array[0] = 1;
  return escaped[0] + bytes;
}

#define FRAME(name, declaration) \
  static __attribute__((noinline)) long name(void) { declaration; return use(array, sizeof array) + 1; }
FRAME(unrolled, char array[19000])
FRAME(looped, char array[100000])
FRAME(realigned, _Alignas(256) char array[60000])
FRAME(dynamic, char array[dynamic_bytes])

static void overrun(const char *name, long (*function)(void)) {
  static ucontext_t here, there;
  printf("%s gives %ld, ", name, function());
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = memory + BELOW + GUARD, .ss_size = STACK};
  there.uc_link = &here;
  makecontext(&there, (void (*)(void))function, 0);
  if (!sigsetjmp(stopped, 1)) {
    swapcontext(&here, &there);
    puts("and skips the guard");
  } else {
    puts(fault >= memory + BELOW && fault < memory + BELOW + GUARD ? "and meets the guard" : "and crashes");
  }
}

static void elsewhere(void) { siglongjmp(stopped, 2); }

static __attribute__((noinline)) void forge(void) {
  char array[1];
  use(array, 1);
  ((void *volatile *)__builtin_frame_address(0))[1] = elsewhere;
}

int main(void) {
  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  struct sigaction action = {.sa_sigaction = stop, .sa_flags = SA_ONSTACK | SA_SIGINFO};
  sigaction(SIGSEGV, &action, 0), sigaction(SIGILL, &action, 0);
  memory = mmap(0, BELOW + GUARD + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + BELOW, GUARD, PROT_NONE);
  overrun("unrolled", unrolled), overrun("looped", looped);
  overrun("realigned", realigned), overrun("dynamic", dynamic);
  // A signature has few bits, so now and then a forgery passes. Each depth of the stack is another try.
  int caught = 0;
  for (volatile int depth = 1; depth <= 8; depth++) {
    escaped = __builtin_alloca(16 * depth);
    switch (sigsetjmp(stopped, 1)) {
      case 0: forge(); break;
      case 1: caught = 1;
    }
  }
  puts(caught ? "a forged return is caught" : "a forged return passes");
}
