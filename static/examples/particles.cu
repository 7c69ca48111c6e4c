// Each thread moves four particles. The launch bounds ask for full occupancy, which leaves it 40 registers.
constexpr int OWN = 4;

__device__ __forceinline__ float3 pull(float4 on, float4 by) {
  const float3 apart = {by.x - on.x, by.y - on.y, by.z - on.z};
  const float inverse = rsqrtf(apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + 1e-4f);
  const float strength = by.w * inverse * inverse * inverse;
  return {apart.x * strength, apart.y * strength, apart.z * strength};
}

extern "C" __global__ void __launch_bounds__(256, 6)
    advance(float4 *positions, float4 *velocities, const float4 *masses, int count, int steps) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * OWN;
  float4 position[OWN], velocity[OWN];
#pragma unroll
  for (int i = 0; i < OWN; i++) {
    position[i] = positions[first + i];
    velocity[i] = velocities[first + i];
  }
#pragma unroll 1
  for (int step = 0; step < steps; step++) {
    float3 force[OWN] = {};
#pragma unroll 1
    for (int other = 0; other < count; other++) {
#pragma unroll
      for (int i = 0; i < OWN; i++) {
        const float3 part = pull(position[i], masses[other]);
        force[i].x += part.x, force[i].y += part.y, force[i].z += part.z;
      }
    }
#pragma unroll
    for (int i = 0; i < OWN; i++) {
      velocity[i].x += force[i].x, velocity[i].y += force[i].y, velocity[i].z += force[i].z;
      position[i].x += velocity[i].x, position[i].y += velocity[i].y, position[i].z += velocity[i].z;
    }
  }
#pragma unroll
  for (int i = 0; i < OWN; i++) {
    positions[first + i] = position[i];
    velocities[first + i] = velocity[i];
  }
}
