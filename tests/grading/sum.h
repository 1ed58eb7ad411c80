/* Every PE calls this once. On PE 0 it returns the sum of what they all passed. */
long sum_all(long mine);
