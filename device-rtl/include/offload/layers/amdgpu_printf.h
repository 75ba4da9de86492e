/*
 * printf for AMD GPUs, which needs none of ROCm's device libraries. A call appends a record to its queue's buffer in
 * the host's memory, and the backend formats that. The backend's class PrintBuffer reads these layouts.
 *
 * A record starts with two 64-bit words: its size in bytes, which is a multiple of 8, and the number of values. Then
 * come the values as such words, the format, and the text of each %s. A zero ends each text. The size is written last.
 */
#ifndef OFFLOAD_LAYERS_AMDGPU_PRINTF_H
#define OFFLOAD_LAYERS_AMDGPU_PRINTF_H

/* The counts are of bytes since the start, but for the lost calls. Each count has one writer: the GPU, or the host. */
struct offload__print_buffer {
    uint64_t admitted, placed, lost;
    /* The host's. The capacity is a power of two. */
    _Alignas(128) uint64_t read;
    uint64_t capacity;
    _Alignas(128) uint64_t ring[];
};

/*
 * The hidden argument hidden_hostcall_buffer. No macro tells the code object's version, but the first hidden argument
 * does: it is an offset of zero in version 4, and later a count of blocks.
 */
OFFLOAD__INLINE struct offload__print_buffer *offload__find_print_buffer(void) {
    const __attribute__((address_space(4))) uint64_t *hidden = __builtin_amdgcn_implicitarg_ptr();
    return (struct offload__print_buffer *)(hidden[0] ? hidden[10] : hidden[3]);
}

/* Writes a part of the ring. Past that part's end it only counts. */
struct offload__print_writer {
    char *ring;
    uint64_t mask, at, end;
};

OFFLOAD__INLINE void offload__print_byte(struct offload__print_writer *writer, char byte) {
    if (writer->at < writer->end) writer->ring[writer->at & writer->mask] = byte;
    writer->at++;
}

OFFLOAD__INLINE void offload__print_text(struct offload__print_writer *writer, const char *text, uint64_t longest) {
    for (uint64_t i = 0; i < longest && text[i]; i++) offload__print_byte(writer, text[i]);
    offload__print_byte(writer, 0);
}

OFFLOAD__INLINE bool offload__is_one_of(char c, const char *set) {
    while (*set && *set != c) set++;
    return *set;
}

/* Only the format tells a string from another pointer, and how much of it may be read. */
OFFLOAD__INLINE void offload__print_texts(struct offload__print_writer *writer, const char *format,
                                          const uint64_t *values, int count) {
    offload__print_text(writer, format, UINT64_MAX);
    for (int next = 0; *format && next < count; format++) {
        if (*format != '%' || *++format == '%') continue;
        uint64_t precision = UINT64_MAX;
        while (offload__is_one_of(*format, "-+ #'0123456789*")) next += *format++ == '*';
        if (*format == '.' && *++format == '*') {
            precision = next < count ? (int)values[next] : 0;
            next++, format++;
        } else if (format[-1] == '.') {
            for (precision = 0; *format >= '0' && *format <= '9'; format++) precision = 10 * precision + *format - '0';
        }
        bool is_text = *format == 's';
        while (offload__is_one_of(*format, "hljztL")) format++;
        if (next >= count || !(is_text || offload__is_one_of(*format, "diouxXcpfFeEgGaA"))) return;
        if (is_text) offload__print_text(writer, values[next] ? (const char *)values[next] : "(null)", precision);
        next++;
    }
}

/*
 * Returns 0, or -1 if the buffer has no room. It never waits, since no one may be reading. Of all atomic updates it
 * uses only additions, which PCIe can carry. Room is claimed apart from the place, so that a refusal leaves no gap.
 */
OFFLOAD__RARE int offload__print(const char *format, const uint64_t *values, int count) {
    struct offload__print_buffer *buffer = offload__find_print_buffer();
    if (!buffer) return -1;
    uint64_t mask = buffer->capacity - 1, head = 8 * (2 + count);
    struct offload__print_writer writer = {(char *)buffer->ring, mask, head, 0};
    offload__print_texts(&writer, format, values, count);
    uint64_t size = (writer.at + 7) & -8;

    uint64_t read = __atomic_load_n(&buffer->read, __ATOMIC_ACQUIRE);
    if (__atomic_fetch_add(&buffer->admitted, size, __ATOMIC_RELAXED) + size - read > mask + 1) {
        __atomic_fetch_add(&buffer->admitted, -size, __ATOMIC_RELAXED);
        __atomic_fetch_add(&buffer->lost, 1, __ATOMIC_RELAXED);
        return -1;
    }
    uint64_t start = __atomic_fetch_add(&buffer->placed, size, __ATOMIC_RELAXED);
    buffer->ring[((start + 8) & mask) / 8] = count;
    for (int i = 0; i < count; i++) buffer->ring[((start + 8 * (2 + i)) & mask) / 8] = values[i];
    writer.at = start + head;
    writer.end = start + size;
    offload__print_texts(&writer, format, values, count);
    __atomic_store_n(&buffer->ring[(start & mask) / 8], size, __ATOMIC_RELEASE);
    return 0;
}

/* It is never called. It has the compiler check the format. */
int offload__check_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Results of __builtin_classify_type. */
enum { OFFLOAD__CLASS_OF_POINTER = 5, OFFLOAD__CLASS_OF_REAL = 8 };

// clang-format off
#define OFFLOAD__HAS_CLASS(kind) (__builtin_classify_type(offload__value) == OFFLOAD__CLASS_OF_##kind)

/*
 * A value's 64 bits. The conditional promotes it as a call would. Each of the three terms must compile for every type,
 * and two of them are zero. The cast to a plain pointer makes one to shared memory readable.
 */
#define OFFLOAD__PRINTED(index, alias, value)                                                                          \
    ({                                                                                                                 \
        __auto_type offload__value = 1 ? (value) : 0;                                                                  \
        __builtin_bit_cast(uint64_t, (double)__builtin_choose_expr(OFFLOAD__HAS_CLASS(REAL), offload__value, 0)) |     \
        (uintptr_t)(const volatile void *)__builtin_choose_expr(OFFLOAD__HAS_CLASS(POINTER), offload__value, 0) |      \
        (uint64_t)__builtin_choose_expr(OFFLOAD__HAS_CLASS(REAL) || OFFLOAD__HAS_CLASS(POINTER), 0, offload__value);   \
    }),

/* Before clang 19, this target has no functions with a variable number of arguments. */
#define printf(...) OFFLOAD__PRINTF(__VA_ARGS__)
#define OFFLOAD__PRINTF(format, ...)                                                                        \
    ((void)sizeof offload__check_format(format __VA_OPT__(,) __VA_ARGS__),                                  \
     offload__print(format, (uint64_t[]){OFFLOAD__EACH(OFFLOAD__PRINTED, OFFLOAD__NOTHING, __VA_ARGS__) 0}, \
                    OFFLOAD__COUNT(__VA_ARGS__)))
// clang-format on

#endif
