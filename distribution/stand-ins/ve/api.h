/* The part of AVEO that the stand-in has. NEC's header is not freely packaged, so nothing checks this against it. */
#ifndef STAND_IN_VE_API_H
#define STAND_IN_VE_API_H

#include <stddef.h>
#include <stdint.h>

enum { VEO_COMMAND_OK, VEO_COMMAND_EXCEPTION, VEO_COMMAND_ERROR, VEO_COMMAND_UNFINISHED };
enum { VEO_STATE_RUNNING = 1, VEO_STATE_EXIT = 4 };
#define VEO_REQUEST_ID_INVALID (~0ul)

struct veo_proc_handle;
struct veo_thr_ctxt;
struct veo_args;

#pragma GCC visibility push(default)
struct veo_proc_handle *veo_proc_create(int node);
int veo_proc_destroy(struct veo_proc_handle *proc);
struct veo_thr_ctxt *veo_context_open(struct veo_proc_handle *proc);
int veo_context_close(struct veo_thr_ctxt *context);
int veo_get_context_state(struct veo_thr_ctxt *context);
uint64_t veo_load_library(struct veo_proc_handle *proc, const char *path);
int veo_unload_library(struct veo_proc_handle *proc, uint64_t library);
uint64_t veo_get_sym(struct veo_proc_handle *proc, uint64_t library, const char *name);
int veo_alloc_mem(struct veo_proc_handle *proc, uint64_t *address, size_t size);
int veo_free_mem(struct veo_proc_handle *proc, uint64_t address);
struct veo_args *veo_args_alloc(void);
void veo_args_clear(struct veo_args *list);
void veo_args_free(struct veo_args *list);
int veo_args_set_i8(struct veo_args *list, int index, int8_t value);
int veo_args_set_u8(struct veo_args *list, int index, uint8_t value);
int veo_args_set_i16(struct veo_args *list, int index, int16_t value);
int veo_args_set_u16(struct veo_args *list, int index, uint16_t value);
int veo_args_set_i32(struct veo_args *list, int index, int32_t value);
int veo_args_set_u32(struct veo_args *list, int index, uint32_t value);
int veo_args_set_i64(struct veo_args *list, int index, int64_t value);
int veo_args_set_u64(struct veo_args *list, int index, uint64_t value);
int veo_args_set_float(struct veo_args *list, int index, float value);
int veo_args_set_double(struct veo_args *list, int index, double value);
int veo_args_set_stack(struct veo_args *list, int intent, int index, char *buffer, size_t size);
uint64_t veo_call_async(struct veo_thr_ctxt *context, uint64_t function, struct veo_args *list);
uint64_t veo_call_async_vh(struct veo_thr_ctxt *context, uint64_t (*function)(void *), void *data);
uint64_t veo_async_write_mem(struct veo_thr_ctxt *context, uint64_t to, const void *from, size_t size);
uint64_t veo_async_read_mem(struct veo_thr_ctxt *context, void *to, uint64_t from, size_t size);
int veo_call_peek_result(struct veo_thr_ctxt *context, uint64_t id, uint64_t *result);
#pragma GCC visibility pop

#endif
