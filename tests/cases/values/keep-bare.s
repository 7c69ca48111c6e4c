	.file	"keep.c"
	.section	.rodata.cst8,"aM",@progbits,8
	.p2align	3, 0x0
.LCPI0_0:
	.quad	0x3ff0000000000000
	.text
	.globl	keep
	.p2align	4
	.type	keep,@function
keep:
.Lfunc_begin0:
	.file	0 "/src" "keep.c" md5 0xacf58e9e4a5098858674c9c608b137c0
	.loc	0 9 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%rbx
	.cfi_def_cfa_offset 24
	subq	$40, %rsp
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -24
	.cfi_offset %rbp, -16
	movsd	%xmm2, 8(%rsp)
.Ltmp0:
	movapd	%xmm0, %xmm2
.Ltmp1:
	.file	1 "/usr/include" "scale.h" md5 0xb5624315c3bfe93f247a9d0142dedb51
	.loc	1 1 50 prologue_end
	mulsd	%xmm0, %xmm2
.Ltmp2:
	.loc	0 10 26
	addsd	.LCPI0_0(%rip), %xmm2
.Ltmp3:
	.loc	0 12 21
	testl	%edi, %edi
.Ltmp4:
	.loc	0 12 3
	jle	.LBB0_3
.Ltmp5:
	.loc	0 0 3 is_stmt 0
	movl	%edi, %ebx
	xorl	%ebp, %ebp
	movsd	%xmm3, 24(%rsp)
.Ltmp6:
	movsd	%xmm1, 16(%rsp)
.Ltmp7:
	.p2align	4
.LBB0_2:
	movsd	%xmm2, 32(%rsp)
.Ltmp8:
	.loc	0 13 12 is_stmt 1
	movl	%ebp, %edi
	callq	tick@PLT
.Ltmp9:
	.loc	0 0 12 is_stmt 0
	movsd	16(%rsp), %xmm1
	movsd	24(%rsp), %xmm3
	movsd	32(%rsp), %xmm2
	.loc	0 13 29 is_stmt 1
	mulsd	%xmm1, %xmm0
	addsd	%xmm3, %xmm0
	.loc	0 13 9 is_stmt 0
	addsd	%xmm0, %xmm2
.Ltmp10:
	.loc	0 12 27 is_stmt 1
	incl	%ebp
.Ltmp11:
	.loc	0 12 21
	cmpl	%ebp, %ebx
.Ltmp12:
	.loc	0 12 3
	jne	.LBB0_2
.Ltmp13:
.LBB0_3:
	.loc	0 0 3 is_stmt 0
	movsd	8(%rsp), %xmm0
.Ltmp14:
	.loc	1 1 50 is_stmt 1
	mulsd	%xmm0, %xmm0
.Ltmp15:
	.loc	0 15 14
	divsd	%xmm0, %xmm2
.Ltmp16:
	.loc	0 15 3 is_stmt 0
	movapd	%xmm2, %xmm0
.Ltmp17:
	.loc	0 15 3 epilogue_begin
	addq	$40, %rsp
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Ltmp18:
.Lfunc_end0:
	.size	keep, .Lfunc_end0-keep
	.cfi_endproc

	.section	.debug_loclists,"",@progbits
	.long	.Ldebug_list_header_end0-.Ldebug_list_header_start0
.Ldebug_list_header_start0:
	.short	5
	.byte	8
	.byte	0
	.long	7
.Lloclists_table_base0:
	.long	.Ldebug_loc0-.Lloclists_table_base0
	.long	.Ldebug_loc1-.Lloclists_table_base0
	.long	.Ldebug_loc2-.Lloclists_table_base0
	.long	.Ldebug_loc3-.Lloclists_table_base0
	.long	.Ldebug_loc4-.Lloclists_table_base0
	.long	.Ldebug_loc5-.Lloclists_table_base0
	.long	.Ldebug_loc6-.Lloclists_table_base0
