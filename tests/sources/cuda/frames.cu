// Everything that shares a thread's stack frame with its spills.
#include <alloca.h>
#include <cstdio>

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

template <int N> __device__ __forceinline__ void stir(float (&state)[N], float by) {
  EACH(i, N) state[i] = state[i] * by + state[(i + 5) % N];
}

template <int N> __device__ __forceinline__ void load(float (&state)[N], const float *from) {
  EACH(i, N) state[i] = from[threadIdx.x + i * 32];
}

template <int N> __device__ __forceinline__ void store(const float (&state)[N], float *to) {
  EACH(i, N) to[threadIdx.x + i * 32] = state[i];
}

// The arguments of printf are passed in the frame.
extern "C" __global__ void prints(float *data, int rounds) {
  float state[36];
  load(state, data);
  for (int round = 0; round < rounds; round++) {
    stir(state, data[round]);
    if (state[3] < 0) printf("%d %f %f\n", round, state[0], state[1]);
  }
  store(state, data);
}

// Two arrays, with elements that are used by constant index too.
extern "C" __global__ void histogram(float *data, const int *keys, int count) {
  float state[34];
  int bins[24] = {};
  unsigned char seen[40] = {};
  load(state, data);
  for (int at = 0; at < count; at++) {
    bins[keys[at] % 24]++;
    seen[keys[at + 1] % 40] = at;
    stir(state, bins[0] + bins[23] + seen[7]);
  }
  store(state, data);
}

// A stack of its own, walked by a pointer.
extern "C" __global__ void traverse(float *data, const int2 *tree) {
  float state[32];
  int stack[48], *top = stack;
  load(state, data);
  *top++ = threadIdx.x;
  while (top != stack) {
    const int2 node = tree[*--top];
    if (node.x >= 0) *top++ = node.x;
    if (node.y >= 0) *top++ = node.y;
    stir(state, node.x);
  }
  store(state, data);
}

struct Ray {
  float origin[3], direction[3];
  int depth;
};

__device__ __noinline__ void bounce(Ray &ray, const float *scene) {
  EACH(i, 3) ray.origin[i] += ray.direction[i] * scene[ray.depth + i];
  ray.depth++;
}

// A variable whose address goes to a callee.
extern "C" __global__ void by_reference(float *data, int rounds) {
  float state[30];
  Ray ray = {{data[0], data[1], data[2]}, {data[3], data[4], data[5]}, 0};
  load(state, data);
  for (int round = 0; round < rounds; round++) {
    bounce(ray, data);
    stir(state, ray.origin[0] + ray.origin[2]);
  }
  store(state, data);
}

__device__ __noinline__ float descend(const float *data, int depth) {
  if (depth <= 0) return data[0];
  const float a = data[depth], b = data[depth + 9], left = descend(data + 1, depth - 1);
  return a * left + b * descend(data + 2, depth - 2);
}

// Recursion needs the full calling convention, with registers saved for the caller.
extern "C" __global__ void recursive(float *data, int depth) {
  float state[28];
  load(state, data);
  stir(state, descend(data, depth));
  store(state, data);
}

// A jump table.
extern "C" __global__ void interpret(float *data, const int *program) {
  float state[36];
  load(state, data);
  for (;; program++) {
    switch (*program) {
    case 0: stir(state, 2); break;
    case 1: state[1] = __sinf(state[9]); break;
    case 2: state[2] += state[30]; break;
    case 3: state[3] *= state[31]; break;
    case 4: state[4] = data[program[1]]; break;
    case 5: data[program[1]] = state[5]; break;
    case 6: state[6] = fminf(state[20], state[21]); break;
    case 7: state[7] = -state[22]; break;
    case 8: state[8] = __expf(state[23]); break;
    case 9: state[9] -= state[24]; break;
    case 10: program += program[1]; break;
    case 11: store(state, data); return;
    default: __builtin_unreachable();
    }
  }
}

// The slow path of sinf keeps an array in the frame.
extern "C" __global__ void __launch_bounds__(512, 4) bounded(float *data, int rounds) {
  __shared__ float tile[1536];
  float state[38];
  load(state, data);
  for (int round = 0; round < rounds; round++) {
    tile[threadIdx.x] = sinf(state[0]);
    __syncthreads();
    stir(state, tile[threadIdx.x ^ round] / state[1]);
  }
  store(state, data);
}

// With a frame that grows at run time, spills go through a frame pointer.
extern "C" __global__ void growing(float *data, int count) {
  float state[36];
  load(state, data);
  for (int round = 0; round < count; round++) {
    float *copy = static_cast<float *>(alloca(count * 4));
    for (int i = 0; i < count; i++) copy[i] = data[i];
    stir(state, copy[round]);
  }
  store(state, data);
}

struct Many {
  float values[30];
};

__device__ float total(Many many, float by) {
  stir(many.values, by);
  stir(many.values, many.values[3]);
  float sum = 0;
  EACH(i, 30) sum += many.values[i];
  return sum;
}

__device__ float pick(Many many, float index) { return many.values[int(index)]; }

__device__ float (*operations[2])(Many, float) = {total, pick};

// Arguments on the stack, for functions that only a pointer leads to.
extern "C" __global__ void indirect(float *data, int rounds) {
  Many many;
  load(many.values, data);
  for (int round = 0; round < rounds; round++) stir(many.values, operations[round & 1](many, data[round]));
  store(many.values, data);
}
