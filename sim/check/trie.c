#include "sim/check/trie.h"

#include <string.h>

enum {
    BITS = 4,
    FAN_OUT = 1 << BITS
};

/*
 * A node holds the numbers below FAN_OUT << shift, and is a leaf where its shift is 0. Levels that
 * would have only a first child are left out, so a map of few components is shallow.
 */
struct trie {
    uint32_t references, mark;
    uint64_t version; /* no other node has had it, and it changes whenever this one does */
    uint64_t covers;  /* a version that, as a join has found, knows no more than this */
    int shift;
    union {
        struct trie *children[FAN_OUT];
        uint32_t values[FAN_OUT];
    };
};

static bool reaches(int shift, uint32_t number)
{
    return number >> shift < FAN_OUT;
}

static uint32_t within_child(int shift, uint32_t number)
{
    return number & ((1U << shift) - 1);
}

uint32_t trie_value(const struct trie *trie, uint32_t component)
{
    while (trie && reaches(trie->shift, component)) {
        int shift = trie->shift;
        if (shift == 0)
            return trie->values[component];
        trie = trie->children[component >> shift];
        component = within_child(shift, component);
    }
    return 0;
}

static size_t node_bytes(int shift)
{
    return shift > 0 ? sizeof(struct trie)
                     : offsetof(struct trie, values) + FAN_OUT * sizeof(uint32_t);
}

static struct trie *retain(struct trie *node)
{
    if (node)
        node->references++;
    return node;
}

void trie_release(struct host *host, struct trie *trie)
{
    if (!trie || --trie->references > 0)
        return;
    for (int i = 0; trie->shift > 0 && i < FAN_OUT; i++)
        if (trie->children[i])
            trie_release(host, trie->children[i]);
    host_free(host, trie, node_bytes(trie->shift));
}

static struct trie *as_changed(struct trie *node)
{
    static uint64_t last_version;
    node->references = 1;
    node->mark = 0;
    node->version = ++last_version;
    return node;
}

static struct trie *create(struct host *host, int shift)
{
    struct trie *node = host_alloc(host, node_bytes(shift));
    node->shift = shift;
    return as_changed(node);
}

/* Trades a reference to a node for one to an equal node that reaches `number`, and is not shared.
 */
static struct trie *own(struct host *host, struct trie *node, uint32_t number)
{
    if (!node || !reaches(node->shift, number)) {
        int shift = 0;
        while (!reaches(shift, number))
            shift += BITS;
        struct trie *taller = create(host, shift);
        if (node)
            taller->children[0] = node;
        return taller;
    }
    if (node->references > 1) {
        node->references--;
        node = memcpy(host_alloc(host, node_bytes(node->shift)), node, node_bytes(node->shift));
        for (int i = 0; node->shift > 0 && i < FAN_OUT; i++)
            retain(node->children[i]);
    }
    return as_changed(node);
}

struct trie *trie_raise(struct host *host, struct trie *trie, uint32_t component, uint32_t value)
{
    if (trie_value(trie, component) >= value)
        return trie;
    struct trie *node = trie = own(host, trie, component);
    while (node->shift > 0) {
        struct trie **link = &node->children[component >> node->shift];
        component = within_child(node->shift, component);
        node = *link = own(host, *link, component);
    }
    node->values[component] = value;
    return trie;
}

/* A node's child, were the node as tall as `shift`. */
static struct trie *child_at(struct trie *node, int shift, int index)
{
    if (node->shift == shift)
        return node->children[index];
    return index == 0 ? node : NULL;
}

/* A new reference to the join. If that equals one of the two it is that one, to keep sharing. */
static struct trie *join(struct host *host, struct trie *a, struct trie *b)
{
    if (!a || !b || a == b)
        return retain(a ? a : b);
    /* All who leave a barrier make much the same join, and only the first has to work it out. */
    if (b->covers == a->version || a->covers == b->version)
        return retain(b->covers == a->version ? b : a);
    int shift = a->shift > b->shift ? a->shift : b->shift;
    struct trie *both = create(host, shift);
    bool is_a = true;
    bool is_b = true;
    for (int i = 0; shift == 0 && i < FAN_OUT; i++) {
        both->values[i] = a->values[i] > b->values[i] ? a->values[i] : b->values[i];
        is_a &= both->values[i] == a->values[i];
        is_b &= both->values[i] == b->values[i];
    }
    for (int i = 0; shift > 0 && i < FAN_OUT; i++) {
        struct trie *of_a = child_at(a, shift, i), *of_b = child_at(b, shift, i);
        both->children[i] = of_a == of_b ? retain(of_a) : join(host, of_a, of_b);
        is_a &= both->children[i] == of_a;
        is_b &= both->children[i] == of_b;
    }
    if (is_a || is_b) {
        trie_release(host, both);
        both = retain(is_b ? b : a);
    }
    both->covers = is_b ? a->version : b->version;
    return both;
}

struct trie *trie_join(struct host *host, struct trie *trie, struct trie *other)
{
    struct trie *both = join(host, trie, other);
    trie_release(host, trie);
    return both;
}

struct trie_walk {
    uint32_t mark;
    void (*visit)(void *context, uint32_t component, uint32_t value);
    void *context;
};

static void visit_node(const struct trie_walk *visit, struct trie *node, uint32_t prefix)
{
    if (!node || node->mark == visit->mark)
        return;
    node->mark = visit->mark;
    for (uint32_t i = 0; i < FAN_OUT; i++) {
        if (node->shift > 0)
            visit_node(visit, node->children[i], prefix | i << node->shift);
        else if (node->values[i] > 0)
            visit->visit(visit->context, prefix | i, node->values[i]);
    }
}

void trie_visit(struct trie *trie, uint32_t mark,
                void (*visit)(void *context, uint32_t component, uint32_t value), void *context)
{
    visit_node(&(struct trie_walk){mark, visit, context}, trie, 0);
}