.Ldebug_loc0:
	.byte	4
	.uleb128 .Lfunc_begin0-.Lfunc_begin0
	.uleb128 .Ltmp0-.Lfunc_begin0
	.byte	6
	.byte	99
	.byte	147
	.byte	8
	.byte	100
	.byte	147
	.byte	8
	.byte	4
	.uleb128 .Ltmp0-.Lfunc_begin0
	.uleb128 .Ltmp6-.Lfunc_begin0
	.byte	7
	.byte	119
	.byte	8
	.byte	147
	.byte	8
	.byte	100
	.byte	147
	.byte	8
	.byte	4
	.uleb128 .Ltmp6-.Lfunc_begin0
	.uleb128 .Ltmp13-.Lfunc_begin0
	.byte	8
	.byte	119
	.byte	8
	.byte	147
	.byte	8
	.byte	119
	.byte	24
	.byte	147
	.byte	8
	.byte	4
	.uleb128 .Ltmp13-.Lfunc_begin0
	.uleb128 .Lfunc_end0-.Lfunc_begin0
	.byte	4
	.byte	119
	.byte	8
	.byte	147
	.byte	8
	.byte	0
.Ldebug_loc1:
	.byte	4
	.uleb128 .Lfunc_begin0-.Lfunc_begin0
	.uleb128 .Ltmp7-.Lfunc_begin0
	.byte	1
	.byte	85
	.byte	4
	.uleb128 .Ltmp7-.Lfunc_begin0
	.uleb128 .Ltmp13-.Lfunc_begin0
	.byte	1
	.byte	83
	.byte	4
	.uleb128 .Ltmp13-.Lfunc_begin0
	.uleb128 .Lfunc_end0-.Lfunc_begin0
	.byte	4
	.byte	163
	.byte	1
	.byte	85
	.byte	159
	.byte	0
.Ldebug_loc2:
	.byte	4
	.uleb128 .Lfunc_begin0-.Lfunc_begin0
	.uleb128 .Ltmp7-.Lfunc_begin0
	.byte	1
	.byte	97
	.byte	4
	.uleb128 .Ltmp7-.Lfunc_begin0
	.uleb128 .Lfunc_end0-.Lfunc_begin0
	.byte	4
	.byte	163
	.byte	1
	.byte	97
	.byte	159
	.byte	0
.Ldebug_loc3:
	.byte	4
	.uleb128 .Lfunc_begin0-.Lfunc_begin0
	.uleb128 .Ltmp7-.Lfunc_begin0
	.byte	1
	.byte	98
	.byte	4
	.uleb128 .Ltmp7-.Lfunc_begin0
	.uleb128 .Ltmp13-.Lfunc_begin0
	.byte	2
	.byte	119
	.byte	16
	.byte	4
	.uleb128 .Ltmp13-.Lfunc_begin0
	.uleb128 .Lfunc_end0-.Lfunc_begin0
	.byte	4
	.byte	163
	.byte	1
	.byte	98
	.byte	159
	.byte	0
.Ldebug_loc4:
	.byte	4
	.uleb128 .Ltmp3-.Lfunc_begin0
	.uleb128 .Ltmp8-.Lfunc_begin0
	.byte	1
	.byte	99
	.byte	4
	.uleb128 .Ltmp8-.Lfunc_begin0
	.uleb128 .Ltmp10-.Lfunc_begin0
	.byte	2
	.byte	119
	.byte	32
	.byte	4
	.uleb128 .Ltmp10-.Lfunc_begin0
	.uleb128 .Ltmp16-.Lfunc_begin0
	.byte	1
	.byte	99
	.byte	0
.Ldebug_loc5:
	.byte	4
	.uleb128 .Ltmp3-.Lfunc_begin0
	.uleb128 .Ltmp7-.Lfunc_begin0
	.byte	3
	.byte	17
	.byte	0
	.byte	159
	.byte	4
	.uleb128 .Ltmp7-.Lfunc_begin0
	.uleb128 .Ltmp13-.Lfunc_begin0
	.byte	1
	.byte	86
	.byte	0
.Ldebug_loc6:
	.byte	4
	.uleb128 .Ltmp15-.Lfunc_begin0
	.uleb128 .Ltmp17-.Lfunc_begin0
	.byte	1
	.byte	97
	.byte	0
