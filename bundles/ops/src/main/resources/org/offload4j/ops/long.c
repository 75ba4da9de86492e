#include <offload.h>

#define ELEMENT long
#define BITS 64
#define IS_REAL 0
#include "ops.h"
