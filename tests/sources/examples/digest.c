// Nine values are live across the call to `refill`, and six registers survive it.
long refill(const long **cursor);

long digest(const long *cursor, long rounds, long seed) {
  long a = seed, b = ~seed, c = 0, d = 0, salt = seed * seed;
  do {
    long word = *cursor++;
    if (__builtin_expect(word == 0, 0)) {
      const long *at = cursor;
      word = refill(&at);
    }
    a += word ^ salt;
    b ^= a + seed;
    c += b * word;
    d = (d ^ c) + salt;
  } while (--rounds);
  return a ^ b ^ c ^ d;
}
