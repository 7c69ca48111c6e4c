// The matrix instructions that only PTX reaches.
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define OUT2(x) "+r"(x[0]), "+r"(x[1])
#define OUT4(x) OUT2(x), "+r"(x[2]), "+r"(x[3])
#define OUT8(x) OUT4(x), OUT4((x + 4))
#define IN2(x) "r"(x[0]), "r"(x[1])
#define IN4(x) IN2(x), "r"(x[2]), "r"(x[3])
#define MMA(shape, operands, ...) asm volatile("mma." shape " " operands ";" __VA_ARGS__)
#define DENSE(shape) MMA("sync.aligned." shape, "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3}", : OUT4(c) : IN4(a), IN2(b))
#define HALVED(shape) MMA("sync.aligned." shape, "{%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3}", : OUT4(c) : IN2(a), "r"(b[0]))
#define SMALL(shape) MMA("sync.aligned." shape, "{%0,%1},{%2},{%3},{%0,%1}", : OUT2(c) : "r"(a[0]), "r"(b[0]))
#define SPARSE(shape) MMA("sp::ordered_metadata.sync.aligned." shape, "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9,%10,%11},{%0,%1,%2,%3},%12,0", : OUT4(c) : IN4(a), IN4(b), "r"(a[4]))

extern "C" __global__ void tensors(unsigned *data, unsigned long long tile, int rounds) {
  unsigned a[8], b[8], c[16];
  EACH(i, 16) c[i] = data[threadIdx.x + i * 32];
  for (int round = 0; round < rounds; round++) {
    EACH(i, 8) a[i] = data[round + i * 64], b[i] = data[round + i * 96 + threadIdx.x];
#if __CUDA_ARCH__ >= 750
    HALVED("m16n8k8.row.col.f32.f16.f16.f32");
    SMALL("m8n8k16.row.col.s32.s8.s8.s32");
    SMALL("m8n8k32.row.col.s32.s4.s4.s32");
    SMALL("m8n8k128.row.col.s32.b1.b1.s32.xor.popc");
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(c[5]));
#endif
#if __CUDA_ARCH__ >= 800
    DENSE("m16n8k8.row.col.f32.tf32.tf32.f32");
    DENSE("m16n8k32.row.col.s32.u8.s8.s32");
    DENSE("m16n8k64.row.col.s32.s4.s4.s32");
    DENSE("m16n8k256.row.col.s32.b1.b1.s32.and.popc");
    SPARSE("m16n8k32.row.col.f32.f16.f16.f32");
    SPARSE("m16n8k64.row.col.s32.s8.s8.s32");
    c[6] = __reduce_add_sync(~0u, c[6]);
#endif
#if __CUDA_ARCH__ >= 890
    DENSE("m16n8k32.row.col.f32.e4m3.e4m3.f32");
#endif
#if __CUDA_ARCH__ >= 900
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%4], {%0,%1,%2,%3};" ::IN4(c), "r"(round));
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(tile) : "r"(a[7]));
    asm volatile("{.reg .pred p; mbarrier.try_wait.shared.b64 p, [%1], %2; selp.u32 %0, %0, 1, p;}" : "+r"(c[7]) : "r"(a[7]), "l"(tile));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 64, [%0];" ::"r"(round), "l"(data));
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile("wgmma.fence.sync.aligned;");
    asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %8, 1, 1, 1, 0, 0;" : OUT8(c) : "l"(tile));
    asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f16.f16.f16 {%0,%1,%2,%3}, {%4,%5,%6,%7}, %8, 1, 1, 1, 0;" : OUT4((c + 8)) : IN4(a), "l"(tile));
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0,%1,%2,%3}, %4, %4, 0;" : OUT4((c + 12)) : "l"(tile));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
#endif
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
    asm volatile("tcgen05.st.sync.aligned.32x32b.x4.b32 [%4], {%0,%1,%2,%3};" ::IN4(a), "r"(round));
    asm volatile("tcgen05.ld.sync.aligned.16x256b.x2.b32 {%0,%1,%2,%3,%4,%5,%6,%7}, [%8];" : OUT8((c + 8)) : "r"(round));
    asm volatile("tcgen05.ld.sync.aligned.16x128b.x1.b32 {%0,%1}, [%2];" : OUT2((c + 4)) : "r"(round));
    asm volatile("{.reg .b64 x, y; mov.b64 x, {%0,%1}; mov.b64 y, {%2,%3}; fma.rn.f32x2 x, x, y, x; add.f32x2 x, x, y; mov.b64 {%0,%1}, x;}" : OUT2(c) : IN2(b));
#endif
#if __CUDA_ARCH__ >= 1000
    asm volatile("ld.global.v8.b32 {%0,%1,%2,%3,%4,%5,%6,%7}, [%8];" : OUT8(b) : "l"(data + c[0]));
    asm volatile("st.global.v8.b32 [%8], {%0,%1,%2,%3,%4,%5,%6,%7};" ::IN4(b), IN4(c), "l"(data + c[1]));
#endif
  }
  EACH(i, 16) data[threadIdx.x + i * 32] = c[i];
}
