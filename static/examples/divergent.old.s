	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.globl	classify                        ; -- Begin function classify
	.p2align	8
	.type	classify,@function
classify:                               ; @classify
; %bb.0:
	s_load_dwordx4 s[24:27], s[0:1], 0x0
	s_load_dword s33, s[0:1], 0x10
	v_lshlrev_b32_e32 v20, 2, v0
	v_mov_b32_e32 v21, 0
	s_movk_i32 s0, 0x1000
	s_waitcnt lgkmcnt(0)
	global_load_dword v4, v20, s[24:25]
	global_load_dword v25, v20, s[24:25] offset:256
	global_load_dword v34, v20, s[24:25] offset:512
	global_load_dword v32, v20, s[24:25] offset:768
	global_load_dword v33, v20, s[24:25] offset:1024
	global_load_dword v7, v20, s[24:25] offset:1280
	global_load_dword v31, v20, s[24:25] offset:1536
	global_load_dword v28, v20, s[24:25] offset:1792
	global_load_dword v29, v20, s[24:25] offset:2048
	global_load_dword v26, v20, s[24:25] offset:2304
	global_load_dword v27, v20, s[24:25] offset:2560
	global_load_dword v22, v20, s[24:25] offset:2816
	global_load_dword v23, v20, s[24:25] offset:3072
	global_load_dword v24, v20, s[24:25] offset:3328
	global_load_dword v2, v20, s[24:25] offset:3584
	global_load_dword v3, v20, s[24:25] offset:3840
	v_lshl_add_u64 v[0:1], s[24:25], 0, v[20:21]
	v_add_co_u32_e32 v36, vcc, s0, v0
	s_mov_b64 s[34:35], 0x1000
	s_nop 0
	v_addc_co_u32_e32 v37, vcc, 0, v1, vcc
	global_load_dword v8, v[36:37], off
	global_load_dword v9, v[36:37], off offset:256
	global_load_dword v10, v[36:37], off offset:512
	global_load_dword v11, v[36:37], off offset:768
	global_load_dword v12, v[36:37], off offset:1024
	global_load_dword v13, v[36:37], off offset:1280
	global_load_dword v14, v[36:37], off offset:1536
	global_load_dword v15, v[36:37], off offset:1792
	global_load_dword v16, v[36:37], off offset:2048
	global_load_dword v17, v[36:37], off offset:2304
	global_load_dword v18, v[36:37], off offset:2560
	global_load_dword v19, v[36:37], off offset:2816
	s_mov_b32 s59, 0
	s_mov_b64 s[36:37], 0x1100
	s_mov_b64 s[38:39], 0x1200
	s_mov_b64 s[40:41], 0x1300
	s_mov_b64 s[42:43], 0x1400
	s_mov_b64 s[44:45], 0x1500
	s_mov_b64 s[46:47], 0x1600
	s_mov_b64 s[48:49], 0x1700
	s_mov_b64 s[50:51], 0x1800
	s_mov_b64 s[52:53], 0x1900
	s_mov_b64 s[54:55], 0x1a00
	s_cmp_lt_i32 s33, 1
	s_mov_b64 s[56:57], 0x1b00
	s_cbranch_scc1 .LBB0_13
; %bb.1:
	s_load_dwordx16 s[0:15], s[26:27], 0x0
	s_load_dwordx8 s[16:23], s[26:27], 0x40
	s_load_dwordx4 s[28:31], s[26:27], 0x60
	s_load_dwordx2 s[60:61], s[26:27], 0x70
	s_load_dword s66, s[26:27], 0x7c
	s_mov_b32 s58, s59
	s_waitcnt vmcnt(0)
	s_branch .LBB0_4
.LBB0_2:                                ; %Flow340
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[62:63]
	v_mov_b32_e32 v6, v33
	v_mov_b32_e32 v30, v31
	v_mov_b32_e32 v31, v28
	v_pk_fma_f32 v[6:7], v[28:29], s[4:5], v[6:7]
	v_pk_fma_f32 v[38:39], v[26:27], s[6:7], v[30:31]
	v_mov_b32_e32 v28, v29
	v_mov_b32_e32 v29, v26
	v_mov_b32_e32 v25, v2
	v_mov_b32_e32 v26, v27
	v_mov_b32_e32 v27, v22
	v_pk_fma_f32 v[40:41], v[22:23], s[8:9], v[28:29]
	v_pk_fma_f32 v[42:43], v[24:25], s[10:11], v[26:27]
	v_mov_b32_e32 v26, v3
	v_mov_b32_e32 v27, v8
	v_mov_b32_e32 v22, v23
	v_mov_b32_e32 v23, v24
	v_pk_fma_f32 v[44:45], v[26:27], s[12:13], v[22:23]
	v_mov_b32_e32 v22, v9
	v_mov_b32_e32 v23, v10
	v_pk_fma_f32 v[2:3], v[22:23], s[14:15], v[2:3]
	v_mov_b32_e32 v22, v11
	v_mov_b32_e32 v23, v12
	v_pk_fma_f32 v[8:9], v[22:23], s[16:17], v[8:9]
	v_mov_b32_e32 v22, v13
	v_mov_b32_e32 v23, v14
	v_pk_fma_f32 v[10:11], v[22:23], s[18:19], v[10:11]
	v_mov_b32_e32 v22, v15
	v_mov_b32_e32 v23, v16
	v_pk_fma_f32 v[12:13], v[22:23], s[20:21], v[12:13]
	v_mov_b32_e32 v22, v17
	v_mov_b32_e32 v23, v18
	v_pk_fma_f32 v[14:15], v[22:23], s[22:23], v[14:15]
	v_pk_mov_b32 v[22:23], v[18:19], v[4:5] op_sel:[1,0]
	s_nop 0
	v_pk_fma_f32 v[16:17], v[22:23], s[28:29], v[16:17]
	v_pk_mov_b32 v[22:23], v[4:5], v[36:37] op_sel:[1,0]
	s_nop 0
	v_pk_fma_f32 v[18:19], v[22:23], s[30:31], v[18:19]
