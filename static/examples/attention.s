	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 6
	.text
	.protected	attend                  ; -- Begin function attend
	.globl	attend
	.p2align	8
	.type	attend,@function
attend:                                 ; @attend
.Lfunc_begin0:
	.file	0 "/src" "attention.c" md5 0x58a0a0942529ba8ef1ae416d3201f37a
	.cfi_sections .debug_frame
	.cfi_startproc
; %bb.0:
	.loc	0 8 53 prologue_end             ; attention.c:8:53
	v_lshl_or_b32 v0, s6, 8, v0
	.loc	0 8 13 is_stmt 0                ; attention.c:8:13
	s_clause 0x1
	s_load_dwordx2 s[24:25], s[4:5], 0x20
	s_load_dwordx8 s[16:23], s[4:5], 0x0
	s_mov_b64 s[38:39], s[2:3]
	s_mov_b64 s[36:37], s[0:1]
	s_add_u32 s36, s36, s7
	v_mul_lo_u32 v0, v0, 48
	s_addc_u32 s37, s37, 0
	.loc	0 12 12                         ; attention.c:12:12
	v_ashrrev_i32_e32 v1, 31, v0
	v_lshlrev_b64 v[40:41], 2, v[0:1]
	.loc	0 16 21 is_stmt 1               ; attention.c:16:21
	s_waitcnt lgkmcnt(0)
	s_cmp_lt_i32 s24, 1
	.loc	0 16 3                          ; attention.c:16:3
	s_cbranch_scc1 .LBB0_4
