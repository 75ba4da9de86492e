/*
 * Commits each trap of AVEO, and expects the stand-in to notice. Usage: traps SAXPY.SO [llvm]
 * With llvm it tears down in the order of LLVM's former plugin instead, and so crashes.
 */
#include "api.h"
#include "traps.h"

static struct veo_proc_handle *proc, *other;
static struct veo_thr_ctxt *context;
static struct veo_args *list;
static uint64_t library, saxpy, x, result;

static int collect(uint64_t id) {
    int status;
    while ((status = veo_call_peek_result(context, id, &result)) == VEO_COMMAND_UNFINISHED) continue;
    return status;
}

/* The kernel's four, the context's three, and a launch of one work-item. */
static void set_arguments(uint64_t y) {
    veo_args_clear(list);
    veo_args_set_i64(list, 0, 1), veo_args_set_float(list, 1, 2), veo_args_set_u64(list, 2, x),
        veo_args_set_u64(list, 3, y);
    for (int i = 4; i < 15; i++) i < 7 ? veo_args_set_u64(list, i, 0) : veo_args_set_i64(list, i, 1);
}

static uint64_t call(void) { return veo_call_async(context, saxpy, list); }

static void *create(void *unused) { return other = veo_proc_create(2), unused; }

static void processes(void) {
    pthread_t thread;
    TRAP(!pthread_create(&thread, NULL, create, NULL) && !pthread_join(thread, NULL) && !veo_proc_destroy(other),
         "has ended");
    TRAP(!veo_proc_create(1), "absent or offline");
    TRAP(!veo_proc_create(3), "absent or offline");
    TRAP(!setenv("_VENODELIST", "2", 1) && !veo_proc_create(2) && !unsetenv("_VENODELIST"), "absent or offline");
    FINE((proc = veo_proc_create(0)) && (other = veo_proc_create(2)) && (context = veo_context_open(proc)));
    TRAP(!veo_context_open(proc), "second context");
}

static void images(const char *path) {
    size_t size;
    TRAP(!veo_load_library(proc, read_file(path, &size)), "absolute path");
    TRAP(!veo_load_library(proc, strrchr(path, '/') + 1), "absolute path");
    TRAP((stand_in_set("ve3", 1), !veo_load_library(proc, path)), "another generation");
    stand_in_set("ve3", 0);
    FINE((library = veo_load_library(proc, path)) && (saxpy = veo_get_sym(proc, library, "offload__kernel_saxpy")));
    TRAP(!veo_load_library(proc, path), "used before");
}

static void arguments(void) {
    uint64_t elsewhere;
    FINE(!veo_alloc_mem(proc, &x, 16) && !veo_alloc_mem(other, &elsewhere, 16) && x == elsewhere &&
         !is_readable((void *)x));
    TRAP(!veo_alloc_mem(other, &elsewhere, 16) && !veo_free_mem(proc, elsewhere), "no such block");
    FINE((list = veo_args_alloc()) && (set_arguments(x), call() == 0) && collect(0) == VEO_COMMAND_OK);
    TRAP(collect(0) == VEO_COMMAND_ERROR, "has been collected");
    TRAP(collect(VEO_REQUEST_ID_INVALID) == VEO_COMMAND_ERROR, "unknown");
    TRAP(veo_call_async(context, saxpy, NULL) == VEO_REQUEST_ID_INVALID, "not live");
    TRAP(veo_args_set_i64(list, 256, 0), "outside");
    TRAP(veo_args_set_stack(list, 3, 0, NULL, 0), "intent");
    TRAP(!veo_args_set_i64(list, 16, 0) && call() == VEO_REQUEST_ID_INVALID, "a gap");
    TRAP(!veo_args_set_i64(list, 15, 0) && !collect(call()), "not those of the kernel");
    TRAP((set_arguments(x), !veo_args_set_u32(list, 1, 0x40000000)) && !collect(call()), "not those of the kernel");
}

static void requests(void) {
    char host[32] = "";
    TRAP(veo_async_write_mem(context, x, host, 17) == VEO_REQUEST_ID_INVALID, "not within");
    stand_in_set("paused", 1);
    set_arguments(x);
    uint64_t written = veo_async_write_mem(context, x, host, 16), called = call();
    FINE(veo_call_peek_result(context, written, &result) == VEO_COMMAND_UNFINISHED);
    TRAP((veo_args_clear(list), true), "not been collected");
    host[0] = 1;
    stand_in_set("paused", 0);
    TRAP(!collect(written) && !collect(called), "changed before");
    FINE((set_arguments(8), collect(call()) == VEO_COMMAND_EXCEPTION) && result == 11 &&
         veo_get_context_state(context) == VEO_STATE_EXIT);
    TRAP(!veo_free_mem(proc, x), "known to be dead");
    TRAP(!veo_context_close(context) && call() == VEO_REQUEST_ID_INVALID && !veo_proc_destroy(proc), "not live");
}

static void *resume_soon(void *unused) { return usleep(100000), stand_in_set("paused", 0), unused; }

static void ends(const char *path) {
    pthread_t thread;
    char again[300];
    snprintf(again, sizeof again, "/%s", path);
    FINE((context = veo_context_open(other)) && (library = veo_load_library(other, again)) &&
         (saxpy = veo_get_sym(other, library, "offload__kernel_saxpy")));
    stand_in_set("paused", 1);
    set_arguments(x);
    FINE(call() == 0 && !pthread_create(&thread, NULL, resume_soon, NULL));
    TRAP(!veo_free_mem(other, x), "still uses a block");
    TRAP(!veo_unload_library(other, library) && call() == VEO_REQUEST_ID_INVALID, "not loaded");
    TRAP(!veo_proc_destroy(other), "not been collected");
}

int main(int argc, char **argv) {
    if (argc == 3) {
        FINE((proc = veo_proc_create(0)) && !veo_alloc_mem(proc, &x, 16));
        veo_proc_destroy(proc);
        puts("freeing a cached block after its process has gone");
        fflush(stdout);
        return veo_free_mem(proc, x);
    }
    processes();
    images(argv[1]);
    arguments();
    requests();
    ends(argv[1]);
}
