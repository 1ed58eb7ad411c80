/*
 * A program is a few ingredients on each PE, all using the same two or three small objects so that
 * they collide. In an ingredient, $x is an object, $p a PE, $n a small number, $v a variable of its
 * own that goes into the outcome, and $c a context; each stands for the same throughout.
 */
#include "tests/support/generator.h"

#include "model/table.h"

#include <string.h>

/* In each language, or NULL. */
typedef const char *const ingredient[LANGUAGE_COUNT];

/* clang-format off */
static ingredient transfers[] = {
    {"put $x@$p = $n$c", "shmem_ctx_long_p($c, $x, $n, $p);"},
    {"get $v = $x@$p$c", "$v = shmem_ctx_long_g($c, $x, $p);"},
    {"atomic add $x@$p, $n$c", "shmem_ctx_long_atomic_add($c, $x, $n, $p);"},
    {"atomic set $x@$p, $n$c", "shmem_ctx_long_atomic_set($c, $x, $n, $p);"},
    {"atomic fetch $v = $x@$p$c", "$v = shmem_ctx_long_atomic_fetch($c, $x, $p);"},
    {"atomic cswap $v = $x@$p, 0, $n$c", "$v = shmem_ctx_long_atomic_compare_swap($c, $x, 0, $n, $p);"},
    {"$x = $n", "$x[0] = $n;"},
    {"let $v = $x", "$v = $x[0];"},
    {"let $v = $x[1]", "$v = $x[1];"},
};

static ingredient orders[] = {
    {"put $x@$p = 3$c\nfence$c\nput y@$p = 4$c",
     "shmem_ctx_long_p($c, $x, 3, $p);\nshmem_ctx_fence($c);\nshmem_ctx_long_p($c, y, 4, $p);"},
    {"put $x@$p = 3$c\nquiet\natomic set y@$p, 4",
     "shmem_ctx_long_p($c, $x, 3, $p);\nshmem_quiet();\nshmem_long_atomic_set(y, 4, $p);"},
    {"fence$c\natomic fetch $v = $x@$p$c", "shmem_ctx_fence($c);\n$v = shmem_ctx_long_atomic_fetch($c, $x, $p);"},
    {"quiet$c\nget $v = $x@$p", "shmem_ctx_quiet($c);\n$v = shmem_long_g($x, $p);"},
    {"get_nbi b = $x@$p$c\nlet $v = b", "shmem_ctx_long_get_nbi($c, b, $x, 1, $p);\n$v = b[0];"},
    {"put_nbi $x@$p = b$c\nb = 5", "shmem_ctx_long_put_nbi($c, $x, b, 1, $p);\nb[0] = 5;"},
    {"put $x[0..1]@$p = b[0..1]$c", "shmem_ctx_long_put($c, $x, b, 2, $p);"},
    {"get b[0..1] = $x[0..1]@$p$c\nlet $v = b[0] * 10 + b[1]",
     "shmem_ctx_long_get($c, b, $x, 2, $p);\n$v = b[0] * 10 + b[1];"},
    {NULL, "shmem_ctx_long_atomic_fetch_add_nbi($c, b, $x, $n, $p);\nshmem_ctx_quiet($c);\n$v = b[0];"},
    {NULL, "shmem_ctx_long_put_signal($c, $x, b, 1, &signals, 1, SHMEM_SIGNAL_ADD, $p);"},
    {NULL, "shmem_ctx_long_put_signal_nbi($c, $x, b, 2, &signals, 1, SHMEM_SIGNAL_ADD, $p);"},
    {NULL, "shmem_ctx_int_iget($c, (int *)b, (int *)$x, 2, 2, 2, $p);\n$v = b[0] * 10 + b[1];"},
    {NULL, "if (shmem_signal_fetch(&signals))\n$v = 10 + $x[0];"},
};

