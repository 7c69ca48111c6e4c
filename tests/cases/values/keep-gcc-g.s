	.file	"keep.c"
	.text
.Ltext0:
	.file 0 "/src" "keep.c"
	.p2align 4
	.globl	keep
	.type	keep, @function
keep:
.LVL0:
.LFB1:
	.file 1 "keep.c"
	.loc 1 9 61 view -0
	.cfi_startproc
	.loc 1 10 3 view .LVU1
.LBB7:
.LBI7:
	.file 2 "/usr/include/scale.h"
	.loc 2 1 22 view .LVU2
.LBB8:
	.loc 2 1 41 view .LVU3
	.loc 2 1 41 is_stmt 0 view .LVU4
.LBE8:
.LBE7:
	.loc 1 9 61 view .LVU5
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
.LBB10:
.LBB9:
	.loc 2 1 50 view .LVU6
	mulsd	%xmm0, %xmm0
.LVL1:
	.loc 2 1 50 view .LVU7
.LBE9:
.LBE10:
	.loc 1 9 61 view .LVU8
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
.LBB11:
.LBB12:
	.loc 2 1 50 view .LVU9
	mulsd	%xmm2, %xmm2
.LVL2:
	.loc 2 1 50 view .LVU10
.LBE12:
.LBE11:
	.loc 1 9 61 view .LVU11
	subq	$40, %rsp
	.cfi_def_cfa_offset 64
	.loc 1 9 61 view .LVU12
	movsd	%xmm1, 8(%rsp)
	.loc 1 10 10 view .LVU13
	movsd	.LC0(%rip), %xmm1
.LVL3:
	.loc 1 9 61 view .LVU14
	movsd	%xmm3, 16(%rsp)
	.loc 1 10 10 view .LVU15
	addsd	%xmm0, %xmm1
.LVL4:
	.loc 1 11 3 is_stmt 1 view .LVU16
.LBB14:
.LBI11:
	.loc 2 1 22 view .LVU17
.LBB13:
	.loc 2 1 41 view .LVU18
	.loc 2 1 50 is_stmt 0 view .LVU19
	movsd	%xmm2, 24(%rsp)
.LVL5:
	.loc 2 1 50 view .LVU20
.LBE13:
.LBE14:
	.loc 1 12 3 is_stmt 1 view .LVU21
.LBB15:
	.loc 1 12 8 view .LVU22
	.loc 1 12 21 view .LVU23
	testl	%edi, %edi
	jle	.L2
	movl	%edi, %ebp
	.loc 1 12 12 is_stmt 0 view .LVU24
	xorl	%ebx, %ebx
.LVL6:
	.p2align 4,,10
	.p2align 3
.L3:
	.loc 1 13 12 discriminator 3 view .LVU25
	movl	%ebx, %edi
	movsd	%xmm1, (%rsp)
.LVL7:
	.loc 1 13 5 is_stmt 1 discriminator 3 view .LVU26
	.loc 1 12 27 is_stmt 0 discriminator 3 view .LVU27
	addl	$1, %ebx
.LVL8:
	.loc 1 13 12 discriminator 3 view .LVU28
	call	tick@PLT
.LVL9:
	.loc 1 13 20 discriminator 3 view .LVU29
	mulsd	8(%rsp), %xmm0
	.loc 1 13 9 discriminator 3 view .LVU30
	movsd	(%rsp), %xmm1
	.loc 1 13 29 discriminator 3 view .LVU31
	addsd	16(%rsp), %xmm0
	.loc 1 13 9 discriminator 3 view .LVU32
	addsd	%xmm0, %xmm1
.LVL10:
	.loc 1 12 27 is_stmt 1 discriminator 3 view .LVU33
	.loc 1 12 21 discriminator 3 view .LVU34
	cmpl	%ebx, %ebp
	jne	.L3
.LVL11:
.L2:
	.loc 1 12 21 is_stmt 0 discriminator 3 view .LVU35
.LBE15:
	.loc 1 15 3 is_stmt 1 view .LVU36
	.loc 1 15 14 is_stmt 0 view .LVU37
	divsd	24(%rsp), %xmm1
