#include "triage_private.h"

#include <string.h>

bool level_setting_parse(const char *text, LevelSetting *setting, GError **error)
{
    size_t length = strcspn(text, "=:");
    g_autofree char *id = g_strstrip(g_strndup(text, length));
    g_autofree char *level =
        g_strstrip(g_ascii_strdown(text + length + (text[length] != '\0'), -1));
    *setting = (LevelSetting){check_find(id), LEVEL_NOTE, strcmp(level, "off") == 0};
    while (setting->level < LEVEL_ERROR && strcmp(level, level_id(setting->level)) != 0)
        setting->level++;
    if (setting->check && (setting->is_off || strcmp(level, level_id(setting->level)) == 0))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                setting->check ? "'%s' is not one of error, warning, note, off"
                               : "'%s' is not a check",
                setting->check ? level : id);
    return false;
}

static bool has_name_in_sources(const Facts *facts)
{
    for (unsigned i = 0; i < facts->rule->depth; i++)
        if (source_has_it(facts->frames[i].source))
            return true;
    return false;
}

bool check_was_possible(const Report *report, const Check *check, const Result *result)
{
    /* Where other evidence has overruled the check, it may have found something. */
    if (result && result->verdict != VERDICT_LIVE && check->verdict >= VERDICT_DORMANT &&
        (result->is_needed || has_name_in_sources(result->facts)))
        return false;
    return (report->inputs & check->needs) == check->needs &&
           !(check->needs && result && result->verdict == VERDICT_UNKNOWN);
}

struct Accepted {
    GArray *waivers;
    const Baseline *baseline;
};

Accepted *accepted_gather(Report *report, const Baseline *baseline)
{
    Accepted *accepted = g_new(Accepted, 1);
    *accepted = (Accepted){gather_waivers(report), baseline};
    if (baseline)
        gather_baseline(report, baseline);
    return accepted;
}

void accepted_free(Accepted *accepted)
{
    g_array_unref(accepted->waivers);
    g_free(accepted);
}

CheckSet checks_turned_off(char *const *levels)
{
    CheckSet off = 0;
    for (LevelSetting setting; levels && *levels; levels++)
        if (level_setting_parse(*levels, &setting, NULL) && setting.is_off)
            off |= check_bit(setting.check);
    return off;
}

/* How a level that the user sets for a check bears on a finding. The closest counts. */
typedef enum {
    BEARS_NOT,
    BEARS_AS_FORMERLY, /* it keeps the level that it was given under another id, or without sources
                        */
    BEARS_AS_BEHIND,   /* a regression follows the finding behind it */
    BEARS_ON_ITSELF,
} Bearing;

static Bearing bearing_of(const Check *check, Listed listed)
{
    const Finding *finding = listed.finding;
    if (finding->check == check)
        return BEARS_ON_ITSELF;
    if (finding->check == &check_regressed)
        finding = finding_behind_verdict(listed.result);
    if (finding->check == check)
        return BEARS_AS_BEHIND;
    bool was_doubt =
        finding->exceeds_binaries && (check == &check_hidden || check == &check_absent);
    return was_doubt || finding->check->formerly == check ? BEARS_AS_FORMERLY : BEARS_NOT;
}

/* A rule that is kept for other builds, beside the one for this build, fails no run. */
static Level level_of(Listed listed, const GArray *settings)
{
    bool is_excused = listed.result && finding_is_excused(listed.result, listed.finding);
    Level level = is_excused ? LEVEL_NOTE : listed.finding->level;
    Bearing closest = BEARS_AS_FORMERLY;
    FOR_EACH (const LevelSetting, setting, settings) {
        Bearing bearing = bearing_of(setting->check, listed);
        if (bearing >= closest) {
            level = setting->level;
            closest = bearing;
        }
    }
    return level;
}

void triage(Report *report, const Accepted *accepted, char *const *levels)
{
    report_idle_waivers(report, accepted->waivers);
    report_idle_replies(report);
    if (accepted->baseline) {
        accept_outside_rules(report, accepted->baseline);
        report_idle_entries(report, accepted->baseline);
    }
    FOR_EACH (Finding, finding, report->findings)
        if (report->policy.off & check_bit(finding->check))
            finding->acceptance = FINDING_WAIVED;
    g_autoptr(GArray) settings = ARRAY_OF(LevelSetting, NULL);
    for (LevelSetting setting; levels && *levels; levels++)
        if (level_setting_parse(*levels, &setting, NULL) && !setting.is_off)
            g_array_append_val(settings, setting);
    g_autoptr(GArray) list = list_findings(report, true);
    FOR_EACH (const Listed, listed, list)
        ((Finding *)listed->finding)->level = level_of(*listed, settings);
}

bool finding_fails(const Finding *finding, FailOn fail_on)
{
    return !fail_on.never && finding->acceptance == FINDING_NEW && finding->level >= fail_on.level;
}

bool report_fails(const Report *report, FailOn fail_on)
{
    g_autoptr(GArray) list = list_findings(report, false);
    FOR_EACH (const Listed, listed, list)
        if (finding_fails(listed->finding, fail_on))
            return true;
    return false;
}

const Check check_unused_waiver = {
    .id = "unused-waiver",
    .level = LEVEL_WARNING,
    .summary = "A waiver, baseline entry or answer covers nothing, has expired or cannot be read.",
    .example =
        "# suppaudit: ignore=too-broad until=2020-01-31 until the pool is rewritten\nleak:realloc",
    .why = "It would hide the finding if that came back, and it misleads the reader meanwhile.",
    .mend = "Delete the waiver or the answer, or renew the date. Write the baseline again with "
            "--write-baseline.",
};
