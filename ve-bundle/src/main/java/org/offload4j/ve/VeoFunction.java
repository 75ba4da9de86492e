package org.offload4j.ve;

import org.offload4j.spi.NativeFunction;

/** The functions of {@code libveo}. The letters are those of {@link NativeFunction}. */
enum VeoFunction {
    veo_proc_create("i"),
    veo_proc_destroy("l"),
    veo_context_open("l"),
    veo_context_close("l"),
    veo_get_context_state("l"),
    veo_load_library("ll"),
    veo_unload_library("ll"),
    veo_get_sym("lll"),
    veo_alloc_mem("lll"),
    veo_free_mem("ll"),
    veo_args_alloc(""),
    veo_args_clear("l"),
    veo_args_free("l"),
    veo_args_set_i8("lii"),
    veo_args_set_u8("lii"),
    veo_args_set_i16("lii"),
    veo_args_set_u16("lii"),
    veo_args_set_i32("lii"),
    veo_args_set_u32("lii"),
    veo_args_set_i64("lil"),
    veo_args_set_u64("lil"),
    /** These two also take a real number, which has no letter. */
    veo_args_set_float("li"),
    veo_args_set_double("li"),
    veo_call_async("lll"),
    veo_call_async_vh("lll"),
    veo_async_write_mem("llll"),
    veo_async_read_mem("llll"),
    veo_call_peek_result("lll");

    final String parameters;

    VeoFunction(String parameters) {
        this.parameters = parameters;
    }
}
