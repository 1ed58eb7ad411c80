/* Expectations as data, and the parts of checking them that need to know the script. */
#include "sim/core/view.h"
#include "sim/scenario/interpreter.h"
#include "sim/scenario/loader.h"

#include <inttypes.h>
#include <string.h>

static bool resolve_object(struct loader *loader, const struct expect_line *line,
                           struct expectation *expectation)
{
    const struct script *script = loader->script;
    const char *name = loader->rules->text + line->name.offset;
    const struct symbol *symbol = script_find(script, name, line->name.length);
    if (symbol && symbol->kind == SYMBOL_OBJECT) {
        expectation->object = symbol->number;
        return true;
    }
    size_t length = line->name.length;
    struct suggestion suggestion = {
        .word = memcpy(script_alloc(loader->script, length + 1), name, length)};
    if (symbol)
        return script_error(
            loader->rules, line->name, loader->problem,
            "'%.60s' is not memory, so it is gone after the run; check it with 'assert'",
            suggestion.word);
    script_suggest(script, &suggestion);
    return script_error(loader->rules, line->name, loader->problem, "unknown name '%.60s'%s%s%s",
                        suggestion.word, script != loader->rules ? " in " : "",
                        script != loader->rules ? script->path : "",
                        suggestion.best ? suggestion_hint(&suggestion).text
                                        : "; declare it with 'heap' or 'static'");
}

/* Under overrides the file's expectations are not meant to hold, nor even to make sense. */
static bool resolve_place(struct loader *loader, const struct expect_line *line,
                          struct expectation *expectation)
{
    int64_t index, pe;
    if (!loader_evaluate(loader, loader->rules, &line->index, &index) ||
        !loader_evaluate(loader, loader->rules, &line->pe, &pe))
        return false;
    expectation->index = (uint64_t)index;
    expectation->pe = pe >= 0 && pe < loader->settings->config.pes ? (int)pe : NONE;
    const struct given *pes = loader_given(loader, "pes", NONE);
    if (pes && !pes->span)
        return true;

    const struct object *object = expectation->kind == EXPECT_MEMORY
                                      ? &loader->script->objects.items[expectation->object]
                                      : NULL;
    if (object && !object->moves && expectation->index >= object->words)
        return script_error(loader->rules, line->index.span, loader->problem,
                            "'%.60s' has no word %" PRId64 ": they are 0..%" PRIu64, object->name,
                            index, object->words - 1);
    return loader_evaluate_pe(loader, loader->rules, &line->pe, &expectation->pe);
}

static bool resolve_word(struct loader *loader, const struct expect_line *line,
                         struct expectation *expectation)
{
    if (!loader->runs_c || loader->rules->objects.count > 0)
        return resolve_object(loader, line, expectation) &&
               resolve_place(loader, line, expectation);
    /* Whether a C program has the name is known only once that is built. */
    expectation->kind = EXPECT_GLOBAL;
    expectation->text = memcpy(script_alloc(loader->script, line->name.length + 1),
                               loader->rules->text + line->name.offset, line->name.length);
    return resolve_place(loader, line, expectation);
}

bool load_expectations(struct loader *loader)
{
    struct scenario *scenario = loader->scenario;
    const struct section *section = loader->layers[loader->layer_count - 1];
    FOR_EACH (const struct expect_line, line, section->expects) {
        struct expectation expectation = line->expectation;
        if (!loader_evaluate(loader, loader->rules, &line->value, &expectation.value) ||
            (expectation.kind == EXPECT_MEMORY && !resolve_word(loader, line, &expectation)))
            return false;
        *ARRAY_PUSH(scenario->expectations) = expectation;
    }
    for (size_t i = 0; i < section->outcomes.count; i++)
        *ARRAY_PUSH(scenario->outcomes) = section->outcomes.items[i];
    for (size_t i = 1; i < loader->rules->sections.count; i++)
        *ARRAY_PUSH(scenario->variants) = loader->rules->sections.items[i]->variant;
    return true;
}