.LBB0_3:                                ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[26:27]
	s_add_i32 s58, s58, 1
	s_cmp_eq_u32 s58, s33
	v_mov_b32_e32 v25, v5
	v_mov_b32_e32 v34, v36
	v_mov_b32_e32 v32, v37
	v_mov_b32_e32 v33, v6
	v_mov_b32_e32 v31, v38
	v_mov_b32_e32 v28, v39
	v_mov_b32_e32 v29, v40
	v_mov_b32_e32 v26, v41
	v_mov_b32_e32 v27, v42
	v_mov_b32_e32 v22, v43
	v_mov_b32_e32 v23, v44
	v_mov_b32_e32 v24, v45
	s_cbranch_scc1 .LBB0_13
.LBB0_4:                                ; =>This Loop Header: Depth=1
                                        ;     Child Loop BB0_7 Depth 2
	s_waitcnt lgkmcnt(0)
	v_cmp_nlt_f32_e32 vcc, s0, v4
                                        ; implicit-def: $vgpr45
                                        ; implicit-def: $vgpr43
                                        ; implicit-def: $vgpr41
                                        ; implicit-def: $vgpr39
                                        ; implicit-def: $vgpr37
	s_and_saveexec_b64 s[26:27], vcc
	s_xor_b64 s[26:27], exec, s[26:27]
	s_cbranch_execz .LBB0_10
; %bb.5:                                ;   in Loop: Header=BB0_4 Depth=1
	v_cmp_gt_f32_e32 vcc, s66, v7
	v_mov_b32_e32 v45, v24
	v_mov_b32_e32 v44, v23
	v_mov_b32_e32 v43, v22
	v_mov_b32_e32 v42, v27
	v_mov_b32_e32 v41, v26
	v_mov_b32_e32 v40, v29
	v_mov_b32_e32 v39, v28
	v_mov_b32_e32 v38, v31
	v_mov_b32_e32 v6, v33
	v_mov_b32_e32 v37, v32
	v_mov_b32_e32 v36, v34
	v_mov_b32_e32 v5, v25
	s_and_saveexec_b64 s[62:63], vcc
	s_cbranch_execz .LBB0_9
; %bb.6:                                ; %.preheader
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_mov_b64 s[64:65], 0
	v_mov_b32_e32 v5, v25
	v_mov_b32_e32 v36, v34
	v_mov_b32_e32 v37, v32
	v_mov_b32_e32 v6, v33
	v_mov_b32_e32 v38, v31
	v_mov_b32_e32 v39, v28
	v_mov_b32_e32 v40, v29
	v_mov_b32_e32 v41, v26
	v_mov_b32_e32 v42, v27
	v_mov_b32_e32 v43, v22
	v_mov_b32_e32 v44, v23
	v_mov_b32_e32 v45, v24
.LBB0_7:                                ;   Parent Loop BB0_4 Depth=1
                                        ; =>  This Inner Loop Header: Depth=2
	v_pk_fma_f32 v[6:7], v[10:11], s[20:21], v[6:7]
	v_pk_fma_f32 v[4:5], v[2:3], s[16:17], v[4:5]
	v_cmp_ngt_f32_e32 vcc, s66, v7
	v_pk_fma_f32 v[36:37], v[8:9], s[18:19], v[36:37]
	v_pk_fma_f32 v[38:39], v[12:13], s[22:23], v[38:39]
	v_pk_fma_f32 v[40:41], v[14:15], s[28:29], v[40:41]
	v_pk_fma_f32 v[42:43], v[16:17], s[30:31], v[42:43]
	s_or_b64 s[64:65], vcc, s[64:65]
	v_pk_fma_f32 v[44:45], v[18:19], s[60:61], v[44:45]
	s_andn2_b64 exec, exec, s[64:65]
	s_cbranch_execnz .LBB0_7