; %bb.1:
	.loc	0 12 12                         ; attention.c:12:12
	v_add_co_u32 v2, vcc_lo, s16, v40
	buffer_store_dword v40, off, s[36:39], 0 offset:336 ; 4-byte Folded Spill
	buffer_store_dword v41, off, s[36:39], 0 offset:340 ; 4-byte Folded Spill
	v_mov_b32_e32 v53, 0
	v_mov_b32_e32 v57, 0
	v_mov_b32_e32 v60, 0
	v_mov_b32_e32 v62, 0
	v_mov_b32_e32 v61, 0
	v_mov_b32_e32 v63, 0
	v_mov_b32_e32 v50, 0
	v_mov_b32_e32 v8, 0
	v_mov_b32_e32 v9, 0
	v_mov_b32_e32 v10, 0
	v_mov_b32_e32 v11, 0
	v_mov_b32_e32 v12, 0
	v_mov_b32_e32 v52, 0
	v_mov_b32_e32 v59, 0
	v_mov_b32_e32 v58, 0
	v_mov_b32_e32 v55, 0
	v_mov_b32_e32 v56, 0
	v_mov_b32_e32 v54, 0
	v_mov_b32_e32 v51, 0
	v_mov_b32_e32 v13, 0
	v_mov_b32_e32 v14, 0
	v_mov_b32_e32 v15, 0
	v_mov_b32_e32 v16, 0
	v_mov_b32_e32 v17, 0
	v_mov_b32_e32 v19, 0
	v_mov_b32_e32 v20, 0
	v_mov_b32_e32 v21, 0
	v_mov_b32_e32 v22, 0
	v_mov_b32_e32 v23, 0
	v_mov_b32_e32 v24, 0
	v_mov_b32_e32 v25, 0
	v_mov_b32_e32 v26, 0
	v_mov_b32_e32 v27, 0
	v_mov_b32_e32 v28, 0
	v_mov_b32_e32 v29, 0
	v_mov_b32_e32 v30, 0
	v_mov_b32_e32 v31, 0
	v_mov_b32_e32 v34, 0
	v_mov_b32_e32 v35, 0
	v_mov_b32_e32 v36, 0
	v_mov_b32_e32 v37, 0
	v_mov_b32_e32 v38, 0
	v_mov_b32_e32 v39, 0
	v_mov_b32_e32 v33, 0
	v_add_co_ci_u32_e64 v3, null, s17, v41, vcc_lo
	s_mov_b32 s17, 0
	s_mov_b32 s16, s17
	global_load_dwordx4 v[4:7], v[2:3], off
	.loc	0 12 27 is_stmt 0               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:144 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:148 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:152 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:16
	buffer_store_dword v0, off, s[36:39], 0 offset:156 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:160 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:164 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:168 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:32
	buffer_store_dword v0, off, s[36:39], 0 offset:172 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:176 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:180 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:184 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:48
	buffer_store_dword v0, off, s[36:39], 0 offset:188 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:192 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:196 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:200 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:64
	buffer_store_dword v0, off, s[36:39], 0 offset:204 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:208 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:212 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:216 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:80
	buffer_store_dword v0, off, s[36:39], 0 offset:220 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:224 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:228 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:232 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:96
	buffer_store_dword v0, off, s[36:39], 0 offset:236 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:240 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:244 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:248 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:112
	buffer_store_dword v0, off, s[36:39], 0 offset:252 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:256 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:260 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:264 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:128
	buffer_store_dword v0, off, s[36:39], 0 offset:268 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:272 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:276 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:280 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:144
	buffer_store_dword v0, off, s[36:39], 0 offset:284 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:288 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:292 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:296 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	global_load_dwordx4 v[4:7], v[2:3], off offset:160
	buffer_store_dword v0, off, s[36:39], 0 offset:300 ; 4-byte Folded Spill
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v4
	v_mov_b32_e32 v4, 0
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:304 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v5
	v_mov_b32_e32 v5, 0
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:308 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v6
	v_mov_b32_e32 v6, 0
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:312 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v7
	v_mov_b32_e32 v7, 0
	.loc	0 12 12 is_stmt 0               ; attention.c:12:12
	buffer_store_dword v0, off, s[36:39], 0 offset:316 ; 4-byte Folded Spill
	global_load_dwordx4 v[0:3], v[2:3], off offset:176
	.loc	0 12 27 is_stmt 1               ; attention.c:12:27
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v0, s25, v0
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:320 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v1
	v_mov_b32_e32 v1, 0
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:324 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v2
	v_mov_b32_e32 v2, 0xf149f2ca
	.loc	0 12 27                         ; attention.c:12:27
	buffer_store_dword v0, off, s[36:39], 0 offset:328 ; 4-byte Folded Spill
	v_mul_f32_e32 v0, s25, v3
	buffer_store_dword v0, off, s[36:39], 0 offset:332 ; 4-byte Folded Spill
