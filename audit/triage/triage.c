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

bool check_was_possible(const Report *report, const Check *check, const Result *result)
{
    /* Where other evidence has overruled the check, it may have found something. */
    if (result && result->is_vouched_for && result->verdict != VERDICT_LIVE &&
        check->verdict >= VERDICT_DORMANT)
        return false;
    return (report->inputs & check->needs) == check->needs &&
           !(check->needs && result && result->verdict == VERDICT_UNKNOWN);
}

/* A check that is off keeps its part in the verdict, and its rule is safe from --fix. */
static void set_levels(GPtrArray *findings, const LevelSetting *setting)
{
    for (unsigned i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (finding->check == setting->check && setting->is_off)
            finding->acceptance = FINDING_WAIVED;
        else if (finding->check == setting->check)
            finding->level = setting->level;
    }
}

static void apply_levels(Report *report, char *const *levels, bool to_regressed)
{
    for (LevelSetting setting; levels && *levels; levels++) {
        if (!level_setting_parse(*levels, &setting, NULL) ||
            (setting.check == &check_regressed) != to_regressed)
            continue;
        for (unsigned i = 0; i < report->results->len; i++)
            set_levels(((Result *)report->results->pdata[i])->findings, &setting);
        set_levels(report->findings, &setting);
    }
}

void triage(Report *report, const Baseline *baseline, char *const *levels)
{
    apply_waivers(report);
    if (baseline)
        apply_baseline(report, baseline);
    apply_levels(report, levels, false);
    for (unsigned i = 0; i < report->results->len; i++) {
        Finding *regressed = result_finding(report->results->pdata[i], &check_regressed);
        const Finding *behind =
            regressed ? finding_behind_verdict(report->results->pdata[i]) : NULL;
        if (behind) {
            regressed->level = behind->level;
            regressed->acceptance = regressed->acceptance ?: behind->acceptance;
        }
    }
    apply_levels(report, levels, true);
}

const Check check_unused_waiver = {
    .id = "unused-waiver",
    .level = LEVEL_WARNING,
    .summary = "A waiver or a baseline entry covers nothing, has expired or cannot be read.",
    .example =
        "# suppaudit: ignore=too-broad until=2020-01-31 until the pool is rewritten\nleak:realloc",
    .why = "It would hide the finding if that came back, and it misleads the reader meanwhile.",
    .mend = "Delete the waiver or renew its date. Write the baseline again with --write-baseline.",
};