static ingredient others[] = {
    {"lock l\nget $v = $x@0\nput $x@0 = $v + 1\nunlock l",
     "shmem_set_lock(&l);\n$v = shmem_long_g($x, 0);\nshmem_long_p($x, $v + 1, 0);\nshmem_clear_lock(&l);"},
    {"lock l\n$x = $x + 1\nunlock l",
     "pthread_mutex_lock(&mutex);\n$v = ++b[1];\npthread_mutex_unlock(&mutex);"},
    {NULL, "if (($v = shmem_test_lock(&l)) == 0)\nshmem_clear_lock(&l);"},
    {"accessible $v = $x@$p", "$v = shmem_addr_accessible($x, $p);"},
    {"context d$v\nlet $v = 0\nput $x@$p = $n via d$v\ndestroy d$v",
     "{ shmem_ctx_t d; shmem_ctx_create(0, &d);\nshmem_ctx_long_p(d, $x, $n, $p);\nshmem_ctx_destroy(d); }"},
    {"assert $x != $n", "assert($x[0] != $n);"},
    {"print \"x is\", $x", "printf(\"x is %ld\\n\", $x[0]);"},
    {"compute $nus", "usleep($n);"},
    {NULL, "$v = atomic_fetch_add(&counter, 1);"},
    {NULL, "$v = rand() % 100;"},
    {NULL, "$v = (char *)malloc(8) - (char *)b;"},
};

/* Loops that change nothing while they wait. */
static ingredient spins[] = {
    {"wait $x != 0", "shmem_long_wait_until($x, SHMEM_CMP_NE, 0);"},
    {"while $x == 0 { }", "while (*(volatile long *)$x == 0) { }"},
    {"let $v = 0\nwhile $v == 0 { atomic fetch $v = $x@$p }",
     "while (shmem_long_atomic_fetch($x, $p) == 0) { }"},
    {"let $v = 1\nwhile $v != 0 { atomic cswap $v = k@0, 0, 1 }\nget $v = $x@0\nput $x@0 = $v + 1\nquiet\natomic set k@0, 0",
     "while (shmem_long_atomic_compare_swap(&k, 0, 1, 0)) { }\n$v = shmem_long_g($x, 0);\n"
     "shmem_long_p($x, $v + 1, 0);\nshmem_quiet();\nshmem_long_atomic_set(&k, 0, 0);"},
    {NULL, "while (!shmem_long_test($x, SHMEM_CMP_NE, 0)) { }"},
    {NULL, "shmem_signal_wait_until(&signals, SHMEM_CMP_GE, 1);\n$v = $x[0];"},
};

/* Loops whose number of turns shows. They wait for x, which `release` writes. */
static ingredient counts[] = {
    {"let $v = 0\nlet t = 0\nwhile t == 0 { atomic fetch t = x@$p; $v += 1 }",
     "{ long turns = 0;\nwhile (shmem_long_atomic_fetch(x, $p) == 0) turns++;\n$v = turns; }"},
    {"let $v = 0\nlet t = 0\nwhile t == 0 and $v < 3 { get t = x@$p; $v += 1 }",
     "{ long turns = 0;\nwhile (turns < 3 && shmem_long_g(x, $p) == 0) turns++;\n$v = turns; }"},
    {"let $v = 0\nwhile x == 0 { compute 1us; $v = 1 }",
     "while (!shmem_long_test(x, SHMEM_CMP_NE, 0)) { usleep(1); $v = 1; }"},
    {"let $v = 0\nfor i in 1..3 { atomic fetch t = x@$p; $v += t }",
     "{ long sum = 0;\nfor (int i = 0; i < 3; i++) sum += shmem_long_atomic_fetch(x, $p);\n$v = sum; }"},
    {"let $v = 0\nlet t = 0\nwhile t == 0 { get t = x@$p; $v = 1 - $v }",
     "{ long odd = 0;\nwhile (shmem_long_g(x, $p) == 0) odd = !odd;\n$v = odd; }"},
};

