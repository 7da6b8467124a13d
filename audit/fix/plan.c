#include "plan.h"

#include "audit/checks.h"
#include "comments.h"
#include "edits.h"

#include <string.h>

typedef struct {
    bool unsafe;
    GArray *edits;
    GHashTable *meanings; /* of the file's rules, and of those that it has been given */
    RepairCounts *tally;
} Planner;

static bool any_finding(const Result *result, bool (*test)(const Finding *finding))
{
    for (unsigned i = 0; i < result->findings->len; i++)
        if (test(result->findings->pdata[i]))
            return true;
    return false;
}

static bool is_waived(const Finding *finding)
{
    return finding->acceptance == FINDING_WAIVED;
}

/* Someone has decided to live with a finding that a change to the rule would do away with. */
static bool protects_rule(const Finding *finding)
{
    return finding->acceptance != FINDING_NEW &&
           (finding->verdict != VERDICT_LIVE || (finding->edits && !finding->is_safe));
}

static bool is_sure_of_death(const Finding *finding)
{
    return finding->check->justifies_removal && finding->verdict == VERDICT_STALE;
}

static bool is_likely_gone(const Finding *finding)
{
    return finding->verdict == VERDICT_STALE && !finding->check->justifies_removal;
}

static bool removes_rule(const Finding *finding, const Rule *rule)
{
    const Edit *edit = &g_array_index(finding->edits, Edit, 0);
    return finding->check == &check_redundant && !*edit->text && edit->start <= rule->span.start &&
           edit->end >= rule->span.end;
}

static bool is_duplicate(const Result *result)
{
    const Finding *finding = result_finding(result, &check_redundant);
    return finding && finding->edits && finding->is_safe && finding->acceptance == FINDING_NEW &&
           removes_rule(finding, result->rule) && !any_finding(result, is_waived);
}

/* The repairs that decide how the file is read, and so come before any judgement of its rules. */
static bool mend_layout(Planner *planner, const Result *result)
{
    bool is_mended = false;
    for (unsigned i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (!finding->edits || finding->acceptance != FINDING_NEW ||
            removes_rule(finding, result->rule))
            continue;
        if (finding->is_safe || (planner->unsafe && repair_is_layout(result->rule, finding))) {
            edits_add_all(&planner->edits, finding->edits);
            is_mended = true;
        }
    }
    planner->tally->mended += is_mended;
    return is_mended;
}

/* Is the repaired rule new to the file? From now on it is not. */
static bool claim_meaning(Planner *planner, const Result *result)
{
    const RuleFile *file = result->rule->file;
    g_autoptr(RuleFile) repaired =
        rule_file_parse(file->path, result->repaired, strlen(result->repaired), file->reading);
    char *meaning = rule_meaning(repaired->rules->pdata[0]);
    g_autofree char *before = rule_meaning(result->rule);
    bool is_same = strcmp(meaning, before) == 0;
    return g_hash_table_add(planner->meanings, meaning) || is_same;
}

static void add_beside(Planner *planner, const Result *result)
{
    const Rule *rule = result->rule;
    const char *text = rule->file->text, *newline = rule_newline(rule);
    bool ends_line = text[rule->span.end - 1] == '\n';
    /* A file that parts Valgrind's rules with blank lines goes on doing so. */
    bool is_spaced = rule->file->reading.tool == TOOL_VALGRIND && ends_line &&
                     strncmp(text + rule->span.end, newline, strlen(newline)) == 0;
    g_autofree char *added =
        g_strconcat(!ends_line || is_spaced ? newline : "", result->repaired, NULL);
    edits_add(&planner->edits, rule->span.end, rule->span.end, added);
    planner->tally->added++;
}

static Fate repair(Planner *planner, const Result *result)
{
    bool stays = any_finding(result, is_likely_gone) && !any_finding(result, is_sure_of_death);
    if (!claim_meaning(planner, result))
        return stays ? FATE_STAYS : FATE_MERGED;
    if (stays) {
        add_beside(planner, result);
    } else {
        edits_add(&planner->edits, result->rule->span.start, result->rule->span.end,
                  result->repaired);
        planner->tally->mended++;
    }
    return FATE_STAYS;
}

static Fate plan_rule(Planner *planner, const Result *result)
{
    if (mend_layout(planner, result))
        return FATE_STAYS;
    if (is_duplicate(result))
        return FATE_MERGED;
    if (!planner->unsafe || result->is_vouched_for || any_finding(result, protects_rule))
        return FATE_STAYS;
    if (result->repaired)
        return any_finding(result, finding_is_doubt) ? FATE_STAYS : repair(planner, result);
    return result->verdict == VERDICT_STALE && any_finding(result, finding_condemns) ? FATE_REMOVED
                                                                                     : FATE_STAYS;
}

GArray *plan_edits(const RuleFile *file, Result *const *results, bool unsafe, RepairCounts *tally)
{
    g_autoptr(GHashTable) meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < file->rules->len; i++)
        if (results[i]->verdict <= VERDICT_UNKNOWN)
            g_hash_table_add(meanings, rule_meaning(results[i]->rule));

    Planner planner = {unsafe, NULL, meanings, tally};
    g_autofree Fate *fates = g_new(Fate, file->rules->len);
    unsigned removed = 0;
    for (unsigned i = 0; i < file->rules->len; i++) {
        fates[i] = plan_rule(&planner, results[i]);
        removed += fates[i] != FATE_STAYS;
    }
    tally->removed += removed;
    if (removed > 0)
        remove_rules(file, fates, &planner.edits);
    if (planner.edits)
        edits_settle(planner.edits);
    return planner.edits;
}
