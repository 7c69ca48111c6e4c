	.file	"keep.6cf4dc2716472739-cgu.0"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0
.LCPI0_0:
	.quad	0x7fffffffffffffff
	.quad	0x7fffffffffffffff
	.section	.text.keep,"ax",@progbits
	.globl	keep
	.p2align	4
	.type	keep,@function
keep:
.Lfunc_begin0:
	.file	1 "/src" "keep.rs"
	.loc	1 6 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r14
	.cfi_def_cfa_offset 24
	pushq	%rbx
	.cfi_def_cfa_offset 32
	subq	$48, %rsp
	.cfi_def_cfa_offset 80
	.cfi_offset %rbx, -32
	.cfi_offset %r14, -24
	.cfi_offset %rbp, -16
	movsd	%xmm3, 24(%rsp)
.Ltmp0:
	.file	2 "/rustc/ac68faa20c58cbccd01ee7208bf3b6e93a7d7f96" "library/core/src/num/f64.rs"
	.loc	2 1569 9 prologue_end
	andpd	.LCPI0_0(%rip), %xmm0
.Ltmp1:
	.file	3 "/rustc/ac68faa20c58cbccd01ee7208bf3b6e93a7d7f96" "library/core/src/cmp.rs"
	.loc	3 1915 50
	testl	%edi, %edi
.Ltmp2:
	.file	4 "/rustc/ac68faa20c58cbccd01ee7208bf3b6e93a7d7f96" "library/core/src/iter/range.rs"
	.loc	4 900 12
	je	.LBB0_3
.Ltmp3:
	.loc	4 0 12 is_stmt 0
	movl	%edi, %ebx
	xorl	%edi, %edi
.Ltmp4:
	movq	tick@GOTPCREL(%rip), %r14
	movsd	%xmm2, 40(%rsp)
.Ltmp5:
	movsd	%xmm1, 32(%rsp)
.Ltmp6:
	.p2align	4
.LBB0_2:
	movapd	%xmm0, (%rsp)
.Ltmp7:
	.file	5 "/rustc/ac68faa20c58cbccd01ee7208bf3b6e93a7d7f96" "library/core/src/num/uint_macros.rs"
	.loc	5 898 17 is_stmt 1
	leal	1(%rdi), %ebp
.Ltmp8:
	.loc	1 9 16
	callq	*%r14
.Ltmp9:
	.loc	1 0 16 is_stmt 0
	movsd	32(%rsp), %xmm3
	movsd	40(%rsp), %xmm2
	.loc	1 9 16
	mulsd	%xmm3, %xmm0
	addsd	%xmm2, %xmm0
	movapd	(%rsp), %xmm1
	.loc	1 9 9
	addsd	%xmm0, %xmm1
.Ltmp10:
	.loc	1 0 9
	movapd	%xmm1, (%rsp)
.Ltmp11:
	movapd	(%rsp), %xmm0
	movl	%ebp, %edi
.Ltmp12:
	.loc	3 1915 50 is_stmt 1
	cmpl	%ebp, %ebx
.Ltmp13:
	.loc	4 900 12
	jne	.LBB0_2
.Ltmp14:
.LBB0_3:
	.loc	1 11 5
	divsd	24(%rsp), %xmm0
.Ltmp15:
	.loc	1 12 2 epilogue_begin
	addq	$48, %rsp
	.cfi_def_cfa_offset 32
	popq	%rbx
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Ltmp16:
.Lfunc_end0:
	.size	keep, .Lfunc_end0-keep
	.cfi_endproc

	.section	.debug_loc,"",@progbits
.Ldebug_loc0:
	.quad	.Lfunc_begin0-.Lfunc_begin0
	.quad	.Ltmp4-.Lfunc_begin0
	.short	1
	.byte	85
	.quad	.Ltmp4-.Lfunc_begin0
	.quad	.Ltmp14-.Lfunc_begin0
	.short	1
	.byte	83
	.quad	.Ltmp14-.Lfunc_begin0
	.quad	.Lfunc_end0-.Lfunc_begin0
	.short	4
	.byte	243
	.byte	1
	.byte	85
	.byte	159
	.quad	0
	.quad	0
