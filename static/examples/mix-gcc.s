	.file	"mix.c"
# GNU C17 (Debian 12.2.0-14+deb12u1) version 12.2.0 (x86_64-linux-gnu)
#	compiled by GNU C version 12.2.0, GMP version 6.2.1, MPFR version 4.2.0, MPC version 1.3.1, isl version isl-0.25-GMP

# GGC heuristics: --param ggc-min-expand=100 --param ggc-min-heapsize=131072
# options passed: -mtune=generic -march=x86-64 -O2 -fno-ident -fasynchronous-unwind-tables
	.text
	.p2align 4
	.globl	mix
	.type	mix, @function
mix:
.LFB0:
	.cfi_startproc
	pushq	%r13	#
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	movapd	%xmm0, %xmm1	# gain, tmp107
# mix.c:4: double mix(const double *rows, long count, double gain) {
	movapd	%xmm0, %xmm5	# tmp122, gain
	pushq	%r12	#
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	addsd	%xmm0, %xmm1	# gain, tmp107
# mix.c:4: double mix(const double *rows, long count, double gain) {
	pushq	%rbp	#
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	pushq	%rbx	#
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	subq	$72, %rsp	#,
	.cfi_def_cfa_offset 112
# mix.c:4: double mix(const double *rows, long count, double gain) {
	movsd	%xmm0, 24(%rsp)	# gain, %sfp
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	unpcklpd	%xmm1, %xmm0	# tmp107, tmp106
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	movsd	.LC2(%rip), %xmm1	#, tmp111
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	movaps	%xmm0, 32(%rsp)	# tmp106, MEM <vector(2) double> [(double *)&table]
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	movsd	.LC1(%rip), %xmm0	#, tmp109
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	mulsd	%xmm5, %xmm1	# gain, tmp111
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	mulsd	%xmm5, %xmm0	# gain, tmp109
# mix.c:5:   double table[4] = {gain, gain * 2, gain * 3, gain * 4};
	unpcklpd	%xmm1, %xmm0	# tmp111, tmp108
	movaps	%xmm0, 48(%rsp)	# tmp108, MEM <vector(2) double> [(double *)&table + 16B]
# mix.c:7:   for (long row = 0; row < count; row++) {
	testq	%rsi, %rsi	# count
	jle	.L4	#,
# mix.c:6:   double red = 0, green = 0, blue = 0;
	pxor	%xmm3, %xmm3	# blue
	movq	%rsi, %r12	# tmp121, count
	movq	%rdi, %rbx	# rows, ivtmp.12
# mix.c:7:   for (long row = 0; row < count; row++) {
	xorl	%ebp, %ebp	# row
# mix.c:6:   double red = 0, green = 0, blue = 0;
	movapd	%xmm3, %xmm1	#, green
# mix.c:6:   double red = 0, green = 0, blue = 0;
	movapd	%xmm3, %xmm2	# tmp21, red
	leaq	32(%rsp), %r13	#, tmp119
	.p2align 4,,10
	.p2align 3
.L3:
# mix.c:8:     double weight = weigh(table, row);
	movq	%rbp, %rsi	# row,
	movq	%r13, %rdi	# tmp119,
	movsd	%xmm3, 16(%rsp)	# blue, %sfp
# mix.c:7:   for (long row = 0; row < count; row++) {
	addq	$1, %rbp	#, row
	movsd	%xmm1, 8(%rsp)	# green, %sfp
# mix.c:7:   for (long row = 0; row < count; row++) {
	addq	$24, %rbx	#, ivtmp.12
	movsd	%xmm2, (%rsp)	# red, %sfp
# mix.c:8:     double weight = weigh(table, row);
	call	weigh@PLT	#
# mix.c:9:     red += weight * rows[3 * row];
	movsd	-24(%rbx), %xmm4	# MEM[(const double *)_29], tmp114
# mix.c:9:     red += weight * rows[3 * row];
	movsd	(%rsp), %xmm2	# %sfp, red
# mix.c:10:     green += weight * rows[3 * row + 1];
	movsd	8(%rsp), %xmm1	# %sfp, green
# mix.c:11:     blue += weight * rows[3 * row + 2];
	movsd	16(%rsp), %xmm3	# %sfp, blue
# mix.c:9:     red += weight * rows[3 * row];
	mulsd	%xmm0, %xmm4	# weight, tmp114
# mix.c:9:     red += weight * rows[3 * row];
	addsd	%xmm4, %xmm2	# tmp114, red
# mix.c:10:     green += weight * rows[3 * row + 1];
	movsd	-16(%rbx), %xmm4	# MEM[(const double *)_29 + 8B], tmp115
	mulsd	%xmm0, %xmm4	# weight, tmp115
# mix.c:11:     blue += weight * rows[3 * row + 2];
	mulsd	-8(%rbx), %xmm0	# MEM[(const double *)_29 + 16B], tmp116
# mix.c:10:     green += weight * rows[3 * row + 1];
	addsd	%xmm4, %xmm1	# tmp115, green
# mix.c:11:     blue += weight * rows[3 * row + 2];
	addsd	%xmm0, %xmm3	# tmp116, blue
# mix.c:7:   for (long row = 0; row < count; row++) {
	cmpq	%rbp, %r12	# row, count
	jne	.L3	#,
# mix.c:13:   return gain * (red + green * blue);
	mulsd	%xmm3, %xmm1	# blue, tmp117
# mix.c:13:   return gain * (red + green * blue);
	addsd	%xmm2, %xmm1	# red, _15
.L2:
# mix.c:13:   return gain * (red + green * blue);
	movsd	24(%rsp), %xmm0	# %sfp, gain
# mix.c:14: }
	addq	$72, %rsp	#,
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx	#
	.cfi_def_cfa_offset 32
	popq	%rbp	#
	.cfi_def_cfa_offset 24
# mix.c:13:   return gain * (red + green * blue);
	mulsd	%xmm1, %xmm0	# _15, gain
# mix.c:14: }
	popq	%r12	#
	.cfi_def_cfa_offset 16
	popq	%r13	#
	.cfi_def_cfa_offset 8
	ret	
	.p2align 4,,10
	.p2align 3
.L4:
	.cfi_restore_state
# mix.c:7:   for (long row = 0; row < count; row++) {
	pxor	%xmm1, %xmm1	# _15
	jmp	.L2	#
	.cfi_endproc
.LFE0:
	.size	mix, .-mix
	.section	.rodata.cst8,"aM",@progbits,8
	.align 8
.LC1:
	.long	0
	.long	1074266112
	.align 8
.LC2:
	.long	0
	.long	1074790400
	.section	.note.GNU-stack,"",@progbits
