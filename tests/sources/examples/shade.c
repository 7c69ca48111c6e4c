// The limits leave too few SGPRs for the gains, and too few VGPRs for the samples.
#include "../amdgpu/gpu.h"

__attribute__((amdgpu_num_sgpr(20), amdgpu_num_vgpr(8)))
KERNEL shade(volatile GLOBAL float *pixels, CONSTANT float *gains, int rounds) {
  volatile GLOBAL float *own = pixels + THREAD;
  float red = own[0], green = own[64], blue = own[128], haze = own[192], glow = own[256], alpha = own[320];
  float g[10];
  UNROLL for (int i = 0; i < 10; i++) g[i] = gains[5 * i];
  _Pragma("nounroll") do {
    red = red * g[0] + green * g[1] + blue * g[2];
    green = green * g[3] + blue * g[4] + haze * g[5];
    blue = blue * g[6] + red * g[7] + glow * g[8] + g[9];
  } while (--rounds);
  *own = (red + green + blue) * alpha;
}