.Ldebug_loc1:
	.quad	.Lfunc_begin0-.Lfunc_begin0
	.quad	.Ltmp1-.Lfunc_begin0
	.short	1
	.byte	97
	.quad	.Ltmp1-.Lfunc_begin0
	.quad	.Lfunc_end0-.Lfunc_begin0
	.short	4
	.byte	243
	.byte	1
	.byte	97
	.byte	159
	.quad	0
	.quad	0
.Ldebug_loc2:
	.quad	.Lfunc_begin0-.Lfunc_begin0
	.quad	.Ltmp6-.Lfunc_begin0
	.short	1
	.byte	98
	.quad	.Ltmp6-.Lfunc_begin0
	.quad	.Ltmp14-.Lfunc_begin0
	.short	2
	.byte	119
	.byte	32
	.quad	.Ltmp14-.Lfunc_begin0
	.quad	.Lfunc_end0-.Lfunc_begin0
	.short	4
	.byte	243
	.byte	1
	.byte	98
	.byte	159
	.quad	0
	.quad	0
.Ldebug_loc3:
	.quad	.Lfunc_begin0-.Lfunc_begin0
	.quad	.Ltmp5-.Lfunc_begin0
	.short	1
	.byte	99
	.quad	.Ltmp5-.Lfunc_begin0
	.quad	.Ltmp14-.Lfunc_begin0
	.short	2
	.byte	119
	.byte	40
	.quad	.Ltmp14-.Lfunc_begin0
	.quad	.Lfunc_end0-.Lfunc_begin0
	.short	4
	.byte	243
	.byte	1
	.byte	99
	.byte	159
	.quad	0
	.quad	0
.Ldebug_loc4:
	.quad	.Lfunc_begin0-.Lfunc_begin0
	.quad	.Ltmp0-.Lfunc_begin0
	.short	1
	.byte	100
	.quad	.Ltmp0-.Lfunc_begin0
	.quad	.Lfunc_end0-.Lfunc_begin0
	.short	2
	.byte	119
	.byte	24
	.quad	0
	.quad	0
.Ldebug_loc5:
	.quad	.Ltmp1-.Lfunc_begin0
	.quad	.Ltmp7-.Lfunc_begin0
	.short	1
	.byte	97
	.quad	.Ltmp7-.Lfunc_begin0
	.quad	.Ltmp10-.Lfunc_begin0
	.short	2
	.byte	119
	.byte	0
	.quad	.Ltmp10-.Lfunc_begin0
	.quad	.Ltmp11-.Lfunc_begin0
	.short	1
	.byte	98
	.quad	.Ltmp11-.Lfunc_begin0
	.quad	.Ltmp14-.Lfunc_begin0
	.short	2
	.byte	119
	.byte	0
	.quad	.Ltmp14-.Lfunc_begin0
	.quad	.Ltmp15-.Lfunc_begin0
	.short	1
	.byte	97
	.quad	0
	.quad	0
.Ldebug_loc6:
	.quad	.Ltmp1-.Lfunc_begin0
	.quad	.Ltmp4-.Lfunc_begin0
	.short	7
	.byte	48
	.byte	159
	.byte	147
	.byte	4
	.byte	85
	.byte	147
	.byte	4
	.quad	.Ltmp4-.Lfunc_begin0
	.quad	.Ltmp6-.Lfunc_begin0
	.short	7
	.byte	48
	.byte	159
	.byte	147
	.byte	4
	.byte	83
	.byte	147
	.byte	4
	.quad	.Ltmp6-.Lfunc_begin0
	.quad	.Ltmp8-.Lfunc_begin0
	.short	5
	.byte	147
	.byte	4
	.byte	83
	.byte	147
	.byte	4
	.quad	.Ltmp8-.Lfunc_begin0
	.quad	.Ltmp14-.Lfunc_begin0
	.short	6
	.byte	86
	.byte	147
	.byte	4
	.byte	83
	.byte	147
	.byte	4
	.quad	0
	.quad	0
