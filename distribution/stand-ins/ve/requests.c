/* Lists of arguments, and requests. */
#include "driver.h"
#include <signal.h>

struct veo_args {
    struct si_object object;
    struct arguments *arguments;
};

struct request {
    struct si_object object;
    uint64_t id, result;
    int status;
    struct veo_args *list;
};

struct veo_args *veo_args_alloc(void) {
    SI_CALL;
    if (injected) return NULL;
    struct veo_args *list = si_new(ARGUMENTS, "a list of arguments", NULL);
    list->arguments = calloc(1, sizeof *list->arguments);
    return list;
}

static bool may_change(struct veo_args *list) {
    REQUIRE(si_find(ARGUMENTS, list), false, "the list of arguments is not live");
    REQUIRE(!list->object.pending, false, "the list belongs to a request that has not been collected");
    return true;
}

void veo_args_clear(struct veo_args *list) {
#ifndef SI_INSTANT
    SI_CALL;
    if (!may_change(list)) return;
#endif
    memset(list->arguments->types, UNSET, list->arguments->count);
    list->arguments->count = 0;
}

void veo_args_free(struct veo_args *list) {
    SI_CALL;
    if (may_change(list)) si_release(list), free(list->arguments);
}

static int set(struct veo_args *list, int index, enum type type, uint64_t bits) {
    REQUIRE(index >= 0 && index < MOST_ARGUMENTS, -1, "the index is outside 0 to 255");
    list->arguments->types[index] = type;
    list->arguments->values[index] = bits;
    if (index >= list->arguments->count) list->arguments->count = index + 1;
    return 0;
}

#define SETTER(name, c_type, type, bits)                                          \
    int veo_args_set_##name(struct veo_args *list, int index, c_type value) {     \
        SI_AT_ONCE(set(list, index, type, bits));                                 \
        SI_CALL;                                                                  \
        return injected || !may_change(list) ? -1 : set(list, index, type, bits); \
    }
#define BITS(c_type)   \
    ((union {          \
        c_type real;   \
        uint64_t bits; \
    }){value})         \
        .bits

// clang-format off
SETTER(i8, int8_t, I8, value) SETTER(u8, uint8_t, U8, value) SETTER(i16, int16_t, I16, value) SETTER(u16, uint16_t, U16, value)
SETTER(i32, int32_t, I32, value) SETTER(u32, uint32_t, U32, value) SETTER(i64, int64_t, I64, value) SETTER(u64, uint64_t, U64, value)
SETTER(float, float, F32, BITS(float)) SETTER(double, double, F64, BITS(double))

int veo_args_set_stack(struct veo_args *list, int intent, int index, char *buffer, size_t size) {
    SI_CALL;
    (void)list, (void)buffer, (void)size;
    return si_violation(-1, "no kernel takes a stack argument, so neither intent %d nor index %d can be right", intent, index);
}
// clang-format on

enum { OWNER, THE_REQUEST, PAYLOAD, HOST_FUNCTION, ADDRESS };

static void run_request(struct si_work *work) {
    struct process *process = work->data[OWNER];
    bool was_alive = !process->dead;
    uint64_t result = 0;
    if (work->value && work->value != si_checksum(work->from, work->size)) {
        si_lock();
        si_violation(0, "the source of a copy changed before the copy had been made");
        si_unlock();
    }
    bool alive = was_alive && work->data[HOST_FUNCTION]
                     ? (result = ((uint64_t (*)(void *))work->data[HOST_FUNCTION])(work->to), true)
                     : ask(process, (struct message){work->width, (uintptr_t)work->data[ADDRESS], work->size},
                           work->from, work->to, &result);
    work->value = alive ? result : (uint64_t)process->signal;
    work->size = alive ? VEO_COMMAND_OK : was_alive ? VEO_COMMAND_EXCEPTION : VEO_COMMAND_ERROR;
}

static void finish_request(struct si_work *work) {
    struct request *request = work->data[THE_REQUEST];
    if (request->list && work->value == WRONG_ARGUMENTS)
        si_violation(0, "the arguments are not those of the kernel's signature");
    if (work->data[HOST_FUNCTION] && ((struct process *)work->data[OWNER])->signal == SIGKILL)
        si_violation(0, "the real library never notices a killed process while a host function waits");
    free(work->data[PAYLOAD]);
    request->result = work->value;
    request->status = work->size;
}

