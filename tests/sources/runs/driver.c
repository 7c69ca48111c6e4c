// Calls `subject` with seeded registers, stack and data, and prints a line for each run with
// all that its caller and callees can see. The argument says what it returns: long, double or pair.
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

#include "callees.h"

typedef unsigned long Word;
enum { RUNS = 24, STACK_WORDS = 16384, ARGUMENT_WORDS = 16, CALLER_WORDS = 64 };

Word own_stack;
static _Alignas(4096) Word stack[STACK_WORDS];
static long data[64];
static Word state, calls;
static jmp_buf thrown;
static struct _Unwind_Exception exception;

void enter(void);
extern char returned[];

// Each has `registers`, `enter`, and the few steps below that depend on the machine.
#if defined(__aarch64__)
#include "aarch64.h"
#elif defined(__x86_64__)
#include "x86.h"
#elif defined(__riscv)
#include "riscv.h"
#endif

enum { RETURNED = 1, THREW };
void leave(void) { longjmp(thrown, RETURNED); }

static Word mix(Word hash, Word value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15 + 1;
  return hash ^ hash >> 29;
}

static Word noise(void) { return state = mix(state, 1); }

static Word bits(double value) {
  Word word;
  memcpy(&word, &value, 8);
  return word;
}

static Word digest(const void *words, int count) {
  Word hash = 0;
  for (int i = 0; i < count; i++) hash = mix(hash, ((const Word *)words)[i]);
  return hash;
}

// Of the words whose bits are set in `chosen`.
static Word digest_of(const Word *words, Word chosen) {
  Word hash = 0;
  for (; chosen; chosen &= chosen - 1) hash = mix(hash, words[__builtin_ctzl(chosen)]);
  return hash;
}

// Destroys all that a callee may: the stack below it, the flags, and the registers that are not saved.
long observe(long value) {
  volatile Word below[64];
  for (int i = 0; i < 64; i++) below[i] = ~state;
  calls = mix(mix(calls, value), (Word)__builtin_frame_address(0) & 15);
  return scramble(noise());
}

double observe_double(double value) { return observe(bits(value)) % 1000 / 8.0; }

long observe_twelve(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l) {
  return observe(digest((long[]){a, b, c, d, e, f, g, h, i, j, k, l}, 12));
}

long observe_record(Record record, int tag) { return observe(mix(digest(&record, 6), tag)); }

long observe_list(int count, ...) {
  va_list list;
  va_start(list, count);
  for (int i = 0; i < count; i++) {
    calls = mix(calls, va_arg(list, long));
    calls = mix(calls, bits(va_arg(list, double)));
  }
  va_end(list);
  return observe(count);
}

void exchange(long *words, long count, long alignment) {
  calls = mix(calls, digest(words, count));
  for (long i = 0; i < count; i++) words[i] = noise();
  observe((Word)words % alignment);
}

// Ends the unwinding at `enter`, with the registers that a handler there would get.
static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                struct _Unwind_Exception *object, struct _Unwind_Context *context, void *unused) {
  if (_Unwind_GetIP(context) != (Word)returned) return _URC_NO_REASON;
  recover(context);
  registers.sp = _Unwind_GetCFA(context);
  longjmp(thrown, THREW);
}

long may_throw(long value) {
  Word result = observe(value);
  if (result % 3) return result;
  _Unwind_ForcedUnwind(&exception, stop, 0);
  __builtin_trap();
}

// Just enough of a C++ runtime. MIR has no call-site tables, so the tests write this one.
typedef struct { Word begin, end, pad; } CallSite;
extern const CallSite __start_call_sites[] __attribute__((weak)), __stop_call_sites[] __attribute__((weak));

_Unwind_Reason_Code personality(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                struct _Unwind_Exception *object, struct _Unwind_Context *context) {
  Word address = _Unwind_GetIP(context) - 1;
  for (const CallSite *site = __start_call_sites; site != __stop_call_sites; site++) {
    if (address < site->begin || address >= site->end) continue;
    _Unwind_SetGR(context, __builtin_eh_return_data_regno(0), (Word)object);
    _Unwind_SetGR(context, __builtin_eh_return_data_regno(1), noise() & 1);
    _Unwind_SetIP(context, site->pad);
    return _URC_INSTALL_CONTEXT;
  }
  return _URC_CONTINUE_UNWIND;
}

const void *_ZTIi[2];
void *__cxa_begin_catch(void *object) { return observe(object == &exception), data; }
void __cxa_end_catch(void) { observe(0); }
void __clang_call_terminate(void *object) { __builtin_trap(); }

static void on_signal(int number) {
  printf(number == SIGVTALRM ? "does not end\n" : "signal %d\n", number);
  fflush(stdout);
  _exit(0);
}

static void run(int seed, const char *result_type) {
  Word *arguments = stack + STACK_WORDS - CALLER_WORDS - ARGUMENT_WORDS;
  state = seed, calls = 0;
  for (int i = 0; i < STACK_WORDS; i++) stack[i] = state + i;
  for (int i = 0; i < ARGUMENT_WORDS; i++) arguments[i] = noise();
  for (int i = 0; i < 64; i++) data[i] = noise();
  for (int i = 0; i < GENERAL_REGISTERS; i++) registers.x[i] = noise();
  for (int i = 0; i < 16; i++) registers.d[i] = bits(noise() % 4096 / 4.0);
  pass(data), registers.sp = (Word)arguments;
  own_stack = (Word)__builtin_frame_address(0) - 4096;
  int end = setjmp(thrown);
  if (!end) enter();
  Word result = digest(registers.x, strcmp(result_type, "pair") ? 1 : 2);
  if (!strcmp(result_type, "double")) result = registers.d[0];
  printf("seed=%d threw=%d result=%lx calls=%lx data=%lx saved=%lx saved-floats=%lx sp=%ld caller's-frame=%lx\n", seed,
         end == THREW, end == THREW ? 0 : result, calls, digest(data, 64), digest_of(registers.x, SAVED),
         digest_of(registers.d, SAVED_FLOATS), registers.sp - (Word)arguments, digest(arguments + ARGUMENT_WORDS, CALLER_WORDS));
}

int main(int count, char **words) {
  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGFPE, SIGVTALRM};
  for (int i = 0; i < 7; i++) sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, 0);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 1}, 0);
  for (int seed = 0; seed < RUNS; seed++) run(seed, words[1]);
  puts("done");
}
