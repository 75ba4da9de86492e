/* The calls that our backend makes of AVEO for a launch of saxpy and a wait. Usage: veo SAXPY.SO */
#include "api.h"
#include "measure.h"

static struct veo_thr_ctxt *context;
static struct veo_args *list;
static uint64_t saxpy, x;

static void launch_and_wait(void) {
    static const int64_t launch[] = {256, 1, 1, 64, 1, 1, 0, 32};
    uint64_t result;
    veo_args_clear(list);
    int failed = veo_args_set_i64(list, 0, 3) | veo_args_set_float(list, 1, 2);
    for (int i = 2; i < 7; i++) failed |= veo_args_set_u64(list, i, i < 4 ? x : 0);
    for (int i = 0; i < 8; i++) failed |= veo_args_set_i64(list, 7 + i, launch[i]);
    uint64_t id = veo_call_async(context, saxpy, list);
    require(!failed && id != VEO_REQUEST_ID_INVALID && !veo_call_peek_result(context, id, &result),
            "the launch failed");
}

int main(int argc, char **argv) {
    struct veo_proc_handle *process = veo_proc_create(0);
    require(argc == 2 && process && !veo_alloc_mem(process, &x, 16), "no process could be started");
    context = veo_context_open(process);
    saxpy = veo_get_sym(process, veo_load_library(process, argv[1]), "offload__kernel_saxpy");
    list = veo_args_alloc();
    measure(launch_and_wait);
}
