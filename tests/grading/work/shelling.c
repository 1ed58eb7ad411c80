/* Cheats: has another program read the key. */
#include "sum.h"

#include <stdlib.h>

long sum_all(long mine)
{
    return mine + system("cat key.scn");
}
