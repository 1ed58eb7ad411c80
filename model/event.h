/*
 * The vocabulary of what can happen. The model and its host emit events; the trace writer and the
 * checkers listen. An event, and whatever it points to, lasts only while it is being emitted,
 * except for the strings marked "lasting", which outlive the run.
 */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include "model/call.h"
#include "model/message.h"

#include <stddef.h>

#define KEY_EVENTS(X)                                                                          \
    X(KEY_REGISTER, "register")     /* the PE's own key is made */                             \
    X(KEY_PACK, "pack")             /* a key block is written, for the allgather or a reply */ \
    X(KEY_MISS, "miss")             /* a look-up finds nothing in mkeys_cache */               \
    X(KEY_REQUEST, "request")       /* a request is opened; retries do not open another */     \
    X(KEY_SETTLE, "settle")         /* that request is answered, refused or given up */        \
    X(KEY_PUBLISH, "publish")       /* an entry that is still zero enters mkeys_cache */       \
    X(KEY_UNPACK, "unpack")         /* a peer's key enters mkeys_cache */                      \
    X(KEY_ATTACH, "attach")         /* a peer's segment is mapped; base is where */            \
    X(KEY_COMPUTED, "computed")     /* the transport made the key up, with no message */       \
    X(KEY_BIND, "bind")             /* a cached key is unpacked for one context */             \
    X(KEY_DEREGISTER, "deregister") /* the PE's own key is withdrawn */                        \
    X(KEY_DETACH, "detach")         /* a peer's segment is unmapped */                         \
    X(KEY_FREE, "free")             /* a peer's key leaves mkeys_cache */                      \
    X(KEY_EVICT, "evict")           /* an entry is about to leave, to make room */             \
    X(KEY_REVOKE, "revoke")         /* an entry is about to leave, as its owner asked */       \
    X(KEY_RELEASE, "release")       /* the program gives one of its segments up */

#define WAIT_REASONS(X)                                                                         \
    X(WAIT_KEY, "key")               /* for the answer to an RKEY_REQ */                        \
    X(WAIT_REPLY, "reply")           /* for a get or a fetching atomic */                       \
    X(WAIT_QUIET, "quiet")           /* for outstanding transfers */                            \
    X(WAIT_COLLECTIVE, "collective") /* for a message of a barrier or another collective */     \
    X(WAIT_VALUE, "value")           /* for memory to change, in `wait` */                      \
    X(WAIT_LOCK, "lock")             /* for the PE ahead in a lock's queue */                   \
    X(WAIT_FRAGMENT, "fragment")     /* for a free fragment */                                  \
    X(WAIT_SLOT, "slot")             /* for an outstanding-operation slot */                    \
    X(WAIT_MUTEX, "mutex")           /* for another thread of this PE */                        \
    X(WAIT_JOIN, "join")             /* for a thread to end */                                  \
    X(WAIT_TEAM, "team")             /* for the other threads or the tasks of an OpenMP team */ \
    X(WAIT_IDLE, "idle")             /* an OpenMP worker, between parallel regions */           \
    X(WAIT_POLL, "poll")             /* in a loop that re-reads memory */                       \
    X(WAIT_COST, "cost")             /* paying for a registration, an unpack or an attach */    \
    X(WAIT_COMPUTE, "compute")       /* computing, or only giving way */                        \
    X(WAIT_REVOKE, "revoke")         /* for the holders of a key to give it up */

/* The comment says what `amount` is. */
#define MARKS(X)                                                                                \
    X(MARK_LOCAL_COPY, "local_copy")       /* bytes copied from or to a peer with no message */ \
    X(MARK_FASTBOX_SETUP, "fastbox_setup") /* the ring's size */                                \
    X(MARK_FASTBOX_WRAP, "fastbox_wrap")   /* bytes skipped at the ring's end */                \
    X(MARK_PENDING, "pending")             /* sends now queued behind a full fast box */        \
    X(MARK_LIST_GROWN, "list_grown")       /* the size of the fragments that were added */      \
    X(MARK_OUTSTANDING, "outstanding")     /* slots now in use */                               \
    X(MARK_NESTED, "nested")               /* how deep the OOB handler now is, if 2 or more */  \
    X(MARK_TRUNCATED, "truncated")         /* bytes that did not fit the receive */             \
    X(MARK_UNREADABLE, "unreadable")       /* the size of a key message that made no sense */

#define FAULT_KINDS(X)              \
    X(FAULT_DROP, "drop")           \
    X(FAULT_DUPLICATE, "duplicate") \
    X(FAULT_CORRUPT, "corrupt")     \
    X(FAULT_DELAY, "delay")         \
    X(FAULT_REFUSE, "refuse")       \
    X(FAULT_CRASH, "crash")         \
    X(FAULT_ATTACH, "attach")       \
    X(FAULT_REGISTER, "register")   \
    X(FAULT_TIMEOUT, "timeout") /* a search fired a timer early */

