#include "scale.h"

double tick(int);

struct point {
  double x, y;
};

double keep(int n, double a, double weight, struct point p) {
  double sum = square(a) + 1;
  double limit = square(p.x);
  for (int i = 0; i < n; i++) {
    sum += tick(i) * weight + p.y;
  }
  return sum / limit;
}
