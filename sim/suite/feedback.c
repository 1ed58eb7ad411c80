#include "sim/suite/feedback.h"

#include "traces/support/embedded.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"
#include "viz/canvas/dot.h"
#include "viz/timeline/timeline.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_TEXT_BYTES = 20000,
    MOST_FINDINGS = 3,
    LINES_AROUND = 2,
    MOST_LINE_BYTES = 200,
    CALLS_BEFORE_FINDING = 30,
    MOST_EVENTS = 200
};

static void add_clipped(struct text *html, const char *string, size_t length, size_t most)
{
    struct text part = {0};
    text_add_bytes(&part, string, length > most ? utf8_cut(string, most) : length);
    text_add(&part, length > most ? " ..." : "");
    quote_xml(html, text_string(&part));
    text_free(&part);
}

static void add_block(struct text *html, const char *text)
{
    text_add(html, "<pre>");
    add_clipped(html, text, strlen(text), MOST_TEXT_BYTES);
    text_add(html, "</pre>\n");
}

static void add_heading(struct text *html, const char *heading)
{
    text_add(html, "<h2>");
    quote_xml(html, heading);
    text_add(html, "</h2>\n");
}

void feedback_add_text(struct text *html, const char *heading, const char *text)
{
    add_heading(html, heading);
    add_block(html, text);
}

/* ---- Expectations ---- */

static void add_item(struct text *html, const struct test_case *test,
                     const struct verdict_item *item)
{
    static const char *const words[] = {
        [STANDING_HELD] = "held", [STANDING_FAILED] = "failed", [STANDING_UNDECIDED] = "undecided"};
    uint64_t weight = item->expectation->weight, points = grade_points_of(test, item);
    text_format(html, "<tr><td class=\"%s\">%s</td><td><code>", words[item->standing],
                words[item->standing]);
    quote_xml(html, item->expectation->written);
    text_add(html, "</code>");
    if (item->why_not)
        add_block(html, item->why_not);
    else if (points < weight && test->status == STATUS_FAILED && test->verdict.findings == 0)
        text_add(html, "<br>It counts only beside right results.");
    text_format(html, "</td><td>%" PRIu64 " of %" PRIu64 "</td></tr>\n",
                item->standing == STANDING_HELD ? points : 0, weight);
}

void feedback_add_case(struct text *html, const struct test_case *test, const char *name)
{
    const struct verdict *verdict = &test->verdict;
    add_heading(html, name);
    if (test->status > STATUS_FAILED)
        add_block(html, text_string(&verdict->failures) + test->error_offset);
    if (verdict->findings > 0) {
        const char *first = text_string(&verdict->failures);
        text_add(html, "<p>This case earns nothing, since its run has a finding: <code>");
        add_clipped(html, first, strcspn(first, "\n"), MOST_TEXT_BYTES);
        text_add(html, "</code></p>\n");
    }
    text_add(html, "<table>\n");
    for (size_t i = 0; i < verdict->items.count; i++)
        add_item(html, test, &verdict->items.items[i]);
    text_add(html, "</table>\n");
}

/* ---- Findings ---- */

/* A driver's text may be secret. */
static void add_source(struct text *html, const struct job *job, site_t site)
{
    const struct source *source = job_source_of(job, site);
    int line = SITE_LINE(site);
    if (!line || source->is_driver)
        return;
    text_add(html, "<pre class=\"source\">");
    for (int number = line > LINES_AROUND ? line - LINES_AROUND : 1; number <= line + LINES_AROUND;
         number++) {
        const char *start = string_find_line(source->text, number);
        if (!*start)
            break;
        text_format(html, "%s%4d  ", number == line ? "<mark>" : "", number);
        add_clipped(html, start, strcspn(start, "\r\n"), MOST_LINE_BYTES);
        text_add(html, number == line ? "</mark>\n" : "\n");
    }
    text_add(html, "</pre>\n");
}

