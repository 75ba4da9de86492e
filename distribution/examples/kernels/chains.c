/*
 * A hash table of linked lists on the device heap: one kernel builds it, a later one searches it, and a third frees it.
 * The buckets are a buffer of longs that starts as zeros. OpenCL has no heap, so this is for the other devices.
 */
#include <offload.h>

struct node {
    struct node *next;
    long key;
};

OFFLOAD_KERNEL(insert, long n, const long *keys, long bucket_count, long *buckets) {
    OFFLOAD_FOR(i, n) {
        struct node *node = offload_malloc(sizeof *node);
        node->key = keys[i];
        node->next =
            (struct node *)offload_atomic_exchange(&buckets[(unsigned long)keys[i] % bucket_count], (long)node);
    }
}

OFFLOAD_KERNEL(count, long n, const long *keys, long bucket_count, const long *buckets, int *counts) {
    OFFLOAD_FOR(i, n) {
        counts[i] = 0;
        for (struct node *node = (struct node *)buckets[(unsigned long)keys[i] % bucket_count]; node; node = node->next)
            counts[i] += node->key == keys[i];
    }
}

OFFLOAD_KERNEL(clear, long bucket_count, long *buckets) {
    OFFLOAD_FOR(i, bucket_count) {
        for (struct node *node = (struct node *)buckets[i], *next; node; node = next) {
            next = node->next;
            offload_free(node);
        }
        buckets[i] = 0;
    }
}