.Ldebug_loc7:
	.quad	.Ltmp8-.Lfunc_begin0
	.quad	.Ltmp9-.Lfunc_begin0
	.short	1
	.byte	85
	.quad	0
	.quad	0
	.section	.debug_abbrev,"",@progbits
	.byte	1
	.byte	17
	.byte	1
	.byte	37
	.byte	14
	.byte	19
	.byte	5
	.byte	3
	.byte	14
	.byte	16
	.byte	23
	.byte	27
	.byte	14
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	0
	.byte	0
	.byte	2
	.byte	57
	.byte	1
	.byte	3
	.byte	14
	.byte	0
	.byte	0
	.byte	3
	.byte	46
	.byte	1
	.byte	110
	.byte	14
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	5
	.byte	73
	.byte	19
	.byte	32
	.byte	11
	.byte	0
	.byte	0
	.byte	4
	.byte	5
	.byte	0
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	5
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	5
	.byte	47
	.byte	0
	.byte	73
	.byte	19
	.byte	3
	.byte	14
	.byte	0
	.byte	0
	.byte	6
	.byte	11
	.byte	1
	.byte	0
	.byte	0
	.byte	7
	.byte	52
	.byte	0
	.byte	3
	.byte	14
	.ascii	"\210\001"
	.byte	15
	.byte	58
	.byte	11
	.byte	59
	.byte	5
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	8
	.byte	46
	.byte	1
	.byte	110
	.byte	14
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	32
	.byte	11
	.byte	0
	.byte	0
	.byte	9
	.byte	5
	.byte	0
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	10
	.byte	52
	.byte	0
	.byte	3
	.byte	14
	.ascii	"\210\001"
	.byte	15
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	11
	.byte	19
	.byte	1
	.byte	3
	.byte	14
	.byte	11
	.byte	11
	.byte	50
	.byte	11
	.ascii	"\210\001"
	.byte	15
	.byte	0
	.byte	0
	.byte	12
	.byte	51
	.byte	1
	.byte	21
	.byte	19
	.byte	0
	.byte	0
	.byte	13
	.byte	13
	.byte	0
	.byte	73
	.byte	19
	.ascii	"\210\001"
	.byte	15
	.byte	56
	.byte	11
	.byte	52
	.byte	25
	.byte	0
	.byte	0
	.byte	14
	.byte	25
	.byte	1
	.byte	22
	.byte	11
	.byte	0
	.byte	0
	.byte	15
	.byte	13
	.byte	0
	.byte	3
	.byte	14
	.byte	73
	.byte	19
	.ascii	"\210\001"
	.byte	15
	.byte	56
	.byte	11
	.byte	0
	.byte	0
	.byte	16
	.byte	13
	.byte	0
	.byte	3
	.byte	14
	.byte	73
	.byte	19
	.ascii	"\210\001"
	.byte	15
	.byte	56
	.byte	11
	.byte	50
	.byte	11
	.byte	0
	.byte	0
	.byte	17
	.byte	36
	.byte	0
	.byte	3
	.byte	14
	.byte	62
	.byte	11
	.byte	11
	.byte	11
	.byte	0
	.byte	0
	.byte	18
	.byte	15
	.byte	0
	.byte	73
	.byte	19
	.byte	3
	.byte	14
	.byte	51
	.byte	6
	.byte	0
	.byte	0
	.byte	19
	.byte	46
	.byte	1
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	64
	.byte	24
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	63
	.byte	25
	.byte	0
	.byte	0
	.byte	20
	.byte	5
	.byte	0
	.byte	2
	.byte	23
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	21
	.byte	29
	.byte	1
	.byte	49
	.byte	19
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	88
	.byte	11
	.byte	89
	.byte	11
	.byte	87
	.byte	11
	.byte	0
	.byte	0
	.byte	22
	.byte	5
	.byte	0
	.byte	2
	.byte	24
	.byte	49
	.byte	19
	.byte	0
	.byte	0
	.byte	23
	.byte	11
	.byte	1
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	0
	.byte	0
	.byte	24
	.byte	52
	.byte	0
	.byte	2
	.byte	23
	.byte	3
	.byte	14
	.ascii	"\210\001"
	.byte	15
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	25
	.byte	29
	.byte	1
	.byte	49
	.byte	19
	.byte	85
	.byte	23
	.byte	88
	.byte	11
	.byte	89
	.byte	11
	.byte	87
	.byte	11
	.ascii	"\266B"
	.byte	11
	.byte	0
	.byte	0
	.byte	26
	.byte	29
	.byte	1
	.byte	49
	.byte	19
	.byte	85
	.byte	23
	.byte	88
	.byte	11
	.byte	89
	.byte	5
	.byte	87
	.byte	11
	.byte	0
	.byte	0
	.byte	27
	.byte	29
	.byte	0
	.byte	49
	.byte	19
	.byte	85
	.byte	23
	.byte	88
	.byte	11
	.byte	89
	.byte	5
	.byte	87
	.byte	11
	.byte	0
	.byte	0
	.byte	28
	.byte	11
	.byte	1
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	49
	.byte	19
	.byte	0
	.byte	0
	.byte	29
	.byte	52
	.byte	0
	.byte	2
	.byte	24
	.byte	49
	.byte	19
	.byte	0
	.byte	0
	.byte	30
	.byte	29
	.byte	1
	.byte	49
	.byte	19
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	88
	.byte	11
	.byte	89
	.byte	5
	.byte	87
	.byte	11
	.byte	0
	.byte	0
	.byte	31
	.byte	52
	.byte	0
	.byte	28
	.byte	15
	.byte	49
	.byte	19
	.byte	0
	.byte	0
	.byte	0
	.section	.debug_info,"",@progbits
