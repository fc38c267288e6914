// CYCLES: 860
// A window that moves by two, written as loops.
void top(const unsigned char a[33][33], unsigned char b[16][16]) {
  for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++) {
    int s = 0;
    for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) s += a[2*y+i][2*x+j] << ((i==1)+(j==1));
    b[y][x] = s >> 4;
  }
}
