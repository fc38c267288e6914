// A 256-point fixed-point FFT in place.
void top(short re[256], short im[256], const short cosine[128], const short sine[128]) {
    for (int level = 0, span = 128; span > 0; level++, span >>= 1)
        for (int odd = span; odd < 256; odd++) {
            odd |= span;
            int even = odd ^ span;
            short sum = re[even] + re[odd];
            re[odd] = re[even] - re[odd];
            re[even] = sum;
            sum = im[even] + im[odd];
            im[odd] = im[even] - im[odd];
            im[even] = sum;
            int root = even << level & 255;
            if (root) {
                sum = (cosine[root] * re[odd] - sine[root] * im[odd]) >> 14;
                im[odd] = (cosine[root] * im[odd] + sine[root] * re[odd]) >> 14;
                re[odd] = sum;
            }
        }
}
