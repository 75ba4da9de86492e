#include <offload.h>

#define ELEMENT float
#define BITS 32
#define IS_REAL 1
#include "ops.h"
