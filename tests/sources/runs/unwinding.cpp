// Landing pads, for driver.c to throw through.
#include "callees.h"

#define UNROLL _Pragma("unroll")

struct Guard {
  long value;
  __attribute__((always_inline)) ~Guard() { observe(value); }
};

extern "C" long passes_through(long *data, long x, double y) {
  long first = may_throw(x);
  return may_throw(first + data[0]) + x + (long)y;
}

extern "C" long cleans_up(long *data, long x) {
  Guard outer{x};
  Guard inner{may_throw(data[0])};
  inner.value += may_throw(x);
  return inner.value;
}

extern "C" long catches(long *data, long x, double y) {
  long stage = data[0];
  try {
    stage += may_throw(x);
    stage *= may_throw(stage);
  } catch (int) {
    return stage - x + (long)y;
  }
  return stage;
}

extern "C" long spills_for_the_handler(long *data, long rounds) {
  long v[12];
  UNROLL for (int i = 0; i < 12; i++) v[i] = data[3 * i];
  for (long round = rounds & 3; round >= 0; round--) {
    try {
      long seen = may_throw(v[0]);
      UNROLL for (int i = 0; i < 12; i += 2) v[i] = v[i] * seen + v[i + 1];
    } catch (...) {
      UNROLL for (int i = 1; i < 12; i += 2) v[i] ^= v[i - 1];
    }
  }
  UNROLL for (int i = 0; i < 12; i++) data[3 * i] = v[i];
  return v[1];
}

extern "C" long catches_past_stack_arguments(long *data, long x) {
  long kept[2] = {x, data[0]};
  exchange(kept, 2, 8);
  try {
    return ((long (*)(long, long, long, long, long, long, long, long, long))may_throw)(x, 1, 2, 3, 4, 5, x, 7, 8);
  } catch (...) {
    return observe(kept[0]) + kept[1];
  }
}

extern "C" long catches_in_a_dynamic_frame(long *data, long count) {
  alignas(64) long fixed[1] = {count};
  long *cells = (long *)__builtin_alloca(8 + (count & 56));
  cells[0] = data[0];
  try {
    exchange(fixed, 1, 64), exchange(cells, 1, 16);
    return may_throw(cells[0]);
  } catch (...) {
    return fixed[0] + cells[0];
  }
}
