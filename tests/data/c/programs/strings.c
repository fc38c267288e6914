// string.h, ctype.h and stdlib.h.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int sign(int order) { return (order > 0) - (order < 0); }
static int offset(const char *found, const char *text) { return found ? found - text : -1; }

void top(const char given[12], int c, char copy[40], int out[17]) {
    char text[12], word[4] = {0};
    for (int i = 0; i < 12; i++) text[i] = i < 11 ? given[i] : 0;
    strncpy(word, text + 2, 2);
    strncat(strcat(strcpy(copy, text), word), text, c & 7);
    out[0] = strlen(copy) + 100 * strnlen(text, 5);
    out[1] = sign(strcmp(text, word)) + 10 * sign(strncmp(text, copy, 14));
    out[2] = offset(strchr(text, c), text), out[3] = offset(strrchr(text, c), text);
    out[4] = offset(strstr(text, word), text), out[5] = offset(strpbrk(text, ",;"), text);
    out[6] = strspn(text, " -0123456789"), out[7] = strcspn(text, word);
    out[8] = atoi(text), out[9] = offset(memchr(text, c, 12), text);
    out[10] = toupper(c) + 1000 * tolower(c);
    out[11] = !isalpha(c) + 2 * !isdigit(c) + 4 * !isspace(c) + 8 * !isupper(c) + 16 * !islower(c);
    out[12] = !isalnum(c) + 2 * !ispunct(c) + 4 * !isxdigit(c) + 8 * !isprint(c) + 16 * !iscntrl(c);
    out[13] = !isgraph(c) + 2 * !isblank(c);
    out[14] = div(out[8], 7).quot, out[15] = ldiv(out[8], -5).rem;
    static const char path[] = "a/b/cd";
    out[16] = offset(strrchr(path, c), path);
}

int main(void) {
    static const char texts[][12] = {"  -4711,x", "abab;abab", "", "+9 Zz", "elevenchars"};
    char copy[40] = {0};
    int out[17];
    for (int c = -1; c < 130; c++) top(texts[(c + 1) % 5], c, copy, out);
}
