	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.globl	shade                           ; -- Begin function shade
	.p2align	8
	.type	shade,@function
shade:                                  ; @shade
.Lfunc_begin0:
	.file	0 "." "lights.c" md5 0xe553786101f622c2613f8fd9f6a76f06
	.cfi_sections .debug_frame
	.cfi_startproc
; %bb.0:
	.loc	0 13 16 prologue_end            ; lights.c:13:16
	s_load_dwordx4 s[24:27], s[0:1], 0x0
	s_load_dword s33, s[0:1], 0x10
	.loc	0 14 13                         ; lights.c:14:13
	v_lshlrev_b32_e32 v0, 2, v0
	v_mov_b32_e32 v1, 0
	s_waitcnt lgkmcnt(0)
	global_load_dword v2, v0, s[24:25]
	.loc	0 15 31                         ; lights.c:15:31
	s_cmp_lt_i32 s33, 1
	.loc	0 15 3                          ; lights.c:15:3
	s_cbranch_scc1 .LBB0_4
; %bb.1:
	.loc	0 13 16                         ; lights.c:13:16
	s_load_dword s0, s[26:27], 0xa00
                                        ; implicit-def: $vgpr3 : SGPR spill to VGPR lane
	s_mov_b64 s[28:29], s[24:25]
	.loc	0 13 35                         ; lights.c:13:35
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s0, 0
	s_load_dword s0, s[26:27], 0xb00
	.loc	0 12 62                         ; lights.c:12:62
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s0, 1
	s_load_dwordx2 s[0:1], s[26:27], 0x900
	.loc	0 12 18                         ; lights.c:12:18
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s0, 2
	s_nop 1
	v_writelane_b32 v3, s1, 3
	s_load_dwordx2 vcc, s[26:27], 0x800
	.loc	0 10 58                         ; lights.c:10:58
	s_load_dwordx4 s[0:3], s[26:27], 0x500
	.loc	0 10 16                         ; lights.c:10:16
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s0, 4
	s_nop 1
	v_writelane_b32 v3, s1, 5
	v_writelane_b32 v3, s2, 6
	v_writelane_b32 v3, s3, 7
	s_load_dwordx4 s[0:3], s[26:27], 0x400
	.loc	0 9 58                          ; lights.c:9:58
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s0, 8
	s_nop 1
	v_writelane_b32 v3, s1, 9
	v_writelane_b32 v3, s2, 10
	v_writelane_b32 v3, s3, 11
	s_load_dwordx4 s[0:3], s[26:27], 0x300
	.loc	0 9 16                          ; lights.c:9:16
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s0, 12
	s_nop 1
	v_writelane_b32 v3, s1, 13
	v_writelane_b32 v3, s2, 14
	v_writelane_b32 v3, s3, 15
	s_load_dwordx4 s[0:3], s[26:27], 0x200
	.loc	0 11 59                         ; lights.c:11:59
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s0, 16
	s_nop 1
	v_writelane_b32 v3, s1, 17
	v_writelane_b32 v3, s2, 18
	v_writelane_b32 v3, s3, 19
	v_writelane_b32 v3, s28, 20
	s_load_dwordx8 s[0:7], s[26:27], 0x700
	.loc	0 11 17                         ; lights.c:11:17
	s_load_dwordx8 s[8:15], s[26:27], 0x600
	.loc	0 8 50                          ; lights.c:8:50
	s_load_dwordx8 s[16:23], s[26:27], 0x100
	v_writelane_b32 v3, s29, 21
	v_writelane_b32 v3, s30, 22
	v_writelane_b32 v3, s31, 23
	.loc	0 8 17                          ; lights.c:8:17
	s_load_dwordx8 s[24:31], s[26:27], 0x0
