long next(long *cursor);
long report(long, long, long, long, long, long, long, long);

long tally(long cursor, long rounds) {
  long a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0;
  do {
    long seen = next(&cursor);
    a += seen, b ^= seen, c |= seen, d += a, e -= seen, f += b, g += c;
  } while (--rounds);
  return report(a, b, c, d, e, f, g, cursor) + 1;
}
