/*
 * Records a kernel's parameters in its image, where the runtime reads them to check each launch.
 *
 * The record is the exported byte string offload__signature_NAME: a version (1), the kind of kernel, the number of
 * parameters, a type code for each, a zero, and then the text of each declaration, ended by a semicolon. The text gives
 * the names. The codes come from the compiler, so that typedefs mean what they should.
 */
#ifndef OFFLOAD_SIGNATURE_H
#define OFFLOAD_SIGNATURE_H

#define OFFLOAD__KIND_LOOP 0
#define OFFLOAD__KIND_GRID 1

/* A type code is a number from the table below, or 11 for an unknown type, plus these flags. */
#define OFFLOAD__OPAQUE 11
#define OFFLOAD__POINTER 16
#define OFFLOAD__CONST 32

// clang-format off
#define OFFLOAD__TYPES(X, extra)      \
    X(bool, 0, extra)                 \
    X(char, 1, extra)                 \
    X(signed char, 1, extra)          \
    X(unsigned char, 2, extra)        \
    X(short, 3, extra)                \
    X(unsigned short, 4, extra)       \
    X(int, 5, extra)                  \
    X(unsigned, 6, extra)             \
    X(long, 7, extra)                 \
    X(unsigned long, 8, extra)        \
    X(float, 9, extra)                \
    OFFLOAD__IF_LONG_LONG(X, extra)   \
    OFFLOAD__IF_DOUBLE(X, extra)

#ifdef __OPENCL_C_VERSION__
#define OFFLOAD__IF_LONG_LONG(X, extra)
#else
#define OFFLOAD__IF_LONG_LONG(X, extra) X(long long, 7, extra) X(unsigned long long, 8, extra)
#endif

#if defined(__OPENCL_C_VERSION__) && !defined(cl_khr_fp64)
#define OFFLOAD__IF_DOUBLE(X, extra)
#else
#define OFFLOAD__IF_DOUBLE(X, extra) X(double, 10, extra)
#endif

/* A declaration is not a type, but it is a valid parameter list, and function types can be told apart. */
#ifndef OFFLOAD__IS
#define OFFLOAD__IS(declaration, type) __builtin_types_compatible_p(void(declaration), void(type))
#endif
#define OFFLOAD__CODES_OF(type, code, declaration)                                                          \
    OFFLOAD__IS(declaration, type) ? code :                                                                 \
    OFFLOAD__IS(declaration, __global type *) ? code | OFFLOAD__POINTER :                                   \
    OFFLOAD__IS(declaration, __global volatile type *) ? code | OFFLOAD__POINTER :                          \
    OFFLOAD__IS(declaration, __global const type *) ? code | OFFLOAD__POINTER | OFFLOAD__CONST :            \
    OFFLOAD__IS(declaration, __global const volatile type *) ? code | OFFLOAD__POINTER | OFFLOAD__CONST :

#define OFFLOAD__CODE(index, alias, declaration) \
    (OFFLOAD__TYPES(OFFLOAD__CODES_OF, declaration) OFFLOAD__OPAQUE | OFFLOAD__POINTER)

/* The rest is variadic, and so is kept from an OpenCL driver. */
#ifndef OFFLOAD__PREPARED
#define OFFLOAD__CODE_A(...) OFFLOAD__CODE(__VA_ARGS__), OFFLOAD__CODE_B
#define OFFLOAD__CODE_B(...) OFFLOAD__CODE(__VA_ARGS__), OFFLOAD__CODE_A
#define OFFLOAD__CODE_A_END
#define OFFLOAD__CODE_B_END

#define OFFLOAD__TEXT(index, alias, declaration) #declaration ";"
#define OFFLOAD__ONE(index, alias, declaration) +1

#define OFFLOAD__COUNT(...) (0 OFFLOAD__EACH(OFFLOAD__ONE, OFFLOAD__NOTHING, __VA_ARGS__))

