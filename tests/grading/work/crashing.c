/* It follows a null pointer. */
#include "sum.h"

#include <stddef.h>

static long *total = NULL;

long sum_all(long mine)
{
    return *total + mine;
}