.LBB0_2:                                ; =>This Inner Loop Header: Depth=1
	.loc	0 0 0 is_stmt 0                 ; attention.c:0
	buffer_store_dword v25, off, s[36:39], 0 offset:140 ; 4-byte Folded Spill
	buffer_store_dword v24, off, s[36:39], 0 offset:136 ; 4-byte Folded Spill
	buffer_store_dword v23, off, s[36:39], 0 offset:132 ; 4-byte Folded Spill
	buffer_store_dword v22, off, s[36:39], 0 offset:128 ; 4-byte Folded Spill
	buffer_store_dword v21, off, s[36:39], 0 offset:124 ; 4-byte Folded Spill
	buffer_store_dword v20, off, s[36:39], 0 offset:120 ; 4-byte Folded Spill
	buffer_store_dword v19, off, s[36:39], 0 offset:116 ; 4-byte Folded Spill
	buffer_store_dword v17, off, s[36:39], 0 offset:112 ; 4-byte Folded Spill
	buffer_store_dword v16, off, s[36:39], 0 offset:108 ; 4-byte Folded Spill
	buffer_store_dword v15, off, s[36:39], 0 offset:104 ; 4-byte Folded Spill
	buffer_store_dword v14, off, s[36:39], 0 offset:100 ; 4-byte Folded Spill
	buffer_store_dword v13, off, s[36:39], 0 offset:96 ; 4-byte Folded Spill
	buffer_store_dword v51, off, s[36:39], 0 offset:92 ; 4-byte Folded Spill
	buffer_store_dword v54, off, s[36:39], 0 offset:88 ; 4-byte Folded Spill
	buffer_store_dword v56, off, s[36:39], 0 offset:84 ; 4-byte Folded Spill
	buffer_store_dword v55, off, s[36:39], 0 offset:80 ; 4-byte Folded Spill
	buffer_store_dword v58, off, s[36:39], 0 offset:76 ; 4-byte Folded Spill
	buffer_store_dword v59, off, s[36:39], 0 offset:72 ; 4-byte Folded Spill
	buffer_store_dword v52, off, s[36:39], 0 offset:68 ; 4-byte Folded Spill
	buffer_store_dword v12, off, s[36:39], 0 offset:64 ; 4-byte Folded Spill
	buffer_store_dword v11, off, s[36:39], 0 offset:60 ; 4-byte Folded Spill
	buffer_store_dword v10, off, s[36:39], 0 offset:56 ; 4-byte Folded Spill
	buffer_store_dword v9, off, s[36:39], 0 offset:52 ; 4-byte Folded Spill
	buffer_store_dword v7, off, s[36:39], 0 offset:48 ; 4-byte Folded Spill
	buffer_store_dword v8, off, s[36:39], 0 offset:44 ; 4-byte Folded Spill
	buffer_store_dword v6, off, s[36:39], 0 offset:40 ; 4-byte Folded Spill
	buffer_store_dword v5, off, s[36:39], 0 offset:36 ; 4-byte Folded Spill
	buffer_store_dword v1, off, s[36:39], 0 offset:32 ; 4-byte Folded Spill
	buffer_store_dword v4, off, s[36:39], 0 offset:28 ; 4-byte Folded Spill
	buffer_store_dword v50, off, s[36:39], 0 offset:24 ; 4-byte Folded Spill
	buffer_store_dword v63, off, s[36:39], 0 offset:20 ; 4-byte Folded Spill
	buffer_store_dword v61, off, s[36:39], 0 offset:16 ; 4-byte Folded Spill
	buffer_store_dword v62, off, s[36:39], 0 offset:12 ; 4-byte Folded Spill
	buffer_store_dword v60, off, s[36:39], 0 offset:8 ; 4-byte Folded Spill
	buffer_store_dword v57, off, s[36:39], 0 offset:4 ; 4-byte Folded Spill
	buffer_store_dword v53, off, s[36:39], 0 ; 4-byte Folded Spill
	.loc	0 20 13 is_stmt 1               ; attention.c:20:13
	s_clause 0x1                            ; 8-byte Folded Reload
	buffer_load_dword v1, off, s[36:39], 0 offset:144
	buffer_load_dword v4, off, s[36:39], 0 offset:148
	.loc	0 20 23 is_stmt 0               ; attention.c:20:23
	s_lshl_b64 s[26:27], s[16:17], 2
	.loc	0 0 0                           ; attention.c:0
	v_mov_b32_e32 v0, v26
	.loc	0 20 23                         ; attention.c:20:23
	s_add_u32 s28, s18, s26
	s_addc_u32 s29, s19, s27
	.loc	0 28 36                         ; attention.c:28:36
	s_add_u32 s26, s20, s26
	.loc	0 20 23                         ; attention.c:20:23
	s_load_dwordx16 s[0:15], s[28:29], 0x0
	.loc	0 28 36                         ; attention.c:28:36
	s_addc_u32 s27, s21, s27
	.loc	0 0 0                           ; attention.c:0
	v_mov_b32_e32 v40, v39
	v_mov_b32_e32 v41, v38
	v_mov_b32_e32 v42, v37
	v_mov_b32_e32 v44, v36
	v_mov_b32_e32 v43, v35
	v_mov_b32_e32 v45, v34
	v_mov_b32_e32 v46, v31
	v_mov_b32_e32 v3, v30
	v_mov_b32_e32 v47, v29
	v_mov_b32_e32 v48, v28
	v_mov_b32_e32 v49, v27
	.loc	0 16 21 is_stmt 1               ; attention.c:16:21
	s_add_i32 s24, s24, -1
	s_add_i32 s16, s16, 48
	s_cmp_lg_u32 s24, 0
	.loc	0 20 13                         ; attention.c:20:13
	s_waitcnt vmcnt(1) lgkmcnt(0)
	v_fma_f32 v1, v1, s0, 0
	.loc	0 20 13                         ; attention.c:20:13
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s1, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:152 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s2, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:156 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s3, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:160 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s4, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:164 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s5, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:168 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s6, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:172 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s7, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:176 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s8, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:180 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s9, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:184 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s10, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:188 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s11, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:192 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s12, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:196 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s13, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:200 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s14, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:204 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s15, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:208 ; 4-byte Folded Reload
	.loc	0 20 23 is_stmt 0               ; attention.c:20:23
	s_load_dwordx16 s[0:15], s[28:29], 0x40
	.loc	0 20 13                         ; attention.c:20:13
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_fmac_f32_e32 v1, s0, v4
	.loc	0 20 13 is_stmt 1               ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:212 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s1, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:216 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s2, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:220 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s3, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:224 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s4, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:228 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s5, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:232 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s6, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:236 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s7, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:240 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s8, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:244 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s9, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:248 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s10, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:252 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s11, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:256 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s12, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:260 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s13, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:264 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s14, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:268 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s15, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:272 ; 4-byte Folded Reload
	.loc	0 20 23 is_stmt 0               ; attention.c:20:23
	s_load_dwordx16 s[0:15], s[28:29], 0x80
	.loc	0 20 13                         ; attention.c:20:13
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_fmac_f32_e32 v1, s0, v4
	.loc	0 20 13 is_stmt 1               ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:276 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s1, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:280 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s2, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:284 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s3, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:288 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s4, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:292 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s5, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:296 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s6, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:300 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s7, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:304 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s8, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:308 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s9, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:312 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s10, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:316 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s11, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:320 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s12, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:324 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s13, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:328 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s14, v4
	.loc	0 20 13                         ; attention.c:20:13
	buffer_load_dword v4, off, s[36:39], 0 offset:332 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, s15, v4
	.loc	0 21 18                         ; attention.c:21:18
	v_max_f32_e32 v4, v2, v2
	.loc	0 28 36 is_stmt 0               ; attention.c:28:36
	s_load_dwordx16 s[0:15], s[26:27], 0x0
	.loc	0 21 18 is_stmt 1               ; attention.c:21:18
	v_max_f32_e32 v18, v4, v1
	.loc	0 22 45 is_stmt 0               ; attention.c:22:45
	v_sub_f32_e32 v2, v2, v18
	.loc	0 23 44                         ; attention.c:23:44
	v_sub_f32_e32 v1, v1, v18
	.loc	0 22 18 is_stmt 1               ; attention.c:22:18
	v_exp_f32_e32 v32, v2
	.loc	0 23 15                         ; attention.c:23:15
	v_exp_f32_e32 v2, v1
	.loc	0 28 34                         ; attention.c:28:34
	s_waitcnt lgkmcnt(0)
	v_mul_f32_e32 v26, s11, v2
	v_mul_f32_e32 v25, s12, v2
	v_mul_f32_e32 v24, s13, v2
	v_mul_f32_e32 v23, s14, v2
	v_mul_f32_e32 v22, s15, v2
	.loc	0 28 30 is_stmt 0               ; attention.c:28:30
	v_fmac_f32_e32 v26, v0, v32
	.loc	0 28 30 is_stmt 1               ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:140 ; 4-byte Folded Reload
	.loc	0 28 34 is_stmt 0               ; attention.c:28:34
	v_mul_f32_e32 v39, s0, v2
	v_mul_f32_e32 v38, s1, v2
	v_mul_f32_e32 v37, s2, v2
	v_mul_f32_e32 v36, s3, v2
	v_mul_f32_e32 v35, s4, v2
	v_mul_f32_e32 v34, s5, v2
	v_mul_f32_e32 v31, s6, v2
	v_mul_f32_e32 v30, s7, v2
	v_mul_f32_e32 v29, s8, v2
	v_mul_f32_e32 v28, s9, v2
	v_mul_f32_e32 v27, s10, v2
	.loc	0 28 36                         ; attention.c:28:36
	s_load_dwordx16 s[0:15], s[26:27], 0x40
	.loc	0 28 30 is_stmt 1               ; attention.c:28:30
	v_fmac_f32_e32 v39, v40, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v38, v41, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v37, v42, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v36, v44, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v35, v43, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v34, v45, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v31, v46, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v30, v3, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v29, v47, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v28, v48, v32
	.loc	0 28 30                         ; attention.c:28:30
	v_fmac_f32_e32 v27, v49, v32
	.loc	0 28 34 is_stmt 0               ; attention.c:28:34
	s_waitcnt lgkmcnt(0)
	v_mul_f32_e32 v21, s0, v2
	v_mul_f32_e32 v20, s1, v2
	v_mul_f32_e32 v19, s2, v2
	v_mul_f32_e32 v17, s3, v2
	v_mul_f32_e32 v16, s4, v2
	v_mul_f32_e32 v15, s5, v2
	v_mul_f32_e32 v14, s6, v2
	v_mul_f32_e32 v13, s7, v2
	v_mul_f32_e32 v51, s8, v2
	v_mul_f32_e32 v54, s9, v2
	v_mul_f32_e32 v56, s10, v2
	v_mul_f32_e32 v55, s11, v2
	v_mul_f32_e32 v58, s12, v2
	v_mul_f32_e32 v59, s13, v2
	v_mul_f32_e32 v52, s14, v2
	v_mul_f32_e32 v12, s15, v2
	.loc	0 28 36                         ; attention.c:28:36
	s_load_dwordx16 s[0:15], s[26:27], 0x80
	.loc	0 28 34                         ; attention.c:28:34
	s_waitcnt lgkmcnt(0)
	v_mul_f32_e32 v11, s0, v2
	v_mul_f32_e32 v10, s1, v2
	v_mul_f32_e32 v9, s2, v2
	v_mul_f32_e32 v7, s3, v2
	v_mul_f32_e32 v8, s4, v2
	v_mul_f32_e32 v6, s5, v2
	v_mul_f32_e32 v5, s6, v2
	v_mul_f32_e32 v1, s7, v2
	v_mul_f32_e32 v4, s8, v2
	v_mul_f32_e32 v50, s9, v2
	v_mul_f32_e32 v63, s10, v2
	v_mul_f32_e32 v61, s11, v2
	v_mul_f32_e32 v62, s12, v2
	v_mul_f32_e32 v60, s13, v2
	v_mul_f32_e32 v57, s14, v2
	v_mul_f32_e32 v53, s15, v2
	.loc	0 28 30 is_stmt 1               ; attention.c:28:30
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v25, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:136 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v24, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:132 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v23, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:128 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v22, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:124 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v21, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:120 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v20, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:116 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v19, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:112 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v17, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:108 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v16, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:104 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v15, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:100 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v14, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:96 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v13, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:92 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v51, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:88 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v54, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:84 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v56, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:80 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v55, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:76 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v58, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:72 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v59, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:68 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v52, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:64 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v12, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:60 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v11, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:56 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v10, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:52 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v9, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:48 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v7, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:44 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v8, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:40 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v6, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:36 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v5, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:32 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v1, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:28 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v4, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:24 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v50, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:20 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v63, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:16 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v61, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:12 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v62, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:8 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v60, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0 offset:4 ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v57, v0, v32
	.loc	0 28 30                         ; attention.c:28:30
	buffer_load_dword v0, off, s[36:39], 0  ; 4-byte Folded Reload
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v53, v0, v32
	v_mov_b32_e32 v0, v33
	.loc	0 24 26                         ; attention.c:24:26
	v_mov_b32_e32 v33, v2
	v_mov_b32_e32 v2, v18
	v_fmac_f32_e32 v33, v0, v32
	.loc	0 16 3                          ; attention.c:16:3
	s_cbranch_scc1 .LBB0_2
