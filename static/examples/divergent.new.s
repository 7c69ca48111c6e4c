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
	v_lshlrev_b32_e32 v4, 2, v0
	v_mov_b32_e32 v5, 0
	s_movk_i32 s0, 0x1000
	s_waitcnt lgkmcnt(0)
	global_load_dword v19, v4, s[24:25] offset:2048
	global_load_dword v0, v4, s[24:25] offset:2304
	global_load_dword v1, v4, s[24:25] offset:2560
	v_lshl_add_u64 v[2:3], s[24:25], 0, v[4:5]
	scratch_store_dwordx2 off, v[2:3], off offset:68 ; 8-byte Folded Spill
	global_load_dword v14, v4, s[24:25]
	global_load_dword v26, v4, s[24:25] offset:768
	global_load_dword v27, v4, s[24:25] offset:1024
	global_load_dword v18, v4, s[24:25] offset:1792
	global_load_dword v22, v4, s[24:25] offset:2816
	global_load_dword v23, v4, s[24:25] offset:3072
	global_load_dword v6, v4, s[24:25] offset:3584
	global_load_dword v7, v4, s[24:25] offset:3840
	s_mov_b64 s[34:35], 0x1000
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
	s_mov_b64 s[56:57], 0x1b00
	s_cmp_lt_i32 s33, 1
	s_waitcnt vmcnt(9)
	scratch_store_dwordx2 off, v[0:1], off  ; 8-byte Folded Spill
	v_add_co_u32_e32 v0, vcc, s0, v2
	s_waitcnt vmcnt(5)
	scratch_store_dwordx2 off, v[18:19], off offset:36 ; 8-byte Folded Spill
	v_addc_co_u32_e32 v1, vcc, 0, v3, vcc
	global_load_dword v24, v[0:1], off
	global_load_dword v25, v[0:1], off offset:256
	global_load_dword v16, v[0:1], off offset:512
	global_load_dword v17, v[0:1], off offset:768
	global_load_dword v2, v[0:1], off offset:1024
	global_load_dword v3, v[0:1], off offset:1280
	global_load_dword v8, v[0:1], off offset:1536
	global_load_dword v9, v[0:1], off offset:1792
	global_load_dword v12, v[0:1], off offset:2048
	global_load_dword v13, v[0:1], off offset:2304
	global_load_dword v10, v[0:1], off offset:2560
	global_load_dword v11, v[0:1], off offset:2816
	s_nop 0
	global_load_dword v0, v4, s[24:25] offset:256
	s_waitcnt vmcnt(7)
	scratch_store_dwordx2 off, v[2:3], off offset:44 ; 8-byte Folded Spill
	s_waitcnt vmcnt(1)
	scratch_store_dword off, v0, off offset:24 ; 4-byte Folded Spill
	global_load_dword v0, v4, s[24:25] offset:512
	s_waitcnt vmcnt(0)
	scratch_store_dwordx2 off, v[0:1], off offset:28 ; 8-byte Folded Spill
	global_load_dword v19, v4, s[24:25] offset:1280
	s_nop 0
	global_load_dword v1, v4, s[24:25] offset:1536
	s_waitcnt vmcnt(0)
	scratch_store_dwordx2 off, v[0:1], off offset:16 ; 8-byte Folded Spill
	scratch_store_dwordx2 off, v[4:5], off offset:60 ; 8-byte Folded Spill
	global_load_dword v0, v4, s[24:25] offset:3328
	s_waitcnt vmcnt(0)
	scratch_store_dwordx2 off, v[0:1], off offset:8 ; 8-byte Folded Spill
	s_cbranch_scc1 .LBB0_13
; %bb.1:
	s_load_dwordx16 s[0:15], s[26:27], 0x0
	s_load_dwordx8 s[16:23], s[26:27], 0x40
	s_load_dwordx4 s[28:31], s[26:27], 0x60
	s_load_dwordx2 s[60:61], s[26:27], 0x70
	s_load_dword s66, s[26:27], 0x7c
	s_mov_b32 s58, s59
	s_branch .LBB0_4