.LVL12:
	.loc 1 16 1 view .LVU38
	addq	$40, %rsp
	.cfi_def_cfa_offset 24
	.loc 1 15 14 view .LVU39
	movapd	%xmm1, %xmm0
	.loc 1 16 1 view .LVU40
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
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
	.text
.Letext0:
	.section	.debug_info,"",@progbits
.Ldebug_info0:
	.long	0x18e
	.value	0x5
	.byte	0x1
	.byte	0x8
	.long	.Ldebug_abbrev0
	.uleb128 0x4
	.long	.LASF5
	.byte	0x1d
	.long	.LASF0
	.long	.LASF1
	.long	.LLRL10
	.quad	0
	.long	.Ldebug_line0
	.uleb128 0x5
	.byte	0x8
	.byte	0x4
	.long	.LASF2
	.uleb128 0x6
	.long	.LASF6
	.byte	0x10
	.byte	0x1
	.byte	0x5
	.byte	0x8
	.long	0x51
	.uleb128 0x2
	.string	"x"
	.byte	0xa
	.long	0x2a
	.byte	0
	.uleb128 0x2
	.string	"y"
	.byte	0xd
	.long	0x2a
	.byte	0x8
	.byte	0
	.uleb128 0x7
	.long	.LASF7
	.byte	0x1
	.byte	0x3
	.byte	0x8
	.long	0x2a
	.long	0x67
	.uleb128 0x8
	.long	0x67
	.byte	0
	.uleb128 0x9
	.byte	0x4
	.byte	0x5
	.string	"int"
	.uleb128 0xa
	.long	.LASF8
	.byte	0x1
	.byte	0x9
	.byte	0x8
	.long	0x2a
	.quad	.LFB1
	.quad	.LFE1-.LFB1
	.uleb128 0x1
	.byte	0x9c
	.long	0x179
	.uleb128 0x1
	.string	"n"
	.byte	0x11
	.long	0x67
	.long	.LLST0
	.long	.LVUS0
	.uleb128 0x1
	.string	"a"
	.byte	0x1b
	.long	0x2a
	.long	.LLST1
	.long	.LVUS1
	.uleb128 0xb
	.long	.LASF3
	.byte	0x1
	.byte	0x9
	.byte	0x25
	.long	0x2a
	.long	.LLST2
	.long	.LVUS2
	.uleb128 0x1
	.string	"p"
	.byte	0x3a
	.long	0x31
	.long	.LLST3
	.long	.LVUS3
	.uleb128 0x3
	.string	"sum"
	.byte	0xa
	.byte	0xa
	.long	0x2a
	.long	.LLST4
	.long	.LVUS4
	.uleb128 0xc
	.long	.LASF4
	.byte	0x1
	.byte	0xb
	.byte	0xa
	.long	0x2a
	.long	.LLST5
	.long	.LVUS5
	.uleb128 0xd
	.quad	.LBB15
	.quad	.LBE15-.LBB15
	.long	0x136
	.uleb128 0x3
	.string	"i"
	.byte	0xc
	.byte	0xc
	.long	0x67
	.long	.LLST9
	.long	.LVUS9
	.uleb128 0xe
	.quad	.LVL9
	.long	0x51
	.uleb128 0xf
	.uleb128 0x1
	.byte	0x55
	.uleb128 0x2
	.byte	0x73
	.sleb128 -1
	.byte	0
	.byte	0
	.uleb128 0x10
	.long	0x179
	.quad	.LBI7
	.byte	.LVU2
	.long	.LLRL6
	.byte	0x1
	.byte	0xa
	.byte	0x10
	.long	0x15d
	.uleb128 0x11
	.long	0x186
	.long	.LLST7
	.long	.LVUS7
	.byte	0
	.uleb128 0x12
	.long	0x179
	.quad	.LBI11
	.byte	.LVU17
	.long	.LLRL8
	.byte	0x1
	.byte	0xb
	.byte	0x12
	.uleb128 0x13
	.long	0x186
	.byte	0
	.byte	0
	.uleb128 0x14
	.long	.LASF9
	.byte	0x2
	.byte	0x1
	.byte	0x16
	.long	0x2a
	.byte	0x3
	.uleb128 0x15
	.string	"v"
	.byte	0x2
	.byte	0x1
	.byte	0x24
	.long	0x2a
	.byte	0
	.byte	0
	.section	.debug_abbrev,"",@progbits