#define OFFLOAD__SIGNATURE(kind, variable, ...)                                            \
    const struct {                                                                         \
        unsigned char codes[4 + OFFLOAD__COUNT(__VA_ARGS__)];                              \
        char text[sizeof("" OFFLOAD__EACH(OFFLOAD__TEXT, OFFLOAD__NOTHING, __VA_ARGS__))]; \
    } variable = {                                                                         \
        {1, OFFLOAD__KIND_##kind, OFFLOAD__COUNT(__VA_ARGS__),                             \
         OFFLOAD__WALK(OFFLOAD__CODE_A, offload__argument, __VA_ARGS__)},                  \
        "" OFFLOAD__EACH(OFFLOAD__TEXT, OFFLOAD__NOTHING, __VA_ARGS__)}

/*
 * Applies X(index, alias, argument) to each of up to 64 arguments, with separator() between. The alias is an identifier
 * that no other argument gets. Each rescan does one more.
 */
#define OFFLOAD__EACH(X, separator, ...) __VA_OPT__(OFFLOAD__RESCAN64(OFFLOAD__STEP(X, separator, 0, offload__argument, __VA_ARGS__)))
#define OFFLOAD__STEP(X, separator, index, alias, first, ...) \
    X(index, alias, first) __VA_OPT__(separator() OFFLOAD__AGAIN OFFLOAD__CALL(X, separator, index + 1, alias##x, __VA_ARGS__))
#define OFFLOAD__AGAIN() OFFLOAD__STEP
#define OFFLOAD__CALL ()
#define OFFLOAD__RESCAN64(...) OFFLOAD__RESCAN16(OFFLOAD__RESCAN16(OFFLOAD__RESCAN16(OFFLOAD__RESCAN4(__VA_ARGS__))))
#define OFFLOAD__RESCAN16(...) OFFLOAD__RESCAN4(OFFLOAD__RESCAN4(OFFLOAD__RESCAN4(OFFLOAD__RESCAN4(__VA_ARGS__))))
#define OFFLOAD__RESCAN4(...) OFFLOAD__RESCAN(OFFLOAD__RESCAN(OFFLOAD__RESCAN(OFFLOAD__RESCAN(__VA_ARGS__))))
#define OFFLOAD__RESCAN(...) __VA_ARGS__
#define OFFLOAD__SECOND(...) OFFLOAD__SECOND_OF(__VA_ARGS__)
#define OFFLOAD__SECOND_OF(first, second, ...) second
#define OFFLOAD__NOTHING()

/*
 * The same for a long expansion, which would be slow to rescan so often. The rescans only make a row of argument lists.
 * A macro A then takes the first list and leaves the name B, which takes the next and leaves A. Both A_END and B_END
 * must be defined as nothing.
 */
#define OFFLOAD__WALK(A, alias, ...) \
    __VA_OPT__(OFFLOAD__ALONG(A, OFFLOAD__RESCAN64(OFFLOAD__STEP(, OFFLOAD__NOTHING, 0, alias, __VA_ARGS__))))
#define OFFLOAD__ALONG(A, lists) OFFLOAD__END(A lists)
#define OFFLOAD__END(...) OFFLOAD__PASTE_END(__VA_ARGS__)
#define OFFLOAD__PASTE_END(...) __VA_ARGS__##_END

/* Turns the list (void) into an empty one. Pasting leaves nothing of a lone void, and something of all else. */
#define OFFLOAD__DROP_VOID(...) OFFLOAD__DROP_VOID_FIRST(__VA_ARGS__)
#define OFFLOAD__DROP_VOID_FIRST(...) OFFLOAD__IF_ANY((__VA_ARGS__), OFFLOAD__LONE_##__VA_ARGS__)
#define OFFLOAD__IF_ANY(list, ...) __VA_OPT__(OFFLOAD__RESCAN list)
#define OFFLOAD__LONE_
#define OFFLOAD__LONE_void
#endif

// clang-format on

#endif
