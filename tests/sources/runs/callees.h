// What driver.c offers to the functions that it runs. Each of them takes `long *data`, which has 64
// words, then any integers and doubles, and returns a long, a double or a Pair.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct { long first, second; } Pair;
typedef struct { long word[6]; } Record;

long observe(long value);
double observe_double(double value);
long observe_twelve(long, long, long, long, long, long, long, long, long, long, long, long);
long observe_record(Record record, int tag);
// `count` times a long and a double.
long observe_list(int count, ...);
// Reads the words, checks their alignment, and overwrites them.
void exchange(long *words, long count, long alignment);
long may_throw(long value);

#ifdef __cplusplus
}
#endif
