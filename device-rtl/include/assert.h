/* Stands before the C library's header, whose assert would end the whole process. */
#include "offload.h"

#if !defined(static_assert) && !defined(__cplusplus)
#define static_assert _Static_assert
#endif