; %bb.3:
	.loc	0 0 3 is_stmt 0                 ; attention.c:0:3
	s_clause 0x1                            ; 8-byte Folded Reload
	buffer_load_dword v40, off, s[36:39], 0 offset:336
	buffer_load_dword v41, off, s[36:39], 0 offset:340
	s_branch .LBB0_5
.LBB0_4:
	v_mov_b32_e32 v33, 0
	v_mov_b32_e32 v39, 0
	v_mov_b32_e32 v38, 0
	v_mov_b32_e32 v37, 0
	v_mov_b32_e32 v36, 0
	v_mov_b32_e32 v35, 0
	v_mov_b32_e32 v34, 0
	v_mov_b32_e32 v31, 0
	v_mov_b32_e32 v30, 0
	v_mov_b32_e32 v29, 0
	v_mov_b32_e32 v28, 0
	v_mov_b32_e32 v27, 0
	v_mov_b32_e32 v26, 0
	v_mov_b32_e32 v25, 0
	v_mov_b32_e32 v24, 0
	v_mov_b32_e32 v23, 0
	v_mov_b32_e32 v22, 0
	v_mov_b32_e32 v21, 0
	v_mov_b32_e32 v20, 0
	v_mov_b32_e32 v19, 0
	v_mov_b32_e32 v17, 0
	v_mov_b32_e32 v16, 0
	v_mov_b32_e32 v15, 0
	v_mov_b32_e32 v14, 0
	v_mov_b32_e32 v13, 0
	v_mov_b32_e32 v51, 0
	v_mov_b32_e32 v54, 0
	v_mov_b32_e32 v56, 0
	v_mov_b32_e32 v55, 0
	v_mov_b32_e32 v58, 0
	v_mov_b32_e32 v59, 0
	v_mov_b32_e32 v52, 0
	v_mov_b32_e32 v12, 0
	v_mov_b32_e32 v11, 0
	v_mov_b32_e32 v10, 0
	v_mov_b32_e32 v9, 0
	v_mov_b32_e32 v7, 0
	v_mov_b32_e32 v8, 0
	v_mov_b32_e32 v6, 0
	v_mov_b32_e32 v5, 0
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v50, 0
	v_mov_b32_e32 v63, 0
	v_mov_b32_e32 v61, 0
	v_mov_b32_e32 v62, 0
	v_mov_b32_e32 v60, 0
	v_mov_b32_e32 v57, 0
	v_mov_b32_e32 v53, 0
