/* Writes what an audit came to, for people and for programs. Reports decide nothing. */
#pragma once

#include "audit/triage.h"

#include <stdio.h>

typedef struct {
    bool color;   /* text only */
    bool verbose; /* text only: every finding in full, accepted ones, and each rule's verdict */
    bool quiet;   /* text only: one line for each error or warning, and no summary */

    FailOn fail_on; /* for formats in which a finding passes or fails */
} ReportStyle;

enum {
    CAUSES_IN_FULL = 8 /* in the text, without --verbose: about a screen */
};

typedef void ReportWriter(const Report *report, const ReportStyle *style, FILE *out);

typedef struct {
    const char *id; /* as in --format */
    ReportWriter *write;
} Format;

/* Text comes first, and the last row has no id. */
extern const Format all_formats[];

/* Never in colour. A regular file is replaced whole or not at all. */
bool report_save(const Report *report, const Format *format, ReportStyle style, const char *path,
                 GError **error);

/* The path of FILE:LINE, which a column may follow; NULL for any other text. The caller frees. */
char *place_parse(const char *place, unsigned *line);

/* Rule *: those of `files` that stand there, one for each tool that reads it. The caller frees. */
GPtrArray *rules_at_place(const GPtrArray *files, const char *place);

/* --why: the rule, its verdict, all its evidence and every finding, accepted or not. */
void report_write_why(const Report *report, const Result *result, const ReportStyle *style,
                      FILE *out);

/* Why --fix changes the rule, in one line. The caller frees. */
char *change_reason(const Result *result);

/* --explain: the check's entry in the catalogue. */
void report_write_check(const Check *check, const ReportStyle *style, FILE *out);

/*
 * Users' text as one line that is safe to show: control bytes, invalid UTF-8 and characters that
 * reorder or hide text are spelt out, as \x1b or \u202e. The caller frees.
 */
char *printable(const char *text);

/* Writes "suppaudit: " and a printable line to standard error. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
