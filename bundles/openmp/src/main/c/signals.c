/*
 * Shares signals between a program and the JVM inside it. The JVM needs its handler for faults, and passes those that
 * are not its own to the handler that it found. That one is ours, and stands for whatever the program installs, then or
 * later.
 */
#define _GNU_SOURCE
#include "shim.h"
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* glibc's other names for the functions that are replaced below. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *before);
sighandler_t bsd_signal(int number, sighandler_t handler);

static struct sigaction of_program[NSIG];
static atomic_bool shared;

bool is_fault(int number) { return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL; }

static void pass_to_program(int number, siginfo_t *info, void *context) {
    struct sigaction action = of_program[number];
    bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent) return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        bsd_signal(number, SIG_DFL);
        raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) of_program[number].sa_handler = SIG_DFL;
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

void lend_signals(void) {
    struct sigaction ours = {.sa_sigaction = pass_to_program, .sa_flags = SA_SIGINFO};
    for (int number = 1; number < NSIG; number++)
        __sigaction(number, is_fault(number) ? &ours : NULL, &of_program[number]);
}

/* The JVM takes these two only to ignore them. */
void take_back_signals(void) {
    __sigaction(SIGPIPE, &of_program[SIGPIPE], NULL);
    __sigaction(SIGXFSZ, &of_program[SIGXFSZ], NULL);
    shared = true;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before) {
    if (!shared || !is_fault(number)) return __sigaction(number, action, before);
    struct sigaction old = of_program[number];
    if (action) of_program[number] = *action;
    if (before) *before = old;
    return 0;
}

static sighandler_t replace(int number, sighandler_t handler, int flags) {
    struct sigaction before;
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &before);
    return before.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return shared && is_fault(number) ? replace(number, handler, 0) : bsd_signal(number, handler);
}

/* What `signal` means in strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return shared && is_fault(number) ? replace(number, handler, SA_RESETHAND) : sysv_signal(number, handler);
}