.LBB0_5:
	v_rcp_f32_e32 v45, v33
	.loc	0 32 5 is_stmt 1                ; attention.c:32:5
	s_waitcnt vmcnt(1)
	v_add_co_u32 v43, vcc_lo, s22, v40
	s_waitcnt vmcnt(0)
	v_add_co_ci_u32_e64 v44, null, s23, v41, vcc_lo
	.loc	0 32 29 is_stmt 0               ; attention.c:32:29
	v_mul_f32_e32 v39, v45, v39
	.loc	0 32 29 is_stmt 1               ; attention.c:32:29
	v_mul_f32_e32 v40, v45, v38
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v41, v45, v37
	v_mul_f32_e32 v42, v45, v36
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v32, v45, v35
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v33, v45, v34
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v34, v45, v31
	v_mul_f32_e32 v35, v45, v30
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v29, v45, v29
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[39:42], off
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[32:35], off offset:16
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v30, v45, v28
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v31, v45, v27
	v_mul_f32_e32 v32, v45, v26
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v25, v45, v25
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v26, v45, v24
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v27, v45, v23
	v_mul_f32_e32 v28, v45, v22
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v21, v45, v21
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v22, v45, v20
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v23, v45, v19
	v_mul_f32_e32 v24, v45, v17
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v16, v45, v16
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v17, v45, v15
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v18, v45, v14
	v_mul_f32_e32 v19, v45, v13
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v33, v45, v51
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v34, v45, v54
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v35, v45, v56
	v_mul_f32_e32 v36, v45, v55
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[29:32], off offset:32
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[25:28], off offset:48
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[21:24], off offset:64
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[16:19], off offset:80
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[33:36], off offset:96
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v13, v45, v58
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v14, v45, v59
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v15, v45, v52
	v_mul_f32_e32 v16, v45, v12
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v17, v45, v11
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v18, v45, v10
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v19, v45, v9
	v_mul_f32_e32 v20, v45, v7
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v7, v45, v8
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v8, v45, v6
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v9, v45, v5
	v_mul_f32_e32 v10, v45, v1
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v0, v45, v4
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v1, v45, v50
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v2, v45, v63
	v_mul_f32_e32 v3, v45, v61
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v21, v45, v62
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v22, v45, v60
	.loc	0 32 29                         ; attention.c:32:29
	v_mul_f32_e32 v23, v45, v57
	v_mul_f32_e32 v24, v45, v53
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[13:16], off offset:112
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[17:20], off offset:128
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[7:10], off offset:144
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[0:3], off offset:160
	.loc	0 32 20                         ; attention.c:32:20
	global_store_dwordx4 v[43:44], v[21:24], off offset:176
	.loc	0 33 1                          ; attention.c:33:1
	s_endpgm