/* Many ways to one state: on some the data in y is announced in time, and on others it races. */
static ingredient handshakes[] = {
    {"atomic add k@$p, 1", "shmem_long_atomic_inc(&k, $p);"},
    {"atomic add k@$p, 1$c", "shmem_ctx_long_atomic_inc($c, &k, $p);"},
    {"put y[me % 2]@$p = $n\nfence\natomic add k@$p, 1",
     "shmem_long_p(&y[me % 2], $n, $p);\nshmem_fence();\nshmem_long_atomic_inc(&k, $p);"},
    {"put y[me % 2]@$p = $n\nquiet\natomic set x@$p, 1",
     "shmem_long_p(&y[me % 2], $n, $p);\nshmem_quiet();\nshmem_long_atomic_set(x, 1, $p);"},
    {"atomic add k@me, 1\nwait k >= $n\nlet $v = y[$n - 1]",
     "shmem_long_atomic_inc(&k, me);\nshmem_long_wait_until(&k, SHMEM_CMP_GE, $n);\n$v = y[$n - 1];"},
    {"atomic add k@$p, 1\nwait k > 0\nlet $v = y",
     "shmem_long_atomic_inc(&k, $p);\nshmem_long_wait_until(&k, SHMEM_CMP_GT, 0);\n$v = y[0];"},
    {"atomic set x@$p, 1", "shmem_long_atomic_set(x, 1, $p);"},
    {"atomic add k@$p, -1", "shmem_long_atomic_add(&k, -1, $p);"},
    {"atomic fetch $v = x@$p\nif $v == 1 { get $v = y@$p }",
     "if (shmem_long_atomic_fetch(x, $p) == 1)\n$v = shmem_long_g(y, $p);"},
    {"let $v = 1\nwhile $v != 0 { atomic fetch_add $v = x[1]@0, 1\nif $v != 0 { atomic fetch_add t = x[1]@0, -1 } }\n"
     "get $v = m@0\nput m@0 = $v + 1\nquiet\natomic fetch_add t = x[1]@0, -1",
     "while (shmem_long_atomic_fetch_inc(&x[1], 0))\nshmem_long_atomic_fetch_add(&x[1], -1, 0);\n$v = shmem_long_g(m, 0);\n"
     "shmem_long_p(m, $v + 1, 0);\nshmem_quiet();\nshmem_long_atomic_fetch_add(&x[1], -1, 0);"},
};

/* Keys that do not last: the segment of y goes away, and a small cache evicts those of x and y. */
static ingredient lifetimes[] = {
    {"release y\nregister y", NULL},
    {"put y@$p = $n$c", NULL},
    {"get $v = y@$p$c", NULL},
    {"atomic add y@$p, $n$c\nget $v = x@$p", NULL},
    {"get_nbi b = y@$p$c\nput x@$p = $n\nquiet$c\nlet $v = b", NULL},
    {"accessible $v = y@$p", NULL},
};

/* What stands around the ingredients. */
static ingredient opening = {
    "heap x[2], l, k\nstatic y[2]\nprivate b[2]\nall { b[0] = 6; b[1] = 7; malloc m[2]; context c }",
    "#include <assert.h>\n#include <pthread.h>\n#include <shmem.h>\n#include <stdatomic.h>\n"
    "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
    "long x[2], y[2], l, k, *m, *b, seen[16];\nuint64_t signals;\natomic_long counter;\n"
    "pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;\nshmem_ctx_t c;"};
static const char c_start[] =
    "int main(void) {\nint provided;\nshmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);\n"
    "b = malloc(2 * sizeof *b);\nb[0] = 6, b[1] = 7;\nshmem_ctx_create(0, &c);\n"
    "m = shmem_calloc(2, sizeof *m);\nint me = shmem_my_pe();\npthread_t thread;\n";
static ingredient release = {
    "compute 40us\nfor pe_number in 0..npes - 1 { atomic add x@pe_number, 1 }",
    "usleep(40);\nfor (int pe = 0; pe < shmem_n_pes(); pe++) shmem_long_atomic_add(x, 1, pe);"};
