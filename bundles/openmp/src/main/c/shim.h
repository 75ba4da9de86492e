/* What the parts of this libomptarget share. It decides nothing: each call goes to the bundle org.offload4j.openmp. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

/* Changes with anything that Java and C share. A process keeps its first copy of this library, whatever is updated. */
enum { PROTOCOL = 1 };

/* As in Call.java. */
enum operation {
    KERNEL,
    DATA_BEGIN,
    DATA_END,
    DATA_UPDATE,
    PUSH_COMPONENT,
    COUNT_COMPONENTS,
    SET_INFO,
    COUNT_DEVICES,
    ALLOC,
    FREE,
    IS_PRESENT,
    IS_ACCESSIBLE,
    MAPPED_PTR,
    MEMCPY,
    MEMCPY_RECT,
    MEMSET,
    ASSOCIATE,
    DISASSOCIATE,
};

struct call {
    int64_t operation;
    int64_t site; /* an address in the library that calls */
    int64_t generation;
    int64_t policy;
    int64_t failed;
    int64_t arguments[11];
};

/* Returns Java's answer, or else `refused`. In a program that started its own JVM, a failure ends the process. */
int64_t forward(struct call *call, int64_t refused);
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Counts the changes to the list of libraries. */
int64_t library_generation(void);
int default_device(void);
int offload_policy(void);
/* Waits for the tasks that some `omp_depend_t` objects depend on. */
void await_dependences(int count, void **objects);

/* Starts a JVM, if `offload exec` has said how. Returns whether this process has started one. */
bool start_jvm(void);
/* Prepares the calling thread for an upcall into a JVM that was started here, and returns whether there is one. */
bool join_jvm(void);

/* These go around the start of that JVM. */
void lend_signals(void);
void take_back_signals(void);
bool is_fault(int signal);