.LBB0_2:                                ; =>This Inner Loop Header: Depth=1
	.loc	0 16 50                         ; lights.c:16:50
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_fma_f32 v2, v2, v2, s24
	.loc	0 16 50                         ; lights.c:16:50
	v_fma_f32 v2, v2, v2, s25
	.loc	0 16 50                         ; lights.c:16:50
	v_fma_f32 v2, v2, v2, s26
	.loc	0 16 50                         ; lights.c:16:50
	v_fma_f32 v2, v2, v2, s27
	.loc	0 16 50                         ; lights.c:16:50
	v_fma_f32 v2, v2, v2, s28
	.loc	0 16 50                         ; lights.c:16:50
	v_fma_f32 v2, v2, v2, s29
	.loc	0 16 50                         ; lights.c:16:50
	v_fma_f32 v2, v2, v2, s30
	.loc	0 16 50                         ; lights.c:16:50
	v_fma_f32 v2, v2, v2, s31
	v_readlane_b32 s36, v3, 16
	v_readlane_b32 s37, v3, 17
	v_readlane_b32 s38, v3, 18
	.loc	0 17 50                         ; lights.c:17:50
	v_fma_f32 v2, v2, v2, s36
	.loc	0 17 50                         ; lights.c:17:50
	v_fma_f32 v2, v2, v2, s37
	v_readlane_b32 s39, v3, 19
	.loc	0 17 50                         ; lights.c:17:50
	v_fma_f32 v2, v2, v2, s38
	.loc	0 21 15                         ; lights.c:21:15
	v_readlane_b32 s34, v3, 0
	.loc	0 17 50                         ; lights.c:17:50
	v_fma_f32 v2, v2, v2, s39
	.loc	0 18 50                         ; lights.c:18:50
	v_fma_f32 v2, v2, v2, vcc_lo
	.loc	0 18 50                         ; lights.c:18:50
	v_fma_f32 v2, v2, v2, vcc_hi
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s16
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s17
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s18
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s19
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s20
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s21
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s22
	.loc	0 19 50                         ; lights.c:19:50
	v_fma_f32 v2, v2, v2, s23
	v_readlane_b32 s36, v3, 12
	v_readlane_b32 s37, v3, 13
	v_readlane_b32 s38, v3, 14
	.loc	0 20 50                         ; lights.c:20:50
	v_fma_f32 v2, v2, v2, s36
	.loc	0 20 50                         ; lights.c:20:50
	v_fma_f32 v2, v2, v2, s37
	v_readlane_b32 s39, v3, 15
	.loc	0 20 50                         ; lights.c:20:50
	v_fma_f32 v2, v2, v2, s38
	.loc	0 15 31                         ; lights.c:15:31
	s_add_i32 s33, s33, -1
	.loc	0 20 50                         ; lights.c:20:50
	v_fma_f32 v2, v2, v2, s39
	.loc	0 21 15                         ; lights.c:21:15
	v_fma_f32 v2, v2, v2, s34
	v_readlane_b32 s36, v3, 8
	v_readlane_b32 s37, v3, 9
	v_readlane_b32 s38, v3, 10
	.loc	0 22 50                         ; lights.c:22:50
	v_fma_f32 v2, v2, v2, s36
	.loc	0 22 50                         ; lights.c:22:50
	v_fma_f32 v2, v2, v2, s37
	v_readlane_b32 s39, v3, 11
	.loc	0 22 50                         ; lights.c:22:50
	v_fma_f32 v2, v2, v2, s38
	v_readlane_b32 s34, v3, 2
	.loc	0 22 50                         ; lights.c:22:50
	v_fma_f32 v2, v2, v2, s39
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s8
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s9
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s10
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s11
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s12
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s13
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s14
	.loc	0 23 50                         ; lights.c:23:50
	v_fma_f32 v2, v2, v2, s15
	v_readlane_b32 s35, v3, 3
	.loc	0 24 50                         ; lights.c:24:50
	v_fma_f32 v2, v2, v2, s34
	v_readlane_b32 s36, v3, 4
	.loc	0 24 50                         ; lights.c:24:50
	v_fma_f32 v2, v2, v2, s35
	v_readlane_b32 s37, v3, 5
	.loc	0 25 50                         ; lights.c:25:50
	v_fma_f32 v2, v2, v2, s36
	v_readlane_b32 s38, v3, 6
	.loc	0 25 50                         ; lights.c:25:50
	v_fma_f32 v2, v2, v2, s37
	v_readlane_b32 s39, v3, 7
	.loc	0 25 50                         ; lights.c:25:50
	v_fma_f32 v2, v2, v2, s38
	.loc	0 27 15                         ; lights.c:27:15
	v_readlane_b32 s34, v3, 1
	.loc	0 25 50                         ; lights.c:25:50
	v_fma_f32 v2, v2, v2, s39
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s0
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s1
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s2
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s3
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s4
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s5
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s6
	.loc	0 26 50                         ; lights.c:26:50
	v_fma_f32 v2, v2, v2, s7
	.loc	0 15 31                         ; lights.c:15:31
	s_cmp_lg_u32 s33, 0
	.loc	0 27 15                         ; lights.c:27:15
	v_fma_f32 v2, v2, v2, s34
	.loc	0 15 3                          ; lights.c:15:3
	s_cbranch_scc1 .LBB0_2
; %bb.3:                                ; %Flow
	.loc	0 0 3 is_stmt 0                 ; lights.c:0:3
	v_readlane_b32 s24, v3, 20
	v_readlane_b32 s25, v3, 21
	v_readlane_b32 s26, v3, 22
	v_readlane_b32 s27, v3, 23
