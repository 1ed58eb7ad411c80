/* The mistakes that a simulated program or protocol can make. */
#ifndef MODEL_FINDING_H
#define MODEL_FINDING_H

#define FINDING_KINDS(X)                                  \
    X(FINDING_ASSERT, "assert")                           \
    X(FINDING_RACE, "race")                               \
    X(FINDING_DEADLOCK, "deadlock")                       \
    X(FINDING_LIVELOCK, "livelock")                       \
    X(FINDING_NOT_SYMMETRIC, "not-symmetric")             \
    X(FINDING_BAD_PE, "bad-pe")                           \
    X(FINDING_BAD_KEY, "bad-key")                         \
    X(FINDING_BAD_MESSAGE, "bad-message")                 \
    X(FINDING_KEY_REFUSED, "key-refused")                 \
    X(FINDING_KEY_TIMEOUT, "key-timeout")                 \
    X(FINDING_LAYOUT_MISMATCH, "layout-mismatch")         \
    X(FINDING_ATTACH_FAILED, "attach-failed")             \
    X(FINDING_REGISTER_FAILED, "register-failed")         \
    X(FINDING_LOCK_MISUSE, "lock-misuse")                 \
    X(FINDING_COLLECTIVE_MISMATCH, "collective-mismatch") \
    X(FINDING_HEAP_EXHAUSTED, "heap-exhausted")           \
    X(FINDING_BAD_FREE, "bad-free")                       \
    X(FINDING_USE_AFTER_FREE, "use-after-free")           \
    X(FINDING_BAD_ARGUMENT, "bad-argument")               \
    X(FINDING_LEAK, "leak")                               \
    X(FINDING_INVARIANT, "invariant")                     \
    X(FINDING_CRASH, "crash")                             \
    X(FINDING_EXIT, "exit")                               \
    X(FINDING_EXPECTATION, "expectation")

/* In a finding's message, this goes around what tells how to mend it. `cures off` drops that. */
#define CURE_START "\x1e["
#define CURE_END "\x1e]"
#define CURE(words) CURE_START words CURE_END

/* The two ways to expand a table whose rows start with a constant and its name. */
#define AS_CONSTANT(constant, ...) constant,
#define AS_NAME(constant, name) [constant] = (name),

enum finding_kind {
    FINDING_KINDS(AS_CONSTANT) FINDING_KIND_COUNT
};

extern const char *const finding_names[FINDING_KIND_COUNT];

#endif
