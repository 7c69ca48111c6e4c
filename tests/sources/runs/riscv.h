// The part of driver.c that is for RISC-V.

enum { GENERAL_REGISTERS = 27, SAVED = 0x603ff00, SAVED_FLOATS = 0xfff00, FLOATS = 20, DWARF_F0 = 32 };

// The arguments come first.
#define X 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 5, 6, 7, 8, 9
#define F 10, 11, 12, 13, 14, 15, 16, 17, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
struct { Word x[GENERAL_REGISTERS], sp, d[FLOATS]; } registers;

#define QUOTED(...) #__VA_ARGS__
#define EACH(numbers, start, access) \
  ".set at, " #start "\n .irp n," numbers "\n" access "\\n, at(ra)\n .set at, at + 8\n .endr\n"
#define LIST(...) QUOTED(__VA_ARGS__)
__asm__(".text\n"
        "enter:\n"
        "  lla ra, registers\n ld sp, 216(ra)\n"
        EACH(LIST(X), 0, "ld x") EACH(LIST(F), 224, "fld f")
        "  call subject\n"
        "returned:\n"
        "  lla ra, registers\n sd sp, 216(ra)\n"
        EACH(LIST(X), 0, "sd x") EACH(LIST(F), 224, "fsd f")
        "  ld sp, own_stack\n"
        "  tail leave\n");

static void pass(long *data) {
  registers.x[0] = (Word)data;
  for (int i = 16; i < FLOATS; i++) registers.d[i] = registers.d[i - 8] + i;
}

// Overwrites every register that a callee may, and gives `seed` back.
__attribute__((always_inline)) static Word scramble(Word seed) {
  register Word result __asm__("a0") = seed;
  __asm__ volatile(".irp n,5,6,7,11,12,13,14,15,16,17,28,29,30,31\n xori x\\n, a0, \\n\n .endr\n"
                   ".irp n,0,1,2,3,4,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31\n fmv.d.x f\\n, t0\n .endr\n"
                   ".option push\n .option arch, +v\n vsetvli t1, zero, e64, m8, ta, ma\n"
                   ".irp n,0,8,16,24\n vmv.v.x v\\n, t2\n .endr\n .option pop"
                   : "+r"(result)
                   :
                   : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "memory");
  return result;
}

static void recover(struct _Unwind_Context *context) {
  static const int general[] = {X}, floats[] = {F};
  for (int i = 0; i < GENERAL_REGISTERS; i++) {
    if (SAVED >> i & 1) registers.x[i] = _Unwind_GetGR(context, general[i]);
  }
  for (int i = 8; i < FLOATS; i++) registers.d[i] = _Unwind_GetGR(context, DWARF_F0 + floats[i]);
}
