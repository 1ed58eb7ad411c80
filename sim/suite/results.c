#include "sim/suite/results.h"

#include "traces/support/quote.h"

#include <string.h>

void test_case_add_name(struct text *text, const struct test_case *test)
{
    text_add(text, test->path);
    if (test->variant)
        text_format(text, " [%s]", test->variant);
}

void results_add_tap(struct text *tap, const struct test_case *test, size_t number)
{
    struct text name = {0};
    test_case_add_name(&name, test);
    text_format(tap, "%sok %zu - ", test->status == STATUS_OK ? "" : "not ", number);
    /* In a name, "# TODO" would excuse a failure and a newline could forge a result. */
    for (const char *next = text_string(&name); *next; next++)
        text_format(tap, "%s%c", strchr("#\\", *next) ? "\\" : "", *next == '\n' ? ' ' : *next);
    text_add(tap, "\n");
    text_add_indented(tap, "# ", text_string(&test->verdict.failures));
    text_free(&name);
}

static void add_first_failure(struct text *text, const struct test_case *test)
{
    const char *failures = text_string(&test->verdict.failures);
    text_add_bytes(text, failures, strcspn(failures, "\n"));
}

static void add_junit_case(struct text *xml, const struct test_case *test)
{
    struct text name = {0}, first = {0};
    test_case_add_name(&name, test);
    add_first_failure(&first, test);
    text_add(xml, "    <testcase classname=\"pgasim\" name=\"");
    quote_xml(xml, text_string(&name));
    if (test->status == STATUS_OK) {
        text_add(xml, "\"/>\n");
    } else {
        const char *element = test->status == STATUS_FAILED ? "failure" : "error";
        text_format(xml, "\">\n      <%s message=\"", element);
        quote_xml(xml, text_string(&first));
        text_add(xml, "\">");
        quote_xml(xml, text_string(&test->verdict.failures));
        text_format(xml, "</%s>\n    </testcase>\n", element);
    }
    text_free(&name);
    text_free(&first);
}

void results_add_junit(struct text *xml, const struct test_case *tests, size_t count)
{
    size_t failures = 0, errors = 0;
    for (size_t i = 0; i < count; i++) {
        failures += tests[i].status == STATUS_FAILED;
        errors += tests[i].status > STATUS_FAILED;
    }
    text_format(xml,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"pgasim\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                count, failures, errors);
    for (size_t i = 0; i < count; i++)
        add_junit_case(xml, &tests[i]);
    text_add(xml, "  </testsuite>\n</testsuites>\n");
}

/* Students name their own files, and a spreadsheet would run a name that starts with "=". */
static void add_spreadsheet_field(struct text *csv, const char *string)
{
    struct text field = {0};
    text_add(&field, *string && strchr("=+-@", *string) ? "./" : "");
    text_add_printable(&field, string);
    quote_csv(csv, text_string(&field));
    text_free(&field);
}

bool results_add_grade(struct text *csv, const struct test_case *tests, size_t count)
{
    static const char *const words[] = {"pass", "fail", "error", "error"};
    enum status worst = STATUS_OK;
    size_t held = 0, failed = 0;
    struct text reason = {0};
    for (size_t i = 0; i < count; i++) {
        held += tests[i].verdict.held;
        failed += tests[i].verdict.failed;
        if (tests[i].status <= worst)
            continue;
        worst = tests[i].status;
        text_clear(&reason);
        add_first_failure(&reason, &tests[i]);
    }
    add_spreadsheet_field(csv, tests[0].path);
    text_format(csv, ",%s,%zu,%zu,", words[worst], held, failed);
    add_spreadsheet_field(csv, text_string(&reason));
    text_add(csv, "\n");
    text_free(&reason);
    return worst == STATUS_OK;
}