bool expectation_needs_search(const struct expectation *expectation)
{
    return expectation->kind == EXPECT_EXPLORE_CLEAN || expectation->kind == EXPECT_EXPLORE_FINDS ||
           expectation->kind == EXPECT_OUTCOMES;
}

bool expectation_accepts(const struct expectation *expectation, int64_t actual)
{
    return comparison_holds(expectation->comparison, actual, expectation->value);
}

static bool read_bound_word(const struct interpreter *interpreter,
                            const struct simulator *simulator,
                            const struct expectation *expectation, int64_t *word)
{
    const struct object_binding *binding = &interpreter->last_seen[expectation->object];
    uint64_t offset = binding->offset + expectation->index * WORD_BYTES;
    if (binding->segment != NONE)
        return pe_peek(simulator_world(simulator), expectation->pe, binding->segment, offset, word,
                       WORD_BYTES);
    const uint8_t *memory = interpreter->private_memories[expectation->pe];
    if (memory)
        memcpy(word, memory + (offset - PRIVATE_BASE), WORD_BYTES);
    return memory != NULL;
}

bool scenario_read_word(const struct scenario *scenario, const struct simulator *simulator,
                        const struct expectation *expectation, int64_t *word, struct text *why)
{
    const struct interpreter *interpreter = (const struct interpreter *)scenario->job.program;
    const struct object_binding *binding = &interpreter->last_seen[expectation->object];
    const char *name = scenario->script->objects.items[expectation->object].name;
    if (expectation->pe == NONE) {
        text_add(why, "this run has no such PE");
    } else if (binding->state != BINDING_LIVE) {
        text_format(why, "'%s' was %s", name,
                    binding->state == BINDING_FREED ? "freed" : "never allocated");
    } else if (expectation->index >= binding->words) {
        text_format(why, "'%s' has only %" PRIu64 " words", name, binding->words);
    } else if (!read_bound_word(interpreter, simulator, expectation, word)) {
        text_format(why, "PE %d has no such memory", expectation->pe);
    } else {
        return true;
    }
    return false;
}

static size_t count_alike(const struct outcome *outcome, const struct observation *wanted)
{
    size_t count = 0;
    FOR_EACH (const struct observation, other, outcome->observations)
        count += other->pe == wanted->pe && other->value == wanted->value &&
                 strcmp(other->name, wanted->name) == 0;
    return count;
}

static bool outcomes_equal(const struct outcome *a, const struct outcome *b)
{
    for (size_t i = 0; i < a->observations.count; i++)
        if (count_alike(a, &a->observations.items[i]) != count_alike(b, &a->observations.items[i]))
            return false;
    return a->observations.count == b->observations.count;
}

/* Adds each of `these` that is not among `those`. */
static bool all_among(const struct outcome *these, size_t count, const struct outcome *those,
                      size_t those_count, const char *label, struct text *why)
{
    bool all = true;
    for (const struct outcome *outcome = these; count-- > 0; outcome++) {
        size_t match = 0;
        while (match < those_count && !outcomes_equal(outcome, &those[match]))
            match++;
        if (match < those_count)
            continue;
        all = false;
        bool mid_line = why->length > 0 && why->bytes[why->length - 1] != '\n';
        text_format(why, "%s%s: %s", mid_line ? "; " : "", label,
                    outcome->observations.count > 0 ? "" : "nothing observed");
        for (size_t i = 0; i < outcome->observations.count; i++) {
            const struct observation *observation = &outcome->observations.items[i];
            text_format(why, "%s%d.%s == %" PRId64, i > 0 ? " and " : "", observation->pe,
                        observation->name, observation->value);
        }
    }
    return all;
}

bool scenario_compare_outcomes(const struct scenario *scenario, const struct explore_result *result,
                               struct text *why)
{
    bool none_extra =
        all_among(result->outcomes.items, result->outcomes.count, scenario->outcomes.items,
                  scenario->outcomes.count, "also possible", why);
    all_among(scenario->outcomes.items, scenario->outcomes.count, result->outcomes.items,
              result->outcomes.count, "never seen", why);
    return !none_extra;
}