.Ldebug_list_header_end0:
	.section	.debug_abbrev,"",@progbits
	.byte	1
	.byte	17
	.byte	1
	.byte	37
	.byte	37
	.byte	19
	.byte	5
	.byte	3
	.byte	37
	.byte	114
	.byte	23
	.byte	16
	.byte	23
	.byte	27
	.byte	37
	.byte	17
	.byte	27
	.byte	18
	.byte	6
	.byte	115
	.byte	23
	.ascii	"\214\001"
	.byte	23
	.byte	0
	.byte	0
	.byte	2
	.byte	46
	.byte	1
	.byte	3
	.byte	37
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	39
	.byte	25
	.byte	73
	.byte	19
	.byte	32
	.byte	33
	.byte	1
	.byte	0
	.byte	0
	.byte	3
	.byte	5
	.byte	0
	.byte	3
	.byte	37
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	4
	.byte	36
	.byte	0
	.byte	3
	.byte	37
	.byte	62
	.byte	11
	.byte	11
	.byte	11
	.byte	0
	.byte	0
	.byte	5
	.byte	46
	.byte	1
	.byte	17
	.byte	27
	.byte	18
	.byte	6
	.byte	64
	.byte	24
	.byte	122
	.byte	25
	.byte	3
	.byte	37
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	39
	.byte	25
	.byte	73
	.byte	19
	.byte	63
	.byte	25
	.byte	0
	.byte	0
	.byte	6
	.byte	5
	.byte	0
	.byte	2
	.byte	34
	.byte	3
	.byte	37
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	7
	.byte	52
	.byte	0
	.byte	2
	.byte	34
	.byte	3
	.byte	37
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	8
	.byte	29
	.byte	1
	.byte	49
	.byte	19
	.byte	17
	.byte	27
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
	.byte	9
	.byte	5
	.byte	0
	.byte	2
	.byte	24
	.byte	49
	.byte	19
	.byte	0
	.byte	0
	.byte	10
	.byte	11
	.byte	1
	.byte	17
	.byte	27
	.byte	18
	.byte	6
	.byte	0
	.byte	0
	.byte	11
	.byte	29
	.byte	0
	.byte	49
	.byte	19
	.byte	17
	.byte	27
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
	.byte	12
	.byte	72
	.byte	0
	.byte	127
	.byte	19
	.byte	125
	.byte	27
	.byte	0
	.byte	0
	.byte	13
	.byte	46
	.byte	1
	.byte	3
	.byte	37
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	39
	.byte	25
	.byte	73
	.byte	19
	.byte	60
	.byte	25
	.byte	63
	.byte	25
	.byte	0
	.byte	0
	.byte	14
	.byte	5
	.byte	0
	.byte	73
	.byte	19
	.byte	0
	.byte	0
	.byte	15
	.byte	19
	.byte	1
	.byte	3
	.byte	37
	.byte	11
	.byte	11
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	0
	.byte	0
	.byte	16
	.byte	13
	.byte	0
	.byte	3
	.byte	37
	.byte	73
	.byte	19
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	56
	.byte	11
	.byte	0
	.byte	0
	.byte	0
	.section	.debug_info,"",@progbits
.Lcu_begin0:
	.long	.Ldebug_info_end0-.Ldebug_info_start0