; %bb.8:                                ; %Flow
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[64:65]
.LBB0_9:                                ; %Flow339
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[62:63]
.LBB0_10:                               ; %Flow341
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_andn2_saveexec_b64 s[26:27], s[26:27]
	s_cbranch_execz .LBB0_3
; %bb.11:                               ;   in Loop: Header=BB0_4 Depth=1
	v_mov_b32_e32 v5, v25
	v_pk_fma_f32 v[4:5], v[32:33], s[0:1], v[4:5]
	v_mov_b32_e32 v30, v7
	v_mov_b32_e32 v35, v32
	v_pk_fma_f32 v[36:37], v[30:31], s[2:3], v[34:35]
	v_cmp_gt_f32_e32 vcc, 0, v5
	s_and_saveexec_b64 s[62:63], vcc
	s_cbranch_execz .LBB0_2
; %bb.12:                               ;   in Loop: Header=BB0_4 Depth=1
	s_lshl_b64 s[64:65], s[58:59], 2
	s_add_u32 s64, s24, s64
	s_addc_u32 s65, s25, s65
	global_store_dword v21, v36, s[64:65]
	s_branch .LBB0_2
.LBB0_13:                               ; %Flow343
	v_lshl_add_u64 v[20:21], v[0:1], 0, s[34:35]
	v_lshl_add_u64 v[36:37], v[0:1], 0, s[36:37]
	v_lshl_add_u64 v[38:39], v[0:1], 0, s[38:39]
	v_lshl_add_u64 v[40:41], v[0:1], 0, s[40:41]
	v_lshl_add_u64 v[42:43], v[0:1], 0, s[42:43]
	v_lshl_add_u64 v[44:45], v[0:1], 0, s[44:45]
	v_lshl_add_u64 v[46:47], v[0:1], 0, s[46:47]
	v_lshl_add_u64 v[48:49], v[0:1], 0, s[48:49]
	v_lshl_add_u64 v[50:51], v[0:1], 0, s[50:51]
	v_lshl_add_u64 v[52:53], v[0:1], 0, s[52:53]
	v_lshl_add_u64 v[54:55], v[0:1], 0, s[54:55]
	v_lshl_add_u64 v[56:57], v[0:1], 0, s[56:57]
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v4, off
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v25, off offset:256
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v34, off offset:512
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v32, off offset:768
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v33, off offset:1024
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v7, off offset:1280
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v31, off offset:1536
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v28, off offset:1792
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v29, off offset:2048
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v26, off offset:2304
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v27, off offset:2560
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v22, off offset:2816
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v23, off offset:3072
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v24, off offset:3328
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v2, off offset:3584
	s_waitcnt vmcnt(27)
	global_store_dword v[0:1], v3, off offset:3840
	s_waitcnt vmcnt(27)
	global_store_dword v[20:21], v8, off
	s_waitcnt vmcnt(27)
	global_store_dword v[36:37], v9, off
	s_waitcnt vmcnt(27)
	global_store_dword v[38:39], v10, off
	s_waitcnt vmcnt(27)
	global_store_dword v[40:41], v11, off
	s_waitcnt vmcnt(27)
	global_store_dword v[42:43], v12, off
	s_waitcnt vmcnt(27)
	global_store_dword v[44:45], v13, off
	s_waitcnt vmcnt(27)
	global_store_dword v[46:47], v14, off
	s_waitcnt vmcnt(27)
	global_store_dword v[48:49], v15, off
	s_waitcnt vmcnt(27)
	global_store_dword v[50:51], v16, off
	s_waitcnt vmcnt(27)
	global_store_dword v[52:53], v17, off
	s_waitcnt vmcnt(27)
	global_store_dword v[54:55], v18, off
	s_waitcnt vmcnt(27)
	global_store_dword v[56:57], v19, off
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel classify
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
		.amdhsa_next_free_vgpr 58
		.amdhsa_next_free_sgpr 67
		.amdhsa_accum_offset 60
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
	.size	classify, .Lfunc_end0-classify
                                        ; -- End function
	.set classify.num_vgpr, 58
	.set classify.num_agpr, 0
	.set classify.numbered_sgpr, 67
	.set classify.num_named_barrier, 0
	.set classify.private_seg_size, 0
	.set classify.uses_vcc, 1
	.set classify.uses_flat_scratch, 0
	.set classify.has_dyn_sized_stack, 0
	.set classify.has_recursion, 0
	.set classify.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 1432
; TotalNumSgprs: 73
; NumVgprs: 58
; NumAgprs: 0
; TotalNumVgprs: 58
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 9
; VGPRBlocks: 7
; NumSGPRsForWavesPerEU: 73
; NumVGPRsForWavesPerEU: 58
; AccumOffset: 60
; Occupancy: 8
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 14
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
    .name:           classify
    .private_segment_fixed_size: 0
    .sgpr_count:     73
    .sgpr_spill_count: 0
    .symbol:         classify.kd
    .uses_dynamic_stack: false
    .vgpr_count:     58
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
