// On Apple's systems, the function through which this variable is reached keeps nearly every register.
struct Counter {
  Counter() noexcept;
  int count;
};

thread_local Counter counter;

int next() { return ++counter.count; }
