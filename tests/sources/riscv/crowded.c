// Far slots while every register is in use, so that one must be parked. The functions follow the rules of
// ../runs/callees.h.
#include "../runs/callees.h"

#define UNROLL _Pragma("unroll")

long crowded(long *data, long rounds) {
  volatile long far[600];
  long v[34];
  UNROLL for (int i = 0; i < 34; i++) v[i] = ((volatile long *)data)[i];
  for (long round = rounds & 3; round >= 0; round--) {
    far[599] = v[0], far[300] = v[1];
    UNROLL for (int i = 0; i < 34; i++) v[i] = v[i] * v[(i + 7) % 34] + round;
    v[2] ^= far[599] + far[300];
  }
  UNROLL for (int i = 0; i < 34; i++) ((volatile long *)data)[i] = v[i];
  return v[3];
}

long page_aligned(long *data, long x) {
  _Alignas(4096) long cells[2] = {x, data[0]};
  exchange(cells, 2, 4096);
  return cells[x & 1];
}

#define SIZED(words)                          \
  long sized_##words(long *data) {            \
    long cells[words];                        \
    cells[words - 1] = data[0];               \
    exchange(cells + words - 1, 1, sizeof(long)); \
    return cells[words - 1] + data[1];        \
  }
SIZED(251) SIZED(255) SIZED(316) SIZED(318) SIZED(507) SIZED(560) SIZED(571) SIZED(700) SIZED(827) SIZED(1100)
