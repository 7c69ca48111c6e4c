long next_sample(long);
void draw(int *);

long histogram(long *p) {
  int bins[1024];
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6];
  long h = p[7], i = p[8], j = p[9], k = p[10], l = p[11], m = p[12], n = p[13];
  bins[0] = next_sample(a);
  draw(bins);
  return ((((((a ^ bins[1]) * b + c) * d + e) * f + g) * h + i) * j + k) * l + m * n;
}
