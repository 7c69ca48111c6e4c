	.file	"pressure.c"
	.text
	.globl	across_calls                    # -- Begin function across_calls
	.p2align	4
	.type	across_calls,@function
across_calls:                           # @across_calls
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$104, %rsp
	.cfi_def_cfa_offset 160
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movl	%esi, %ebx
	movq	%rdi, %rbp
	leaq	64(%rsp), %rdi
	callq	fill@PLT
	movl	%ebx, %edx
	movl	40(%rbp), %eax
	movl	%eax, 60(%rsp)                  # 4-byte Spill
	movl	44(%rbp), %eax
	movl	%eax, 56(%rsp)                  # 4-byte Spill
	movl	48(%rbp), %ebx
	movl	52(%rbp), %r8d
	movl	56(%rbp), %r13d
	movl	60(%rbp), %r15d
	movl	64(%rbp), %r11d
	movl	68(%rbp), %r14d
	movl	80(%rbp), %r12d
	movl	84(%rbp), %edi
	movl	88(%rbp), %esi
	movl	92(%rbp), %r10d
	movl	96(%rbp), %eax
	movl	%eax, 52(%rsp)                  # 4-byte Spill
	movl	100(%rbp), %eax
	movl	104(%rbp), %ecx
	movl	108(%rbp), %r9d
	testl	%edx, %edx
	jle	.LBB0_1
# %bb.3:
	movl	$0, 4(%rsp)                     # 4-byte Folded Spill
	movl	%edx, 20(%rsp)                  # 4-byte Spill
	xorl	%ebp, %ebp
	movl	%r10d, 16(%rsp)                 # 4-byte Spill
	movl	%eax, 12(%rsp)                  # 4-byte Spill
	movl	%ecx, 8(%rsp)                   # 4-byte Spill
	movl	%ebx, 48(%rsp)                  # 4-byte Spill
	movl	%r15d, 44(%rsp)                 # 4-byte Spill
	movl	%r14d, 40(%rsp)                 # 4-byte Spill
	movl	%r12d, 36(%rsp)                 # 4-byte Spill
	movl	%edi, 32(%rsp)                  # 4-byte Spill
	movl	%esi, 28(%rsp)                  # 4-byte Spill
	movl	%r9d, 24(%rsp)                  # 4-byte Spill
	movl	56(%rsp), %ebx                  # 4-byte Reload
	.p2align	4
