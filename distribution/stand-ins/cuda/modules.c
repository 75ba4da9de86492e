/* Modules and launches. */
#define _GNU_SOURCE
#include "driver.h"
#include "layouts.h"

enum { MOST_GLOBALS = 32, NEWEST_PTX = 90 };

struct CUfunc_st {
    CUfunction next;
    CUmodule module;
    void *entry;
    struct layout layout;
    int most_dynamic_bytes;
    bool takes_context;
};

struct global {
    char *start;
    size_t bytes;
};

struct CUmod_st {
    struct si_object object;
    char *image;
    bool is_ptx, calls_malloc;
    void *twin;
    CUfunction functions;
    struct global *globals;
    int global_count;
};

void *module_holding(const void *address, size_t bytes) {
    SI_EACH(struct CUmod_st, module, MODULE) {
        for (int i = 0; module->object.owner == current_context() && i < module->global_count; i++) {
            size_t offset = (uintptr_t)address - (uintptr_t)module->globals[i].start;
            if (offset < module->globals[i].bytes && bytes <= module->globals[i].bytes - offset) return module;
        }
    }
    return NULL;
}

static CUresult check_ptx(const char *text, char *log, size_t room) {
    /* Text with no zero after it runs on into other memory. */
    for (const char *c = text; *c; c++)
        REQUIRE(*c >= ' ' || strchr("\t\r\n", *c), CUDA_ERROR_INVALID_PTX, "the PTX does not end with a zero");
    int major, minor, sm;
    const char *version = strstr(text, ".version"), *target = strstr(text, ".target");
    if (!version || !target || sscanf(version, ".version %d.%d", &major, &minor) != 2 ||
        sscanf(target, ".target sm_%d", &sm) != 1)
        return CUDA_ERROR_INVALID_IMAGE;
    if (10 * major + minor > NEWEST_PTX) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (sm <= compute_capability(current_context()->device) && !si_option("reject_ptx", 0)) return 0;
    if (log)
        snprintf(log, room,
                 "ptxas application ptx input, line 1; error   : rejected by the stand-in\nptxas fatal   : aborted");
    return CUDA_ERROR_INVALID_PTX;
}

static CUresult load(CUmodule *loaded, const char *image, char *log, size_t room) {
    bool is_ptx = strncmp(image, "\177ELF", 4);
    if (is_ptx) TRY(check_ptx(image, log, room));
    if (!is_ptx && cubin_sm(image) != compute_capability(current_context()->device))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    size_t bytes = is_ptx ? strlen(image) + 1 : cubin_size(image);
    void *twin = si_open_twin(image, bytes);
    REQUIRE(twin, CUDA_ERROR_INVALID_IMAGE, "the image has no twin to run");
    CUmodule module = *loaded = si_new(MODULE, "a module", current_context());
    module->image = memcpy(malloc(bytes), image, bytes);
    module->is_ptx = is_ptx;
    module->calls_malloc = memmem(image, bytes, is_ptx ? " malloc" : "\0malloc", 7);
    module->twin = twin;
    module->globals = calloc(MOST_GLOBALS, sizeof *module->globals);
    return 0;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    IN_CONTEXT;
    return load(module, image, NULL, 0);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
    IN_CONTEXT;
    char *log = NULL;
    void *unused = NULL, **room = &unused;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) room = &values[i];
    }
    REQUIRE((size_t)*room < 1 << 20, CUDA_ERROR_INVALID_VALUE, "the log's size is a pointer");
    CUresult status = load(module, image, log, (size_t)*room);
    *room = (void *)(log && status ? strnlen(log, (size_t)*room) : 0);
    return status;
}

/* The functions stay, so that a stale one leads to its dead module. */
CUresult cuModuleUnload(CUmodule handle) {
    RELEASING;
    OWNED(CUmodule, module, MODULE, handle);
    si_release(module);
    if (!module->object.pending) si_close_twin(module->twin);
    free(module->image);
    free(module->globals);
    RELEASED;
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule handle, const char *name) {
    IN_CONTEXT;
    OWNED(CUmodule, module, MODULE, handle);
    struct CUfunc_st function = {
        .next = module->functions, .module = module, .entry = si_twin_kernel(module->twin, name)};
    if (!(module->is_ptx ? ptx_layout : cubin_layout)(module->image, name, &function.layout))
        return CUDA_ERROR_NOT_FOUND;
    REQUIRE(function.entry, CUDA_ERROR_NOT_FOUND, "the twin has no kernel %s", name);
    function.most_dynamic_bytes = USUAL_SHARED - function.layout.shared_bytes;
    function.takes_context = !strncmp(name, "offload__", 9);
    *found = module->functions = memcpy(malloc(sizeof function), &function, sizeof function);
    return 0;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule handle, const char *name) {
    IN_CONTEXT;
    OWNED(CUmodule, module, MODULE, handle);
    struct global global;
    if (!(global.start = si_twin_variable(module->twin, name, &global.bytes))) return CUDA_ERROR_NOT_FOUND;
    if (!module_holding(global.start, global.bytes) && module->global_count < MOST_GLOBALS)
        module->globals[module->global_count++] = global;
    *address = (uintptr_t)global.start;
    if (bytes) *bytes = global.bytes;
    return 0;
}

