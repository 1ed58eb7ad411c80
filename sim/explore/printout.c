#include "sim/explore/printout.h"

#include "model/table.h"
#include "sim/check/words.h"

#include <stdlib.h>
#include <string.h>

struct thread_lines {
    uint64_t key; /* its PE, and then its number */
    struct text lines;
    uint64_t digest;
};

uint64_t digest_of_string(uint64_t digest, const char *string)
{
    do
        digest = mix_bits(digest + (unsigned char)*string + 1);
    while (*string++);
    return digest;
}

void printouts_add(struct printouts *printouts, struct printout printout)
{
    size_t at = 0;
    for (; at < printouts->kept.count; at++) {
        const struct printout *known = &printouts->kept.items[at];
        int order = strcmp(known->lines, printout.lines);
        if (order == 0 && known->digest == printout.digest)
            return;
        if (order > 0 || (order == 0 && known->digest > printout.digest))
            break;
    }
    printout.lines = alloc_string(printout.lines);
    ARRAY_INSERT(printouts->kept, at, printout);
    if (printouts->kept.count > MOST_PRINTOUTS) {
        free(printouts->kept.items[--printouts->kept.count].lines);
        printouts->has_more = true;
    }
}

void printouts_free(struct printouts *printouts)
{
    for (size_t i = 0; i < printouts->kept.count; i++)
        free(printouts->kept.items[i].lines);
    free(printouts->kept.items);
    *printouts = (struct printouts){0};
}

/* ---- One run ---- */

static struct thread_lines *lines_of(struct printer *printer, uint64_t key)
{
    size_t at = printer->threads.count;
    while (at > 0 && printer->threads.items[at - 1].key >= key)
        at--;
    if (at == printer->threads.count || printer->threads.items[at].key != key)
        ARRAY_INSERT(printer->threads, at, (struct thread_lines){.key = key});
    return &printer->threads.items[at];
}

static void hear(void *context, const struct event *event)
{
    struct thread_lines *thread =
        lines_of(context, (uint64_t)event->pe << 32 | (uint32_t)event->thread);
    thread->digest = digest_of_string(thread->digest + thread->key, event->text);
    if (thread->lines.length > MOST_PRINTOUT_BYTES)
        return;
    words_thread(&thread->lines, event->pe, event->thread);
    text_format(&thread->lines, ": %s\n", event->text);
}

struct listener printer_listener(struct printer *printer)
{
    return (struct listener){hear, printer, EVENT_BIT(EVENT_OUTPUT)};
}

void printer_add_to(const struct printer *printer, struct printouts *printouts)
{
    struct text lines = {0};
    uint64_t digest = 0;
    for (size_t i = 0; i < printer->threads.count; i++) {
        digest += printer->threads.items[i].digest;
        if (lines.length <= MOST_PRINTOUT_BYTES)
            text_add(&lines, text_string(&printer->threads.items[i].lines));
    }
    bool is_cut = lines.length > MOST_PRINTOUT_BYTES;
    if (is_cut) {
        lines.bytes[MOST_PRINTOUT_BYTES] = '\0';
        char *last = strrchr(lines.bytes, '\n');
        *(last ? last + 1 : lines.bytes) = '\0';
    }
    printouts_add(printouts, (struct printout){(char *)text_string(&lines), is_cut ? digest : 0});
    text_free(&lines);
}

void printer_clear(struct printer *printer)
{
    for (size_t i = 0; i < printer->threads.count; i++)
        text_free(&printer->threads.items[i].lines);
    free(printer->threads.items);
    *printer = (struct printer){0};
}