.LBB0_4:                                ; %Flow8
	v_lshl_add_u64 v[0:1], s[24:25], 0, v[0:1]
	.loc	0 29 15 is_stmt 1               ; lights.c:29:15
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v2, off
	.loc	0 30 1                          ; lights.c:30:1
	s_endpgm
.Ltmp0:
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel shade
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 20
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 40
		.amdhsa_accum_offset 4
		.amdhsa_reserve_vcc 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	shade, .Lfunc_end0-shade
	.cfi_endproc
                                        ; -- End function
	.set shade.num_vgpr, 4
	.set shade.num_agpr, 0
	.set shade.numbered_sgpr, 40
	.set shade.num_named_barrier, 0
	.set shade.private_seg_size, 0
	.set shade.uses_vcc, 1
	.set shade.uses_flat_scratch, 0
	.set shade.has_dyn_sized_stack, 0
	.set shade.has_recursion, 0
	.set shade.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 1048
; TotalNumSgprs: 46
; NumVgprs: 4
; NumAgprs: 0
; TotalNumVgprs: 4
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 5
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 46
; NumVGPRsForWavesPerEU: 4
; AccumOffset: 4
; Occupancy: 8
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 0
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.section	.debug_abbrev,"",@progbits
	.byte	1                               ; Abbreviation Code
	.byte	17                              ; DW_TAG_compile_unit
	.byte	0                               ; DW_CHILDREN_no
	.byte	37                              ; DW_AT_producer
	.byte	37                              ; DW_FORM_strx1
	.byte	19                              ; DW_AT_language
	.byte	5                               ; DW_FORM_data2
	.byte	3                               ; DW_AT_name
	.byte	37                              ; DW_FORM_strx1
	.byte	114                             ; DW_AT_str_offsets_base
	.byte	23                              ; DW_FORM_sec_offset
	.byte	16                              ; DW_AT_stmt_list
	.byte	23                              ; DW_FORM_sec_offset
	.byte	27                              ; DW_AT_comp_dir
	.byte	37                              ; DW_FORM_strx1
	.byte	17                              ; DW_AT_low_pc
	.byte	27                              ; DW_FORM_addrx
	.byte	18                              ; DW_AT_high_pc
	.byte	6                               ; DW_FORM_data4
	.byte	115                             ; DW_AT_addr_base
	.byte	23                              ; DW_FORM_sec_offset
	.byte	0                               ; EOM(1)
	.byte	0                               ; EOM(2)
	.byte	0                               ; EOM(3)
	.section	.debug_info,"",@progbits
.Lcu_begin0:
	.long	.Ldebug_info_end0-.Ldebug_info_start0 ; Length of Unit
.Ldebug_info_start0:
	.short	5                               ; DWARF version number
	.byte	1                               ; DWARF Unit Type
	.byte	8                               ; Address Size (in bytes)
	.long	.debug_abbrev                   ; Offset Into Abbrev. Section
	.byte	1                               ; Abbrev [1] 0xc:0x17 DW_TAG_compile_unit
	.byte	0                               ; DW_AT_producer
	.short	29                              ; DW_AT_language
	.byte	1                               ; DW_AT_name
	.long	.Lstr_offsets_base0             ; DW_AT_str_offsets_base
	.long	.Lline_table_start0             ; DW_AT_stmt_list
	.byte	2                               ; DW_AT_comp_dir
	.byte	0                               ; DW_AT_low_pc
	.long	.Lfunc_end0-.Lfunc_begin0       ; DW_AT_high_pc
	.long	.Laddr_table_base0              ; DW_AT_addr_base
.Ldebug_info_end0:
	.section	.debug_str_offsets,"",@progbits
	.long	16                              ; Length of String Offsets Set
	.short	5
	.short	0
.Lstr_offsets_base0:
	.section	.debug_str,"MS",@progbits,1
.Linfo_string0:
	.byte	0                               ; string offset=0
.Linfo_string1:
	.asciz	"lights.c"                      ; string offset=1
.Linfo_string2:
	.asciz	"."                             ; string offset=10
	.section	.debug_str_offsets,"",@progbits
	.long	.Linfo_string0
	.long	.Linfo_string1
	.long	.Linfo_string2
	.section	.debug_addr,"",@progbits
	.long	.Ldebug_addr_end0-.Ldebug_addr_start0 ; Length of contribution
.Ldebug_addr_start0:
	.short	5                               ; DWARF version number
	.byte	8                               ; Address size
	.byte	0                               ; Segment selector size
.Laddr_table_base0:
	.quad	.Lfunc_begin0
.Ldebug_addr_end0:
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  constant
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 20
    .max_flat_workgroup_size: 1024
    .name:           shade
    .private_segment_fixed_size: 0
    .sgpr_count:     46
    .sgpr_spill_count: 24
    .symbol:         shade.kd
    .uses_dynamic_stack: false
    .vgpr_count:     4
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
