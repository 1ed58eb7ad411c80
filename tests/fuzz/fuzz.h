/* What the libFuzzer targets share. docs/testing.md says how to run them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

/* The part of an input that has not been read yet. */
struct input {
    const uint8_t *bytes;
    size_t size_bytes;
};

/* Zero once the input has run out. */
static inline uint8_t input_byte(struct input *input)
{
    if (input->size_bytes == 0)
        return 0;
    input->size_bytes--;
    return *input->bytes++;
}

static inline uint64_t input_number(struct input *input, int width_bytes)
{
    uint64_t number = 0;
    for (int i = 0; i < width_bytes; i++)
        number |= (uint64_t)input_byte(input) << 8 * i;
    return number;
}

#define INPUT_PICK(input, array) ((array)[input_byte(input) % (sizeof(array) / sizeof *(array))])

/* A promise that holds for every input. */
#define REQUIRE(condition, detail)                                                                \
    do {                                                                                          \
        if (!(condition)) {                                                                       \
            fprintf(stderr, "%s:%d: broken: %s\n%s\n", __FILE__, __LINE__, #condition, (detail)); \
            abort();                                                                              \
        }                                                                                         \
    } while (0)

#endif