#define FUNCTION(function) \
    if (!owned(MODULE, function ? function->module : NULL)) return CUDA_ERROR_INVALID_HANDLE

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    IN_CONTEXT;
    FUNCTION(function);
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK           ? 512
             : attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES             ? (int)function->layout.shared_bytes
             : attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? function->most_dynamic_bytes
                                                                            : 0;
    return 0;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    IN_CONTEXT;
    FUNCTION(function);
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                value + function->layout.shared_bytes <= MOST_SHARED,
            CUDA_ERROR_INVALID_VALUE, "that is more shared memory than the device has");
    function->most_dynamic_bytes = value;
    return 0;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
#ifndef SI_INSTANT
    IN_CONTEXT;
    FUNCTION(function);
#endif
    if (index >= (size_t)function->layout.count) return CUDA_ERROR_INVALID_VALUE;
    *offset = function->layout.offsets[index];
    if (size) *size = function->layout.sizes[index];
    return 0;
}

static CUresult read_arguments(const struct layout *layout, void **parameters, void **extra, uint64_t *arguments) {
    REQUIRE(!parameters || !extra, CUDA_ERROR_INVALID_VALUE, "the arguments are given in both ways");
    const char *packed = NULL;
    size_t packed_bytes = 0;
    for (; extra && extra[0]; extra += 2)
        (size_t)extra[0] == 1 ? (void)(packed = extra[1]) : (void)(packed_bytes = *(size_t *)extra[1]);
    for (int i = 0; i < layout->count; i++) {
        REQUIRE(parameters || layout->offsets[i] + layout->sizes[i] <= packed_bytes, CUDA_ERROR_INVALID_VALUE,
                "an argument is missing");
        const char *value = parameters ? parameters[i] : packed + layout->offsets[i];
        struct si_memory *memory = si_memory_at(value, 1);
        REQUIRE((uintptr_t)value >> 16 && !(memory && memory->place == SI_DEVICE), CUDA_ERROR_INVALID_VALUE,
                "an argument is a value, not a pointer to one");
        memcpy(&arguments[i], value, layout->sizes[i] < 8 ? layout->sizes[i] : 8);
    }
    return 0;
}

static void run_kernel(struct si_work *work) {
    si_lock();
    if (!sticky) sticky = si_option("next_kernel", 0);
    bool alive = !sticky;
    si_unlock();
    if (alive) si_run(&work->launch);
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y,
                        unsigned block_z, unsigned shared_bytes, CUstream handle, void **parameters, void **extra) {
    SI_AT_ONCE(0);
    IN_CONTEXT;
    FUNCTION(function);
    OWNED(CUstream, stream, STREAM, handle);
    REQUIRE(x - 1 < INT32_MAX && y - 1 < 65535 && z - 1 < 65535 && block_x - 1 < 1024 && block_y - 1 < 1024 &&
                block_z - 1 < 64 && block_x * block_y * block_z <= 512,
            CUDA_ERROR_INVALID_VALUE, "a dimension is zero or too large");
    REQUIRE(shared_bytes <= (unsigned)function->most_dynamic_bytes, CUDA_ERROR_INVALID_VALUE,
            "the kernel has not opted in to that much shared memory");
    struct si_launch launch = {function->entry,
                               {(long)x * block_x, (long)y * block_y, (long)z * block_z},
                               {block_x, block_y, block_z},
                               shared_bytes,
                               3,
                               {0}};
    TRY(read_arguments(&function->layout, parameters, extra, launch.arguments));
    struct si_work *work = si_work(run_kernel);
    si_uses(work, function->module);
    for (int i = 0; i < function->layout.count; i++) {
        struct si_memory *memory = function->layout.sizes[i] == 8 ? si_memory_at((void *)launch.arguments[i], 1) : NULL;
        if (memory && memory->object.owner != current_context())
            si_violation(0, "an argument is in another context's memory");
        si_uses(work, memory);
    }
    if (function->module->calls_malloc && function->takes_context) {
        current_context()->heap_is_fixed = true;
        si_lend_heap(&launch.arguments[function->layout.count - 3],
                     current_context()->limits[CU_LIMIT_MALLOC_HEAP_SIZE]);
    }
    si_note("launch_shared_bytes", shared_bytes);
    work->launch = launch;
    si_submit(&stream->lane, work);
    return 0;
}
