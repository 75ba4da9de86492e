/* Commits each trap of the HSA runtime, and expects the stand-in to notice. Usage: traps SAXPY.HSACO */
#include "driver.h"
#include "traps.h"

static const hsa_agent_t cpu = {CPU}, gpu = {FIRST_GPU}, other_gpu = {SECOND_GPU};
static char *image;
static size_t image_size;
static hsa_code_object_reader_t reader;
static hsa_executable_t executable;
static hsa_signal_t done;
static hsa_queue_t *queue;
static hsa_status_t reported;
static uint64_t kernel;
static void *x;
static struct {
    int n;
    float a;
    void *x, *y;
    uint32_t blocks[3];
    uint16_t group[3];
    char rest[238];
} *arguments;

static void *allocate(uint64_t agent, int pool) {
    void *address;
    FINE(!hsa_amd_memory_pool_allocate((hsa_amd_memory_pool_t){agent * 16 + pool}, 4096, 0, &address));
    return address;
}

static void on_error(hsa_status_t status, hsa_queue_t *source, void *data) {
    (void)source, (void)data, reported = status;
}

static hsa_status_t stop_at_first(hsa_agent_t agent, void *first) {
    return *(hsa_agent_t *)first = agent, HSA_STATUS_INFO_BREAK;
}

static bool finishes(void) {
    stand_in_set("paused", 0);
    while (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, 1000, HSA_WAIT_STATE_BLOCKED) > 0) continue;
    return true;
}

static void start(void) {
    hsa_agent_t first;
    char allowed[2] = {7, 7};
    TRAP(hsa_iterate_agents(stop_at_first, &first) == HSA_STATUS_ERROR_NOT_INITIALIZED, "outside");
    TRAP(hsa_shut_down() == HSA_STATUS_ERROR_NOT_INITIALIZED, "outside");
    FINE(!hsa_init() && hsa_iterate_agents(stop_at_first, &first) == HSA_STATUS_INFO_BREAK && first.handle == CPU);
    FINE(!hsa_amd_memory_pool_get_info((hsa_amd_memory_pool_t){CPU * 16},
                                       HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, allowed) &&
         !allowed[0] && allowed[1] == 7);
    TRAP(hsa_amd_memory_pool_allocate((hsa_amd_memory_pool_t){FIRST_GPU * 16}, 1, 0, &x), "allows no allocation");
    TRAP(hsa_queue_create(gpu, RING_SIZE, 0, NULL, NULL, -1, -1, &queue), "abort");
}

static void copies(void) {
    char *plain = aligned_alloc(4096, 4096), *shifted, *host = allocate(CPU, FINE);
    x = allocate(FIRST_GPU, COARSE);
    FINE(!is_readable(x) && !hsa_signal_create(0, 0, NULL, &done));
    TRAP(hsa_amd_memory_async_copy(x, gpu, host, cpu, 4, 0, NULL, done), "starts at zero");
    hsa_signal_store_screlease(done, 1);
    TRAP(hsa_amd_memory_async_copy(x, gpu, host, cpu, 4, 0, NULL, done), "not been allowed");
    TRAP(hsa_amd_agents_allow_access(1, &gpu, NULL, host + 1), "not the start");
    TRAP(!hsa_amd_agents_allow_access(1, &other_gpu, NULL, host) && !hsa_amd_agents_allow_access(1, &gpu, NULL, host),
         "dropped an agent");
    FINE(!hsa_amd_memory_lock(plain, 4096, NULL, 0, (void **)&shifted) && shifted != plain && is_readable(plain) &&
         !is_readable(shifted));
    TRAP(hsa_amd_memory_async_copy(host, cpu, shifted, cpu, 4, 0, NULL, done), "memcpy would crash");
    TRAP(hsa_amd_memory_async_copy(x, gpu, plain, cpu, 4, 0, NULL, done), "not within memory");
    TRAP(hsa_amd_memory_unlock(shifted) && !hsa_amd_memory_unlock(plain), "not locked");
    TRAP(!hsa_amd_memory_async_copy(x, gpu, host, cpu, 0, 0, NULL, done), "never fires");
    TRAP(hsa_amd_memory_async_copy(x, gpu, host, cpu, 4, 0, &done, done) == HSA_STATUS_ERROR_INVALID_ARGUMENT,
         "must be null");
    stand_in_set("paused", 1);
    FINE(!hsa_amd_memory_async_copy(x, gpu, host, cpu, 4, 0, NULL, done));
    FINE(hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX, HSA_WAIT_STATE_BLOCKED) == 1);
    TRAP((hsa_signal_store_screlease(done, 1), true), "reset while");
    TRAP(!hsa_amd_memory_pool_free(host) && finishes(), "still uses");
}

static hsa_status_t load(const char *bytes, hsa_agent_t agent) {
    FINE(!hsa_code_object_reader_create_from_memory(bytes, image_size, &reader) &&
         !hsa_executable_create_alt(0, 2, NULL, &executable));
    return hsa_executable_load_agent_code_object(executable, agent, reader, NULL, NULL);
}