static struct si_work *new_request(struct process *process, enum operation operation, uint64_t address, size_t size) {
    struct request *request = si_new(REQUEST, "a request", process);
    struct si_work *work = si_work(run_request);
    request->id = process->next_id++;
    request->status = VEO_COMMAND_UNFINISHED;
    work->finish = finish_request;
    work->data[OWNER] = process;
    work->data[THE_REQUEST] = request;
    work->width = operation, work->data[ADDRESS] = (void *)address, work->size = size;
    return work;
}

static uint64_t submit(struct process *process, struct si_work *work) {
    si_submit(&process->lane, work);
    return process->next_id - 1;
}

#define SUBMITTING                                                                         \
    SI_AT_ONCE(0);                                                                         \
    SI_CALL;                                                                               \
    REQUIRE(si_find(CONTEXT, context), VEO_REQUEST_ID_INVALID, "the context is not live"); \
    struct process *process = context->process;                                            \
    if (injected || !may_use(process)) return VEO_REQUEST_ID_INVALID

uint64_t veo_call_async(struct veo_thr_ctxt *context, uint64_t function, struct veo_args *list) {
    SUBMITTING;
    REQUIRE(place_of(process, SYMBOL, function, 0), VEO_REQUEST_ID_INVALID,
            "the function's library is not loaded in this process");
    if (!may_change(list)) return VEO_REQUEST_ID_INVALID;
    const struct arguments *given = list->arguments;
    REQUIRE(!memchr(given->types, UNSET, given->count), VEO_REQUEST_ID_INVALID, "the arguments have a gap");
    struct si_work *work = new_request(process, CALL, function, sizeof *given);
    work->from = work->data[PAYLOAD] = memcpy(malloc(sizeof *given), given, sizeof *given);
    (((struct request *)work->data[THE_REQUEST])->list = list)->object.pending++;
    si_uses(work, place_of(process, SYMBOL, function, 0));
    for (int i = 0; i < given->count && work->use_count < SI_MOST_ARGUMENTS; i++)
        si_uses(work, given->types[i] == U64 ? place_of(process, BLOCK, given->values[i], 0) : NULL);
    return submit(process, work);
}

uint64_t veo_call_async_vh(struct veo_thr_ctxt *context, uint64_t (*function)(void *), void *data) {
    SUBMITTING;
    struct si_work *work = new_request(process, CALL, 0, 0);
    work->data[HOST_FUNCTION] = function;
    work->to = data;
    return submit(process, work);
}

static uint64_t copy(struct process *process, uint64_t address, const void *from, void *to, size_t size) {
    struct place *place = place_of(process, BLOCK, address, size);
    if (!place) place = place_of(process, SYMBOL, address, size);
    REQUIRE(place, VEO_REQUEST_ID_INVALID, "the range is not within one block of this process");
    struct si_work *work = new_request(process, from ? WRITE : READ, address, size);
    if (from) si_note("bytes_from_host", si_option("bytes_from_host", 0) + size);
    work->from = from;
    work->to = to;
    /* An earlier request has the right to change the source. */
    work->value = from && !process->lane.first ? si_checksum(from, size) : 0;
    si_uses(work, place);
    return submit(process, work);
}

uint64_t veo_async_write_mem(struct veo_thr_ctxt *context, uint64_t to, const void *from, size_t size) {
    SUBMITTING;
    return copy(process, to, from, NULL, size);
}

uint64_t veo_async_read_mem(struct veo_thr_ctxt *context, void *to, uint64_t from, size_t size) {
    SUBMITTING;
    return copy(process, from, NULL, to, size);
}

/* A peek that is made to fail first waits for the request, since its id is then used up. */
int veo_call_peek_result(struct veo_thr_ctxt *context, uint64_t id, uint64_t *result) {
    SI_AT_ONCE(*result = VEO_COMMAND_OK);
    SI_CALL;
    REQUIRE(si_find(CONTEXT, context) && result, -1, "the context is not live");
    SI_EACH(struct request, request, REQUEST) {
        if (request->object.owner != context->process || request->id != id) continue;
        while (request->status == VEO_COMMAND_UNFINISHED && (injected || si_option("prompt", 0))) si_wait();
        if (request->status == VEO_COMMAND_UNFINISHED) return VEO_COMMAND_UNFINISHED;
        *result = request->result;
        if (request->list) request->list->object.pending--;
        context->process->mourned |= request->status == VEO_COMMAND_EXCEPTION;
        si_release(request);
        return injected ? injected : request->status;
    }
    return si_violation(VEO_COMMAND_ERROR, "the id is unknown on this context, or has been collected");
}