.LBB0_2:                                ; %Flow340
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[62:63]
	scratch_load_dwordx2 v[0:1], off, off offset:36 ; 8-byte Folded Reload
	v_mov_b32_e32 v2, v5
	scratch_load_dwordx2 v[4:5], off, off   ; 8-byte Folded Reload
	v_mov_b32_e32 v18, v27
	v_mov_b32_e32 v27, v6
	s_waitcnt vmcnt(1)
	v_mov_b32_e32 v3, v0
	v_pk_fma_f32 v[18:19], v[0:1], s[4:5], v[18:19]
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[28:29], v[4:5], s[6:7], v[2:3]
	v_mov_b32_e32 v2, v1
	v_mov_b32_e32 v3, v4
	v_pk_fma_f32 v[20:21], v[22:23], s[8:9], v[2:3]
	scratch_load_dwordx2 v[2:3], off, off offset:8 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v3, v22
	v_mov_b32_e32 v4, v23
	v_mov_b32_e32 v22, v7
	v_mov_b32_e32 v26, v2
	v_mov_b32_e32 v2, v5
	v_pk_fma_f32 v[2:3], v[26:27], s[10:11], v[2:3]
	v_mov_b32_e32 v5, v26
	v_mov_b64_e32 v[26:27], v[24:25]
	scratch_load_dwordx2 v[24:25], off, off offset:44 ; 8-byte Folded Reload
	v_mov_b32_e32 v23, v26
	v_pk_fma_f32 v[4:5], v[22:23], s[12:13], v[4:5]
	v_mov_b32_e32 v22, v27
	v_mov_b32_e32 v23, v16
	v_pk_fma_f32 v[6:7], v[22:23], s[14:15], v[6:7]
	v_mov_b32_e32 v22, v17
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v23, v24
	v_pk_fma_f32 v[26:27], v[22:23], s[16:17], v[26:27]
	v_mov_b32_e32 v22, v25
	v_mov_b32_e32 v23, v8
	v_pk_fma_f32 v[16:17], v[22:23], s[18:19], v[16:17]
	v_mov_b32_e32 v22, v9
	v_mov_b32_e32 v23, v12
	v_pk_fma_f32 v[24:25], v[22:23], s[20:21], v[24:25]
	v_mov_b32_e32 v22, v13
	v_mov_b32_e32 v23, v10
	v_pk_fma_f32 v[8:9], v[22:23], s[22:23], v[8:9]
	v_pk_mov_b32 v[22:23], v[10:11], v[14:15] op_sel:[1,0]
	scratch_store_dwordx2 off, v[24:25], off offset:44 ; 8-byte Folded Spill
	v_pk_fma_f32 v[12:13], v[22:23], s[28:29], v[12:13]
	v_pk_mov_b32 v[22:23], v[14:15], v[30:31] op_sel:[1,0]
	v_mov_b64_e32 v[24:25], v[26:27]
	v_pk_fma_f32 v[10:11], v[22:23], s[30:31], v[10:11]
.LBB0_3:                                ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[26:27]
	v_mov_b32_e32 v1, v28
	scratch_store_dwordx2 off, v[0:1], off offset:16 ; 8-byte Folded Spill
	v_mov_b32_e32 v0, v29
	v_mov_b32_e32 v1, v20
	s_add_i32 s58, s58, 1
	scratch_store_dwordx2 off, v[0:1], off offset:36 ; 8-byte Folded Spill
	v_mov_b32_e32 v0, v21
	v_mov_b32_e32 v1, v2
	s_cmp_eq_u32 s58, s33
	v_mov_b32_e32 v26, v31
	v_mov_b32_e32 v27, v18
	scratch_store_dwordx2 off, v[0:1], off  ; 8-byte Folded Spill
	s_waitcnt vmcnt(3)
	v_mov_b32_e32 v22, v3
	v_mov_b32_e32 v23, v4
	v_mov_b32_e32 v0, v5
                                        ; kill: def $vgpr15 killed $vgpr15 killed $exec
	scratch_store_dword off, v15, off offset:24 ; 4-byte Folded Spill
                                        ; kill: def $vgpr30 killed $vgpr30 killed $exec
	scratch_store_dwordx2 off, v[30:31], off offset:28 ; 8-byte Folded Spill
	scratch_store_dwordx2 off, v[0:1], off offset:8 ; 8-byte Folded Spill
	s_cbranch_scc1 .LBB0_13
