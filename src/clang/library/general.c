// Functions of ctype.h, string.h and stdlib.h, in the "C" locale.

#define OWN(name) __shakedown_##name

typedef __SIZE_TYPE__ size;

int puts(const char *);
int strncmp(const char *, const char *, size);
size strlen(const char *);

// Stands for each `<<` on an output stream. The call of `puts` leads to the note that it is dropped.
void *OWN(print)(void *stream, ...) { return puts(""), stream; }

static _Bool within(int c, int first, int last) { return (unsigned)c - first <= (unsigned)last - first; }

// C leaves the value for "yes" open. These are glibc's, so a program that shows them agrees with its
// native run.
int OWN(isblank)(int c) { return c == ' ' || c == '\t'; }
int OWN(iscntrl)(int c) { return (within(c, 0, 31) || c == 127) << 1; }
int OWN(isupper)(int c) { return within(c, 'A', 'Z') << 8; }
int OWN(islower)(int c) { return within(c, 'a', 'z') << 9; }
int OWN(isalpha)(int c) { return within(c | 32, 'a', 'z') << 10; }
int OWN(isdigit)(int c) { return within(c, '0', '9') << 11; }
int OWN(isxdigit)(int c) { return (OWN(isdigit)(c) || within(c | 32, 'a', 'f')) << 12; }
int OWN(isspace)(int c) { return (c == ' ' || within(c, '\t', '\r')) << 13; }
int OWN(isprint)(int c) { return within(c, ' ', '~') << 14; }
int OWN(isgraph)(int c) { return within(c, '!', '~') << 15; }
int OWN(isalnum)(int c) { return (OWN(isalpha)(c) || OWN(isdigit)(c)) << 3; }
int OWN(ispunct)(int c) { return (OWN(isgraph)(c) && !OWN(isalnum)(c)) << 2; }
int OWN(toupper)(int c) { return OWN(islower)(c) ? c - 32 : c; }
int OWN(tolower)(int c) { return OWN(isupper)(c) ? c + 32 : c; }

// How many characters at the start of `text` are all in `set`, or all outside it.
static size span(const char *text, const char *set, _Bool inside) {
    size length = 0;
    for (; text[length]; length++) {
        const char *member = set;
        while (*member && *member != text[length]) member++;
        if ((*member != 0) != inside) break;
    }
    return length;
}

size OWN(strspn)(const char *text, const char *set) { return span(text, set, 1); }
size OWN(strcspn)(const char *text, const char *set) { return span(text, set, 0); }

const char *OWN(strpbrk)(const char *text, const char *set) {
    text += span(text, set, 0);
    return *text ? text : 0;
}

const char *OWN(strstr)(const char *text, const char *wanted) {
    for (size length = strlen(wanted); strncmp(text, wanted, length); text++)
        if (!*text) return 0;
    return text;
}

char *OWN(strncat)(char *to, const char *from, size most) {
    char *end = to + strlen(to);
    while (most-- && *from) *end++ = *from++;
    *end = 0;
    return to;
}

long long OWN(atoll)(const char *text) {
    while (OWN(isspace)(*text)) text++;
    _Bool is_negative = *text == '-';
    unsigned long long value = 0;
    for (text += is_negative || *text == '+'; OWN(isdigit)(*text); text++)
        value = 10 * value + (*text - '0');
    return is_negative ? -value : value;
}

long OWN(atol)(const char *text) { return OWN(atoll)(text); }
int OWN(atoi)(const char *text) { return OWN(atoll)(text); }

#define DIVISION(name, type) \
    struct name { type quotient, remainder; } OWN(name)(type a, type b) { \
        return (struct name){a / b, a % b}; \
    }

DIVISION(div, int)
DIVISION(ldiv, long)
DIVISION(lldiv, long long)
