// A dependence through memory that only the data decides.
void top(const unsigned char key[1000], const int weight[1000], int bins[256]) {
    for (int i = 0; i < 1000; i++) bins[key[i]] += weight[i];
}
