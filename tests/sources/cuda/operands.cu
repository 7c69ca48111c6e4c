// Instructions whose operands are wider than the one register that they name.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
using namespace nvcuda;

template <int K, class In, class Sum, class Stored, int M = 16>
__device__ __forceinline__ void multiply(const Stored *a, const Stored *b, Sum *c, int depth) {
  wmma::fragment<wmma::matrix_a, M, M, K, In, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, M, M, K, In, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, M, M, K, Sum> sums[4];
  EACH(i, 4) wmma::fill_fragment(sums[i], 0);
  for (int k = 0; k < depth; k++) {
    wmma::load_matrix_sync(left, a + k * 256, 32);
    EACH(i, 4) {
      wmma::load_matrix_sync(right, b + (k + i) * 256, 32);
      wmma::mma_sync(sums[i], left, right, sums[i]);
    }
  }
  EACH(i, 4) wmma::store_matrix_sync(c + i * 256, sums[i], 16, wmma::mem_row_major);
}

extern "C" __global__ void matrices(const half *a, float *c, half *d, int depth) {
  __shared__ __align__(32) half tile[4096];
  __pipeline_memcpy_async(tile + threadIdx.x * 8, a + threadIdx.x * 8, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  multiply<16, half>(tile, a, c, depth);
  multiply<16, half>(a, tile, d, depth);
#if __CUDA_ARCH__ >= 720
  multiply<16, signed char>((const signed char *)a, (const signed char *)tile, (int *)c, depth);
#endif
#if __CUDA_ARCH__ >= 800
  multiply<16, __nv_bfloat16>((const __nv_bfloat16 *)a, (const __nv_bfloat16 *)tile, c, depth);
  multiply<8, wmma::precision::tf32>((const float *)a, (const float *)tile, c, depth);
  multiply<4, double, double, double, 8>((const double *)a, (const double *)tile, (double *)c, depth);
#endif
}

extern "C" __global__ void conversions(double *d, float *f, long long *l, int *i, half2 *h, int rounds) {
  for (int at = threadIdx.x; at < rounds; at += blockDim.x) {
    d[at] = fmax(floor(d[at + 1]) / l[at], sqrt(double(f[at]))) + i[at] + rsqrt(d[at + 7]);
    f[at] = float(d[at + 2]) + l[at + 1] + fmodf(f[at + 1], 3) + __low2float(h[at]) + rintf(f[at + 2]);
    l[at] = (long long)d[at + 3] * (long long)f[at + 3] / l[at + 2] + (l[at + 3] >> i[at]) + clock64();
    i[at] = int(d[at + 4]) % i[at + 1] + __popcll(l[at + 4]) + __clz(i[at + 2]) + __dp4a(i[1], i[at], 3);
    h[at] = __hfma2(h[at + 1], __floats2half2_rn(f[at], f[at + 5]), __hgt2(h[at + 2], h[at + 3]));
    l[at + 9] = min(l[at + 5], l[at + 6]) + __umul64hi(l[at + 7], l[at + 8]) + __mulhi(i[at + 3], rounds);
  }
}

extern "C" __global__ void cooperation(unsigned long long *l, double *d, unsigned *u, float4 *v) {
  __shared__ unsigned long long counts[64];
  __shared__ float4 vectors[64];
  const unsigned lane = threadIdx.x, all = ~0u;
  vectors[lane] = v[lane];
  atomicAdd(counts + u[lane], l[lane]);
  u[1] = __syncthreads_count(u[lane] > 3) + __ballot_sync(all, u[2] > lane) + __any_sync(all, u[3] > lane);
  l[1] = atomicCAS(l + lane, counts[lane], l[2]) + atomicExch(counts + 1, l[3]) + atomicMax(l + 9, l[lane]);
  d[1] = atomicAdd(d + lane, __shfl_xor_sync(all, d[lane + 1], 4));
  u[4] = __match_any_sync(all, l[lane + 1]) + atomicCAS(u + lane, 1, u[5]) + __shfl_up_sync(u[8], lane, 1);
  atomicAdd(d + lane + 5, d[2]);
  atomicOr(u + lane, 4);
  v[lane] = vectors[u[6]];
}

extern "C" __global__ void textures(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float4 *v) {
  const float4 at = v[threadIdx.x];
  v[0] = tex2D<float4>(texture, at.x, at.y);
  v[1].x = tex1Dfetch<float>(texture, threadIdx.x) + tex3D<float2>(texture, at.y, at.z, at.w).y;
  v[2] = tex2DLod<float4>(texture, at.z, at.x, at.w);
  v[3] = tex2DLayered<float4>(texture, at.w, at.y, threadIdx.x);
  v[4] = tex2Dgather<float4>(texture, at.x, at.z);
  v[5] = surf2Dread<float4>(surface, threadIdx.x * 16, blockIdx.x);
  surf2Dwrite(at, surface, threadIdx.x * 16, blockIdx.y);
}
