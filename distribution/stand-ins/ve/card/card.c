/* The process on a stand-in card. Being a real process, it has an address space of its own, and a kernel can kill it.
 */
#define _GNU_SOURCE
#include "protocol.h"
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { EM_VECTOR_ENGINE = 251, POINTER = 16, ADDED = 3, LAUNCH = 8 };

/* The loader needs its own machine's number back. The copy stays open, which keeps its name unique. */
static void *open_image(const char *path) {
    int from = open(path, O_RDONLY), copy = memfd_create("image", 0);
    uint16_t machine = 0;
    char name[64];
    while (sendfile(copy, from, NULL, 1 << 30) > 0) continue;
    close(from);
    if (pread(copy, &machine, 2, 18) != 2 || machine != EM_VECTOR_ENGINE) return NULL;
    if (pwrite(copy, &(uint16_t){EM_X86_64}, 2, 18) != 2) return NULL;
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    return dlopen(name, RTLD_NOW | RTLD_GLOBAL);
}

static bool matches_signature(void *entry, const struct arguments *given) {
    Dl_info info;
    char name[300];
    if (!dladdr(entry, &info) || !info.dli_sname) return false;
    snprintf(name, sizeof name, "offload__signature_%s", info.dli_sname + strlen("offload__kernel_"));
    void *library = dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    const uint8_t *record = dlsym(library, name);
    dlclose(library);
    bool same = record && given->count == record[2] + ADDED + LAUNCH;
    for (int i = 0; same && i < given->count; i++) {
        int code = i < record[2] ? record[3 + i] : i < record[2] + ADDED ? U64 : I64;
        same = given->types[i] == (code & POINTER ? U64 : code ? code : U8);
    }
    return same;
}

/* On x86-64, six integers and eight reals travel in registers, and the rest on the stack in order. */
static uint64_t call(void *entry, const struct arguments *given) {
    struct stack {
        uint64_t words[MOST_ARGUMENTS];
    } stack;
    uint64_t n[6] = {0};
    double r[8] = {0};
    bool of_libc = entry == (void *)memset || entry == (void *)memcpy;
    if (of_libc ? given->count != 3 : !matches_signature(entry, given)) return WRONG_ARGUMENTS;
    for (int i = 0, integers = 0, reals = 0, spilled = 0; i < given->count; i++) {
        bool real = given->types[i] >= F32;
        memcpy(real && reals < 8       ? (void *)&r[reals++]
               : !real && integers < 6 ? &n[integers++]
                                       : &stack.words[spilled++],
               &given->values[i], 8);
    }
    ((void (*)(long, long, long, long, long, long, double, double, double, double, double, double, double, double,
               struct stack))entry)(n[0], n[1], n[2], n[3], n[4], n[5], r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7],
                                    stack);
    return 0;
}

static uint64_t answer(struct message message) {
    static struct arguments payload;
    void *address = (void *)message.address;
    if (message.operation == OPEN || message.operation == FIND || message.operation == CALL)
        receive_all(CARD_SOCKET, &payload, message.size);
    switch (message.operation) {
    case MAP:
        return mmap(address, message.size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) == address;
    case UNMAP:
        return munmap(address, message.size);
    case WRITE:
        return receive_all(CARD_SOCKET, address, message.size);
    case READ:
        return send_all(CARD_SOCKET, address, message.size);
    case OPEN:
        return (uintptr_t)(strcmp((char *)&payload, CARD_LIBC) ? open_image((char *)&payload)
                                                               : dlopen(CARD_LIBC, RTLD_NOW));
    case CLOSE:
        return dlclose(address);
    case FIND:
        return (uintptr_t)dlsym(address, (char *)&payload);
    default:
        return call(address, &payload);
    }
}

int main(void) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* Its idle threads must outlive the image that brings it in, and leave the cores to others. */
    setenv("OMP_WAIT_POLICY", "passive", 1);
    dlopen("libgomp.so.1", RTLD_NOW);
    for (struct message message; receive_all(CARD_SOCKET, &message, sizeof message);) {
        uint64_t result = answer(message);
        send_all(CARD_SOCKET, &result, sizeof result);
    }
}
