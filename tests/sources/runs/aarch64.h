// The part of driver.c that is for AArch64.

enum { GENERAL_REGISTERS = 30, SAVED = 0x3ff80000, SAVED_FLOATS = 0xff00, DWARF_D0 = 64 };

// x0 to x29, a gap, sp, and d0 to d15.
struct { Word x[31], sp, d[16]; } registers;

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

static void pass(long *data) { registers.x[0] = (Word)data; }

// Overwrites every register that a callee may, and gives `seed` back.
__attribute__((always_inline)) static Word scramble(Word seed) {
  register Word result __asm__("x0") = seed;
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

static void recover(struct _Unwind_Context *context) {
  for (int i = 19; i < 30; i++) registers.x[i] = _Unwind_GetGR(context, i);
  for (int i = 8; i < 16; i++) registers.d[i] = _Unwind_GetGR(context, DWARF_D0 + i);
}
