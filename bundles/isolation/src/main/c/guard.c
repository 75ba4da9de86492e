/* What a child process cannot do in Java: note where it crashed, and die with its parent. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum { PLACES = 16 };

/* In shared memory. The class CrashSite reads it. */
struct crash {
    int64_t signal;
    /* The first bytes of the innermost image on the stack, by which the parent knows it. */
    char head[1024];
    /* Where the stack is in that image, the innermost place first. A zero ends them. */
    int64_t offsets[PLACES];
};

static struct crash *crash;
static int (*jvm_handles)(int signal, siginfo_t *info, void *context, int abort_if_not);

static void note_if_in_image(const char *address) {
    static const char *image;
    static int count;
    Dl_info library;
    if (count == PLACES || !dladdr(address, &library) || !strstr(library.dli_fname, "offload4j-image")) return;
    if (!image) memcpy(crash->head, image = library.dli_fbase, sizeof crash->head);
    if (image == library.dli_fbase) crash->offsets[count++] = address - image;
}

static void note_place(const ucontext_t *context) {
#ifdef __x86_64__
    note_if_in_image((const char *)context->uc_mcontext.gregs[REG_RIP]);
#else
    note_if_in_image((const char *)context->uc_mcontext.pc);
#endif
    /* Unwinding can crash too, so it comes second. A frame holds the address after its call. */
    void *frames[32];
    int count = backtrace(frames, 32);
    for (int i = 0; i < count; i++) note_if_in_image((const char *)frames[i] - 1);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    /* The JVM uses some of these signals in its ordinary work. */
    if (number != SIGABRT && info->si_code > 0 && jvm_handles(number, info, context, 0)) return;
    int64_t none = 0;
    if (!__atomic_compare_exchange_n(&crash->signal, &none, number, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
        /* Another thread is noting its place, or this one has crashed again. */
        usleep(300000);
        _exit(1);
    }
    /* The search takes the loader's lock, which a crashed thread may hold. The timer then ends the process. */
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300000}, NULL);
    note_place(context);
    _exit(1);
}

/* Linux forgets this when the calling thread ends. */
__attribute__((visibility("default"))) void offload4j_die_with(long parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);

    /* A terminal or a service manager sends these to the application too, which may still need its devices. */
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++) signal(ignored[i], SIG_IGN);
}

/* Returns 0 if this JVM does not let others handle its signals. */
__attribute__((visibility("default"))) long offload4j_note_crashes(struct crash *record) {
    crash = record;
    jvm_handles = dlsym(RTLD_DEFAULT, "JVM_handle_linux_signal");
    if (!jvm_handles) return 0;
    /* The first backtrace loads a library, which a handler must not. */
    void *frame;
    backtrace(&frame, 1);
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction action;
        sigaction(fatal[i], NULL, &action);
        action.sa_sigaction = on_signal;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        sigaction(fatal[i], &action, NULL);
    }
    return 1;
}