.LBB0_4:                                ; =>This Loop Header: Depth=1
                                        ;     Child Loop BB0_7 Depth 2
	s_waitcnt lgkmcnt(0)
	v_cmp_nlt_f32_e32 vcc, s0, v14
                                        ; implicit-def: $vgpr5
                                        ; implicit-def: $vgpr3
                                        ; implicit-def: $vgpr21
                                        ; implicit-def: $vgpr29
                                        ; implicit-def: $vgpr31
	s_and_saveexec_b64 s[26:27], vcc
	s_xor_b64 s[26:27], exec, s[26:27]
	s_cbranch_execz .LBB0_10
; %bb.5:                                ;   in Loop: Header=BB0_4 Depth=1
	scratch_load_dwordx2 v[0:1], off, off offset:8 ; 8-byte Folded Reload
	v_cmp_gt_f32_e32 vcc, s66, v19
	v_mov_b32_e32 v4, v23
	v_mov_b32_e32 v3, v22
	v_mov_b32_e32 v18, v27
	v_mov_b32_e32 v31, v26
	scratch_load_dword v15, off, off offset:24 ; 4-byte Folded Reload
	s_waitcnt vmcnt(1)
	v_mov_b32_e32 v5, v0
	scratch_load_dwordx2 v[0:1], off, off   ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v2, v1
	v_mov_b32_e32 v21, v0
	scratch_load_dwordx2 v[0:1], off, off offset:36 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v20, v1
	v_mov_b32_e32 v29, v0
	scratch_load_dwordx2 v[0:1], off, off offset:16 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v28, v1
	scratch_load_dwordx2 v[0:1], off, off offset:28 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v30, v0
	s_and_saveexec_b64 s[62:63], vcc
	s_cbranch_execz .LBB0_9
; %bb.6:                                ; %.preheader
                                        ;   in Loop: Header=BB0_4 Depth=1
	scratch_load_dwordx2 v[2:3], off, off offset:16 ; 8-byte Folded Reload
	scratch_load_dwordx2 v[0:1], off, off offset:36 ; 8-byte Folded Reload
	scratch_load_dwordx2 v[30:31], off, off offset:28 ; 8-byte Folded Reload
	v_mov_b32_e32 v4, v23
	scratch_store_dwordx2 off, v[22:23], off offset:52 ; 8-byte Folded Spill
	s_mov_b64 s[64:65], 0
	v_mov_b32_e32 v18, v27
	scratch_load_dword v15, off, off offset:24 ; 4-byte Folded Reload
	s_waitcnt vmcnt(4)
	v_mov_b32_e32 v28, v3
	scratch_load_dwordx2 v[2:3], off, off   ; 8-byte Folded Reload
	s_waitcnt vmcnt(4)
	v_mov_b32_e32 v29, v0
	v_mov_b32_e32 v20, v1
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v21, v2
	v_mov_b32_e32 v2, v3
	v_mov_b32_e32 v3, v22
	scratch_load_dwordx2 v[22:23], off, off offset:8 ; 8-byte Folded Reload
	v_mov_b32_e32 v31, v26
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v5, v22
	scratch_load_dwordx2 v[22:23], off, off offset:44 ; 8-byte Folded Reload
