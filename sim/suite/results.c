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

void results_add_junit_case(struct text *xml, const struct test_case *test)
{
    struct text name = {0};
    test_case_add_name(&name, test);
    const char *failures = text_string(&test->verdict.failures);
    char *first = string_format("%.*s", (int)strcspn(failures, "\n"), failures);
    text_add(xml, "    <testcase classname=\"pgasim\" name=\"");
    quote_xml(xml, text_string(&name));
    if (test->status == STATUS_OK) {
        text_add(xml, "\"/>\n");
    } else {
        const char *element = test->status == STATUS_FAILED ? "failure" : "error";
        text_format(xml, "\">\n      <%s message=\"", element);
        quote_xml(xml, first);
        text_add(xml, "\">");
        quote_xml(xml, failures);
        text_format(xml, "</%s>\n    </testcase>\n", element);
    }
    text_free(&name);
    free(first);
}

/* Users' text is quoted, so each "<" starts an element. */
void results_add_junit(struct text *xml, const char *cases)
{
    text_format(xml,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"pgasim\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n"
                "%s  </testsuite>\n</testsuites>\n",
                string_count(cases, "<testcase"), string_count(cases, "<failure"),
                string_count(cases, "<error"), cases);
}
