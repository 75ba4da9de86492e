/* Every operation, written once over the element type. Each .c file names one type and is a program of its own. */
#include "element.h"
#include "team.h"

#include "sums.h"

#include "compact.h"
#include "extremes.h"
#include "product.h"
#include "random.h"
#include "sort.h"
#include "top.h"