.LBB0_7:                                ;   Parent Loop BB0_4 Depth=1
                                        ; =>  This Inner Loop Header: Depth=2
	v_pk_fma_f32 v[18:19], v[16:17], s[20:21], v[18:19]
	v_pk_fma_f32 v[14:15], v[6:7], s[16:17], v[14:15]
	v_cmp_ngt_f32_e32 vcc, s66, v19
	v_pk_fma_f32 v[30:31], v[24:25], s[18:19], v[30:31]
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[28:29], v[22:23], s[22:23], v[28:29]
	v_pk_fma_f32 v[20:21], v[8:9], s[28:29], v[20:21]
	v_pk_fma_f32 v[2:3], v[12:13], s[30:31], v[2:3]
	s_or_b64 s[64:65], vcc, s[64:65]
	v_pk_fma_f32 v[4:5], v[10:11], s[60:61], v[4:5]
	s_andn2_b64 exec, exec, s[64:65]
	s_cbranch_execnz .LBB0_7
; %bb.8:                                ; %Flow
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[64:65]
	scratch_load_dwordx2 v[22:23], off, off offset:52 ; 8-byte Folded Reload
.LBB0_9:                                ; %Flow339
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_or_b64 exec, exec, s[62:63]
.LBB0_10:                               ; %Flow341
                                        ;   in Loop: Header=BB0_4 Depth=1
	s_andn2_saveexec_b64 s[26:27], s[26:27]
	s_cbranch_execz .LBB0_3
; %bb.11:                               ;   in Loop: Header=BB0_4 Depth=1
	scratch_load_dword v15, off, off offset:24 ; 4-byte Folded Reload
	scratch_load_dwordx2 v[2:3], off, off offset:28 ; 8-byte Folded Reload
	scratch_load_dwordx2 v[0:1], off, off offset:16 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v0, v19
	v_mov_b32_e32 v3, v26
	v_pk_fma_f32 v[14:15], v[26:27], s[0:1], v[14:15]
	s_nop 0
	v_cmp_gt_f32_e32 vcc, 0, v15
	v_mov_b32_e32 v5, v1
	v_pk_fma_f32 v[30:31], v[0:1], s[2:3], v[2:3]
	s_and_saveexec_b64 s[62:63], vcc
	s_cbranch_execz .LBB0_2
; %bb.12:                               ;   in Loop: Header=BB0_4 Depth=1
	scratch_load_dwordx2 v[2:3], off, off offset:60 ; 8-byte Folded Reload
	s_lshl_b64 s[64:65], s[58:59], 2
	s_add_u32 s64, s24, s64
	s_addc_u32 s65, s25, s65
	s_waitcnt vmcnt(0)
	global_store_dword v3, v30, s[64:65]
	s_branch .LBB0_2