.Ldebug_abbrev0:
	.uleb128 0x1
	.uleb128 0x5
	.byte	0
	.uleb128 0x3
	.uleb128 0x8
	.uleb128 0x3a
	.uleb128 0x21
	.sleb128 1
	.uleb128 0x3b
	.uleb128 0x21
	.sleb128 9
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x17
	.uleb128 0x2137
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0x2
	.uleb128 0xd
	.byte	0
	.uleb128 0x3
	.uleb128 0x8
	.uleb128 0x3a
	.uleb128 0x21
	.sleb128 1
	.uleb128 0x3b
	.uleb128 0x21
	.sleb128 6
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x38
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0x3
	.uleb128 0x34
	.byte	0
	.uleb128 0x3
	.uleb128 0x8
	.uleb128 0x3a
	.uleb128 0x21
	.sleb128 1
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x17
	.uleb128 0x2137
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0x4
	.uleb128 0x11
	.byte	0x1
	.uleb128 0x25
	.uleb128 0xe
	.uleb128 0x13
	.uleb128 0xb
	.uleb128 0x3
	.uleb128 0x1f
	.uleb128 0x1b
	.uleb128 0x1f
	.uleb128 0x55
	.uleb128 0x17
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x10
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0x5
	.uleb128 0x24
	.byte	0
	.uleb128 0xb
	.uleb128 0xb
	.uleb128 0x3e
	.uleb128 0xb
	.uleb128 0x3
	.uleb128 0xe
	.byte	0
	.byte	0
	.uleb128 0x6
	.uleb128 0x13
	.byte	0x1
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0xb
	.uleb128 0xb
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x7
	.uleb128 0x2e
	.byte	0x1
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x3c
	.uleb128 0x19
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x8
	.uleb128 0x5
	.byte	0
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x9
	.uleb128 0x24
	.byte	0
	.uleb128 0xb
	.uleb128 0xb
	.uleb128 0x3e
	.uleb128 0xb
	.uleb128 0x3
	.uleb128 0x8
	.byte	0
	.byte	0
	.uleb128 0xa
	.uleb128 0x2e
	.byte	0x1
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x40
	.uleb128 0x18
	.uleb128 0x7a
	.uleb128 0x19
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0xb
	.uleb128 0x5
	.byte	0
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x17
	.uleb128 0x2137
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0xc
	.uleb128 0x34
	.byte	0
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x17
	.uleb128 0x2137
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0xd
	.uleb128 0xb
	.byte	0x1
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0xe
	.uleb128 0x48
	.byte	0x1
	.uleb128 0x7d
	.uleb128 0x1
	.uleb128 0x7f
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0xf
	.uleb128 0x49
	.byte	0
	.uleb128 0x2
	.uleb128 0x18
	.uleb128 0x7e
	.uleb128 0x18
	.byte	0
	.byte	0
	.uleb128 0x10
	.uleb128 0x1d
	.byte	0x1
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x52
	.uleb128 0x1
	.uleb128 0x2138
	.uleb128 0xb
	.uleb128 0x55
	.uleb128 0x17
	.uleb128 0x58
	.uleb128 0xb
	.uleb128 0x59
	.uleb128 0xb
	.uleb128 0x57
	.uleb128 0xb
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x11
	.uleb128 0x5
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x17
	.uleb128 0x2137
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0x12
	.uleb128 0x1d
	.byte	0x1
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x52
	.uleb128 0x1
	.uleb128 0x2138
	.uleb128 0xb
	.uleb128 0x55
	.uleb128 0x17
	.uleb128 0x58
	.uleb128 0xb
	.uleb128 0x59
	.uleb128 0xb
	.uleb128 0x57
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0x13
	.uleb128 0x5
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x14
	.uleb128 0x2e
	.byte	0x1
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x20
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0x15
	.uleb128 0x5
	.byte	0
	.uleb128 0x3
	.uleb128 0x8
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.byte	0
	.section	.debug_loclists,"",@progbits
	.long	.Ldebug_loc3-.Ldebug_loc2