.Lcu_begin0:
	.long	.Ldebug_info_end0-.Ldebug_info_start0
.Ldebug_info_start0:
	.short	4
	.long	.debug_abbrev
	.byte	8
	.byte	1
	.long	.Linfo_string0
	.short	28
	.long	.Linfo_string1
	.long	.Lline_table_start0
	.long	.Linfo_string2
	.quad	.Lfunc_begin0
	.long	.Lfunc_end0-.Lfunc_begin0
	.byte	2
	.long	.Linfo_string3
	.byte	2
	.long	.Linfo_string4
	.byte	2
	.long	.Linfo_string5
	.byte	3
	.long	.Linfo_string6
	.long	.Linfo_string7
	.byte	2
	.short	1568
	.long	526
	.byte	1
	.byte	4
	.long	.Linfo_string8
	.byte	2
	.short	1568
	.long	526
	.byte	0
	.byte	0
	.byte	0
	.byte	2
	.long	.Linfo_string9
	.byte	2
	.long	.Linfo_string10
	.byte	2
	.long	.Linfo_string11
	.byte	3
	.long	.Linfo_string12
	.long	.Linfo_string13
	.byte	3
	.short	1915
	.long	533
	.byte	1
	.byte	4
	.long	.Linfo_string8
	.byte	3
	.short	1915
	.long	540
	.byte	4
	.long	.Linfo_string17
	.byte	3
	.short	1915
	.long	540
	.byte	0
	.byte	0
	.byte	0
	.byte	0
	.byte	2
	.long	.Linfo_string18
	.byte	2
	.long	.Linfo_string19
	.byte	2
	.long	.Linfo_string20
	.byte	3
	.long	.Linfo_string22
	.long	.Linfo_string23
	.byte	4
	.short	899
	.long	317
	.byte	1
	.byte	5
	.long	553
	.long	.Linfo_string21
	.byte	4
	.long	.Linfo_string8
	.byte	4
	.short	899
	.long	560
	.byte	6
	.byte	7
	.long	.Linfo_string35
	.byte	4
	.byte	4
	.short	901
	.long	553
	.byte	0
	.byte	0
	.byte	0
	.byte	2
	.long	.Linfo_string36
	.byte	3
	.long	.Linfo_string38
	.long	.Linfo_string39
	.byte	4
	.short	984
	.long	317
	.byte	1
	.byte	5
	.long	553
	.long	.Linfo_string37
	.byte	4
	.long	.Linfo_string8
	.byte	4
	.short	984
	.long	560
	.byte	0
	.byte	0
	.byte	2
	.long	.Linfo_string45
	.byte	8
	.long	.Linfo_string46
	.long	.Linfo_string47
	.byte	4
	.byte	213
	.long	553
	.byte	1
	.byte	9
	.long	.Linfo_string31
	.byte	4
	.byte	213
	.long	553
	.byte	10
	.long	.Linfo_string48
	.byte	8
	.byte	4
	.byte	213
	.long	573
	.byte	0
	.byte	0
	.byte	0
	.byte	0
	.byte	2
	.long	.Linfo_string24
	.byte	11
	.long	.Linfo_string28
	.byte	8
	.byte	1
	.byte	4
	.byte	12
	.long	330
	.byte	13
	.long	553
	.byte	4
	.byte	0

	.byte	14
	.byte	0
	.byte	15
	.long	.Linfo_string25
	.long	366
	.byte	4
	.byte	0
	.byte	0
	.byte	14
	.byte	1
	.byte	15
	.long	.Linfo_string26
	.long	384
	.byte	4
	.byte	0
	.byte	0
	.byte	0
	.byte	11
	.long	.Linfo_string25
	.byte	8
	.byte	1
	.byte	4
	.byte	5
	.long	553
	.long	.Linfo_string21
	.byte	0
	.byte	11
	.long	.Linfo_string26
	.byte	8
	.byte	1
	.byte	4
	.byte	5
	.long	553
	.long	.Linfo_string21
	.byte	16
	.long	.Linfo_string27
	.long	553
	.byte	4
	.byte	4
	.byte	1
	.byte	0
	.byte	0
	.byte	0
	.byte	2
	.long	.Linfo_string29
	.byte	2
	.long	.Linfo_string19
	.byte	11
	.long	.Linfo_string33
	.byte	8
	.byte	1
	.byte	4
	.byte	5
	.long	553
	.long	.Linfo_string30
	.byte	16
	.long	.Linfo_string31
	.long	553
	.byte	4
	.byte	0
	.byte	1
	.byte	16
	.long	.Linfo_string32
	.long	553
	.byte	4
	.byte	4
	.byte	1
	.byte	0
	.byte	0
	.byte	0
	.byte	2
	.long	.Linfo_string40
	.byte	2
	.long	.Linfo_string41
	.byte	3
	.long	.Linfo_string42
	.long	.Linfo_string43
	.byte	5
	.short	886
	.long	553
	.byte	1
	.byte	4
	.long	.Linfo_string8
	.byte	5
	.short	886
	.long	553
	.byte	7
	.long	.Linfo_string44
	.byte	4
	.byte	5
	.short	886
	.long	553
	.byte	0
	.byte	0
	.byte	0
	.byte	0
	.byte	17
	.long	.Linfo_string4
	.byte	4
	.byte	8
	.byte	17
	.long	.Linfo_string14
	.byte	2
	.byte	1
	.byte	18
	.long	553
	.long	.Linfo_string16
	.long	0
	.byte	17
	.long	.Linfo_string15
	.byte	7
	.byte	4
	.byte	18
	.long	426
	.long	.Linfo_string34
	.long	0
	.byte	17
	.long	.Linfo_string49
	.byte	7
	.byte	8
	.byte	2
	.long	.Linfo_string50
	.byte	19
	.quad	.Lfunc_begin0
	.long	.Lfunc_end0-.Lfunc_begin0
	.byte	1
	.byte	87
	.long	.Linfo_string50
	.byte	1
	.byte	6
	.long	526

	.byte	20
	.long	.Ldebug_loc0
	.long	.Linfo_string48
	.byte	1
	.byte	6
	.long	553
	.byte	20
	.long	.Ldebug_loc1
	.long	.Linfo_string51
	.byte	1
	.byte	6
	.long	526
	.byte	20
	.long	.Ldebug_loc2
	.long	.Linfo_string52
	.byte	1
	.byte	6
	.long	526
	.byte	20
	.long	.Ldebug_loc3
	.long	.Linfo_string53
	.byte	1
	.byte	6
	.long	526
	.byte	20
	.long	.Ldebug_loc4
	.long	.Linfo_string54
	.byte	1
	.byte	6
	.long	526
	.byte	21
	.long	57
	.quad	.Ltmp0
	.long	.Ltmp1-.Ltmp0
	.byte	1
	.byte	7
	.byte	21
	.byte	22
	.byte	1
	.byte	97
	.long	74
	.byte	0
	.byte	23
	.quad	.Ltmp1
	.long	.Ltmp15-.Ltmp1
	.byte	24
	.long	.Ldebug_loc5
	.long	.Linfo_string55
	.byte	8
	.byte	1
	.byte	7
	.long	526
	.byte	23
	.quad	.Ltmp1
	.long	.Ltmp14-.Ltmp1
	.byte	24
	.long	.Ldebug_loc6
	.long	.Linfo_string18
	.byte	4
	.byte	1
	.byte	8
	.long	426
	.byte	25
	.long	224
	.long	.Ldebug_ranges0
	.byte	1
	.byte	8
	.byte	14
	.byte	2
	.byte	26
	.long	164
	.long	.Ldebug_ranges0
	.byte	4
	.short	985
	.byte	14
	.byte	27
	.long	104
	.long	.Ldebug_ranges1
	.byte	4
	.short	900
	.byte	12
	.byte	28
	.quad	.Ltmp7
	.long	.Ltmp8-.Ltmp7
	.long	202
	.byte	29
	.byte	1
	.byte	85
	.long	203
	.byte	30
	.long	269
	.quad	.Ltmp7
	.long	.Ltmp8-.Ltmp7
	.byte	4
	.short	903
	.byte	35
	.byte	22
	.byte	1
	.byte	85
	.long	285
	.byte	31
	.byte	1
	.long	296
	.byte	21
	.long	480
	.quad	.Ltmp7
	.long	.Ltmp8-.Ltmp7
	.byte	4
	.byte	215
	.byte	28
	.byte	22
	.byte	1
	.byte	85
	.long	497
	.byte	31
	.byte	1
	.long	509
	.byte	0
	.byte	0
	.byte	0
	.byte	0
	.byte	0
	.byte	23
	.quad	.Ltmp8
	.long	.Ltmp12-.Ltmp8
	.byte	24
	.long	.Ldebug_loc7
	.long	.Linfo_string56
	.byte	4
	.byte	1
	.byte	8
	.long	553
	.byte	0
	.byte	0
	.byte	0
	.byte	0
	.byte	0
	.byte	0
