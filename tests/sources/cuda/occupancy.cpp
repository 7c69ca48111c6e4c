// Reads a GPU and a launch from each line, and prints how many blocks the toolkit's calculator fits on an SM.
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
  int version = 0, warps = 0, shared_kib = 0, registers = 0, threads = 0, shared_bytes = 0, barriers = 0;
  while (scanf("%d %d %d %d %d %d %d", &version, &warps, &shared_kib, &registers, &threads, &shared_bytes, &barriers) == 7) {
    cudaOccDeviceProp device;
    device.computeMajor = version / 10;
    device.computeMinor = version % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = warps * 32;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.numSms = 1;
    device.reservedSharedMemPerBlock = version >= 80 ? 1024 : 0;
    device.sharedMemPerBlock = 48 * 1024;
    device.sharedMemPerMultiprocessor = shared_kib * 1024;
    device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = registers;
    kernel.numBlockBarriers = barriers;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = shared_bytes;
    const cudaOccDeviceState state;
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, shared_bytes)) return 1;
    printf("%d\n", result.activeBlocksPerMultiprocessor);
  }
}
