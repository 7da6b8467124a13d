/* Decides which findings are news: by a project's levels, its waivers and its baseline. */
#pragma once

#include "audit/audit.h"

/* CHECK=LEVEL, where the level may also be "off". */
typedef struct {
    const Check *check;
    Level level;
    bool is_off;
} LevelSetting;

bool level_setting_parse(const char *text, LevelSetting *setting, GError **error);

typedef struct Baseline Baseline;

/* Fails if the file is damaged or of a newer schema. */
Baseline *baseline_load(const char *path, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/*
 * Writes the findings that no waiver covers, and marks them as accepted. Of the baseline that is
 * there, entries for files outside this audit stay. A file that is no baseline is not replaced.
 */
bool baseline_write(const char *path, Report *report, GError **error);

/* Moves to `scope->disowned` those that no rule is for. `replies` holds Reply, or is NULL. */
void retire_needed_libraries(Scope *scope, GArray *replies);

/* What a user has accepted: by waivers in the rule files, and by a baseline. */
typedef struct Accepted Accepted;

/* Adds that to the facts of a report, before it is judged. `baseline` may be NULL. */
Accepted *accepted_gather(Report *report, const Baseline *baseline);
void accepted_free(Accepted *accepted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accepted, accepted_free)

/* `levels` is a NULL-terminated list of valid settings, or NULL. */
CheckSet checks_turned_off(char *const *levels);

/* Once it is judged: reports what was accepted and covers nothing, and sets the levels. */
void triage(Report *report, const Accepted *accepted, char *const *levels);

/* ---- Questions. The caller frees each container. ---- */

/* The rules that raise one question. */
typedef struct {
    Question question;     /* as the one that tells the most raises it; its strings are borrowed */
    const Result *example; /* that one */
    GPtrArray *results;    /* const Result *, by file and line */
} AskedQuestion;

/* AskedQuestion *, the largest first. */
GPtrArray *list_questions(const Report *report);

/* From each Result that raises one to its AskedQuestion, or to the first of several. */
GHashTable *questions_by_result(const GPtrArray *questions);

/* MissingLibrary *: each once, though several objects may need it. */
GPtrArray *list_missing(const Scope *scope, bool with_retired);

/* --fail-on */
typedef struct {
    Level level;
    bool never;
} FailOn;

/* Is it at or above that level, and neither waived nor in the baseline? */
bool finding_fails(const Finding *finding, FailOn fail_on);
bool report_fails(const Report *report, FailOn fail_on);
