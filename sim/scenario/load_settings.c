/* The final settings: what was given, what follows from that, and whether it all fits together. */
#include "sim/scenario/loader.h"

#include "model/arithmetic.h"
#include "model/mkey/protocol.h"
#include "model/transport.h"
#include "sim/plugin/plugin.h"
#include "sim/scenario/assignments.h"

#include <string.h>

enum {
    TIMEOUT_IN_MESSAGES = 20,
    STEPS_PER_PE = 2000,
    STEPS_WITH_COSTS = 3 /* a step may be followed by one for computing, and one for sending */
};

const struct given *loader_given(const struct loader *loader, const char *name, int pe)
{
    for (size_t i = loader->givens.count; i-- > 0;) {
        const struct given *given = &loader->givens.items[i];
        if (given->assignment.pe == pe && strcmp(given->assignment.setting->name, name) == 0)
            return given;
    }
    return NULL;
}

bool loader_blame(const struct loader *loader, const struct given *given, const char *format, ...)
{
    struct text why = {0};
    WITH_ARGUMENTS(format, text_vformat(&why, format, arguments));
    if (given && given->span)
        script_error(loader->rules, *given->span, loader->problem, "%s", why.bytes);
    else
        problem_set(loader->problem, STATUS_BAD_INPUT, "%s", why.bytes);
    text_free(&why);
    return false;
}

static char *trim(char *string)
{
    size_t length = strlen(string);
    while (length > 0 && strchr(" \t\r\n", string[length - 1]))
        string[--length] = '\0';
    return string + strspn(string, " \t");
}

static bool add_override(struct loader *loader, const char *override)
{
    size_t size_bytes = strlen(override) + 1;
    char *value = memcpy(script_alloc(loader->script, size_bytes), override, size_bytes);
    char *key = strsep(&value, "=");
    if (!value)
        return loader_blame(loader, NULL,
                            "a setting is written KEY=VALUE, as in latency=2us; not '%.60s'",
                            override);
    struct assignment assignment;
    struct text why = {0};
    bool parsed = assignment_parse_key(&assignment, trim(key), &why) &&
                  assignment_read_value(&assignment, trim(value), "", &why);
    if (parsed)
        *ARRAY_PUSH(loader->givens) = (struct given){assignment, NULL, false};
    else
        loader_blame(loader, NULL, "in '%.60s': %s", override, text_string(&why));
    text_free(&why);
    return parsed;
}

/* A file's line for one protocol means nothing to another, but a --set must have an effect. */
static bool assign_added(struct loader *loader, const struct given *given)
{
    const char *name = given->assignment.setting->name;
    struct assignment own = {setting_find_in(loader->settings->added, name, strlen(name)),
                             .pe = NONE};
    if (!own.setting)
        return given->span || loader_blame(loader, given, "protocol %s has no setting '%s'",
                                           loader->settings->config.protocol->name, name);
    struct text why = {0};
    bool fits = assignment_parse_value(&own, given->assignment.text, &why) ||
                loader_blame(loader, given, "%s", text_string(&why));
    settings_assign(loader->settings, &own);
    text_free(&why);
    return fits;
}

static bool load_added_settings(struct loader *loader)
{
    struct settings *settings = loader->settings;
    settings->added = plugin_settings(settings->config.protocol);
    for (const struct setting *setting = settings->added; setting && setting->name; setting++)
        settings_assign(settings, &(struct assignment){setting, NONE, .number = setting->initial});
    FOR_EACH (const struct given, given, loader->givens) {
        const char *name = given->assignment.setting->name;
        if (!setting_find_in(settings_table, name, strlen(name)) && !assign_added(loader, given))
            return false;
    }
    return true;
}

