// All shortest paths among 24 nodes, in place.
void top(int path[24][24]) {
    for (int k = 0; k < 24; k++)
        for (int i = 0; i < 24; i++)
            for (int j = 0; j < 24; j++) {
                int through = path[i][k] + path[k][j];
                path[i][j] = path[i][j] < through ? path[i][j] : through;
            }
}
