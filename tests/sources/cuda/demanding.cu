// Kernels that need many registers, for nvcc and for clang's AMDGPU target. SETTING limits them.
#ifdef __CUDACC__
#define KERNEL extern "C" __global__ void SETTING
#define GLOBAL
#define THREAD threadIdx.x
#else
#define KERNEL extern "C" __attribute__((amdgpu_kernel, visibility("default"))) SETTING void
#define GLOBAL __attribute__((address_space(1)))
#define THREAD __builtin_amdgcn_workitem_id_x()
#endif
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define REPEAT(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)

#ifndef SIZE
#define SIZE 8
#endif

KERNEL product(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int depth) {
  float sums[SIZE][8] = {};
  REPEAT(k, depth) {
    float left[SIZE], right[8];
    EACH(i, SIZE) left[i] = a[THREAD + k * 4096 + i * 64];
    EACH(j, 8) right[j] = b[THREAD + k * 4096 + j * 64];
    EACH(i, SIZE) EACH(j, 8) sums[i][j] += left[i] * right[j];
  }
  EACH(i, SIZE) EACH(j, 8) c[THREAD + (i * 8 + j) * 64] = sums[i][j];
}

KERNEL filter(GLOBAL float *out, GLOBAL const float *in, int length) {
  constexpr int TAPS = SIZE * 4;
  float taps[TAPS], window[TAPS] = {};
  EACH(i, TAPS) taps[i] = in[THREAD * 3 + i];
  REPEAT(at, length) {
    float sum = 0;
    EACH(i, TAPS - 1) window[i] = window[i + 1];
    window[TAPS - 1] = in[at * 256 + THREAD];
    EACH(i, TAPS) sum += taps[i] * window[i];
    out[at * 256 + THREAD] = sum;
  }
}

KERNEL attend(GLOBAL float *out, GLOBAL const float *queries, GLOBAL const float *keys, int count) {
  constexpr int WIDTH = SIZE * 4;
  float query[WIDTH], sums[WIDTH] = {}, total = 0;
  EACH(i, WIDTH) query[i] = queries[THREAD * WIDTH + i];
  REPEAT(row, count) {
    float score = 0;
    EACH(i, WIDTH) score += query[i] * keys[row * 2 * WIDTH + i];
    total += score * score;
    EACH(i, WIDTH) sums[i] += score * keys[(row * 2 + 1) * WIDTH + i];
  }
  EACH(i, WIDTH) out[THREAD * WIDTH + i] = sums[i] / total;
}

KERNEL permute(GLOBAL unsigned long long *data, int rounds) {
  constexpr int WORDS = SIZE * 4;
  unsigned long long state[WORDS];
  EACH(i, WORDS) state[i] = data[THREAD + i * 32];
  REPEAT(round, rounds) {
    EACH(i, WORDS) {
      const unsigned long long mixed = state[(i + 1) % WORDS] + (state[(i + 5) % WORDS] ^ round);
      state[i] ^= mixed << 13 | mixed >> 51;
    }
  }
  EACH(i, WORDS) data[THREAD + i * 32] = state[i];
}

KERNEL integrate(GLOBAL double *data, int steps) {
  constexpr int CELLS = SIZE * 2;
  double value[CELLS], rate[CELLS];
  EACH(i, CELLS) value[i] = data[THREAD + i * 32], rate[i] = data[THREAD + i * 32 + 1];
  REPEAT(step, steps) {
    EACH(i, CELLS) rate[i] += (value[(i + 1) % CELLS] + value[(i + CELLS - 1) % CELLS]) / value[i];
    EACH(i, CELLS) value[i] += rate[i] * 0.01;
  }
  EACH(i, CELLS) data[THREAD + i * 32] = value[i];
}

KERNEL nearest(GLOBAL int *data, int count) {
  constexpr int KEPT = SIZE * 4;
  int keys[KEPT], places[KEPT] = {};
  EACH(i, KEPT) keys[i] = data[THREAD + i * 64];
  REPEAT(at, count) {
    int key = data[at * 256 + THREAD], place = at;
    if (key >= keys[KEPT - 1]) continue;
    EACH(i, KEPT) {
      const bool is_less = key < keys[i];
      const int old_key = keys[i], old_place = places[i];
      keys[i] = is_less ? key : old_key, places[i] = is_less ? place : old_place;
      key = is_less ? old_key : key, place = is_less ? old_place : place;
    }
  }
  EACH(i, KEPT) data[THREAD + i * 64] = places[i];
}
