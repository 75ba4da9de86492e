/* The table of objects. */
#include "stand_in.h"
#include <sys/mman.h>

static const size_t TABLE_BYTES = 4ul << 30;
static char *table;
static size_t used;
static struct si_object *lists[SI_KINDS];
static long live;

void *si_new(int kind, const char *what, const void *owner) {
    if (!table)
        table = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED || used == TABLE_BYTES) abort();
    struct si_object *object = (struct si_object *)(table + used);
    used += SI_OBJECT_BYTES;
    *object = (struct si_object){.next = lists[kind], .what = what, .owner = owner, .kind = kind, .live = true};
    if (object->next) object->next->previous = object;
    live++;
    return lists[kind] = object;
}

void *si_find(int kind, const void *handle) {
    size_t offset = (uintptr_t)handle - (uintptr_t)table;
    struct si_object *object = (struct si_object *)handle;
    return offset < used && offset % SI_OBJECT_BYTES == 0 && object->live && object->kind == kind ? object : NULL;
}

/* The object keeps its link to the next, so a loop over the list can release it. */
void si_release(void *handle) {
    struct si_object *object = handle;
    if (object->pending) si_violation(0, "queued work still uses %s", object->what);
    if (object->next) object->next->previous = object->previous;
    *(object->previous ? &object->previous->next : &lists[object->kind]) = object->next;
    object->live = false;
    live--;
}

struct si_object *si_first(int kind) { return lists[kind]; }

void si_release_all(const void *owner, bool leaks) {
    for (int kind = 0; kind < SI_KINDS; kind++) {
        SI_EACH(struct si_object, object, kind) {
            if (object->owner != owner) continue;
            if (leaks) si_violation(0, "%s has leaked", object->what);
            kind == SI_MEMORY ? si_free((struct si_memory *)object) : si_release(object);
        }
    }
}

long stand_in_live(void) { return __atomic_load_n(&live, __ATOMIC_RELAXED); }
