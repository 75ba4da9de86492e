package org.offload4j.amdgpu;

import org.offload4j.spi.NativeFunction;

/** The runtime's functions, all of which ROCr 5.2 has. The letters are those of {@link NativeFunction}. */
enum HsaFunction {
    hsa_init(""),
    hsa_shut_down(""),
    hsa_status_string("il"),
    hsa_system_get_info("il"),
    hsa_amd_register_system_event_handler("ll"),
    hsa_iterate_agents("ll"),
    hsa_agent_get_info("lil"),
    hsa_agent_iterate_isas("lll"),
    hsa_isa_get_info_alt("lil"),
    hsa_amd_agent_iterate_memory_pools("lll"),
    hsa_amd_memory_pool_get_info("lil"),
    hsa_amd_agent_memory_pool_get_info("llil"),
    hsa_amd_memory_pool_allocate("llil"),
    hsa_amd_memory_pool_free("l"),
    hsa_amd_agents_allow_access("illl"),
    hsa_amd_memory_lock("lllil"),
    hsa_amd_memory_unlock("l"),
    hsa_amd_memory_async_copy("lllllill"),
    hsa_signal_create("lill"),
    hsa_signal_destroy("l"),
    hsa_signal_load_scacquire("l"),
    hsa_signal_store_screlease("ll"),
    hsa_queue_create("liilliil"),
    hsa_queue_destroy("l"),
    hsa_queue_load_read_index_scacquire("l"),
    hsa_queue_add_write_index_relaxed("ll"),
    hsa_code_object_reader_create_from_memory("lll"),
    hsa_code_object_reader_destroy("l"),
    hsa_executable_create_alt("iill"),
    hsa_executable_load_agent_code_object("lllll"),
    hsa_executable_freeze("ll"),
    hsa_executable_destroy("l"),
    hsa_executable_get_symbol_by_name("llll"),
    hsa_executable_symbol_get_info("lil"),
    hsa_amd_profiling_set_profiler_enabled("li"),
    hsa_amd_profiling_async_copy_enable("i"),
    hsa_amd_profiling_get_dispatch_time("lll"),
    hsa_amd_profiling_get_async_copy_time("ll");

    final String parameters;

    HsaFunction(String parameters) {
        this.parameters = parameters;
    }
}