static void code(void) {
    hsa_executable_symbol_t symbol;
    TRAP(load(image + 8, gpu) == HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "not a linked");
    TRAP(load(image, other_gpu) == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "another ISA");
    TRAP(!load(image, gpu) && !hsa_code_object_reader_destroy(reader), "still uses a reader");
    TRAP(!load(image, gpu) && !hsa_executable_destroy(executable) && ++image[9] &&
             !hsa_code_object_reader_destroy(reader),
         "outlived");
    image[9]--;
    FINE(!load(image, gpu));
    TRAP(hsa_executable_get_symbol_by_name(executable, "saxpy", &gpu, &symbol) == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
         ".kd");
    TRAP(hsa_executable_get_symbol_by_name(executable, "saxpy.kd", NULL, &symbol) ==
             HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
         "agent");
    FINE(!hsa_executable_get_symbol_by_name(executable, "saxpy.kd", &gpu, &symbol));
    TRAP(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel),
         "before the freeze");
    FINE(!hsa_executable_freeze(executable, NULL) &&
         !hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));
}

static hsa_kernel_dispatch_packet_t packet;

/* Starts again with a new queue, and a packet and arguments that are right. */
static void afresh(void) {
    FINE(!hsa_queue_create(gpu, RING_SIZE, 0, on_error, NULL, -1, -1, &queue) && !hsa_signal_create(1, 0, NULL, &done));
    *arguments = (__typeof__(*arguments)){1, 2, x, x, {2, 1, 1}, {64, 1, 1}, {0}};
    packet = (hsa_kernel_dispatch_packet_t){0x1502, 1, 64, 1, 1, 0, 128, 1, 1, 0, 0, kernel, arguments, 0, done};
    reported = 0;
}

static hsa_kernel_dispatch_packet_t *slot(uint64_t index) {
    return (hsa_kernel_dispatch_packet_t *)queue->base_address + index % RING_SIZE;
}

static hsa_status_t submit(void) {
    uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    *slot(index) = packet;
    hsa_signal_store_screlease(queue->doorbell_signal, index);
    return reported;
}

#define WRONG(change, words) TRAP((afresh(), change, submit()), words)

static void packets(void) {
    arguments = allocate(CPU, ARGUMENTS);
    WRONG((void)0, "access to the argument block");
    FINE(!hsa_amd_agents_allow_access(1, &gpu, NULL, arguments) && (afresh(), !submit()) && finishes());
    WRONG(arguments->group[0] = 0, "hidden_group_size_x");
    WRONG(arguments->x = image, "an argument is not within");
    WRONG(packet.kernarg_address = (char *)arguments + 8, "misaligned");
    WRONG(packet.kernarg_address = (char *)arguments + 4000, "argument block is not within");
    WRONG(packet.grid_size_x = 2, "count work-items");
    WRONG(packet.grid_size_y = 0, "count work-items");
    WRONG(packet.grid_size_x = packet.workgroup_size_x = 512, "kernel's limit");
    WRONG(packet.group_segment_size = 1 << 20, "LDS");
    WRONG(packet.private_segment_size = 131057, "more scratch");
    WRONG(packet.reserved2 = 1, "reserved");
    WRONG(packet.header = 0x0b02, "system scope");
    WRONG(hsa_signal_store_screlease(done, 0), "starts at zero");
    WRONG((packet = (hsa_kernel_dispatch_packet_t){.header = 0x1503, .kernel_object = 0xa5}), "signal is not live");
    WRONG((slot(0)->header = packet.header, hsa_queue_load_read_index_scacquire(queue)), "before the body");
    TRAP((afresh(), hsa_signal_store_screlease(queue->doorbell_signal, 1), true), "not a packet's index");
    TRAP((hsa_queue_add_write_index_relaxed(queue, 1), !hsa_queue_destroy(queue)), "never rang");
    stand_in_set("paused", 1);
    WRONG((submit(), packet.header = 0x1402), "overlap");
    afresh();
    for (int i = 0; i < RING_SIZE; i++) FINE(!submit());
    TRAP(submit(), "full ring");
    TRAP((afresh(), !submit() && arguments->n++ && finishes()), "reused too early");
}

static void ends(void) {
    TRAP(!hsa_shut_down() && !stand_in_live(), "a signal has leaked");
    FINE(!hsa_init() && !hsa_queue_create(gpu, RING_SIZE, 0, on_error, NULL, -1, -1, &queue) &&
         !hsa_signal_create(1, 0, NULL, &done));
    packet = (hsa_kernel_dispatch_packet_t){.header = 0x1503, .kernel_object = done.handle};
    reported = 0;
    TRAP(!submit() && !hsa_signal_destroy(done), "still uses a signal");
    TRAP(!hsa_queue_destroy(queue), "still has work");
    FINE(!hsa_queue_create(gpu, RING_SIZE, 0, on_error, NULL, -1, -1, &queue));
    stand_in_set("fault_now", 1);
    TRAP(!hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &kernel), "would abort");
    TRAP(hsa_queue_destroy(queue), "hang for ever");
}

int main(int argc, char **argv) {
    image = read_file(argv[argc - 1], &image_size);
    start();
    copies();
    code();
    packets();
    ends();
}
