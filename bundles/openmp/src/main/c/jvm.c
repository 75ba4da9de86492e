/* Starts a JVM inside a program that `offload exec` runs, and keeps it from changing what the program can see. */
#define _GNU_SOURCE
#include "shim.h"
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { MOST_OPTIONS = 256, LOADER_SECONDS = 10, BOOT_STACK = 8 << 20, LARGEST_STACK = 1 << 30 };

static JavaVM *jvm;
static atomic_bool starting, running, forked;
static sem_t loader_is_free;
static pthread_key_t attachment;
static _Thread_local bool attached;

/* What `offload exec` has said. It is read before main, which may change the environment. */
static char *jvm_library, *jvm_options, *suspend_signal;

static char *copy_of(const char *variable) { return getenv(variable) ? strdup(getenv(variable)) : NULL; }

__attribute__((constructor)) static void read_environment(void) {
    if (jvm_library) return;
    jvm_library = copy_of("OFFLOAD4J_EXEC_JVM");
    jvm_options = copy_of("OFFLOAD4J_EXEC_OPTIONS");
    suspend_signal = copy_of("_JAVA_SR_SIGNUM");
}

/* The JVM cuts the main thread's stack down to this option. */
static char *stack_option(void) {
    static char option[32];
    struct rlimit limit = {BOOT_STACK, BOOT_STACK};
    getrlimit(RLIMIT_STACK, &limit);
    snprintf(option, sizeof option, "-Xss%lu", limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK);
    return option;
}

static void *boot(void *library) {
    dlclose(dlopen(NULL, RTLD_LAZY));
    sem_post(&loader_is_free);
    void *handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
    jint (*create)(JavaVM **, void **, void *) = handle ? dlsym(handle, "JNI_CreateJavaVM") : NULL;
    if (!create) die("cannot load the JVM: %s", dlerror());

    JavaVMOption options[MOST_OPTIONS] = {{.optionString = stack_option()}};
    JavaVMInitArgs arguments = {.version = JNI_VERSION_21, .nOptions = 1, .options = options};
    char *lines = jvm_options;
    for (char *line; (line = strsep(&lines, "\n")) && arguments.nOptions < MOST_OPTIONS;)
        if (*line) options[arguments.nOptions++].optionString = line;
    JNIEnv *java;
    if (create(&jvm, (void **)&java, &arguments) != JNI_OK) die("the JVM could not start");

    jclass entry = (*java)->FindClass(java, "org/offload4j/launcher/Exec");
    jmethodID start = entry ? (*java)->GetStaticMethodID(java, entry, "start", "()Ljava/lang/String;") : NULL;
    jstring problem = start ? (*java)->CallStaticObjectMethod(java, entry, start) : NULL;
    if ((*java)->ExceptionCheck(java)) {
        (*java)->ExceptionDescribe(java);
        die("the runtime could not start");
    }
    if (problem) die("%s", (*java)->GetStringUTFChars(java, problem, NULL));
    (*jvm)->DetachCurrentThread(jvm);
    return NULL;
}

/* The JVM's threads inherit this one's mask, so the program's signals go to the program's threads. */
static void boot_on_own_thread(char *library) {
    sigset_t all, before;
    sigfillset(&all);
    for (int number = 1; number < NSIG; number++)
        if (is_fault(number)) sigdelset(&all, number);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, BOOT_STACK);
    sem_init(&loader_is_free, 0, 0);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, &attributes, boot, library);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) die("cannot start a thread for the JVM: %s", strerror(error));

    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += LOADER_SECONDS;
    while (sem_clockwait(&loader_is_free, CLOCK_MONOTONIC, &deadline))
        if (errno != EINTR)
            die("the JVM cannot start while dlopen runs a constructor; call omp_get_num_devices() before dlopen");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void detach(void *unused) {
    (void)unused;
    attached = false;
    if (!forked) (*jvm)->DetachCurrentThread(jvm);
}

static void note_fork(void) { forked = starting; }

static void start_once(void) {
    /* Another library's constructor can get here before ours has run. */
    read_environment();
    if (!jvm_library) return;
    if (suspend_signal) setenv("_JAVA_SR_SIGNUM", suspend_signal, 0);
    pthread_atfork(NULL, NULL, note_fork);
    starting = true;
    pthread_key_create(&attachment, detach);
    int error = errno;
    char *locale = strdup(setlocale(LC_ALL, NULL));
    lend_signals();
    boot_on_own_thread(jvm_library);
    take_back_signals();
    setlocale(LC_ALL, locale);
    free(locale);
    errno = error;
    running = true;
}

bool start_jvm(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    return running;
}

/* An upcall would attach the thread too, but would detach it in exit(), which hangs in a forked child. */
bool join_jvm(void) {
    if (!starting) return false;
    if (forked) die("a forked child cannot use its parent's devices");
    if (attached) return true;
    start_jvm();
    void *java;
    if ((*jvm)->AttachCurrentThreadAsDaemon(jvm, &java, NULL) != JNI_OK)
        die("a thread cannot join the JVM; it needs a stack of at least 128 KiB");
    pthread_setspecific(attachment, java);
    return attached = true;
}
