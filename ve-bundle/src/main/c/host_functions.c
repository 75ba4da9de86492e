/*
 * What the backend cannot do in Java, because it runs on libveo's thread or after the JVM has stopped. It uses only old
 * functions of the C library, so that one build also loads on the older systems that host Vector Engines.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The first is libveo's own limit. */
enum { MOST_CARDS = 144, GRACE_MILLIS = 1000 };

/* The type of veo_call_async_vh. */
typedef uint64_t queue_function(void *context, uint64_t (*function)(void *), void *data);

/* An entry is in use while it has a context. */
static struct card {
    _Atomic(void *) context;
    queue_function *queue;
    pid_t parent, process;
    atomic_bool busy;
} cards[MOST_CARDS];

/* An upcall would attach libveo's thread to the JVM. Runtime.halt would then hang, as that thread could not detach. */
uint64_t offload4j_ve_clock(void *unused) {
    (void)unused;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static uint64_t note_idle(void *card) { return ((struct card *)card)->busy = false; }

/*
 * At exit, libveo's destructor waits for every request, and so for ever if a kernel does not end. It stops waiting when
 * the card's process dies. So this runs first, and kills each process whose work does not end in time. An idle process
 * is left alone: libveo would not notice its death, and would wait 20 seconds for it to answer.
 */
static void end_busy_cards(void) {
    for (struct card *card = cards; card < cards + MOST_CARDS; card++) {
        void *context = card->context;
        card->busy = context && card->parent == getpid();
        if (card->busy && card->queue(context, note_idle, card) == UINT64_MAX) card->busy = false;
    }
    int waited = 0;
    for (struct card *card = cards; card < cards + MOST_CARDS; card++) {
        for (; card->busy && waited < GRACE_MILLIS; waited++) usleep(1000);
        if (card->busy) kill(card->process, SIGKILL);
    }
}

static __attribute__((constructor)) void start(void) { atexit(end_busy_cards); }

static pid_t child_of_this_thread(void) {
    pid_t child = 0;
    FILE *children = fopen("/proc/thread-self/children", "re");
    if (!children) return 0;
    if (fscanf(children, "%d", &child) != 1) child = 0;
    fclose(children);
    return child;
}

/* Called by the thread that has created the card's process and no other. Calls of this and the next never overlap. */
void offload4j_ve_watch(void *context, queue_function *queue) {
    struct card *card = cards;
    while (card < cards + MOST_CARDS && card->context) card++;
    if (card == cards + MOST_CARDS || !(card->process = child_of_this_thread())) return;
    card->parent = getpid();
    card->queue = queue;
    card->context = context;
}

void offload4j_ve_forget(void *context) {
    for (struct card *card = cards; card < cards + MOST_CARDS; card++)
        if (card->context == context) card->context = NULL;
}
