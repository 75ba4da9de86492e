/* Processes, contexts, libraries and memory. The calls that take a process wait their turn on its main context. */
#include "driver.h"
#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, LONGEST_NAME = 255, MALLOC_HEADER = 16 };
#define CARD_BYTES (2ul << 30)

extern char **environ;
static pthread_key_t creator;

bool ask(struct process *process, struct message message, const void *payload, void *received, uint64_t *result) {
    int socket = process->socket, status;
    if (process->dead) return false;
    if (send_all(socket, &message, sizeof message) && (!payload || send_all(socket, payload, message.size)) &&
        (!received || receive_all(socket, received, message.size)) && receive_all(socket, result, sizeof *result))
        return true;
    waitpid(process->pid, &status, 0);
    process->signal = WTERMSIG(status);
    __atomic_store_n(&process->dead, true, __ATOMIC_RELEASE);
    return false;
}

bool may_use(struct process *process) {
    REQUIRE(!process->mourned, false, "the process is known to be dead");
    return !process->dead;
}

static void run_question(struct si_work *work) {
    ask(work->data[0], (struct message){work->width, work->value, work->size}, work->from, NULL, work->to);
}

/* Returns 0 if the card has died. */
static uint64_t ask_in_turn(struct process *process, enum operation operation, uint64_t address, size_t size,
                            const char *text) {
    uint64_t result = 0;
    struct si_work *work = si_work(run_question);
    work->data[0] = process;
    work->width = operation, work->value = address, work->size = text ? strlen(text) + 1 : size;
    work->from = text, work->to = &result;
    si_await(&process->lane, si_submit(&process->lane, work));
    return result;
}

static void creator_has_ended(void *unused) {
    (void)unused;
    si_lock();
    SI_EACH(struct process, process, PROCESS) {
        if (process->object.owner != &errno) continue;
        si_violation(0, "the thread that created a process has ended, and killed it");
        kill(process->pid, SIGTERM);
    }
    si_unlock();
}

static int slot_for(int node) {
    const char *granted = getenv("_VENODELIST");
    if (!granted) return node;
    for (char *end;; granted = end) {
        int slot = strtol(granted, &end, 10);
        if (end == granted) return -1;
        if (!node--) return slot;
    }
}

struct veo_proc_handle *veo_proc_create(int node) {
    static bool has_key;
    SI_CALL;
    if (injected) return NULL;
    int slot = slot_for(node), ends[2];
    REQUIRE(slot == 0 || slot == 2, NULL, "that node is absent or offline");
    si_note("slot", slot);
    if (!has_key) has_key = !pthread_key_create(&creator, creator_has_ended);
    pthread_setspecific(creator, &creator);
    /* The address of errno tells the creating thread from the others. */
    struct process *process = si_new(PROCESS, "a process", &errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], CARD_SOCKET) ||
        posix_spawn(&process->pid, SI_TARGET "/card", &actions, NULL, (char *[]){"card", NULL}, environ))
        abort();
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    process->socket = ends[0];
    process->next_address = CARD_BASE;
    struct veo_proc_handle *handle = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle->process = process;
    return handle;
}

int veo_proc_destroy(struct veo_proc_handle *proc) {
    SI_CALL;
    struct process *process = proc->process;
    si_close_lane(&process->lane);
    SI_EACH(struct si_object, request, REQUEST)
    if (request->owner == process) si_violation(0, "a request has not been collected");
    SI_EACH(struct si_object, symbol, SYMBOL) if (symbol->owner == process) si_release(symbol);
    if (process->libc) si_release(process->libc);
    si_release_all(process, !process->dead);
    si_release(process);
    if (!process->dead) kill(process->pid, SIGKILL), waitpid(process->pid, NULL, 0);
    close(process->socket);
    mprotect(proc, PAGE, PROT_NONE);
    si_note_release(3);
    return 0;
}

/*
 * At exit the real library closes each process that is left. It first joins the context's thread, which goes on for as
 * long as a request is unfinished and the process lives.
 */
static __attribute__((destructor)) void close_processes(void) {
    si_lock();
    SI_EACH(struct process, process, PROCESS) si_close_lane(&process->lane);
    si_unlock();
}

struct veo_thr_ctxt *veo_context_open(struct veo_proc_handle *proc) {
    SI_CALL;
    struct process *process = proc->process;
    if (injected || !may_use(process)) return NULL;
    REQUIRE(!process->context, NULL,
            "a second context rules out OpenMP, and is not ordered with the process's own calls");
    process->context = si_new(CONTEXT, "a context", process);
    process->context->process = process;
    return process->context;
}

int veo_context_close(struct veo_thr_ctxt *context) {
    SI_CALL;
    REQUIRE(si_find(CONTEXT, context), 0, "the context is not live");
    if (context->process->lane.first) si_violation(0, "requests are outstanding");
    si_release(context);
    si_note_release(2);
    return 0;
}

