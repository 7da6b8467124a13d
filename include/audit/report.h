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

/* A format is a file that defines `format_NAME`, and a row in formats.c. */
typedef struct {
    const char *id; /* as in --format */
    void (*write)(const Report *report, const ReportStyle *style, FILE *out);
} Format;

/* NULL-terminated; text comes first. */
extern const Format *const all_formats[];

/* NULL if there is none, with an error that lists those that there are. */
const Format *format_find(const char *id, GError **error);

/* One --output. */
typedef struct {
    const Format *format;
    const char *path; /* points into the argument */
} ReportOutput;

/* Reads FORMAT:PATH. Call it before the scan: it also fails if PATH plainly cannot be written. */
bool report_output_parse(const char *argument, ReportOutput *output, GError **error);

/* Never in colour. A regular file is replaced whole or not at all. */
bool report_output_write(const Report *report, const ReportOutput *output, const ReportStyle *style,
                         GError **error);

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

/* A line that counts objects or files. It appears only on a terminal, once a scan has taken a
 * second. */
typedef struct ProgressLine ProgressLine;

ProgressLine *progress_line_new(FILE *terminal);

/* Each is a Progress (resolve.h), whose data is the line. */
void progress_line_update(unsigned done, unsigned total, void *data);
void progress_line_count_sources(unsigned done, unsigned total, void *data);
void progress_line_count_commits(unsigned done, unsigned total, void *data);

/* Call this before writing a report. */
void progress_line_erase(ProgressLine *line);

void progress_line_free(ProgressLine *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProgressLine, progress_line_free)
