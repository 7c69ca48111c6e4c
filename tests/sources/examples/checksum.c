long fill(int file, char *bytes, long count);
long digest(const char *bytes, long count);

long checksum(int file, long seed) {
  char buffer[34000];
  return seed ^ digest(buffer, fill(file, buffer, sizeof buffer));
}
