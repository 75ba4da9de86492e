package org.offload4j.runtime.config;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The runtime's settings, by their keys and their environment variables. LLVM's names are kept where it has one. */
public enum Option {
    HEAP_SIZE("LIBOMPTARGET_HEAP_SIZE"),
    HEAP_ALLOCATOR("OFFLOAD_HEAP_ALLOCATOR"),
    STACK_SIZE("LIBOMPTARGET_STACK_SIZE"),
    POOL_THRESHOLD("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD"),
    TRACE("OFFLOAD_TRACE"),
    DISABLE_VALIDATION("OFFLOAD_DISABLE_VALIDATION"),
    CHECK("OFFLOAD_CHECK"),
    DEVICE_DEBUG("LIBOMPTARGET_DEVICE_RTL_DEBUG"),
    DEFAULT_DEVICE("OFFLOAD_DEFAULT_DEVICE"),
    QUOTA("OFFLOAD_QUOTA"),
    ALLOCATION_TRACES("OFFLOAD_ALLOCATION_TRACES"),
    DRAIN_MILLIS("OFFLOAD_DRAIN_MILLIS"),
    KERNEL_TIMEOUT("OFFLOAD_KERNEL_TIMEOUT"),
    RELOAD_MEMORY("OFFLOAD_RELOAD_MEMORY");

    private final String variable;

    Option(String variable) {
        this.variable = variable;
    }

    /** Finds an option by its key or its variable. */
    public static Optional<Option> named(String name) {
        return Stream.of(values())
                .filter(option -> option.key().equals(name) || option.variable.equals(name))
                .findFirst();
    }

    public String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    public String variable() {
        return variable;
    }
}