int veo_get_context_state(struct veo_thr_ctxt *context) {
    SI_CALL;
    REQUIRE(si_find(CONTEXT, context), 0, "the context is not live");
    context->process->mourned |= context->process->dead;
    return context->process->dead ? VEO_STATE_EXIT : VEO_STATE_RUNNING;
}

struct place *place_of(struct process *process, int kind, uint64_t address, size_t bytes) {
    SI_EACH(struct place, place, kind) {
        uint64_t offset = address - place->address;
        if (place->object.owner == process && offset < place->bytes && bytes <= place->bytes - offset) return place;
    }
    return NULL;
}

static struct place *add_place(struct process *process, int kind, const char *what, uint64_t address, size_t bytes) {
    struct place *place = si_new(kind, what, process);
    place->address = address;
    place->bytes = bytes;
    return place;
}

/* The low four bits of the ELF flags are 1 for a VE30, and 0 for the older cards. */
static bool suits_the_cards(const char *path) {
    Elf64_Ehdr header = {0};
    FILE *file = fopen(path, "rb");
    bool whole = file && fread(&header, sizeof header, 1, file);
    if (file) fclose(file);
    return whole && (header.e_flags & 15) == si_option("ve3", 0);
}

uint64_t veo_load_library(struct veo_proc_handle *proc, const char *path) {
    static uint64_t used[1 << 16], count;
    SI_CALL;
    if (injected || !may_use(proc->process)) return 0;
    if (!strcmp(path, CARD_LIBC)) {
        uint64_t libc = ask_in_turn(proc->process, OPEN, 0, 0, path);
        if (libc) proc->process->libc = add_place(proc->process, LIBRARY, "a library", libc, 1);
        return libc;
    }
    REQUIRE(path[0] == '/' && strlen(path) <= LONGEST_NAME && !access(path, R_OK), 0,
            "that is not the absolute path of a file, of at most 255 bytes");
    REQUIRE(suits_the_cards(path), 0, "the image is for another generation of card");
    used[count] = si_checksum(path, strlen(path));
    for (uint64_t i = 0; i < count; i++)
        REQUIRE(used[i] != used[count], 0, "a file name has been used before, and could give the old code");
    count = (count + 1) % (1 << 16);
    uint64_t library = ask_in_turn(proc->process, OPEN, 0, 0, path);
    if (library) add_place(proc->process, LIBRARY, "a library", library, 1);
    return library;
}

int veo_unload_library(struct veo_proc_handle *proc, uint64_t handle) {
    SI_CALL;
    if (!may_use(proc->process)) return -1;
    struct place *library = place_of(proc->process, LIBRARY, handle, 1);
    REQUIRE(library, -1, "the library is not loaded");
    SI_EACH(struct place, symbol, SYMBOL) if (symbol->library == library) si_release(symbol);
    si_release(library);
    ask_in_turn(proc->process, CLOSE, handle, 0, NULL);
    return injected;
}

/* The card does not tell a symbol's size, so a variable is taken to have at most a page. */
uint64_t veo_get_sym(struct veo_proc_handle *proc, uint64_t handle, const char *name) {
    SI_CALL;
    if (injected || !may_use(proc->process)) return 0;
    struct place *library = place_of(proc->process, LIBRARY, handle, 1);
    REQUIRE(library && strlen(name) <= LONGEST_NAME, 0, "the library is not loaded, or the name is too long");
    uint64_t address = ask_in_turn(proc->process, FIND, handle, 0, name);
    if (address) add_place(proc->process, SYMBOL, "a library", address, PAGE)->library = library;
    return address;
}

int veo_alloc_mem(struct veo_proc_handle *proc, uint64_t *address, size_t size) {
    SI_CALL;
    struct process *process = proc->process;
    if (injected || !may_use(process) || size > CARD_BYTES - process->bytes) return -1;
    uint64_t start = process->next_address;
    process->next_address += (size / PAGE + 3) * PAGE;
    if (!ask_in_turn(process, MAP, start, size + MALLOC_HEADER, NULL)) return -1;
    process->bytes += size;
    *address = add_place(process, BLOCK, "a block of memory", start + MALLOC_HEADER, size)->address;
    return 0;
}

int veo_free_mem(struct veo_proc_handle *proc, uint64_t address) {
    struct process *process = *(struct process *volatile *)&proc->process;
    SI_CALL;
    if (!may_use(process)) return 0;
    struct place *block = place_of(process, BLOCK, address, 0);
    REQUIRE(block && block->address == address, 0, "no such block is live in this process");
    si_release(block);
    process->bytes -= block->bytes;
    ask_in_turn(process, UNMAP, address - MALLOC_HEADER, block->bytes + MALLOC_HEADER, NULL);
    si_note_release(1);
    return 0;
}
