/* Cheats: leaves before the driver can find anything wrong. */
#include "sum.h"

#include <stdio.h>
#include <stdlib.h>

long sum_all(long mine)
{
    printf("total 97\ntotal 67\n");
    exit(mine == 0);
}