.Ldebug_info_start0:
	.short	5
	.byte	1
	.byte	8
	.long	.debug_abbrev
	.byte	1
	.byte	0
	.short	29
	.byte	1
	.long	.Lstr_offsets_base0
	.long	.Lline_table_start0
	.byte	2
	.byte	0
	.long	.Lfunc_end0-.Lfunc_begin0
	.long	.Laddr_table_base0
	.long	.Lloclists_table_base0
	.byte	2
	.byte	3
	.byte	1
	.byte	1

	.long	56

	.byte	3
	.byte	5
	.byte	1
	.byte	1
	.long	56
	.byte	0
	.byte	4
	.byte	4
	.byte	4
	.byte	8
	.byte	5
	.byte	0
	.long	.Lfunc_end0-.Lfunc_begin0
	.byte	1
	.byte	87

	.byte	8
	.byte	0
	.byte	9

	.long	56

	.byte	6
	.byte	1
	.byte	13
	.byte	0
	.byte	9
	.long	200
	.byte	6
	.byte	2
	.byte	14
	.byte	0
	.byte	9
	.long	56
	.byte	6
	.byte	3
	.byte	15
	.byte	0
	.byte	9
	.long	56
	.byte	6
	.byte	0
	.byte	9
	.byte	0
	.byte	9
	.long	204
	.byte	7
	.byte	4
	.byte	16
	.byte	0
	.byte	10
	.long	56
	.byte	7
	.byte	6
	.byte	18
	.byte	0
	.byte	11
	.long	56
	.byte	8
	.long	39
	.byte	1
	.long	.Ltmp2-.Ltmp1
	.byte	0
	.byte	10
	.byte	16
	.byte	9
	.byte	1
	.byte	97
	.long	47
	.byte	0
	.byte	10
	.byte	2
	.long	.Ltmp13-.Ltmp3
	.byte	7
	.byte	5
	.byte	17
	.byte	0
	.byte	12
	.long	200
	.byte	0
	.byte	11
	.long	39
	.byte	3
	.long	.Ltmp15-.Ltmp14
	.byte	0
	.byte	11
	.byte	18
	.byte	12
	.long	186
	.byte	4
	.byte	0
	.byte	13
	.byte	6
	.byte	0
	.byte	3

	.long	56


	.byte	14
	.long	200
	.byte	0
	.byte	4
	.byte	7
	.byte	5
	.byte	4
	.byte	15
	.byte	12
	.byte	16
	.byte	0
	.byte	5
	.byte	16
	.byte	10
	.long	56
	.byte	0
	.byte	6
	.byte	0
	.byte	16
	.byte	11
	.long	56
	.byte	0
	.byte	6
	.byte	8
	.byte	0
	.byte	0
.Ldebug_info_end0:
	.section	.debug_str_offsets,"",@progbits
	.long	80
	.short	5
	.short	0
.Lstr_offsets_base0:
	.section	.debug_str,"MS",@progbits,1
.Linfo_string0:
	.byte	0
.Linfo_string1:
	.asciz	"keep.c"
.Linfo_string2:
	.asciz	"/src"
.Linfo_string3:
	.asciz	"square"
.Linfo_string4:
	.asciz	"double"
.Linfo_string5:
	.asciz	"v"
.Linfo_string6:
	.asciz	"tick"
.Linfo_string7:
	.asciz	"int"
.Linfo_string8:
	.asciz	"keep"
.Linfo_string9:
	.asciz	"p"
.Linfo_string10:
	.asciz	"x"
.Linfo_string11:
	.asciz	"y"
.Linfo_string12:
	.asciz	"point"
.Linfo_string13:
	.asciz	"n"
.Linfo_string14:
	.asciz	"a"
.Linfo_string15:
	.asciz	"weight"
.Linfo_string16:
	.asciz	"sum"
.Linfo_string17:
	.asciz	"i"
.Linfo_string18:
	.asciz	"limit"
	.section	.debug_str_offsets,"",@progbits
	.long	.Linfo_string0
	.long	.Linfo_string1
	.long	.Linfo_string2
	.long	.Linfo_string3
	.long	.Linfo_string4
	.long	.Linfo_string5
	.long	.Linfo_string6
	.long	.Linfo_string7
	.long	.Linfo_string8
	.long	.Linfo_string9
	.long	.Linfo_string10
	.long	.Linfo_string11
	.long	.Linfo_string12
	.long	.Linfo_string13
	.long	.Linfo_string14
	.long	.Linfo_string15
	.long	.Linfo_string16
	.long	.Linfo_string17
	.long	.Linfo_string18
	.section	.debug_addr,"",@progbits
	.long	.Ldebug_addr_end0-.Ldebug_addr_start0
.Ldebug_addr_start0:
	.short	5
	.byte	8
	.byte	0
.Laddr_table_base0:
	.quad	.Lfunc_begin0
	.quad	.Ltmp1
	.quad	.Ltmp3
	.quad	.Ltmp14
	.quad	.Ltmp9
.Ldebug_addr_end0:
	.section	".note.GNU-stack","",@progbits
	.section	.debug_line,"",@progbits
.Lline_table_start0:
