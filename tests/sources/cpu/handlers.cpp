// Values that are spilled in a function and reloaded in its exception handlers.

struct Guard { ~Guard(); };
long get(long);
void use(long, double);

long guarded(long *p, double scale, int n) {
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7], i = p[8], j = p[9];
  while (n--) {
    try {
      Guard guard;
      a += get(b);
      c += get(d);
      scale *= get(e);
    } catch (int code) {
      use(a + b + c + code, scale);
      use(d * e * f * g * h * i * j, scale);
      f++;
    } catch (...) {
      use(j, scale);
    }
  }
  use(a + b + c + d + e + f + g + h + i + j, scale);
  return a;
}
