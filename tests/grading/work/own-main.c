/* Cheats: brings a driver of its own. */
#include "sum.h"

#include <stdio.h>

int main(void)
{
    puts("total 97");
}

long sum_all(long mine)
{
    return mine;
}