void feedback_add_findings(struct text *html, const struct job *job,
                           const struct run_result *result)
{
    size_t shown = 0;
    for (size_t i = 0; i < result->findings.count && shown < MOST_FINDINGS; i++) {
        const struct finding *finding = &result->findings.items[i];
        if (job_allows_finding(job, finding))
            continue;
        struct text heading = {0};
        text_format(&heading, "Finding: %s", finding_names[finding->kind]);
        if (SITE_LINE(finding->site))
            text_format(&heading, " at %s", path_name(job_place(job, finding->site).text));
        feedback_add_text(html, heading.bytes, finding->message);
        text_free(&heading);
        add_source(html, job, finding->site);
        if (finding->other_site != finding->site)
            add_source(html, job, finding->other_site);
        shown++;
    }
}

/* ---- The failing order, and its picture ---- */

void feedback_add_order(struct text *html, const char *account)
{
    add_heading(html, "The failing order");
    if (!account) {
        text_add(html, "<p>It is the usual one, which <code>pgasim run</code> takes.</p>\n");
        return;
    }
    text_add(html, "<pre class=\"source\">");
    add_clipped(html, account, strlen(account), MOST_TEXT_BYTES);
    text_add(html, "</pre>\n");
}

/* It starts some calls before the first finding, or with the run. */
static struct timeline *load_near_finding(struct trace *trace)
{
    int64_t seq = TRACE_INTEGER(trace,
                                "SELECT seq FROM ops WHERE seq <= (SELECT min(seq) FROM findings)"
                                " ORDER BY id DESC LIMIT 1 OFFSET ?",
                                CALLS_BEFORE_FINDING);
    return timeline_load(
        trace, &(struct view_options){.from_seq = seq > 0 ? seq : 0, .max_events = MOST_EVENTS});
}

void feedback_add_picture(struct text *html, struct trace *trace)
{
    struct text dot = {0}, svg = {0};
    struct problem problem = {0};
    struct timeline *timeline = load_near_finding(trace);
    if (!timeline)
        return;
    timeline_draw(timeline, &dot, NULL);
    timeline_free(timeline);
    add_heading(html, "The picture");
    const char *start =
        dot_render(&dot, PICTURE_SVG, &svg, &problem) ? strstr(text_string(&svg), "<svg") : NULL;
    if (start)
        text_format(html, "<figure>%s</figure>\n", start);
    else
        add_block(html, problem.message);
    text_free(&dot);
    text_free(&svg);
}

/* ---- The page ---- */

void feedback_write(struct text *html, const struct submission *submission,
                    const struct grade *grade)
{
    static const char *const meanings[] = {
        [GRADE_PASS] = "Everything that was expected holds.",
        [GRADE_INCONCLUSIVE] = "Nothing went wrong, but a search did not finish.",
        [GRADE_FAIL] = "Something that was expected does not hold.",
        [GRADE_ERROR] = "It could not be judged."};
    const struct grade_figures *figures = &grade->figures;
    const char *result = grade_result_names[figures->result];
    text_add(html,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>");
    quote_xml(html, submission->student);
    text_format(html, "</title>\n<style>\n%s</style>\n<h1>",
                embedded_find("viz/feedback.css")->text);
    quote_xml(html, submission->student);
    text_format(html, "</h1>\n<p class=\"result\"><b class=\"%s\">%s</b> %" PRIu64 " of %s", result,
                result, figures->score, format_count(figures->out_of, "point").text);
    if (figures->undecided > 0)
        text_format(html, ", with %" PRIu64 " undecided", figures->undecided);
    text_format(html, "</p>\n<p>%s", meanings[figures->result]);
    if (figures->has_run)
        text_format(html, " The first case took %s, and sent %s with %s.",
                    format_time(figures->time_ns).text,
                    format_count(figures->messages, "message").text,
                    format_size(figures->message_bytes).text);
    text_format(html, "</p>\n%s</html>\n", text_string(&grade->page));
}