bool load_settings(struct loader *loader, struct string_list overrides)
{
    loader->written_pes = loader->settings->config.pes;
    for (size_t layer = 0; layer < loader->layer_count; layer++) {
        const struct section *section = loader->layers[layer];
        FOR_EACH (const struct setting_line, line, section->settings)
            *ARRAY_PUSH(loader->givens) = (struct given){line->assignment, &line->span, false};
        if (layer == 0 && loader_given(loader, "pes", NONE))
            loader->written_pes = (int)loader_given(loader, "pes", NONE)->assignment.number;
        loader->scenario->job.allowed |= section->allowed;
    }
    for (size_t i = 0; i < overrides.count; i++)
        if (!add_override(loader, overrides.items[i]))
            return false;
    if (!load_machine(loader))
        return false;
    for (size_t i = 0; i < loader->givens.count; i++)
        if (loader->givens.items[i].assignment.pe == NONE)
            settings_assign(loader->settings, &loader->givens.items[i].assignment);
    if (!loader->settings->machine)
        loader->settings->machine = alloc_string("ideal");
    return load_added_settings(loader);
}

static bool settle_nodes(struct loader *loader)
{
    struct config *config = &loader->settings->config;
    const struct given *nodes = loader_given(loader, "nodes", NONE);
    int per_node = config->transport->one_node ? config->pes : loader->settings->pes_per_node;
    if (!nodes)
        config->nodes = (config->pes + per_node - 1) / per_node;
    else if (nodes->by_machine && config->nodes > config->pes)
        config->nodes = config->pes;
    loader->settings->topology.nodes = config->nodes;
    loader->settings->pes_per_node = (config->pes + config->nodes - 1) / config->nodes;
    if (config->nodes > config->pes)
        return loader_blame(
            loader, nodes,
            "%d nodes are more than the %d PEs can fill: the limit is one node per PE",
            config->nodes, config->pes);
    if (config->nodes > 1 && config->transport->one_node)
        return loader_blame(loader, nodes,
                            "transport %s works within one node, not across %d; set nodes to 1",
                            config->transport->name, config->nodes);
    return true;
}

static bool check_segment_count(struct loader *loader, const struct memory_plan *plan, int pe)
{
    bool has_device = plan->device_bytes > 0;
    long long count = 1LL + has_device + plan->static_count;
    int limit = loader->settings->config.max_segments;
    return count <= limit || loader_blame(loader, loader_given(loader, "static-segments", pe),
                                          "the heap%s and %d static segments make %lld segments, "
                                          "but the limit is %d segments; "
                                          "max-segments raises it, up to %d",
                                          has_device ? ", the device segment" : "",
                                          plan->static_count, count, limit, MAX_SEGMENTS);
}

static bool settle_plans(struct loader *loader)
{
    struct settings *settings = loader->settings;
    FOR_EACH (const struct given, given, loader->givens) {
        if (given->assignment.pe >= settings->config.pes)
            return loader_blame(loader, given, "%s is given for PE %d, but the last PE is %d",
                                given->assignment.setting->name, given->assignment.pe,
                                settings->config.pes - 1);
        if (given->assignment.pe != NONE)
            settings_assign(settings, &given->assignment);
    }
    bool fits = check_segment_count(loader, &settings->plan, NONE);
    for (size_t i = 0; fits && i < settings->pe_plans.count; i++)
        fits = check_segment_count(loader, &settings->pe_plans.items[i].plan,
                                   settings->pe_plans.items[i].pe);
    return fits;
}

/* A variant's link replaces one of the top level, which are the first `inherited`. */
static bool add_link(struct loader *loader, const struct link_line *line, size_t inherited)
{
    struct settings *settings = loader->settings;
    struct link link = {.latency_ns = line->latency_ns};
    if (!loader_evaluate_pe(loader, loader->rules, &line->from, &link.from) ||
        !loader_evaluate_pe(loader, loader->rules, &line->to, &link.to))
        return false;
    size_t i = 0;
    while (i < settings->links.count &&
           (settings->links.items[i].from != link.from || settings->links.items[i].to != link.to))
        i++;
    if (i == settings->links.count)
        *ARRAY_PUSH(settings->links) = link;
    else if (i < inherited)
        settings->links.items[i] = link;
    else
        return script_error(loader->rules, line->span, loader->problem,
                            "the link from PE %d to PE %d is set twice; remove one", link.from,
                            link.to);
    return true;
}