.Ldebug_info_end0:
	.section	.text.keep,"ax",@progbits
.Lsec_end0:
	.section	.debug_aranges,"",@progbits
	.long	44
	.short	2
	.long	.Lcu_begin0
	.byte	8
	.byte	0
	.zero	4,255
	.quad	.Lfunc_begin0
	.quad	.Lsec_end0-.Lfunc_begin0
	.quad	0
	.quad	0
	.section	.debug_ranges,"",@progbits
.Ldebug_ranges0:
	.quad	.Ltmp1-.Lfunc_begin0
	.quad	.Ltmp8-.Lfunc_begin0
	.quad	.Ltmp12-.Lfunc_begin0
	.quad	.Ltmp14-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges1:
	.quad	.Ltmp1-.Lfunc_begin0
	.quad	.Ltmp2-.Lfunc_begin0
	.quad	.Ltmp12-.Lfunc_begin0
	.quad	.Ltmp13-.Lfunc_begin0
	.quad	0
	.quad	0
	.section	.debug_str,"MS",@progbits,1
.Linfo_string0:
	.asciz	"clang LLVM (rustc version 1.96.0 (ac68faa20 2026-05-25))"
.Linfo_string1:
	.asciz	"keep.rs/@/keep.6cf4dc2716472739-cgu.0"