.Ltmp0:
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel attend
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 348
		.amdhsa_kernarg_size 40
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 1
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 64
		.amdhsa_next_free_sgpr 40
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_shared_vgpr_count 0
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
	.size	attend, .Lfunc_end0-attend
	.cfi_endproc
                                        ; -- End function
	.set attend.num_vgpr, 64
	.set attend.num_agpr, 0
	.set attend.numbered_sgpr, 40
	.set attend.num_named_barrier, 0
	.set attend.private_seg_size, 348
	.set attend.uses_vcc, 1
	.set attend.uses_flat_scratch, 0
	.set attend.has_dyn_sized_stack, 0
	.set attend.has_recursion, 0
	.set attend.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 3644
; TotalNumSgprs: 42
; NumVgprs: 64
; ScratchSize: 348
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 0
; VGPRBlocks: 7
; NumSGPRsForWavesPerEU: 42
; NumVGPRsForWavesPerEU: 64
; Occupancy: 16
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 1
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.text
	.p2alignl 6, 3214868480
	.fill 48, 4, 3214868480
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
	.asciz	"attention.c"                   ; string offset=1
.Linfo_string2:
	.asciz	"/src"                          ; string offset=13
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
	.addrsig
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         16
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         24
        .size:           8
        .value_kind:     global_buffer
      - .offset:         32
        .size:           4
        .value_kind:     by_value
      - .offset:         36
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 40
    .max_flat_workgroup_size: 256
    .name:           attend
    .private_segment_fixed_size: 348
    .sgpr_count:     42
    .sgpr_spill_count: 0
    .symbol:         attend.kd
    .uses_dynamic_stack: false
    .vgpr_count:     64
    .vgpr_spill_count: 86
    .wavefront_size: 32
    .workgroup_processor_mode: 1
amdhsa.target:   amdgcn-amd-amdhsa--gfx1030
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