static bool add_fault(struct loader *loader, const struct fault_line *line)
{
    struct fault fault = line->fault;
    if ((line->from.length > 0 &&
         !loader_evaluate_pe(loader, loader->rules, &line->from, &fault.from)) ||
        (line->to.length > 0 && !loader_evaluate_pe(loader, loader->rules, &line->to, &fault.to)) ||
        (line->pe.length > 0 && !loader_evaluate_pe(loader, loader->rules, &line->pe, &fault.pe)))
        return false;
    *ARRAY_PUSH(loader->settings->faults) = fault;
    return true;
}

static bool add_network(struct loader *loader, const struct section *section)
{
    size_t inherited = loader->settings->links.count;
    for (size_t i = 0; i < section->links.count; i++)
        if (!add_link(loader, &section->links.items[i], inherited))
            return false;
    for (size_t i = 0; i < section->faults.count; i++)
        if (!add_fault(loader, &section->faults.items[i]))
            return false;
    return true;
}

static void derive_limits(const struct loader *loader, struct settings *settings)
{
    struct config *config = &settings->config;
    uint64_t slowest_ns = larger(settings->latency_ns, settings->node_latency_ns);
    for (size_t i = 0; i < settings->links.count; i++)
        slowest_ns = larger(slowest_ns, settings->links.items[i].latency_ns);
    slowest_ns += settings->jitter_ns + settings->overhead_ns + settings->costs.send_overhead_ns +
                  settings->costs.gap_ns;
    if (!loader_given(loader, "key-timeout", NONE))
        config->key_timeout_ns = larger(config->key_timeout_ns, TIMEOUT_IN_MESSAGES * slowest_ns);
    if (loader_given(loader, "max-steps", NONE))
        return;
    settings->max_steps += (uint64_t)STEPS_PER_PE * (uint64_t)config->pes;
    if (settings_have_costs(settings))
        settings->max_steps *= STEPS_WITH_COSTS;
}

static bool is_by_machine(const struct loader *loader, const char *name)
{
    const struct given *given = loader_given(loader, name, NONE);
    return given && given->by_machine;
}

/* Times order a search's choices, and so its tokens. A machine must leave those as they are. */
static void add_untimed(const struct loader *loader)
{
    struct settings *untimed = alloc_zeroed(1, sizeof *untimed);
    *untimed = *loader->settings;
    for (const struct setting *setting = settings_table; setting->name; setting++)
        if (setting_affects_time(setting) && is_by_machine(loader, setting->name))
            settings_assign(untimed,
                            &(struct assignment){setting, NONE, .number = setting->initial});
    untimed->costs = (struct costs){0};
    untimed->topology = (struct topology){0};
    const char *sharing = loader_given(loader, "nodes", NONE) ? "nodes" : "pes-per-node";
    if (is_by_machine(loader, sharing) && !untimed->config.transport->one_node)
        untimed->node_latency_ns = untimed->latency_ns;
    derive_limits(loader, untimed);
    loader->settings->untimed = untimed;
}

bool load_finish_settings(struct loader *loader)
{
    if (!settle_nodes(loader) || !settle_plans(loader))
        return false;
    for (size_t layer = 0; layer < loader->layer_count; layer++)
        if (!add_network(loader, loader->layers[layer]))
            return false;
    if (loader_given(loader, "machine", NONE) || settings_have_costs(loader->settings))
        add_untimed(loader);
    derive_limits(loader, loader->settings);
    struct config *config = &loader->settings->config;
    config->has_releases = loader->script->has_releases;
    config->keys_can_go =
        config->has_releases || config->key_cache_entries > 0 || config->protocol->used;
    return true;
}
