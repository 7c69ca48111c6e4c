	.file	"keep.c"
# GNU C17 (Debian 12.2.0-14+deb12u1) version 12.2.0 (x86_64-linux-gnu)
#	compiled by GNU C version 12.2.0, GMP version 6.2.1, MPFR version 4.2.0, MPC version 1.3.1, isl version isl-0.25-GMP

# GGC heuristics: --param ggc-min-expand=100 --param ggc-min-heapsize=131072
# options passed: -mtune=generic -march=x86-64 -O2 -fasynchronous-unwind-tables
	.text
	.p2align 4
	.globl	keep
	.type	keep, @function
keep:
.LFB1:
	.cfi_startproc
	pushq	%rbp	#
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
# scale.h:1: static inline double square(double v) { return v * v; }
	mulsd	%xmm0, %xmm0	# tmp109, tmp99
# keep.c:9: double keep(int n, double a, double weight, struct point p) {
	pushq	%rbx	#
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
# scale.h:1: static inline double square(double v) { return v * v; }
	mulsd	%xmm2, %xmm2	# tmp111, tmp111
# keep.c:9: double keep(int n, double a, double weight, struct point p) {
	subq	$40, %rsp	#,
	.cfi_def_cfa_offset 64
# keep.c:9: double keep(int n, double a, double weight, struct point p) {
	movsd	%xmm1, 8(%rsp)	# tmp110, %sfp
# keep.c:10:   double sum = square(a) + 1;
	movsd	.LC0(%rip), %xmm1	#, tmp99
# keep.c:9: double keep(int n, double a, double weight, struct point p) {
	movsd	%xmm3, 16(%rsp)	# tmp112, %sfp
# keep.c:10:   double sum = square(a) + 1;
	addsd	%xmm0, %xmm1	# tmp99, tmp99
# scale.h:1: static inline double square(double v) { return v * v; }
	movsd	%xmm2, 24(%rsp)	# tmp111, %sfp
# keep.c:12:   for (int i = 0; i < n; i++) {
	testl	%edi, %edi	# n
	jle	.L2	#,
	movl	%edi, %ebp	# tmp108, n
# keep.c:12:   for (int i = 0; i < n; i++) {
	xorl	%ebx, %ebx	# i
	.p2align 4,,10
	.p2align 3
.L3:
# keep.c:13:     sum += tick(i) * weight + p.y;
	movl	%ebx, %edi	# i,
	movsd	%xmm1, (%rsp)	# sum, %sfp
# keep.c:12:   for (int i = 0; i < n; i++) {
	addl	$1, %ebx	#, i
# keep.c:13:     sum += tick(i) * weight + p.y;
	call	tick@PLT	#
# keep.c:13:     sum += tick(i) * weight + p.y;
	mulsd	8(%rsp), %xmm0	# %sfp, tmp101
# keep.c:13:     sum += tick(i) * weight + p.y;
	movsd	(%rsp), %xmm1	# %sfp, sum
# keep.c:13:     sum += tick(i) * weight + p.y;
	addsd	16(%rsp), %xmm0	# %sfp, tmp102
# keep.c:13:     sum += tick(i) * weight + p.y;
	addsd	%xmm0, %xmm1	# tmp102, sum
# keep.c:12:   for (int i = 0; i < n; i++) {
	cmpl	%ebx, %ebp	# i, n
	jne	.L3	#,
.L2:
# keep.c:15:   return sum / limit;
	divsd	24(%rsp), %xmm1	# %sfp, sum
# keep.c:16: }
	addq	$40, %rsp	#,
	.cfi_def_cfa_offset 24
# keep.c:15:   return sum / limit;
	movapd	%xmm1, %xmm0	# sum, tmp103
# keep.c:16: }
	popq	%rbx	#
	.cfi_def_cfa_offset 16
	popq	%rbp	#
	.cfi_def_cfa_offset 8
	ret	
	.cfi_endproc
.LFE1:
	.size	keep, .-keep
	.section	.rodata.cst8,"aM",@progbits,8
	.align 8
.LC0:
	.long	0
	.long	1072693248
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.section	.note.GNU-stack,"",@progbits
