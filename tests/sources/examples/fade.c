double sample(long at);
void play(float *);

long fade(long *track, double gain) {
  float window[4];
  long a = track[0], b = track[1], c = track[2], d = track[3], e = track[4], f = track[5];
  long g = track[6], h = track[7], i = track[8], j = track[9], k = track[10], l = track[11];
  window[0] = gain * sample(a);
  play(window);
  return ((((((a ^ track[0]) * b + c) * d + e) * f + g) * h + i) * j + k) * l;
}
