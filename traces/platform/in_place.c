#include "traces/platform/isolate.h"

struct kept_report {
    struct reporter reporter;
    struct text text;
};

static void keep(struct reporter *reporter, const struct text *text)
{
    struct text *kept = &((struct kept_report *)reporter)->text;
    text_clear(kept);
    text_add_bytes(kept, text_string(text), text->length);
}

void isolate_in_place(const struct isolation *isolation)
{
    bool goes_on = true;
    for (size_t task = 0; goes_on && task < isolation->task_count; task++) {
        struct kept_report kept = {.reporter = {keep}};
        isolation->work(isolation->context, task, &kept.reporter);
        goes_on = !*isolation->interrupt &&
                  isolation->conclude(isolation->context, task, ISOLATED_RETURNED, &kept.text);
        text_free(&kept.text);
    }
}
