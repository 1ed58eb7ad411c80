/* Data arrives intact, on every transport and under every setting that should not matter. */
#include "model/arithmetic.h"
#include "tests/support/simulation.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const transport_lines[] = {"transport ucx",
                                              "transport ikrit",
                                              "transport ikrit-ud",
                                              "transport portals4",
                                              "transport vader",
                                              "transport vader; single-copy cma",
                                              "transport vader; single-copy xpmem"};

/* ---- Random race-free programs, and the memory that running them in sequence leaves ---- */

enum {
    MOST_PES = 4,
    OBJECTS = 3,
    SLOTS = 2,
    SLOT_WORDS = 40,
    PHASES = 3
};

static const char *const object_names[OBJECTS] = {"h", "s", "m"};

struct generator {
    uint64_t random;
    int pes;
    struct text text;
    int64_t memory[MOST_PES][OBJECTS][SLOTS * SLOT_WORDS];
    int64_t locked_total;
};

/* Within a phase, only one PE touches a slot, unless all that happens to it is atomic additions. */
struct slot {
    int owner, actor;
    const char *name;
    int first, last;
    int64_t *words; /* of the whole object */
};

static int draw(struct generator *generator, int bound)
{
    return (int)(mix_bits(++generator->random) % (uint64_t)bound);
}

static void add_range_put(struct generator *generator, struct slot slot, int value)
{
    bool nonblocking = draw(generator, 2);
    const char *via = draw(generator, 2) ? " via c" : "";
    text_format(&generator->text,
                "for i in %d..%d { buf[i] = %d + i }; put%s %s[%d..%d]@%d = buf[%d..%d]%s",
                slot.first, slot.last, value, nonblocking ? "_nbi" : "", slot.name, slot.first,
                slot.last, slot.owner, slot.first, slot.last, via);
    if (nonblocking || *via)
        text_format(&generator->text, "; quiet%s", via);
    for (int i = slot.first; i <= slot.last; i++)
        slot.words[i] = value + i;
}

static void add_read_and_write_back(struct generator *generator, struct slot slot)
{
    text_format(
        &generator->text,
        "get%s buf[%d..%d] = %s[%d..%d]@%d; quiet; put %s[%d]@%d = buf[%d] * 3 + buf[%d] + 1",
        draw(generator, 2) ? "_nbi" : "", slot.first, slot.last, slot.name, slot.first, slot.last,
        slot.owner, slot.name, slot.first, slot.owner, slot.first, slot.last);
    slot.words[slot.first] = slot.words[slot.first] * 3 + slot.words[slot.last] + 1;
}

static void add_action(struct generator *generator, struct slot slot)
{
    struct text *text = &generator->text;
    int value = draw(generator, 1000);
    int64_t *word = &slot.words[slot.first];
    char place[40];
    snprintf(place, sizeof place, "%s[%d]@%d", slot.name, slot.first, slot.owner);
    text_format(text, "pe %d { ", slot.actor);
    switch (draw(generator, 7)) {
    case 0:
        add_range_put(generator, slot, value);
        break;
    case 1:
        add_read_and_write_back(generator, slot);
        break;
    case 2:
        text_format(text, "put %s = -1; fence; put %s = %d", place, place, value);
        *word = value;
        break;
    case 3:
        text_format(text,
                    "atomic swap v = %s, -1; assert v == %" PRId64 "; atomic cswap v = %s, -1, %d",
                    place, *word, place, value);
        *word = value;
        break;
    case 4:
        text_format(text, "}; all { atomic add %s, %d", place, value);
        *word += generator->pes * value;
        break;
    case 5:
        text_format(text, "}; pe %d { %s[%d] += %d", slot.owner, slot.name, slot.first, value);
        *word += value;
        break;
    default:
        text_format(text, "lock guard; get v = total@%d; put total@%d = v + %d; unlock guard",
                    generator->pes - 1, generator->pes - 1, value);
        generator->locked_total += value;
    }
    text_add(text, " }\n");
}

static void add_phase(struct generator *generator)
{
    for (int i = 0; i < generator->pes * OBJECTS * SLOTS; i++) {
        int owner = i % generator->pes;
        int object = i / generator->pes % OBJECTS;
        int start = i / generator->pes / OBJECTS * SLOT_WORDS;
        int actor = draw(generator, generator->pes);
        int first = start + draw(generator, 3);
        int last = first + draw(generator, SLOT_WORDS - 2);
        add_action(generator, (struct slot){owner, actor, object_names[object], first, last,
                                            generator->memory[owner][object]});
    }
    text_add(&generator->text, draw(generator, 2) ? "all { barrier }\n" : "all { quiet; sync }\n");
}