.Ldebug_loc2:
	.value	0x5
	.byte	0x8
	.byte	0
	.long	0
.Ldebug_loc0:
.LVUS0:
	.uleb128 0
	.uleb128 .LVU25
	.uleb128 .LVU25
	.uleb128 .LVU35
	.uleb128 .LVU35
	.uleb128 0
.LLST0:
	.byte	0x6
	.quad	.LVL0
	.byte	0x4
	.uleb128 .LVL0-.LVL0
	.uleb128 .LVL6-.LVL0
	.uleb128 0x1
	.byte	0x55
	.byte	0x4
	.uleb128 .LVL6-.LVL0
	.uleb128 .LVL11-.LVL0
	.uleb128 0x1
	.byte	0x56
	.byte	0x4
	.uleb128 .LVL11-.LVL0
	.uleb128 .LFE1-.LVL0
	.uleb128 0x4
	.byte	0xa3
	.uleb128 0x1
	.byte	0x55
	.byte	0x9f
	.byte	0
.LVUS1:
	.uleb128 0
	.uleb128 .LVU7
	.uleb128 .LVU7
	.uleb128 0
.LLST1:
	.byte	0x6
	.quad	.LVL0
	.byte	0x4
	.uleb128 .LVL0-.LVL0
	.uleb128 .LVL1-.LVL0
	.uleb128 0x1
	.byte	0x61
	.byte	0x4
	.uleb128 .LVL1-.LVL0
	.uleb128 .LFE1-.LVL0
	.uleb128 0x6
	.byte	0xa3
	.uleb128 0x3
	.byte	0xa5
	.uleb128 0x11
	.uleb128 0x2a
	.byte	0x9f
	.byte	0
.LVUS2:
	.uleb128 0
	.uleb128 .LVU14
	.uleb128 .LVU14
	.uleb128 0
.LLST2:
	.byte	0x6
	.quad	.LVL0
	.byte	0x4
	.uleb128 .LVL0-.LVL0
	.uleb128 .LVL3-.LVL0
	.uleb128 0x1
	.byte	0x62
	.byte	0x4
	.uleb128 .LVL3-.LVL0
	.uleb128 .LFE1-.LVL0
	.uleb128 0x2
	.byte	0x91
	.sleb128 -56
	.byte	0
.LVUS3:
	.uleb128 0
	.uleb128 .LVU10
.LLST3:
	.byte	0x8
	.quad	.LVL0
	.uleb128 .LVL2-.LVL0
	.uleb128 0x6
	.byte	0x63
	.byte	0x93
	.uleb128 0x8
	.byte	0x64
	.byte	0x93
	.uleb128 0x8
	.byte	0
.LVUS4:
	.uleb128 .LVU16
	.uleb128 .LVU26
	.uleb128 .LVU26
	.uleb128 .LVU33
	.uleb128 .LVU33
	.uleb128 .LVU38
.LLST4:
	.byte	0x6
	.quad	.LVL4
	.byte	0x4
	.uleb128 .LVL4-.LVL4
	.uleb128 .LVL7-.LVL4
	.uleb128 0x1
	.byte	0x62
	.byte	0x4
	.uleb128 .LVL7-.LVL4
	.uleb128 .LVL10-.LVL4
	.uleb128 0x2
	.byte	0x91
	.sleb128 -64
	.byte	0x4
	.uleb128 .LVL10-.LVL4
	.uleb128 .LVL12-.LVL4
	.uleb128 0x1
	.byte	0x62
	.byte	0
.LVUS5:
	.uleb128 .LVU20
	.uleb128 .LVU25
	.uleb128 .LVU25
	.uleb128 0