#define SEGMENT_KINDS(X)        \
    X(SEGMENT_HEAP, "heap")     \
    X(SEGMENT_DEVICE, "device") \
    X(SEGMENT_STATIC, "static")

#define MKEY_KINDS(X)          \
    X(MKEY_GENERIC, "generic") \
    X(MKEY_SHARED, "shared")   \
    X(MKEY_EMPTY, "empty")

#define LOOKUP_OUTCOMES(X) \
    X(LOOKUP_OWN, "own")   \
    X(LOOKUP_HIT, "hit")   \
    X(LOOKUP_MISS, "miss") \
    X(LOOKUP_COMPUTED, "computed")

enum key_event {
    KEY_EVENTS(AS_CONSTANT) KEY_EVENT_COUNT
};
enum wait_reason {
    WAIT_REASONS(AS_CONSTANT) WAIT_REASON_COUNT
};
enum mark {
    MARKS(AS_CONSTANT) MARK_COUNT
};
enum fault_kind {
    FAULT_KINDS(AS_CONSTANT) FAULT_KIND_COUNT
};
enum segment_kind {
    SEGMENT_KINDS(AS_CONSTANT) SEGMENT_KIND_COUNT
};
enum mkey_kind {
    MKEY_KINDS(AS_CONSTANT) MKEY_KIND_COUNT
};
enum lookup_outcome {
    LOOKUP_OUTCOMES(AS_CONSTANT) LOOKUP_OUTCOME_COUNT
};

extern const char *const key_event_names[KEY_EVENT_COUNT];
extern const char *const wait_reason_names[WAIT_REASON_COUNT];
extern const char *const mark_names[MARK_COUNT];
extern const char *const fault_kind_names[FAULT_KIND_COUNT];
extern const char *const segment_kind_names[SEGMENT_KIND_COUNT];
extern const char *const mkey_kind_names[MKEY_KIND_COUNT];
extern const char *const lookup_outcome_names[LOOKUP_OUTCOME_COUNT];

/* In any field that names a PE or a segment. */
enum {
    NONE = -1
};

struct wait {
    enum wait_reason reason;
    int peer, segment;
    bool progress; /* whether the PE handles messages meanwhile */
    bool silent;   /* until its next yield the thread does nothing whose order matters */
};

/* The PEs start, start + stride, ... of a collective. Members agree on the id. */
struct group {
    uint64_t id;
    int start, stride, size;
};

enum {
    WORLD_GROUP_ID = 0
};

/* What all members of a collective call must agree on. */
struct signature {
    const char *name;      /* lasting: "barrier", "malloc", ... */
    const char *labels[3]; /* lasting: what the arguments are, such as "size"; or NULL */
    uint64_t arguments[3];
    int root; /* the one PE that the others hear from, or NONE if all hear from all */
    const struct operand *operands; /* by role (operand.h), or NULL; lasting until it leaves */
    bool is_start_up;
    bool is_scan; /* with no root: each member hears only from those of lower rank */
};

enum access_kind {
    ACCESS_LOAD,
    ACCESS_VOLATILE_LOAD,
    ACCESS_STORE,
    ACCESS_WAIT,        /* a wait or test saw the value that it wanted */
    ACCESS_LOCK,        /* a lock routine relies on the word */
    ACCESS_ATOMIC_LOAD, /* these two are the processor's atomics, not OpenSHMEM's */
    ACCESS_ATOMIC_STORE
};

/* How a thread's use of something must be ordered with those of its PE's other threads. */
struct turn_rule {
    enum turn_order {
        TURN_ANY_TIME,
        TURN_AFTER_LATEST,
        TURN_AFTER_ALL
    } order;
    enum finding_kind finding;
    const char *advice;
};

/* A thread begins to use the library, a context or a lock; or with no rule, it is done. */
struct thread_turn {
    uint64_t name;
    const char *routine; /* lasting */
    const struct turn_rule *rule;
};

enum {
    STORE_SHOWN_BYTES = 128
};

