/* The formats, and the sections of a report that several of them have. */
#pragma once

#include "diagnostic.h"

/* A format is a file that defines one of these, and a row in formats.c. */
ReportWriter write_text, write_json, write_sarif, write_junit, write_gitlab, write_html;

/* What made the logged runs red (causes.c). They write nothing if the logs have no report. */
void causes_put_text(const Terminal *terminal, const Report *report);
void causes_put_html(FILE *out, const Report *report);

/* Which log used which rule (jobs.c). They write nothing if no log tells of any rule. */
void jobs_put_text(const Terminal *terminal, const Report *report);
void jobs_put_html(FILE *out, const Report *report);

/*
 * The questions, what failed the run, what is to do, and the totals (summary.c). `in_full` is the
 * set of Findings that stand above with their advice.
 */
void summary_put_text(const Terminal *terminal, const Report *report, FailOn fail_on,
                      GHashTable *in_full);

/* A finding as a CI system wants it, to annotate a line with (annotations.c). */
typedef struct {
    const Finding *finding;
    const char *path;        /* from the top of the git checkout that holds it */
    const char *fingerprint; /* stays the same when lines move */
    const char *text;        /* diagnostic_in_full() */
} Annotation;

/* The elements of a JSON array: one for each finding that is not accepted. */
void annotations_put(JsonList json, const Report *report,
                     json_t *(*to_json)(const Annotation *annotation, void *data), void *data);
