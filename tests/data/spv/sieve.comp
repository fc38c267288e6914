#version 450
// `continue`, `break`, `do`, `++` on a `uint`, and a large local array.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Primes { uint limit; uint count; uint at[10]; } primes;

void main() {
  bool crossed[40];
  for (uint n = 0; n < 40; n++) crossed[n] = false;
  uint count = 0;
  for (uint n = 2; n < primes.limit; n++) {
    if (crossed[n]) continue;
    primes.at[count++] = n;
    if (count == 10) break;
    uint multiple = n;
    do {
      crossed[multiple] = true;
      multiple += n;
    } while (multiple < 40);
  }
  primes.count = count;
}
