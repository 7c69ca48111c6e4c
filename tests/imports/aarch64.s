	.file	"pressure.c"
	.text
	.globl	across_calls                    // -- Begin function across_calls
	.p2align	2
	.type	across_calls,@function
across_calls:                           // @across_calls
	.cfi_startproc
// %bb.0:
	sub	sp, sp, #176
	.cfi_def_cfa_offset 176
	stp	x29, x30, [sp, #80]             // 16-byte Folded Spill
	stp	x28, x27, [sp, #96]             // 16-byte Folded Spill
	stp	x26, x25, [sp, #112]            // 16-byte Folded Spill
	stp	x24, x23, [sp, #128]            // 16-byte Folded Spill
	stp	x22, x21, [sp, #144]            // 16-byte Folded Spill
	stp	x20, x19, [sp, #160]            // 16-byte Folded Spill
	add	x29, sp, #80
	.cfi_def_cfa w29, 96
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -24
	.cfi_offset w22, -32
	.cfi_offset w23, -40
	.cfi_offset w24, -48
	.cfi_offset w25, -56
	.cfi_offset w26, -64
	.cfi_offset w27, -72
	.cfi_offset w28, -80
	.cfi_offset w30, -88
	.cfi_offset w29, -96
	mov	x20, x0
	sub	x0, x29, #32
	mov	w21, w1
	bl	fill
	ldr	w22, [x20, #40]
	ldr	w23, [x20, #44]
	cmp	w21, #1
	ldr	w24, [x20, #48]
	ldr	w25, [x20, #52]
	ldr	w26, [x20, #56]
	ldr	w27, [x20, #60]
	ldr	w28, [x20, #64]
	ldr	w19, [x20, #68]
	ldr	w18, [x20, #80]
	ldr	w0, [x20, #84]
	ldr	w1, [x20, #88]
	ldr	w2, [x20, #92]
	ldr	w3, [x20, #96]
	ldr	w4, [x20, #100]
	ldr	w5, [x20, #104]
	ldr	w6, [x20, #108]
	b.lt	.LBB0_3
// %bb.1:
	str	w21, [sp, #12]                  // 4-byte Spill
	mov	w21, wzr
	mov	w20, wzr
	stur	w18, [x29, #-36]                // 4-byte Folded Spill
	stp	w1, w0, [sp, #36]               // 8-byte Folded Spill
	stp	w3, w2, [sp, #28]               // 8-byte Folded Spill
	stp	w5, w4, [sp, #20]               // 8-byte Folded Spill
	str	w6, [sp, #16]                   // 4-byte Spill
.LBB0_2:                                // =>This Inner Loop Header: Depth=1
	mov	w0, w20
	bl	step
	and	w8, w21, #0x7
	sub	x9, x29, #32
	ldur	w18, [x29, #-36]                // 4-byte Folded Reload
	ldr	w8, [x9, w8, uxtw #2]
	add	w9, w0, w20
	ldr	w0, [sp, #40]                   // 4-byte Reload
	ldp	w2, w1, [sp, #32]               // 8-byte Folded Reload
	add	w8, w9, w8
	ldr	w7, [sp, #12]                   // 4-byte Reload
	add	w21, w21, #1
	eor	w8, w8, w22
	lsl	w9, w8, #5
	cmp	w7, w21
	ldp	w4, w3, [sp, #24]               // 8-byte Folded Reload
	sub	w8, w9, w8
	eor	w8, w8, w23
	lsl	w9, w8, #5
	ldp	w6, w5, [sp, #16]               // 8-byte Folded Reload
	sub	w8, w9, w8
	eor	w8, w8, w24
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w25
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w26
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w27
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w28
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w19
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w18
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w0
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w1
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w2
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w3
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w4
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w5
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w6
	lsl	w9, w8, #5
	sub	w20, w9, w8
	b.ne	.LBB0_2
	b	.LBB0_4
.LBB0_3:
	mov	w20, wzr
.LBB0_4:
	mov	w0, w20
	.cfi_def_cfa wsp, 176
	ldp	x20, x19, [sp, #160]            // 16-byte Folded Reload
	ldp	x22, x21, [sp, #144]            // 16-byte Folded Reload
	ldp	x24, x23, [sp, #128]            // 16-byte Folded Reload
	ldp	x26, x25, [sp, #112]            // 16-byte Folded Reload
	ldp	x28, x27, [sp, #96]             // 16-byte Folded Reload
	ldp	x29, x30, [sp, #80]             // 16-byte Folded Reload
	add	sp, sp, #176
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w22
	.cfi_restore w23
	.cfi_restore w24
	.cfi_restore w25
	.cfi_restore w26
	.cfi_restore w27
	.cfi_restore w28
	.cfi_restore w30
	.cfi_restore w29
	ret
.Lfunc_end0:
	.size	across_calls, .Lfunc_end0-across_calls
	.cfi_endproc
                                        // -- End function
	.globl	nested                          // -- Begin function nested
	.p2align	2
	.type	nested,@function
nested:                                 // @nested
	.cfi_startproc
// %bb.0:
	sub	sp, sp, #144
	.cfi_def_cfa_offset 144
	stp	x29, x30, [sp, #48]             // 16-byte Folded Spill
	stp	x28, x27, [sp, #64]             // 16-byte Folded Spill
	stp	x26, x25, [sp, #80]             // 16-byte Folded Spill
	stp	x24, x23, [sp, #96]             // 16-byte Folded Spill
	stp	x22, x21, [sp, #112]            // 16-byte Folded Spill
	stp	x20, x19, [sp, #128]            // 16-byte Folded Spill
	add	x29, sp, #48
	.cfi_def_cfa w29, 96
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -24
	.cfi_offset w22, -32
	.cfi_offset w23, -40
	.cfi_offset w24, -48
	.cfi_offset w25, -56
	.cfi_offset w26, -64
	.cfi_offset w27, -72
	.cfi_offset w28, -80
	.cfi_offset w30, -88
	.cfi_offset w29, -96
	ldr	w28, [x0, #40]
	ldr	w16, [x0, #44]
	cmp	w1, #1
	ldr	w17, [x0, #48]
	ldr	w18, [x0, #52]
	ldr	w3, [x0, #56]
	ldr	w4, [x0, #60]
	ldr	w5, [x0, #64]
	ldr	w25, [x0, #68]
	ldr	w26, [x0, #80]
	ldr	w19, [x0, #84]
	ldr	w20, [x0, #88]
	ldr	w21, [x0, #92]
	ldr	w22, [x0, #96]
	stp	w2, w1, [sp, #8]                // 8-byte Folded Spill
	ldr	w27, [x0, #100]
	ldr	w23, [x0, #104]
	ldr	w24, [x0, #108]
	b.lt	.LBB1_5
// %bb.1:
	mov	w11, wzr
	mov	w0, wzr
	b	.LBB1_3
.LBB1_2:                                //   in Loop: Header=BB1_3 Depth=1
	asr	w10, w0, #4
	asr	w11, w0, #5
	asr	w8, w0, #2
	asr	w9, w0, #3
	asr	w12, w0, #6
	asr	w13, w0, #7
	add	w17, w10, w17
	add	w18, w11, w18
	add	w26, w10, w26
	add	w19, w11, w19
	asr	w14, w0, #1
	add	w28, w8, w28
	ldp	w10, w11, [sp, #12]             // 8-byte Folded Reload
	add	w16, w9, w16
	add	w3, w12, w3
	add	w4, w13, w4
	add	w5, w0, w5
	add	w25, w14, w25
	add	w20, w12, w20
	add	w11, w11, #1
	add	w21, w13, w21
	add	w22, w0, w22
	cmp	w11, w10
	add	w27, w14, w27
	add	w23, w8, w23
	add	w24, w9, w24
	b.eq	.LBB1_6
.LBB1_3:                                // =>This Loop Header: Depth=1
                                        //     Child Loop BB1_4 Depth 2
	ldr	w10, [sp, #8]                   // 4-byte Reload
	str	w11, [sp, #16]                  // 4-byte Spill
	stp	w20, w19, [x29, #-8]            // 8-byte Folded Spill
	cmp	w10, #1
	stp	w22, w21, [x29, #-16]           // 8-byte Folded Spill
	stur	w23, [x29, #-20]                // 4-byte Folded Spill
	stp	w17, w24, [sp, #20]             // 8-byte Folded Spill
	b.lt	.LBB1_2
.LBB1_4:                                //   Parent Loop BB1_3 Depth=1
                                        // =>  This Inner Loop Header: Depth=2
	mov	w19, w16
	mov	w21, w18
	mov	w22, w3
	mov	w23, w4
	mov	w24, w5
	mov	w20, w10
	bl	step
	eor	w8, w0, w28
	mov	w16, w19
	mov	w5, w24
	lsl	w9, w8, #5
	mov	w18, w21
	mov	w3, w22
	ldp	w17, w24, [sp, #20]             // 8-byte Folded Reload
	sub	w8, w9, w8
	mov	w4, w23
	ldur	w19, [x29, #-4]                 // 4-byte Folded Reload
	eor	w8, w8, w16
	mov	w10, w20
	lsl	w9, w8, #5
	subs	w10, w10, #1
	ldp	w21, w20, [x29, #-12]           // 8-byte Folded Reload
	sub	w8, w9, w8
	eor	w8, w8, w17
	lsl	w9, w8, #5
	ldp	w23, w22, [x29, #-20]           // 8-byte Folded Reload
	sub	w8, w9, w8
	eor	w8, w8, w18
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w3
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w4
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w5
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w25
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w26
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w19
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w20
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w21
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w22
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w27
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w23
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w24
	lsl	w9, w8, #5
	sub	w0, w9, w8
	b.ne	.LBB1_4
	b	.LBB1_2
.LBB1_5:
	mov	w0, wzr
.LBB1_6:
	.cfi_def_cfa wsp, 144
	ldp	x20, x19, [sp, #128]            // 16-byte Folded Reload
	ldp	x22, x21, [sp, #112]            // 16-byte Folded Reload
	ldp	x24, x23, [sp, #96]             // 16-byte Folded Reload
	ldp	x26, x25, [sp, #80]             // 16-byte Folded Reload
	ldp	x28, x27, [sp, #64]             // 16-byte Folded Reload
	ldp	x29, x30, [sp, #48]             // 16-byte Folded Reload
	add	sp, sp, #144
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w22
	.cfi_restore w23
	.cfi_restore w24
	.cfi_restore w25
	.cfi_restore w26
	.cfi_restore w27
	.cfi_restore w28
	.cfi_restore w30
	.cfi_restore w29
	ret
.Lfunc_end1:
	.size	nested, .Lfunc_end1-nested
	.cfi_endproc
                                        // -- End function
	.globl	dispatch                        // -- Begin function dispatch
	.p2align	2
	.type	dispatch,@function
dispatch:                               // @dispatch
	.cfi_startproc
// %bb.0:
	sub	sp, sp, #128
	.cfi_def_cfa_offset 128
	stp	x29, x30, [sp, #32]             // 16-byte Folded Spill
	stp	x28, x27, [sp, #48]             // 16-byte Folded Spill
	stp	x26, x25, [sp, #64]             // 16-byte Folded Spill
	stp	x24, x23, [sp, #80]             // 16-byte Folded Spill
	stp	x22, x21, [sp, #96]             // 16-byte Folded Spill
	stp	x20, x19, [sp, #112]            // 16-byte Folded Spill
	add	x29, sp, #32
	.cfi_def_cfa w29, 96
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -24
	.cfi_offset w22, -32
	.cfi_offset w23, -40
	.cfi_offset w24, -48
	.cfi_offset w25, -56
	.cfi_offset w26, -64
	.cfi_offset w27, -72
	.cfi_offset w28, -80
	.cfi_offset w30, -88
	.cfi_offset w29, -96
	ldr	w20, [x0, #40]
	ldr	w9, [x0, #44]
	mov	x19, x1
	ldr	w8, [x0, #48]
	stp	w8, w9, [x29, #-8]              // 8-byte Folded Spill
	ldr	w8, [x0, #52]
	stur	w8, [x29, #-12]                 // 4-byte Folded Spill
	ldr	w9, [x0, #56]
	ldr	w8, [x0, #60]
	stp	w8, w9, [sp, #12]               // 8-byte Folded Spill
	ldr	w9, [x0, #64]
	ldr	w8, [x0, #68]
	stp	w8, w9, [sp, #4]                // 8-byte Folded Spill
	ldr	w28, [x0, #80]
	ldr	w21, [x0, #84]
	ldr	w22, [x0, #88]
	ldr	w23, [x0, #92]
	ldr	w24, [x0, #96]
	ldr	w25, [x0, #100]
	ldr	w26, [x0, #104]
	ldr	w27, [x0, #108]
	mov	w0, wzr
	b	.LBB2_3
.LBB2_1:                                //   in Loop: Header=BB2_3 Depth=1
	b.ne	.LBB2_17
.LBB2_2:                                //   in Loop: Header=BB2_3 Depth=1
	bl	step
	add	x19, x19, #1
.LBB2_3:                                // =>This Inner Loop Header: Depth=1
	ldrb	w8, [x19]
	cmp	w8, #3
	b.gt	.LBB2_8
// %bb.4:                               //   in Loop: Header=BB2_3 Depth=1
	cmp	w8, #1
	b.le	.LBB2_1
// %bb.5:                               //   in Loop: Header=BB2_3 Depth=1
	cmp	w8, #2
	b.eq	.LBB2_12
// %bb.6:                               //   in Loop: Header=BB2_3 Depth=1
	cmp	w8, #3
	b.ne	.LBB2_16
// %bb.7:                               //   in Loop: Header=BB2_3 Depth=1
	eor	w8, w28, w0
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w21
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w22
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w23
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w24
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w25
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w26
	lsl	w9, w8, #5
	sub	w8, w9, w8
	eor	w8, w8, w27
	b	.LBB2_13
.LBB2_8:                                //   in Loop: Header=BB2_3 Depth=1
	cmp	w8, #4
	b.eq	.LBB2_14
// %bb.9:                               //   in Loop: Header=BB2_3 Depth=1
	cmp	w8, #5
	b.eq	.LBB2_15
// %bb.10:                              //   in Loop: Header=BB2_3 Depth=1
	cmp	w8, #6
	b.ne	.LBB2_16
// %bb.11:                              //   in Loop: Header=BB2_3 Depth=1
	add	w0, w27, w20
	b	.LBB2_2
.LBB2_12:                               //   in Loop: Header=BB2_3 Depth=1
	eor	w8, w20, w0
	lsl	w9, w8, #5
	sub	w8, w9, w8
	ldur	w9, [x29, #-4]                  // 4-byte Folded Reload
	eor	w8, w8, w9
	lsl	w9, w8, #5
	sub	w8, w9, w8
	ldur	w9, [x29, #-8]                  // 4-byte Folded Reload
	eor	w8, w8, w9
	lsl	w9, w8, #5
	sub	w8, w9, w8
	ldur	w9, [x29, #-12]                 // 4-byte Folded Reload
	eor	w8, w8, w9
	lsl	w9, w8, #5
	sub	w8, w9, w8
	ldr	w9, [sp, #16]                   // 4-byte Reload
	eor	w8, w8, w9
	lsl	w9, w8, #5
	sub	w8, w9, w8
	ldr	w9, [sp, #12]                   // 4-byte Reload
	eor	w8, w8, w9
	lsl	w9, w8, #5
	sub	w8, w9, w8
	ldr	w9, [sp, #8]                    // 4-byte Reload
	eor	w8, w8, w9
	lsl	w9, w8, #5
	sub	w8, w9, w8
	ldr	w9, [sp, #4]                    // 4-byte Reload
	eor	w8, w8, w9
.LBB2_13:                               //   in Loop: Header=BB2_3 Depth=1
	lsl	w9, w8, #5
	add	x19, x19, #1
	sub	w0, w9, w8
	b	.LBB2_3
.LBB2_14:                               //   in Loop: Header=BB2_3 Depth=1
	ldur	w8, [x29, #-4]                  // 4-byte Folded Reload
	add	w20, w20, w0, asr #2
	add	x19, x19, #1
	add	w9, w8, w0, asr #3
	ldur	w8, [x29, #-8]                  // 4-byte Folded Reload
	add	w8, w8, w0, asr #4
	stp	w8, w9, [x29, #-8]              // 8-byte Folded Spill
	ldur	w8, [x29, #-12]                 // 4-byte Folded Reload
	add	w8, w8, w0, asr #5
	stur	w8, [x29, #-12]                 // 4-byte Folded Spill
	ldr	w8, [sp, #16]                   // 4-byte Reload
	add	w9, w8, w0, asr #6
	ldr	w8, [sp, #12]                   // 4-byte Reload
	add	w8, w8, w0, asr #7
	stp	w8, w9, [sp, #12]               // 8-byte Folded Spill
	ldr	w8, [sp, #4]                    // 4-byte Reload
	add	w9, w8, w0, asr #1
	ldr	w8, [sp, #8]                    // 4-byte Reload
	add	w8, w8, w0
	stp	w9, w8, [sp, #4]                // 8-byte Folded Spill
	b	.LBB2_3
.LBB2_15:                               //   in Loop: Header=BB2_3 Depth=1
	add	w28, w28, w0, asr #4
	add	w21, w21, w0, asr #5
	add	w22, w22, w0, asr #6
	add	w23, w23, w0, asr #7
	add	w25, w25, w0, asr #1
	add	w26, w26, w0, asr #2
	add	w27, w27, w0, asr #3
	add	w24, w24, w0
.LBB2_16:                               //   in Loop: Header=BB2_3 Depth=1
	add	x19, x19, #1
	b	.LBB2_3
.LBB2_17:                               //   in Loop: Header=BB2_3 Depth=1
	cbnz	w8, .LBB2_16
// %bb.18:
	.cfi_def_cfa wsp, 128
	ldp	x20, x19, [sp, #112]            // 16-byte Folded Reload
	ldp	x22, x21, [sp, #96]             // 16-byte Folded Reload
	ldp	x24, x23, [sp, #80]             // 16-byte Folded Reload
	ldp	x26, x25, [sp, #64]             // 16-byte Folded Reload
	ldp	x28, x27, [sp, #48]             // 16-byte Folded Reload
	ldp	x29, x30, [sp, #32]             // 16-byte Folded Reload
	add	sp, sp, #128
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w22
	.cfi_restore w23
	.cfi_restore w24
	.cfi_restore w25
	.cfi_restore w26
	.cfi_restore w27
	.cfi_restore w28
	.cfi_restore w30
	.cfi_restore w29
	ret
.Lfunc_end2:
	.size	dispatch, .Lfunc_end2-dispatch
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
	.addrsig