/* clang-format on */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct generator {
    enum language language;
    uint64_t seed;
    struct generated *program;
    int pes, pe;
    int target; /* the one PE that all aim at, or -1 */
    bool has_loop, shakes_hands, loses_keys;
    int variable_count;
    struct text gathered; /* C: the arguments of the printf that shows the outcome */
};

static int below(struct generator *generator, size_t bound)
{
    return (int)(mix_bits(++generator->seed) % bound);
}

#define PICK(generator, ...)                   \
    ((const char *const[]){__VA_ARGS__}[below( \
        generator, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))])

static void add_text(struct generator *generator, const char *text)
{
    struct text *source = &generator->program->source;
    bool in_c = generator->language == LANGUAGE_C;
    const char *object = PICK(generator, "x", "x", "x", "x", "y", "m");
    const char *context =
        below(generator, 4) ? (in_c ? "SHMEM_CTX_DEFAULT" : "") : (in_c ? "c" : " via c");
    int peer = below(generator, (size_t)generator->pes), number = 1 + below(generator, 2);
    if (generator->target >= 0)
        peer = generator->target;
    int variable = strstr(text, "$v") ? generator->variable_count++ : -1;
    for (; *text; text++) {
        if (*text != '$')
            text_add_bytes(source, text, 1);
        else if (*++text == 'v')
            text_format(source, in_c ? "seen[%d]" : "v%d", variable);
        else if (*text == 'p' || *text == 'n')
            text_format(source, "%d", *text == 'p' ? peer : number);
        else
            text_add(source, *text == 'x' ? object : context);
    }
    text_add(source, "\n");
    if (variable >= 0 && in_c)
        text_format(&generator->gathered, ", shmem_long_g(&seen[%d], %d)", variable, generator->pe);
    else if (variable >= 0)
        text_format(source, "observe v%d\n", variable);
}

struct shelf {
    ingredient *rows;
    size_t count;
};
#define SHELF(rows)          \
    {                        \
        rows, COUNT_OF(rows) \
    }

static void add_one_of(struct generator *generator, const struct shelf *shelves, size_t count)
{
    const char *text = NULL;
    while (!text) {
        const struct shelf *shelf = &shelves[below(generator, count)];
        text = shelf->rows[below(generator, shelf->count)][generator->language];
    }
    add_text(generator, text);
}

static void add_ingredients(struct generator *generator, int count)
{
    static const struct shelf shelves[] = {SHELF(transfers), SHELF(transfers), SHELF(transfers),
                                           SHELF(orders),    SHELF(orders),    SHELF(others),
                                           SHELF(others),    SHELF(spins)};
    while (count-- > 0)
        if (generator->shakes_hands)
            add_one_of(generator, &(struct shelf)SHELF(handshakes), 1);
        else if (generator->loses_keys)
            add_one_of(generator, &(struct shelf)SHELF(lifetimes), 1);
        else
            add_one_of(generator, shelves, COUNT_OF(shelves));
}

/* A loop among the ingredients mostly waits in vain. This one has the last PE end it, late. */
static void add_main_thread(struct generator *generator, int count)
{
    static const struct shelf loops[] = {SHELF(spins), SHELF(counts), SHELF(counts)};
    bool has_loop = generator->has_loop && generator->pe == 0;
    bool ends_loop = generator->has_loop && generator->pe == generator->pes - 1;
    if (has_loop)
        add_one_of(generator, loops, COUNT_OF(loops));
    add_ingredients(generator, count - has_loop - ends_loop);
    if (ends_loop)
        add_text(generator, release[generator->language]);
}