.Linfo_string2:
	.asciz	"/src"
.Linfo_string3:
	.asciz	"core"
.Linfo_string4:
	.asciz	"f64"
.Linfo_string5:
	.asciz	"{impl#0}"
.Linfo_string6:
	.asciz	"_RNvMNtCs27Vx93FoQ6z_4core3f64d3abs"
.Linfo_string7:
	.asciz	"abs"
.Linfo_string8:
	.asciz	"self"
.Linfo_string9:
	.asciz	"cmp"
.Linfo_string10:
	.asciz	"impls"
.Linfo_string11:
	.asciz	"{impl#64}"
.Linfo_string12:
	.asciz	"_RNvXs10_NtNtCs27Vx93FoQ6z_4core3cmp5implsmNtB8_10PartialOrd2lt"
.Linfo_string13:
	.asciz	"lt"
.Linfo_string14:
	.asciz	"bool"
.Linfo_string15:
	.asciz	"u32"
.Linfo_string16:
	.asciz	"&u32"
.Linfo_string17:
	.asciz	"other"
.Linfo_string18:
	.asciz	"iter"
.Linfo_string19:
	.asciz	"range"
.Linfo_string20:
	.asciz	"{impl#5}"
.Linfo_string21:
	.asciz	"T"
.Linfo_string22:
	.asciz	"_ZN89_$LT$core..ops..range..Range$LT$T$GT$$u20$as$u20$core..iter..range..RangeIteratorImpl$GT$9spec_next17h948c30020398460aE"
