/* The profile, small enough to lie above the player's panels. viz/player/overview.js draws it. */
#include "viz/player/tables.h"

#include "viz/profile/usage.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_ROWS = 16,
    SLICES = 400,
    LETTERS_PER_SLICE = 10
};

/* Each letter is a tenth of the row's height: what is done there, or a space for nothing. */
static void add_slice(struct text *json, const struct time_spent *slice, double full_ns)
{
    double whole_ns = fmax(time_spent_sum(slice), full_ns), below_ns = 0;
    int count = 0;
    for (int pursuit = 0; pursuit < PURSUIT_COUNT; pursuit++) {
        below_ns += slice->ns[pursuit];
        for (; count < LETTERS_PER_SLICE && (count + 0.5) * whole_ns < below_ns * LETTERS_PER_SLICE;
             count++)
            text_add_bytes(json, &pursuit_looks[pursuit].letter, 1);
    }
    text_format(json, "%*s", LETTERS_PER_SLICE - count, "");
}

void player_add_overview(struct text *json, const struct selection *selection)
{
    struct usage usage = usage_read(selection, MAX_ROWS, SLICES);
    text_format(json, "{\"from_ns\":%" PRId64 ",\"span_ns\":%" PRId64 ",\"slices\":%d,",
                usage.from_ns, usage.span_ns, SLICES);
    text_add(json, "\"pursuits\":[");
    for (int i = 0; i < PURSUIT_COUNT; i++)
        text_format(json, "%s{\"letter\":\"%c\",\"colour\":\"%s\",\"meaning\":\"%s\",\"ns\":%.0f}",
                    i ? "," : "", pursuit_looks[i].letter, pursuit_looks[i].colour,
                    pursuit_looks[i].meaning, usage.all.total.ns[i]);
    text_add(json, "],\"rows\":[");
    for (size_t i = 0; i < usage.row_count; i++) {
        const struct usage_row *row = &usage.rows[i];
        text_format(json, "%s\n{\"first\":%d,\"last\":%d,\"letters\":\"", i ? "," : "",
                    row->first_pe, row->last_pe);
        for (size_t k = 0; k < SLICES; k++)
            add_slice(json, &row->slices[k],
                      (double)usage.span_ns / SLICES * (double)row->pe_count);
        text_add(json, "\"}");
    }
    text_add(json, "]}");
    usage_free(&usage);
}
