/* Decides which findings are news: by a project's levels, its waivers and its baseline. */
#pragma once

#include "audit/findings.h"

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

/*
 * Applies waivers, then the baseline, then levels. `levels` is a NULL-terminated list of valid
 * settings; it and `baseline` may be NULL.
 */
void triage(Report *report, const Baseline *baseline, char *const *levels);

/* --fail-on */
typedef struct {
    Level level;
    bool never;
} FailOn;

/* Is it at or above that level, and neither waived nor in the baseline? */
bool finding_fails(const Finding *finding, FailOn fail_on);
bool report_fails(const Report *report, FailOn fail_on);