.Linfo_string23:
	.asciz	"spec_next<u32>"
.Linfo_string24:
	.asciz	"option"
.Linfo_string25:
	.asciz	"None"
.Linfo_string26:
	.asciz	"Some"
.Linfo_string27:
	.asciz	"__0"
.Linfo_string28:
	.asciz	"Option<u32>"
.Linfo_string29:
	.asciz	"ops"
.Linfo_string30:
	.asciz	"Idx"
.Linfo_string31:
	.asciz	"start"
.Linfo_string32:
	.asciz	"end"
.Linfo_string33:
	.asciz	"Range<u32>"
.Linfo_string34:
	.asciz	"&mut core::ops::range::Range<u32>"
.Linfo_string35:
	.asciz	"old"
.Linfo_string36:
	.asciz	"{impl#6}"
.Linfo_string37:
	.asciz	"A"
.Linfo_string38:
	.asciz	"_ZN4core4iter5range101_$LT$impl$u20$core..iter..traits..iterator..Iterator$u20$for$u20$core..ops..range..Range$LT$A$GT$$GT$4next17hf626a95bbe0beaf8E"
.Linfo_string39:
	.asciz	"next<u32>"
.Linfo_string40:
	.asciz	"num"
.Linfo_string41:
	.asciz	"{impl#8}"
.Linfo_string42:
	.asciz	"_RNvMs6_NtCs27Vx93FoQ6z_4core3numm13unchecked_add"
.Linfo_string43:
	.asciz	"unchecked_add"
.Linfo_string44:
	.asciz	"rhs"
.Linfo_string45:
	.asciz	"{impl#45}"
.Linfo_string46:
	.asciz	"_RNvXsH_NtNtCs27Vx93FoQ6z_4core4iter5rangemNtB5_4Step17forward_unchecked"
.Linfo_string47:
	.asciz	"forward_unchecked"
.Linfo_string48:
	.asciz	"n"
.Linfo_string49:
	.asciz	"usize"
.Linfo_string50:
	.asciz	"keep"
.Linfo_string51:
	.asciz	"a"
.Linfo_string52:
	.asciz	"weight"
.Linfo_string53:
	.asciz	"bias"
.Linfo_string54:
	.asciz	"limit"
.Linfo_string55:
	.asciz	"sum"
.Linfo_string56:
	.asciz	"i"
	.ident	"rustc version 1.96.0 (ac68faa20 2026-05-25)"
	.section	".note.GNU-stack","",@progbits
	.section	.debug_line,"",@progbits
.Lline_table_start0:
