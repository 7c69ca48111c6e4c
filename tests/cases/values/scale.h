static inline double square(double v) { return v * v; }
