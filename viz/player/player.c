/* Fills the slots of player.html with styles, scripts, and the run's tables and pictures. */
#include "model/arithmetic.h"
#include "traces/imported.h"
#include "traces/support/embedded.h"
#include "traces/support/quote.h"
#include "viz/canvas/dot.h"
#include "viz/names.h"
#include "viz/player/tables.h"
#include "viz/timeline/parts.h"
#include "viz/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ROWS = 20000,           /* of each table: about that many messages */
    MAX_EVENTS = 16 * MAX_ROWS, /* more than the rows of all tables make */
    /* The page holds one part of the timeline at a time, so that a long run stays quick. */
    EVENTS_PER_PART = 500
};

/* Each module comes after those that it imports. */
static const char *const modules[] = {
    "viz/player/dom.js",      "viz/player/unpack.js",   "viz/player/run.js",
    "viz/player/threads.js",  "viz/player/sketch.js",   "viz/player/timeline.js",
    "viz/player/syntax.js",   "viz/player/source.js",   "viz/player/caches.js",
    "viz/player/types.js",    "viz/player/memory.js",   "viz/player/pes.js",
    "viz/player/states.js",   "viz/player/bytes.js",    "viz/player/narration.js",
    "viz/player/overview.js", "viz/player/playhead.js", "viz/player/layout.js",
    "viz/player/find.js",     "viz/player/main.js"};

/* The modules become one, which so needs no imports. Each import is one line. */
static void add_script(struct text *html)
{
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        for (const char *line = embedded_find(modules[i])->text; *line;) {
            size_t length = strcspn(line, "\n");
            length += line[length] == '\n';
            if (!string_starts_with(line, "import "))
                text_add_bytes(html, line, length);
            line += length;
        }
    }
}

struct packed_parts {
    struct text *json;
    struct packer *packer;
};

static void add_timeline_part(void *context, const struct timeline *part, int64_t from_seq)
{
    const struct packed_parts *parts = context;
    struct text lines = {0};
    timeline_anchors anchors = {0};
    timeline_draw(part, &lines, &anchors);
    FOR_EACH (const struct timeline_anchor, anchor, anchors)
        text_format(&lines, "[\"anchor\",%" PRId64 ",%d]\n", anchor->seq, (int)anchor->y);
    text_format(parts->json, "%s{\"seq\":%" PRId64 ",\"sketch\":", from_seq ? ",\n" : "", from_seq);
    packer_add(parts->packer, parts->json, &lines);
    text_add(parts->json, "}");
    free(anchors.items);
    text_free(&lines);
}

static void add_timeline(struct packed_parts parts, const struct narration *narration,
                         struct view_options options)
{
    const struct chronicle *chronicle = &narration->chronicle;
    options.bare = true;
    options.max_events = MAX_EVENTS;
    options.from_seq = 0;
    /* It ends where the sentences do. */
    bool is_cut = chronicle->last_seq != INT64_MAX && !trace_is_imported(chronicle->trace);
    for (size_t i = 0; is_cut && i < narration->steps.count; i++) {
        if (narration->steps.items[i].seq <= chronicle->last_seq) {
            options.to_ns = narration->steps.items[i].time_ns;
            options.has_to = true;
        }
    }
    struct timeline *timeline = timeline_load(chronicle->trace, &options);
    if (timeline)
        timeline_visit_parts(timeline, EVENTS_PER_PART, add_timeline_part, &parts);
    timeline_free(timeline);
}

/* Whether keys come or go in the part of the run that is told. A context only binds one again. */
static bool has_key_traffic(const struct selection *selection)
{
    return TRACE_INTEGER(
               selection->trace,
               "SELECT 1 FROM keys WHERE event != 'bind' AND NOT EXISTS (SELECT 1 FROM ops"
               " WHERE ops.id = op AND (kind = 'init' AND ?1 OR kind = 'finalize' AND ?2))",
               selection->folds_start, selection->folds_end) == 1;
}

/* All machines are in one picture, which is the page's only need for Graphviz. */
static void add_state_diagram(struct text *json, struct trace *trace)
{
    struct text dot = {0}, svg = {0};
    states_draw(trace, &(struct view_options){.bare = true}, &dot);
    if (trace->problem->status == STATUS_OK)
        dot_render(&dot, PICTURE_SVG, &svg, trace->problem);
    quote_json(json, strstr(text_string(&svg), "<svg"));
    text_free(&dot);
    text_free(&svg);
}

static void add_facts(struct text *json, const struct narration *narration)
{
    struct trace *trace = narration->chronicle.trace;
    text_add(json, "\"settings\":");
    quote_json(json, name_settings(trace));
    text_format(json, ",\"has_times\":%s,\"cut_seq\":%" PRId64 ",\n",
                trace_is_imported(trace) ? "false" : "true",
                narration->chronicle.last_seq == INT64_MAX ? 0 : narration->chronicle.last_seq);
}

static void add_run(struct text *json, const struct narration *narration,
                    const struct view_options *options)
{
    const struct selection *selection = &narration->scope.selection;
    struct packer packer = {0};
    text_add(json, "{");
    add_facts(json, narration);
    player_add_tables(json, &packer, narration);
    text_add(json, "\"timeline\":[");
    add_timeline((struct packed_parts){json, &packer}, narration, *options);
    text_add(json, "],\n\"overview\":");
    player_add_overview(json, selection);
    if (has_key_traffic(selection)) {
        text_add(json, ",\n\"diagram\":");
        add_state_diagram(json, selection->trace);
    }
    text_add(json, ",\n\"packing\":");
    packer_finish(&packer, json);
    text_add(json, "}");
}

static void fill_slot(struct text *html, const char *slot, const struct narration *narration,
                      const struct view_options *options)
{
    struct trace *trace = narration->chronicle.trace;
    if (strcmp(slot, "title") == 0) {
        quote_xml(html, name_run(trace));
    } else if (strcmp(slot, "style") == 0) {
        text_add(html, embedded_find("viz/player/player.css")->text);
        text_add(html, embedded_find("viz/player/panels.css")->text);
        text_add(html, embedded_find("viz/player/narrow.css")->text);
    } else if (strcmp(slot, "run") == 0) {
        add_run(html, narration, options);
    } else {
        add_script(html);
    }
}

void player_write(struct trace *trace, const struct view_options *options, struct text *html)
{
    struct view_options whole = *options;
    whole.op = 0;
    struct narration narration;
    if (narration_load(&narration, trace, &whole, MAX_ROWS)) {
        narration_tell(&narration, NULL, NULL);
        /* A slot is a word between two @@. So the pieces are page, slot, page, slot, ..., page. */
        char *page = alloc_string(embedded_find("viz/player/player.html")->text);
        bool is_slot = false;
        for (char *piece = page, *end; piece; piece = end ? end + 2 : NULL, is_slot = !is_slot) {
            if ((end = strstr(piece, "@@")))
                *end = '\0';
            if (is_slot)
                fill_slot(html, piece, &narration, &whole);
            else
                text_add(html, piece);
        }
        free(page);
    }
    narration_free(&narration);
}
