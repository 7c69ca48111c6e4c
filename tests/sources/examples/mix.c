/* Three running sums and a factor must survive a call in the loop. The table is on the stack too, but is no spill. */
double weigh(const double *table, long row);

double mix(const double *rows, long count, double gain) {
  double table[4] = {gain, gain * 2, gain * 3, gain * 4};
  double red = 0, green = 0, blue = 0;
  for (long row = 0; row < count; row++) {
    double weight = weigh(table, row);
    red += weight * rows[3 * row];
    green += weight * rows[3 * row + 1];
    blue += weight * rows[3 * row + 2];
  }
  return gain * (red + green * blue);
}