static void write_scenario(struct generator *generator, int length, bool threads)
{
    struct text *source = &generator->program->source;
    for (generator->pe = 0; generator->pe < generator->pes; generator->pe++, threads = false) {
        text_format(source, "pe %d {\n", generator->pe);
        if (threads) {
            text_add(source, "parallel { thread {\n");
            add_ingredients(generator, length);
            text_add(source, "} thread {\n");
        }
        add_main_thread(generator, length);
        text_add(source, threads ? "} }\n}\n" : "}\n");
    }
    text_add(source, PICK(generator, "", "all { destroy c; free m }\n",
                          "all { destroy c; barrier; observe x, x[1], y }\n",
                          "all { realloc m[3]; observe x, m }\n"));
}

static void write_c(struct generator *generator, int length, bool threads)
{
    struct text *source = &generator->program->source;
    text_add(source, "void *second(void *unused) {\n");
    add_ingredients(generator, threads ? length : 0);
    text_format(source, "return unused;\n}\n%s", c_start);
    for (generator->pe = 0; generator->pe < generator->pes; generator->pe++, threads = false) {
        text_format(source, "if (me == %d) {\n%s", generator->pe,
                    threads ? "pthread_create(&thread, NULL, second, NULL);\n" : "");
        add_main_thread(generator, length);
        text_add(source, threads ? "pthread_join(thread, NULL);\n}\n" : "}\n");
    }
    text_add(source, "shmem_ctx_destroy(c);\nshmem_free(m);\nif (me == 0) printf(\"outcome");
    for (int i = 0; i < generator->variable_count + 2; i++)
        text_add(source, " %ld");
    text_format(source, "\\n\", x[0], shmem_long_g(x, 1)%s);\nshmem_finalize();\nreturn 0;\n}\n",
                text_string(&generator->gathered));
}

static void set(struct generator *generator, const char *setting)
{
    generator->program->settings[generator->program->setting_count++] = setting;
}

static void choose_settings(struct generator *generator)
{
    set(generator, generator->pes == 2 ? "pes=2" : "pes=3");
    set(generator, "jitter=5us");
    set(generator, "max-steps=20000");
    const char *races =
        PICK(generator, "races=on", "races=on", "races=off", "races=off", "races=lenient");
    set(generator, races);
    generator->program->allows_races = strcmp(races, "races=on") == 0 && below(generator, 2);
    if (generator->shakes_hands)
        return;
    set(generator, PICK(generator, "progress=manual", "progress=manual", "progress=async"));
    set(generator,
        PICK(generator, "transport=ucx", "transport=ucx", "transport=ucx", "transport=ucx",
             "transport=ikrit", "transport=vader", "transport=portals4"));
    if (below(generator, 4) == 0)
        set(generator, "nodes=1");
    if (generator->loses_keys && below(generator, 2))
        set(generator, "key-cache=1");
    if (!generator->loses_keys && below(generator, 3) > 0)
        return;
    set(generator, "exchange=on-demand");
    set(generator, PICK(generator, "protocol=classic", "protocol=hardened"));
    set(generator, "key-retries=1");
    generator->program->faults = below(generator, 3) == 0;
}

struct generated generate_program(enum language language, uint64_t seed)
{
    struct generated program = {0};
    struct generator generator = {language, seed << 32, .program = &program};
    generator.pes = below(&generator, 6) == 0 ? 3 : 2;
    generator.shakes_hands = seed % 4 == 3;
    generator.loses_keys = language == LANGUAGE_SCENARIO && seed % 8 == 5;
    if (generator.shakes_hands)
        generator.pes = 2 + below(&generator, 2);
    generator.target = below(&generator, 2) ? 1 : -1;
    generator.has_loop =
        below(&generator, 3) == 0 && !generator.shakes_hands && !generator.loses_keys;
    bool threads = below(&generator, 2) == 0 && !generator.shakes_hands;
    int length = 1 + below(&generator, threads || generator.pes > 2 ? 2 : 3);
    choose_settings(&generator);
    text_format(&program.source, "%s\n", opening[language]);
    (language == LANGUAGE_C ? write_c : write_scenario)(&generator, length, threads);
    text_free(&generator.gathered);
    return program;
}
