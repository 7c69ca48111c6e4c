// Uniform values of several widths, all live through one loop: each spills to as many lanes as it has dwords.
#include "../amdgpu/gpu.h"

typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float8 __attribute__((ext_vector_type(8)));

KERNEL shade(GLOBAL float *out, CONSTANT float *scene, int bounces) {
  float8 view = *(CONSTANT float8 *)scene, sky = *(CONSTANT float8 *)(scene + 64);
  float4 sun = *(CONSTANT float4 *)(scene + 128), lamp = *(CONSTANT float4 *)(scene + 192);
  float4 fog = *(CONSTANT float4 *)(scene + 256), tint = *(CONSTANT float4 *)(scene + 320);
  float8 lens = *(CONSTANT float8 *)(scene + 384), film = *(CONSTANT float8 *)(scene + 448);
  float2 range = *(CONSTANT float2 *)(scene + 512), jitter = *(CONSTANT float2 *)(scene + 576);
  float gain = scene[640], bias = scene[704];
  float x = out[THREAD];
  for (int bounce = 0; bounce < bounces; bounce++) {
    UNROLL for (int i = 0; i < 8; i++) x = x * x + view[i];
    UNROLL for (int i = 0; i < 4; i++) x = x * x + sun[i];
    UNROLL for (int i = 0; i < 2; i++) x = x * x + range[i];
    UNROLL for (int i = 0; i < 8; i++) x = x * x + sky[i];
    UNROLL for (int i = 0; i < 4; i++) x = x * x + lamp[i];
    x = x * x + gain;
    UNROLL for (int i = 0; i < 4; i++) x = x * x + fog[i];
    UNROLL for (int i = 0; i < 8; i++) x = x * x + lens[i];
    UNROLL for (int i = 0; i < 2; i++) x = x * x + jitter[i];
    UNROLL for (int i = 0; i < 4; i++) x = x * x + tint[i];
    UNROLL for (int i = 0; i < 8; i++) x = x * x + film[i];
    x = x * x + bias;
  }
  out[THREAD] = x;
}