static void generate(struct generator *generator, const char *transport_line)
{
    struct text *text = &generator->text;
    generator->pes = 2 + draw(generator, MOST_PES - 1);
    text_format(text, "%s; pes %d; jitter 2us; seed %d\n", transport_line, generator->pes,
                draw(generator, 1000));
    text_format(text, "nodes %d\n", strstr(transport_line, "vader") ? 1 : 2);
    text_add(text, draw(generator, 2) ? "protocol hardened\n" : "");
    text_add(text, draw(generator, 2) ? "progress async\n" : "");
    text_add(text,
             draw(generator, 2) ? "fragments-max 2; max-outstanding 1; fastbox-threshold 2\n" : "");
    text_format(text,
                "heap guard, total, h[%1$d]; static s[%1$d]; private buf[%1$d]\n"
                "all { malloc m[%1$d]; context c; get v = s@((me + npes / 2) %% npes); barrier }\n",
                SLOTS * SLOT_WORDS);
    for (int phase = 0; phase < PHASES; phase++)
        add_phase(generator);
    text_format(text, "expect total@%d == %" PRId64 "\n", generator->pes - 1,
                generator->locked_total);
    for (int pe = 0; pe < generator->pes; pe++)
        for (int object = 0; object < OBJECTS; object++)
            for (int i = 0; i < SLOTS * SLOT_WORDS; i++)
                text_format(text, "expect %s[%d]@%d == %" PRId64 "\n", object_names[object], i, pe,
                            generator->memory[pe][object][i]);
}

static void random_programs_match_the_sequential_reference(void **state)
{
    (void)state;
    static const char *const exchanges[] = {"exchange=allgather", "exchange=on-demand"};
    static const char *const layouts[] = {"layout=same", "layout=aslr", "layout=random"};
    static const char *const allocators[] = {"allocator=ptmalloc", "allocator=buddy"};
    const size_t programs_each = 3;
    for (size_t i = 0; i < programs_each * 12 * COUNT_OF(transport_lines); i++) {
        const char *transport_line = transport_lines[i / 12 % COUNT_OF(transport_lines)];
        size_t exchange = i % 2, layout = i / 2 % 3, allocator = i / 6 % 2;
        struct generator generator = {.random = i << 32};
        generate(&generator, transport_line);
        struct simulation run = SIMULATE(generator.text.bytes, exchanges[exchange], layouts[layout],
                                         allocators[allocator]);
        bool assumes_wrongly = strstr(transport_line, "ikrit-ud") && exchange == 1 && layout != 0;
        if (assumes_wrongly)
            assert_contains(run.finding, "bad-key");
        else if (*run.finding || *run.wrong)
            fail_msg("program %zu: %s%s\n%.*s", i, run.finding, run.wrong,
                     (int)(strstr(generator.text.bytes, "expect") - generator.text.bytes),
                     generator.text.bytes);
        text_free(&generator.text);
    }
}

/* ---- Sizes ---- */

static void transfers_of_any_size_arrive_intact(void **state)
{
    (void)state;
    static const int word_counts[] = {0,   1,   31,   32,   33,    128,    129,
                                      512, 513, 4096, 4097, 70001, 2 << 20};
    for (size_t t = 0; t < COUNT_OF(transport_lines); t++)
        for (size_t i = 0; i < COUNT_OF(word_counts); i++)
            /* A stride that is prime to every fragment size keeps the longest quick. */
            assert_clean(SIMULATE(formatted(
                "%1$s; heap x[%2$d + 2]; private out[%2$d + 2], back[%2$d + 2]\n"
                "all { let n = %2$d; let stride = n > 100000 ? 251 : 1 }\n"
                "pe 0 { for i in 0..(n - 1) / stride { out[n - i * stride] = ~i }\n"
                "  put x[1..n]@1 = out[1..n]; quiet; get back[1..n] = x[1..n]@1 }\n"
                "all { barrier; assert x[0] + back[0] == 0 and x[n + 1] + back[n + 1] == 0\n"
                "  if n > 0 { for i in 0..(n - 1) / stride {\n"
                "    assert (me == 0 ? back[n - i * stride] : x[n - i * stride]) == ~i } } }",
                transport_lines[t], word_counts[i])));
}

/* ---- Seeds ---- */

static const char *rows_of(const char *trace, const char *table)
{
    return query_text(trace, formatted("SELECT * FROM %s", table));
}

static void equal_seeds_give_equal_traces_and_others_differ(void **state)
{
    (void)state;
    struct generator generator = {0};
    generate(&generator, "transport ucx; exchange on-demand; layout random");
    write_file("a.scn", generator.text.bytes);
    text_free(&generator.text);
    assert_status(PGASIM("run", "a.scn", "--seed", "7", "-o", "first.db"), 0);
    assert_status(PGASIM("run", "a.scn", "--seed", "7", "-o", "again.db"), 0);
    assert_status(PGASIM("run", "a.scn", "--seed", "8", "-o", "other.db"), 0);
    char *tables =
        (char *)query_text("first.db", "SELECT name FROM sqlite_master WHERE type = 'table'");
    for (const char *table; (table = strsep(&tables, "\n"));)
        assert_string_equal(rows_of("first.db", table), rows_of("again.db", table));
    assert_string_not_equal(rows_of("first.db", "messages"), rows_of("other.db", "messages"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(random_programs_match_the_sequential_reference),
        FOLDER_TEST(transfers_of_any_size_arrive_intact),
        FOLDER_TEST(equal_seeds_give_equal_traces_and_others_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