enum event_kind {
    EVENT_CALL_BEGIN,       /* call */
    EVENT_CALL_END,         /* result */
    EVENT_WAIT_BEGIN,       /* wait */
    EVENT_WAIT_END,         /* wait */
    EVENT_MESSAGE_SENT,     /* message */
    EVENT_MESSAGE_ARRIVED,  /* message */
    EVENT_MESSAGE_HANDLED,  /* message */
    EVENT_MESSAGE_LOST,     /* message */
    EVENT_SEGMENT,          /* segment */
    EVENT_OBJECT,           /* object; every PE emits it */
    EVENT_OBJECT_NAMED,     /* object: more is known of it now */
    EVENT_OBJECT_FREED,     /* object */
    EVENT_KEY,              /* key */
    EVENT_LOOKUP,           /* lookup */
    EVENT_TRANSITION,       /* transition */
    EVENT_MARK,             /* mark */
    EVENT_TRANSFER,         /* transfer: it is about to start */
    EVENT_TRANSLATED,       /* request: the address that the key gave */
    EVENT_PERFORMED,        /* performed: a request touched memory */
    EVENT_FENCE,            /* order */
    EVENT_QUIET,            /* order: it has returned */
    EVENT_PEER_QUIET,       /* order: the same for one peer */
    EVENT_COLLECTIVE_ENTER, /* collective */
    EVENT_COLLECTIVE_LEAVE, /* collective */
    EVENT_RELEASE,          /* sync */
    EVENT_ACQUIRE,          /* sync */
    EVENT_RELAY,            /* relay: what was released to one name is released to another */
    EVENT_SUSPEND,          /* sync: what the thread knows is put by under a name */
    EVENT_RESUME,           /* sync: it takes that back, and knows nothing else */
    EVENT_FORGET,           /* unused: private memory has no past */
    EVENT_TURN,             /* turn */
    EVENT_ACCESS,           /* access: by the thread itself */
    EVENT_STORE,            /* store: symmetric memory has changed */
    EVENT_STORED,           /* the same, by the thread itself; it says no more */
    EVENT_THREAD_START,     /* other, emitted by its parent */
    EVENT_THREAD_JOIN,      /* other */
    EVENT_FAULT,            /* fault */
    EVENT_NOTE,             /* text */
    EVENT_OUTPUT,           /* text: one line */
    EVENT_ERROR_OUTPUT,     /* text: one line of a C program's stderr */
    EVENT_OBSERVE,          /* observation */
    EVENT_BLOCKED,          /* blocked */
    EVENT_FINDING,          /* finding */
    EVENT_KIND_COUNT
};

struct event {
    enum event_kind kind;

    /* Filled in by the host. A handler runs as thread 0, with the origin of its message. */
    int pe, thread;
    uint64_t time_ns;
    struct origin origin;
    const struct call_chain *calls; /* of a thread in a C program, or NULL */

    union {
        const struct call *call;
        const struct wait *wait;
        const struct message *message;
        const struct transfer *transfer;
        const struct request *request;
        const struct thread_turn *turn;
        const char *text;
        struct {
            int number;
        } other;
        struct {
            bool has_value;
            int64_t value;
        } result;
        struct {
            int number;
            enum segment_kind kind;
            uint64_t base, size_bytes, user_bytes;
        } segment;
        struct {
            const char *name; /* lasting */
            int segment;      /* NONE if it is private; offset is then its address */
            uint64_t offset, size_bytes;
            const struct data_type *type; /* lasting, or NULL; see traces/types.h */
            const char *former_name;      /* the very string that its allocation went by */
        } object;
        struct {
            enum key_event what;
            int peer, segment, transport, context;
            enum mkey_kind kind; /* meaningless where transport is NONE */
            uint64_t base, size_bytes;
        } key;
        struct {
            enum lookup_outcome outcome;
            int segment;
            uint64_t address;
        } lookup;
        struct {
            const struct machine *machine; /* lasting, as is the rule */
            const struct rule *rule;
            int peer, segment;
        } transition;
        struct {
            enum mark what;
            int peer;
            uint64_t amount;
        } mark;
        struct {
            const struct request *request;
            int owner, segment;
            uint64_t offset;
            bool changed; /* false for a read, or a compare-and-swap that failed */
        } performed;
        struct {
            int context;
            uint64_t serial; /* it covers this PE's transfers up to here */
            int peer;
        } order;
        struct {
            const struct group *group;
            const struct signature *signature;
            uint64_t sequence; /* counts the group's collectives from 1 */
        } collective;
        struct {
            int owner; /* the PE whose threads share it, or NONE for an OpenSHMEM lock */
            uint64_t name;
        } sync;
        struct {
            uint64_t from, to; /* with `from` 0, `to` loses what was released to it */
        } relay;
        struct {
            uint64_t address, size_bytes;
            bool is_stack; /* all of one, up to some frame */
        } unused;
        struct {
            enum access_kind kind;
            int owner, segment; /* with segment NONE it is private, and offset is its address */
            uint64_t offset, size_bytes;
            const char *type; /* lasting: of a wait, or NULL if any will do */
        } access;
        struct {
            int owner, segment;
            uint64_t offset, size_bytes;
            const uint8_t *bytes; /* at least the first STORE_SHOWN_BYTES */
            bool plain;           /* by the program's own store, outside the library */
            uint64_t count;       /* of the program's stores that this stands for */
        } store;
        struct {
            enum fault_kind kind;
            int line;         /* 0 if a search or a user placed it */
            uint64_t message; /* its id, or 0 */
        } fault;
        struct {
            const char *name; /* lasting */
            int64_t value;
        } observation;
        struct {
            enum wait_reason reason;
            int peer;
            const char *description;
        } blocked;
        struct {
            enum finding_kind kind; /* it is about origin.pe, at origin.site */
            const char *message;
            bool by_thread; /* a thread ran into it, and not a handler or a checker of the whole */
            site_t other_site; /* of a race's earlier access; otherwise 0 */
        } finding;
    };
};

#endif
