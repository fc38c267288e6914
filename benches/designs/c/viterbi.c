// The likeliest path through 16 states over 32 steps.
void top(const unsigned char seen[32], const int initial[16], const int transition[256],
         const int emission[256], unsigned char path[32]) {
    int cost[32][16];
    for (int s = 0; s < 16; s++) cost[0][s] = initial[s] + emission[s * 16 + seen[0]];
    for (int t = 1; t < 32; t++)
        for (int s = 0; s < 16; s++) {
            int least = cost[t - 1][0] + transition[s] + emission[s * 16 + seen[t]];
            for (int from = 1; from < 16; from++) {
                int sum = cost[t - 1][from] + transition[from * 16 + s] + emission[s * 16 + seen[t]];
                if (sum < least) least = sum;
            }
            cost[t][s] = least;
        }
    int best = 0, least = cost[31][0];
    for (int s = 1; s < 16; s++)
        if (cost[31][s] < least) least = cost[31][s], best = s;
    path[31] = best;
    for (int t = 30; t >= 0; t--) {
        best = 0, least = cost[t][0] + transition[path[t + 1]];
        for (int s = 1; s < 16; s++) {
            int sum = cost[t][s] + transition[s * 16 + path[t + 1]];
            if (sum < least) least = sum, best = s;
        }
        path[t] = best;
    }
}