.LBB0_4:                                # =>This Inner Loop Header: Depth=1
	movl	%ebp, %edi
	movl	%r8d, %r12d
	movl	%r11d, %r14d
	callq	step@PLT
	movl	44(%rsp), %r11d                 # 4-byte Reload
	movl	%r13d, %r15d
	movl	36(%rsp), %edi                  # 4-byte Reload
	movl	32(%rsp), %r10d                 # 4-byte Reload
	movl	48(%rsp), %r8d                  # 4-byte Reload
	movl	40(%rsp), %r9d                  # 4-byte Reload
	movl	60(%rsp), %r13d                 # 4-byte Reload
	movl	28(%rsp), %esi                  # 4-byte Reload
	addl	%ebp, %eax
	movl	4(%rsp), %edx                   # 4-byte Reload
	movl	%edx, %ecx
	andl	$7, %ecx
	addl	64(%rsp,%rcx,4), %eax
	xorl	%r13d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%ebx, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%r8d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	movl	%r12d, %r8d
	xorl	%r12d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	movl	%r15d, %r13d
	xorl	%r15d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r11d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	movl	%r14d, %r11d
	xorl	%r14d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r9d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%edi, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r10d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%esi, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	16(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	52(%rsp), %eax                  # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	12(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	8(%rsp), %eax                   # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	movl	24(%rsp), %eax                  # 4-byte Reload
	xorl	%eax, %ecx
	movl	%ecx, %ebp
	shll	$5, %ebp
	subl	%ecx, %ebp
	incl	%edx
	movl	%edx, 4(%rsp)                   # 4-byte Spill
	cmpl	%edx, 20(%rsp)                  # 4-byte Folded Reload
	jne	.LBB0_4
	jmp	.LBB0_2
.LBB0_1:
	xorl	%ebp, %ebp
.LBB0_2:
	movl	%ebp, %eax
	addq	$104, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	across_calls, .Lfunc_end0-across_calls
	.cfi_endproc
                                        # -- End function
	.globl	nested                          # -- Begin function nested
	.p2align	4
	.type	nested,@function
nested:                                 # @nested
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$56, %rsp
	.cfi_def_cfa_offset 112
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movl	%edx, 24(%rsp)                  # 4-byte Spill
	movl	40(%rdi), %edx
	movl	44(%rdi), %r8d
	movl	48(%rdi), %r9d
	movl	52(%rdi), %r10d
	movl	56(%rdi), %r11d
	movl	60(%rdi), %ebx
	movl	64(%rdi), %ebp
	movl	68(%rdi), %r14d
	movl	80(%rdi), %r15d
	movl	84(%rdi), %r12d
	movl	88(%rdi), %r13d
	movl	92(%rdi), %eax
	movl	%eax, (%rsp)                    # 4-byte Spill
	movl	96(%rdi), %ecx
	movl	100(%rdi), %eax
	movl	%eax, 12(%rsp)                  # 4-byte Spill
	movl	104(%rdi), %eax
	movl	108(%rdi), %edi
	movl	%esi, 20(%rsp)                  # 4-byte Spill
	testl	%esi, %esi
	jle	.LBB1_1
# %bb.2:
	movl	%edi, 4(%rsp)                   # 4-byte Spill
	movl	%eax, 8(%rsp)                   # 4-byte Spill
	xorl	%edi, %edi
	xorl	%eax, %eax
	movl	(%rsp), %esi                    # 4-byte Reload
	jmp	.LBB1_3
	.p2align	4
.LBB1_4:                                #   in Loop: Header=BB1_3 Depth=1
	movl	%edi, %eax
	sarl	$4, %eax
	addl	%eax, %r9d
	addl	%eax, %r15d
	movl	%edi, %eax
	sarl	$5, %eax
	addl	%eax, %r10d
	addl	%eax, %r12d
	movl	%edi, %eax
	sarl	$6, %eax
	addl	%eax, %r11d
	addl	%eax, %r13d
	movl	%edi, %eax
	sarl	$7, %eax
	addl	%eax, %ebx
	addl	%eax, %esi
	movl	%edi, %eax
	sarl	%eax
	addl	%eax, %r14d
	addl	%eax, 12(%rsp)                  # 4-byte Folded Spill
	movl	%edi, %eax
	sarl	$2, %eax
	addl	%eax, %edx
	addl	%eax, 8(%rsp)                   # 4-byte Folded Spill
	movl	%edi, %eax
	sarl	$3, %eax
	addl	%eax, %r8d
	addl	%eax, 4(%rsp)                   # 4-byte Folded Spill
	addl	%edi, %ebp
	movl	16(%rsp), %ecx                  # 4-byte Reload
	addl	%edi, %ecx
	movl	28(%rsp), %eax                  # 4-byte Reload
	incl	%eax
	cmpl	20(%rsp), %eax                  # 4-byte Folded Reload
	je	.LBB1_5
.LBB1_3:                                # =>This Loop Header: Depth=1
                                        #     Child Loop BB1_6 Depth 2
	movl	%ecx, 16(%rsp)                  # 4-byte Spill
	movl	%eax, 28(%rsp)                  # 4-byte Spill
	movl	24(%rsp), %eax                  # 4-byte Reload
	movl	%eax, %ecx
	testl	%eax, %eax
	movl	%ebp, 52(%rsp)                  # 4-byte Spill
	movl	%ebx, 48(%rsp)                  # 4-byte Spill
	movl	%r14d, 44(%rsp)                 # 4-byte Spill
	movl	%r15d, 40(%rsp)                 # 4-byte Spill
	movl	%r12d, 36(%rsp)                 # 4-byte Spill
	movl	%r13d, 32(%rsp)                 # 4-byte Spill
	jle	.LBB1_4
	.p2align	4
.LBB1_6:                                #   Parent Loop BB1_3 Depth=1
                                        # =>  This Inner Loop Header: Depth=2
	movl	%ecx, (%rsp)                    # 4-byte Spill
	movl	%edx, %ebx
	movl	%r8d, %r14d
	movl	%r9d, %r15d
	movl	%r10d, %r12d
	movl	%r11d, %r13d
	movl	%esi, %ebp
	callq	step@PLT
	movl	%ebp, %esi
	movl	%r13d, %r11d
	movl	32(%rsp), %r13d                 # 4-byte Reload
	movl	%r12d, %r10d
	movl	36(%rsp), %r12d                 # 4-byte Reload
	movl	%r15d, %r9d
	movl	40(%rsp), %r15d                 # 4-byte Reload
	movl	%r14d, %r8d
	movl	44(%rsp), %r14d                 # 4-byte Reload
	movl	%ebx, %edx
	movl	48(%rsp), %ebx                  # 4-byte Reload
	movl	52(%rsp), %ebp                  # 4-byte Reload
	xorl	%edx, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r8d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%r9d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r10d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%r11d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%ebx, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%ebp, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r14d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%r15d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r12d, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%r13d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%esi, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	16(%rsp), %eax                  # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	12(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	8(%rsp), %eax                   # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	4(%rsp), %ecx                   # 4-byte Folded Reload
	movl	%ecx, %edi
	shll	$5, %edi
	subl	%ecx, %edi
	movl	(%rsp), %ecx                    # 4-byte Reload
	decl	%ecx
	jne	.LBB1_6
	jmp	.LBB1_4
.LBB1_1:
	xorl	%edi, %edi
.LBB1_5:
	movl	%edi, %eax
	addq	$56, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end1:
	.size	nested, .Lfunc_end1-nested
	.cfi_endproc
                                        # -- End function
	.globl	dispatch                        # -- Begin function dispatch
	.p2align	4
	.type	dispatch,@function
dispatch:                               # @dispatch
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$56, %rsp
	.cfi_def_cfa_offset 112
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	%rsi, %rbx
	movl	40(%rdi), %r14d
	movl	44(%rdi), %eax
	movl	%eax, 52(%rsp)                  # 4-byte Spill
	movl	48(%rdi), %eax
	movl	%eax, 48(%rsp)                  # 4-byte Spill
	movl	52(%rdi), %eax
	movl	%eax, 44(%rsp)                  # 4-byte Spill
	movl	56(%rdi), %eax
	movl	%eax, 40(%rsp)                  # 4-byte Spill
	movl	60(%rdi), %eax
	movl	%eax, 36(%rsp)                  # 4-byte Spill
	movl	64(%rdi), %eax
	movl	%eax, 32(%rsp)                  # 4-byte Spill
	movl	68(%rdi), %eax
	movl	%eax, 28(%rsp)                  # 4-byte Spill
	movl	80(%rdi), %eax
	movl	%eax, 24(%rsp)                  # 4-byte Spill
	movl	84(%rdi), %eax
	movl	%eax, 20(%rsp)                  # 4-byte Spill
	movl	88(%rdi), %eax
	movl	%eax, 16(%rsp)                  # 4-byte Spill
	movl	92(%rdi), %eax
	movl	%eax, 12(%rsp)                  # 4-byte Spill
	movl	96(%rdi), %eax
	movl	%eax, 8(%rsp)                   # 4-byte Spill
	movl	100(%rdi), %ebp
	movl	104(%rdi), %r15d
	movl	108(%rdi), %r12d
	xorl	%eax, %eax
	leaq	.LJTI2_0(%rip), %r13
	jmp	.LBB2_1
.LBB2_9:                                #   in Loop: Header=BB2_1 Depth=1
	movl	%eax, %ecx
	sarl	$4, %ecx
	addl	%ecx, 24(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	$5, %ecx
	addl	%ecx, 20(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	$6, %ecx
	addl	%ecx, 16(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	$7, %ecx
	addl	%ecx, 12(%rsp)                  # 4-byte Folded Spill
	addl	%eax, 8(%rsp)                   # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	%ecx
	addl	%ecx, %ebp
	movl	%eax, %ecx
	sarl	$2, %ecx
	addl	%ecx, %r15d
	movl	%eax, %ecx
	sarl	$3, %ecx
	addl	%ecx, %r12d
	incq	%rbx
	.p2align	4
.LBB2_1:                                # =>This Inner Loop Header: Depth=1
	movzbl	(%rbx), %ecx
	cmpq	$6, %rcx
	ja	.LBB2_12
# %bb.2:                                #   in Loop: Header=BB2_1 Depth=1
	movslq	(%r13,%rcx,4), %rcx
	addq	%r13, %rcx
	jmpq	*%rcx
.LBB2_4:                                #   in Loop: Header=BB2_1 Depth=1
	movl	%eax, %edi
	jmp	.LBB2_11
.LBB2_6:                                #   in Loop: Header=BB2_1 Depth=1
	xorl	24(%rsp), %eax                  # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	20(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	16(%rsp), %eax                  # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	12(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	8(%rsp), %eax                   # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%ebp, %ecx
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	%r15d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	%r12d, %ecx
	jmp	.LBB2_7
.LBB2_8:                                #   in Loop: Header=BB2_1 Depth=1
	movl	%eax, %ecx
	sarl	$2, %ecx
	addl	%ecx, %r14d
	movl	%eax, %ecx
	sarl	$3, %ecx
	addl	%ecx, 52(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	$4, %ecx
	addl	%ecx, 48(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	$5, %ecx
	addl	%ecx, 44(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	$6, %ecx
	addl	%ecx, 40(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	$7, %ecx
	addl	%ecx, 36(%rsp)                  # 4-byte Folded Spill
	addl	%eax, 32(%rsp)                  # 4-byte Folded Spill
	movl	%eax, %ecx
	sarl	%ecx
	addl	%ecx, 28(%rsp)                  # 4-byte Folded Spill
	incq	%rbx
	jmp	.LBB2_1
.LBB2_5:                                #   in Loop: Header=BB2_1 Depth=1
	xorl	%r14d, %eax
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	52(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	48(%rsp), %eax                  # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	44(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	40(%rsp), %eax                  # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	36(%rsp), %ecx                  # 4-byte Folded Reload
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	xorl	32(%rsp), %eax                  # 4-byte Folded Reload
	movl	%eax, %ecx
	shll	$5, %ecx
	subl	%eax, %ecx
	xorl	28(%rsp), %ecx                  # 4-byte Folded Reload
.LBB2_7:                                #   in Loop: Header=BB2_1 Depth=1
	movl	%ecx, %eax
	shll	$5, %eax
	subl	%ecx, %eax
	incq	%rbx
	jmp	.LBB2_1
.LBB2_10:                               #   in Loop: Header=BB2_1 Depth=1
	leal	(%r12,%r14), %edi
.LBB2_11:                               #   in Loop: Header=BB2_1 Depth=1
	callq	step@PLT
.LBB2_12:                               #   in Loop: Header=BB2_1 Depth=1
	incq	%rbx
	jmp	.LBB2_1
.LBB2_3:
	addq	$56, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end2:
	.size	dispatch, .Lfunc_end2-dispatch
	.cfi_endproc
	.section	.rodata,"a",@progbits
	.p2align	2, 0x0
.LJTI2_0:
	.long	.LBB2_3-.LJTI2_0
	.long	.LBB2_4-.LJTI2_0
	.long	.LBB2_5-.LJTI2_0
	.long	.LBB2_6-.LJTI2_0
	.long	.LBB2_8-.LJTI2_0
	.long	.LBB2_9-.LJTI2_0
	.long	.LBB2_10-.LJTI2_0
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
	.addrsig
