/*
 * What the backend cannot do in Java, because it runs on libveo's thread or after the JVM has stopped. It uses only old
 * functions of the C library, so that one build also loads on the older systems that host Vector Engines.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The first is libveo's own limit. */
enum { MOST_CARDS = 144, GRACE_SECONDS = 1 };

/* The type of veo_call_async_vh. */
typedef uint64_t queue_function(void *context, uint64_t (*function)(void *), void *data);

/* An entry is in use while it has a context. */
static struct card {
    _Atomic(void *) context;
    queue_function *queue;
    pid_t parent;
    atomic_bool busy;
} cards[MOST_CARDS];

static volatile sig_atomic_t exit_status;

/* An upcall would attach libveo's thread to the JVM. Runtime.halt would then hang, as that thread could not detach. */
uint64_t offload4j_ve_clock(void *unused) {
    (void)unused;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static uint64_t note_idle(void *card) { return ((struct card *)card)->busy = false; }

static bool is_any_busy(void) {
    for (struct card *card = cards; card < cards + MOST_CARDS; card++)
        if (card->busy) return true;
    return false;
}

/* Flushes C's files as the exit would have done. A card's process ends with its parent. */
static void leave_if_busy(int signal) {
    (void)signal;
    if (!is_any_busy()) return;
    fcloseall();
    _exit(exit_status);
}

/*
 * At exit, libveo's destructor waits for every request, and so for ever if a kernel does not end. This runs before it,
 * and sets an alarm that cuts the exit short. Killing the card's process would not do: libveo misses that death while a
 * host function waits behind the kernel.
 */
static void limit_the_exit(int status, void *unused) {
    (void)unused;
    for (struct card *card = cards; card < cards + MOST_CARDS; card++) {
        void *context = card->context;
        card->busy = context && card->parent == getpid();
        if (card->busy && card->queue(context, note_idle, card) == UINT64_MAX) card->busy = false;
    }
    if (!is_any_busy()) return;
    exit_status = status;
    signal(SIGALRM, leave_if_busy);
    alarm(GRACE_SECONDS);
}

static __attribute__((constructor)) void start(void) { on_exit(limit_the_exit, NULL); }

/* Calls of this and the next never overlap. */
void offload4j_ve_watch(void *context, queue_function *queue) {
    struct card *card = cards;
    while (card < cards + MOST_CARDS && card->context) card++;
    if (card == cards + MOST_CARDS) return;
    card->parent = getpid();
    card->queue = queue;
    card->context = context;
}

void offload4j_ve_forget(void *context) {
    for (struct card *card = cards; card < cards + MOST_CARDS; card++)
        if (card->context == context) card->context = NULL;
}
