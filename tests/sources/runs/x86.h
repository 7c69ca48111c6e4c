// The part of driver.c that is for x86-64.

enum { GENERAL_REGISTERS = 16, SAVED = 0xf048, SAVED_FLOATS = 0 };

// By their numbers in DWARF, then rsp, and xmm0 to xmm15.
struct { Word x[16], sp, d[16]; } registers;

#define EACH_X(line)                                                                                            \
  ".set at, 0\n .irp r,rax,rdx,rcx,rbx,rsi,rdi,rbp,rsp,r8,r9,r10,r11,r12,r13,r14,r15\n .ifnc \\r,rsp\n" line \
  "\n .endif\n .set at, at + 8\n .endr\n"
#define EACH_D(line) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" line "\n .endr\n"
__asm__(".text\n"
        "enter:\n"
        "  mov registers+128(%rip), %rsp\n"
        EACH_X("mov registers+at(%rip), %\\r")
        EACH_D("movq registers+136+8*\\n(%rip), %xmm\\n")
        "  call subject\n"
        "returned:\n"
        EACH_X("mov %\\r, registers+at(%rip)")
        EACH_D("movq %xmm\\n, registers+136+8*\\n(%rip)")
        "  mov %rsp, registers+128(%rip)\n"
        "  mov own_stack(%rip), %rsp\n"
        "  call leave\n");

// `al` says how many vector registers a variadic function gets.
static void pass(long *data) { registers.x[5] = (Word)data, registers.x[0] = registers.x[0] << 8 | 8; }

// Overwrites every register that a callee may, and gives `seed` back.
__attribute__((always_inline)) static Word scramble(Word seed) {
  __asm__ volatile(".irp r,rcx,rdx,rsi,rdi,r8,r9,r10,r11\n ror $8, %%rax\n mov %%rax, %%\\r\n not %%\\r\n .endr\n"
                   EACH_D("movq %%rcx, %%xmm\\n\n punpcklqdq %%xmm\\n, %%xmm\\n")
                   "cmp %%rcx, %%rdx"
                   : "+a"(seed)
                   :
                   : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory");
  return seed;
}

static void recover(struct _Unwind_Context *context) {
  for (int i = 0; i < 16; i++)
    if (SAVED >> i & 1) registers.x[i] = _Unwind_GetGR(context, i);
}
