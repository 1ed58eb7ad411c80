/* A student's page: one HTML file that needs no other, and has no script. */
#ifndef SIM_SUITE_FEEDBACK_H
#define SIM_SUITE_FEEDBACK_H

#include "sim/suite/grade.h"

/* Each of these adds a section. */
void feedback_add_text(struct text *html, const char *heading, const char *text);
void feedback_add_case(struct text *html, const struct test_case *test, const char *name);
/* As sim/explore/account.h tells it; NULL for the usual order. */
void feedback_add_order(struct text *html, const char *account);
/* The findings of a run that are not allowed, each with its lines of source. */
void feedback_add_findings(struct text *html, const struct job *job,
                           const struct run_result *result);
/* The run's timeline, as far as it bears on its first finding. Without Graphviz, says so. */
void feedback_add_picture(struct text *html, struct trace *trace);

/* The whole page, around the grade's sections. */
void feedback_write(struct text *html, const struct submission *submission,
                    const struct grade *grade);

#endif