.LBB0_13:                               ; %Flow343
	scratch_load_dwordx2 v[2:3], off, off offset:68 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_lshl_add_u64 v[30:31], v[2:3], 0, s[46:47]
	scratch_store_dwordx2 off, v[30:31], off offset:60 ; 8-byte Folded Spill
	v_lshl_add_u64 v[30:31], v[2:3], 0, s[48:49]
	scratch_store_dwordx2 off, v[30:31], off offset:52 ; 8-byte Folded Spill
	v_lshl_add_u64 v[30:31], v[2:3], 0, s[50:51]
	scratch_store_dwordx2 off, v[30:31], off offset:84 ; 8-byte Folded Spill
	v_lshl_add_u64 v[30:31], v[2:3], 0, s[52:53]
	v_lshl_add_u64 v[4:5], v[2:3], 0, s[38:39]
	scratch_store_dwordx2 off, v[30:31], off offset:76 ; 8-byte Folded Spill
	v_lshl_add_u64 v[30:31], v[2:3], 0, s[54:55]
	scratch_store_dwordx2 off, v[4:5], off offset:108 ; 8-byte Folded Spill
	v_lshl_add_u64 v[4:5], v[2:3], 0, s[40:41]
	scratch_store_dwordx2 off, v[30:31], off offset:100 ; 8-byte Folded Spill
	v_lshl_add_u64 v[30:31], v[2:3], 0, s[56:57]
	v_lshl_add_u64 v[28:29], v[2:3], 0, s[34:35]
	v_lshl_add_u64 v[0:1], v[2:3], 0, s[36:37]
	scratch_store_dwordx2 off, v[4:5], off offset:116 ; 8-byte Folded Spill
	scratch_store_dwordx2 off, v[30:31], off offset:92 ; 8-byte Folded Spill
	global_store_dword v[28:29], v24, off
	global_store_dword v[0:1], v25, off
	scratch_load_dwordx2 v[0:1], off, off offset:108 ; 8-byte Folded Reload
	v_lshl_add_u64 v[4:5], v[2:3], 0, s[42:43]
	v_lshl_add_u64 v[20:21], v[2:3], 0, s[44:45]
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v16, off
	scratch_load_dwordx2 v[0:1], off, off offset:116 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v17, off
	scratch_load_dwordx2 v[0:1], off, off offset:44 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[4:5], v0, off
	global_store_dword v[20:21], v1, off
	global_store_dword v[2:3], v14, off
	scratch_load_dwordx2 v[0:1], off, off offset:28 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[2:3], v0, off offset:512
	global_store_dword v[2:3], v26, off offset:768
	global_store_dword v[2:3], v27, off offset:1024
	global_store_dword v[2:3], v19, off offset:1280
	scratch_load_dwordx2 v[0:1], off, off offset:16 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[2:3], v1, off offset:1536
	scratch_load_dwordx2 v[0:1], off, off offset:36 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[2:3], v0, off offset:1792
	global_store_dword v[2:3], v1, off offset:2048
	scratch_load_dwordx2 v[0:1], off, off   ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[2:3], v0, off offset:2304
	global_store_dword v[2:3], v1, off offset:2560
	global_store_dword v[2:3], v22, off offset:2816
	global_store_dword v[2:3], v23, off offset:3072
	scratch_load_dwordx2 v[0:1], off, off offset:8 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[2:3], v0, off offset:3328
	global_store_dword v[2:3], v6, off offset:3584
	global_store_dword v[2:3], v7, off offset:3840
	scratch_load_dword v0, off, off offset:24 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[2:3], v0, off offset:256
	scratch_load_dwordx2 v[0:1], off, off offset:60 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v8, off
	scratch_load_dwordx2 v[0:1], off, off offset:52 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v9, off
	scratch_load_dwordx2 v[0:1], off, off offset:84 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v12, off
	scratch_load_dwordx2 v[0:1], off, off offset:76 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v13, off
	scratch_load_dwordx2 v[0:1], off, off offset:100 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v10, off
	scratch_load_dwordx2 v[0:1], off, off offset:92 ; 8-byte Folded Reload
	s_waitcnt vmcnt(0)
	global_store_dword v[0:1], v11, off
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel classify
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 128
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
		.amdhsa_enable_private_segment 1
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 32
		.amdhsa_next_free_sgpr 67
		.amdhsa_accum_offset 32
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
	.set classify.num_vgpr, 32
	.set classify.num_agpr, 0
	.set classify.numbered_sgpr, 67
	.set classify.num_named_barrier, 0
	.set classify.private_seg_size, 128
	.set classify.uses_vcc, 1
	.set classify.uses_flat_scratch, 0
	.set classify.has_dyn_sized_stack, 0
	.set classify.has_recursion, 0
	.set classify.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 1972
; TotalNumSgprs: 73
; NumVgprs: 32
; NumAgprs: 0
; TotalNumVgprs: 32
; ScratchSize: 128
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 9
; VGPRBlocks: 3
; NumSGPRsForWavesPerEU: 73
; NumVGPRsForWavesPerEU: 32
; AccumOffset: 32
; Occupancy: 8
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 1
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 7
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
    .private_segment_fixed_size: 128
    .sgpr_count:     73
    .sgpr_spill_count: 0
    .symbol:         classify.kd
    .uses_dynamic_stack: false
    .vgpr_count:     32
    .vgpr_spill_count: 48
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
