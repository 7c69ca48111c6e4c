long weigh(long);
void report(long *);

long score(long *p) {
  long totals[3];
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5];
  long g = p[6], h = p[7], i = p[8], j = p[9], k = p[10], l = p[11];
  long w = weigh(a);
  totals[0] = (a ^ w) * b + c * d;
  totals[1] = (e ^ w) * f + g * h;
  totals[2] = (i ^ w) * j + k * l;
  report(totals);
  return totals[0];
}
