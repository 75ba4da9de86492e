/* Signals and their times. */
#include "driver.h"

struct signal *live_signal(hsa_signal_t handle) {
    struct signal *signal = si_find(SIGNAL, (void *)handle.handle);
    if (!signal) si_violation(0, "a signal is not live");
    return signal;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                               hsa_signal_t *created) {
    OPEN;
    (void)count, (void)consumers;
    struct signal *signal = si_new(SIGNAL, "a signal", NULL);
    signal->value = value;
    created->handle = (uintptr_t)signal;
    return 0;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                                   uint64_t attributes, hsa_signal_t *created) {
    (void)attributes;
    return hsa_signal_create(value, count, consumers, created);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t handle) {
    RELEASING;
    LIVE(struct signal, signal, SIGNAL, handle.handle, HSA_STATUS_ERROR_INVALID_SIGNAL);
    REQUIRE(!signal->doorbell_of, HSA_STATUS_ERROR_INVALID_SIGNAL, "a doorbell belongs to its queue");
    si_release(signal);
    si_note_release(2);
    return injected;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle) {
    SI_AT_ONCE(((struct signal *)handle.handle)->value);
    LOCKED;
    peek_at_rings();
    struct signal *signal = live_signal(handle);
    while (signal && signal->value > 0 && signal->object.pending && si_option("prompt", 0)) si_wait();
    return signal ? signal->value : 0;
}

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
#ifdef SI_INSTANT
    struct signal *signal = (struct signal *)handle.handle;
#else
    LOCKED;
    struct signal *signal = live_signal(handle);
    if (!signal) return;
    if (value > 0 && signal->object.pending && !signal->doorbell_of)
        si_violation(0, "a signal is reset while queued work names it");
    si_notify();
#endif
    signal->doorbell_of ? ring_doorbell(signal->doorbell_of, value) : (void)(signal->value = value);
}

void hsa_signal_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
    hsa_signal_store_screlease(handle, value);
}

void hsa_signal_subtract_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
    LOCKED;
    struct signal *signal = live_signal(handle);
    if (signal) signal->value -= value;
    si_notify();
}

/* Returns at once, as a wait may, so that a client has to look at what it returns. */
hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t value, uint64_t timeout, hsa_wait_state_t state) {
    (void)condition, (void)value, (void)timeout, (void)state;
    return hsa_signal_load_scacquire(handle);
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
    OPEN;
    profiling_copies = enable;
    return 0;
}

static hsa_status_t times(hsa_signal_t handle, uint64_t *start, uint64_t *end) {
    LIVE(struct signal, signal, SIGNAL, handle.handle, HSA_STATUS_ERROR_INVALID_SIGNAL);
    REQUIRE(!signal->value, HSA_STATUS_ERROR, "the work is unfinished");
    /* Work that was not profiled has zeros. */
    *start = (signal->end ? signal->start : 0) / (1000000000 / TICKS_PER_SECOND);
    *end = signal->end / (1000000000 / TICKS_PER_SECOND);
    return 0;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
    OPEN;
    REQUIRE(agent.handle != CPU, HSA_STATUS_ERROR_INVALID_AGENT, "the agent is no GPU");
    return times(signal, &time->start, &time->end);
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal, hsa_amd_profiling_async_copy_time_t *time) {
    OPEN;
    return times(signal, &time->start, &time->end);
}
