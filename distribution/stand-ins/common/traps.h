/* For the programs that commit each trap on purpose, to show that a stand-in notices. */
#include "stand_in.h"
#include <sys/wait.h>
#include <unistd.h>

static inline void expect(bool holds, int line, const char *what, const char *seen) {
    if (holds) return;
    fprintf(stderr, "line %d: %s\n%s", line, what, seen);
    _exit(1);
}

/* The condition holds, and the stand-in has seen nothing wrong. */
#define FINE(condition)                                      \
    do {                                                     \
        bool holds = (condition);                            \
        const char *seen = stand_in_take_violations();       \
        expect(holds && !*seen, __LINE__, #condition, seen); \
    } while (0)

/* The condition holds, and the stand-in has recorded a violation with those words. */
#define TRAP(condition, words)                                            \
    do {                                                                  \
        bool holds = (condition);                                         \
        const char *seen = stand_in_take_violations();                    \
        expect(holds && strstr(seen, words), __LINE__, #condition, seen); \
    } while (0)

/* Asks the kernel, which answers where a plain read would crash. */
static inline bool is_readable(const void *address) {
    int ends[2];
    if (pipe(ends)) abort();
    bool readable = write(ends[1], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

/* Returns a file's content, with a zero after it. */
static inline char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    char *content = calloc(1, 1 << 22);
    if (!file) abort();
    *size = fread(content, 1, (1 << 22) - 1, file);
    fclose(file);
    return content;
}