.LLST5:
	.byte	0x6
	.quad	.LVL5
	.byte	0x4
	.uleb128 .LVL5-.LVL5
	.uleb128 .LVL6-.LVL5
	.uleb128 0x1
	.byte	0x63
	.byte	0x4
	.uleb128 .LVL6-.LVL5
	.uleb128 .LFE1-.LVL5
	.uleb128 0x2
	.byte	0x91
	.sleb128 -40
	.byte	0
.LVUS9:
	.uleb128 .LVU23
	.uleb128 .LVU25
	.uleb128 .LVU26
	.uleb128 .LVU28
	.uleb128 .LVU28
	.uleb128 .LVU29
	.uleb128 .LVU29
	.uleb128 .LVU34
	.uleb128 .LVU34
	.uleb128 .LVU35
.LLST9:
	.byte	0x6
	.quad	.LVL5
	.byte	0x4
	.uleb128 .LVL5-.LVL5
	.uleb128 .LVL6-.LVL5
	.uleb128 0x2
	.byte	0x30
	.byte	0x9f
	.byte	0x4
	.uleb128 .LVL7-.LVL5
	.uleb128 .LVL8-.LVL5
	.uleb128 0x1
	.byte	0x53
	.byte	0x4
	.uleb128 .LVL8-.LVL5
	.uleb128 .LVL9-1-.LVL5
	.uleb128 0x1
	.byte	0x55
	.byte	0x4
	.uleb128 .LVL9-1-.LVL5
	.uleb128 .LVL10-.LVL5
	.uleb128 0x3
	.byte	0x73
	.sleb128 -1
	.byte	0x9f
	.byte	0x4
	.uleb128 .LVL10-.LVL5
	.uleb128 .LVL11-.LVL5
	.uleb128 0x1
	.byte	0x53
	.byte	0
.LVUS7:
	.uleb128 .LVU2
	.uleb128 .LVU4
.LLST7:
	.byte	0x8
	.quad	.LVL0
	.uleb128 .LVL0-.LVL0
	.uleb128 0x1
	.byte	0x61
	.byte	0
.Ldebug_loc3:
	.section	.debug_aranges,"",@progbits
	.long	0x2c
	.value	0x2
	.long	.Ldebug_info0
	.byte	0x8
	.byte	0
	.value	0
	.value	0
	.quad	.Ltext0
	.quad	.Letext0-.Ltext0
	.quad	0
	.quad	0
	.section	.debug_rnglists,"",@progbits
.Ldebug_ranges0:
	.long	.Ldebug_ranges3-.Ldebug_ranges2
.Ldebug_ranges2:
	.value	0x5
	.byte	0x8
	.byte	0
	.long	0
.LLRL6:
	.byte	0x5
	.quad	.LBB7
	.byte	0x4
	.uleb128 .LBB7-.LBB7
	.uleb128 .LBE7-.LBB7
	.byte	0x4
	.uleb128 .LBB10-.LBB7
	.uleb128 .LBE10-.LBB7
	.byte	0
.LLRL8:
	.byte	0x5
	.quad	.LBB11
	.byte	0x4
	.uleb128 .LBB11-.LBB11
	.uleb128 .LBE11-.LBB11
	.byte	0x4
	.uleb128 .LBB14-.LBB11
	.uleb128 .LBE14-.LBB11
	.byte	0
.LLRL10:
	.byte	0x7
	.quad	.Ltext0
	.uleb128 .Letext0-.Ltext0
	.byte	0
.Ldebug_ranges3:
	.section	.debug_line,"",@progbits
.Ldebug_line0:
	.section	.debug_str,"MS",@progbits,1
.LASF9:
	.string	"square"
.LASF6:
	.string	"point"
.LASF3:
	.string	"weight"
.LASF7:
	.string	"tick"
.LASF4:
	.string	"limit"
.LASF2:
	.string	"double"
.LASF8:
	.string	"keep"
.LASF5:
	.string	"GNU C17 12.2.0"
	.section	.debug_line_str,"MS",@progbits,1
.LASF1:
	.string	"/src"
.LASF0:
	.string	"keep.c"
	.section	.note.GNU-stack,"",@progbits
