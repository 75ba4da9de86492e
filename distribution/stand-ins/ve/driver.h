/*
 * The AVEO stand-in's state. Its nodes are those of build.sh: slots 0 and 2, and an offline slot 3.
 * In its order of releases, 1 is memory, 2 a context and 3 a process. Its reading slot is that of the latest process.
 * With the option ve3 set to 1, its cards are VE30s.
 */
#ifndef STAND_IN_VE_DRIVER_H
#define STAND_IN_VE_DRIVER_H

#include "api.h"
#include "card/protocol.h"
#include "stand_in.h"

enum { PROCESS = SI_FIRST_KIND, CONTEXT, BLOCK, LIBRARY, SYMBOL, ARGUMENTS, REQUEST };

struct process {
    struct si_object object;
    struct place *libc;
    struct si_lane lane;
    struct veo_thr_ctxt *context;
    int pid, socket, signal;
    uint64_t next_address, bytes, next_id;
    /* Whether it has died, and whether its client has been told so. */
    bool dead, mourned;
};

/* The real handle is a pointer that nothing checks. This one is unmapped with its process, so a late use crashes too.
 */
struct veo_proc_handle {
    struct process *process;
};

struct veo_thr_ctxt {
    struct si_object object;
    struct process *process;
};

/* A block of memory, a library or a symbol: something with an address on the card. */
struct place {
    struct si_object object;
    uint64_t address, bytes;
    struct place *library;
};

/* Talks to the card, without the lock. Returns false if it has died. */
bool ask(struct process *process, struct message message, const void *payload, void *received, uint64_t *result);
/* Records a violation and returns false if the client knows that the process is dead. */
bool may_use(struct process *process);
/* The block that holds a range, or the symbol at its start. */
struct place *place_of(struct process *process, int kind, uint64_t address, size_t bytes);

#define REQUIRE(condition, failure, ...) \
    if (!(condition)) return si_violation(0, __VA_ARGS__), failure

#endif
