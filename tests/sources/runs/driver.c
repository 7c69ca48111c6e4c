// Calls `subject` on AArch64 with seeded registers, stack and data, and prints a line for each run with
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
enum { RUNS = 24, STACK_WORDS = 16384, ARGUMENT_WORDS = 16, CALLER_WORDS = 64, DWARF_D0 = 64 };

// x0 to x29, a gap, sp, and d0 to d15.
struct { Word x[31], sp, d[16]; } registers;
Word own_stack;
static _Alignas(4096) Word stack[STACK_WORDS];
static long data[64];
static Word state, calls;
static jmp_buf thrown;
static struct _Unwind_Exception exception;

void enter(void);
extern char returned[];
#define EACH_X ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29\n"
#define EACH_D ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
__asm__(".text\n"
        "enter:\n"
        "  adrp x30, registers\n add x30, x30, :lo12:registers\n"
        "  ldr x0, [x30, 248]\n mov sp, x0\n"
        EACH_X "ldr x\\n, [x30, 8 * \\n]\n .endr\n"
        EACH_D "ldr d\\n, [x30, 256 + 8 * \\n]\n .endr\n"
        "  bl subject\n"
        "returned:\n"
        "  adrp x30, registers\n add x30, x30, :lo12:registers\n"
        EACH_X "str x\\n, [x30, 8 * \\n]\n .endr\n"
        EACH_D "str d\\n, [x30, 256 + 8 * \\n]\n .endr\n"
        "  mov x0, sp\n str x0, [x30, 248]\n"
        "  adrp x0, own_stack\n ldr x0, [x0, :lo12:own_stack]\n mov sp, x0\n"
        "  b leave\n"
        ".globl observe_and_pop\n"
        "observe_and_pop:\n"
        "  ldp x9, x10, [sp]\n ldp x11, x12, [sp, 16]\n"
        "  stp x9, x10, [sp, -48]!\n stp x11, x12, [sp, 16]\n str x30, [sp, 32]\n"
        "  bl observe_twelve\n"
        "  ldr x30, [sp, 32]\n add sp, sp, 80\n ret\n");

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

// Destroys all that a callee may: the stack below it, the flags, and the registers that are not saved.
long observe(long value) {
  volatile Word below[64];
  for (int i = 0; i < 64; i++) below[i] = ~state;
  calls = mix(mix(calls, value), (Word)__builtin_frame_address(0) & 15);
  register Word result __asm__("x0") = noise();
  __asm__ volatile(".irp n,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n ror x\\n, x0, \\n\n .endr\n"
                   ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n dup v\\n\\().2d, x1\n .endr\n"
                   ".irp n,8,9,10,11,12,13,14,15\n mov v\\n\\().d[1], x2\n .endr\n"
                   "cmp x3, x4"
                   : "+r"(result)
                   :
                   : "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                     "x16", "x17", "x18", "cc", "memory");
  return result;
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
  for (int i = 19; i < 30; i++) registers.x[i] = _Unwind_GetGR(context, i);
  for (int i = 8; i < 16; i++) registers.d[i] = _Unwind_GetGR(context, DWARF_D0 + i);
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
    _Unwind_SetGR(context, 0, (Word)object);
    _Unwind_SetGR(context, 1, noise() & 1);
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
  for (int i = 0; i < 30; i++) registers.x[i] = noise();
  for (int i = 0; i < 16; i++) registers.d[i] = bits(noise() % 4096 / 4.0);
  registers.x[0] = (Word)data, registers.sp = (Word)arguments;
  own_stack = (Word)__builtin_frame_address(0) - 4096;
  int end = setjmp(thrown);
  if (!end) enter();
  Word result = digest(registers.x, strcmp(result_type, "pair") ? 1 : 2);
  if (!strcmp(result_type, "double")) result = registers.d[0];
  printf("seed=%d threw=%d result=%lx calls=%lx data=%lx x19-x29=%lx d8-d15=%lx sp=%ld caller's-frame=%lx\n", seed,
         end == THREW, end == THREW ? 0 : result, calls, digest(data, 64), digest(registers.x + 19, 11),
         digest(registers.d + 8, 8), registers.sp - (Word)arguments, digest(arguments + ARGUMENT_WORDS, CALLER_WORDS));
}

int main(int count, char **words) {
  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGVTALRM};
  for (int i = 0; i < 6; i++) sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, 0);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 1}, 0);
  for (int seed = 0; seed < RUNS; seed++) run(seed, words[1]);
  puts("done");
}
