#include <offload.h>

#define ELEMENT int
#define BITS 32
#define IS_REAL 0
#include "ops.h"
