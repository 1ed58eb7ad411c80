/* Hints to the compiler. A path that every message takes runs faster if it has few jumps. */
#ifndef MODEL_USUALLY_H
#define MODEL_USUALLY_H

#define USUALLY(condition) __builtin_expect(!!(condition), 1)
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#endif
