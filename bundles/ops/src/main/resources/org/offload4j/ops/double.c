#include <offload.h>

#define ELEMENT double
#define BITS 64
#define IS_REAL 1
#include "ops.h"
