/*
 * Puts repairs on trial: each repaired rule becomes a file of its own, and all are audited
 * together. One repair can bring another to light, as a pattern without its stray space may turn
 * out to name a clone; only such rules go into a further round.
 */
#include "audit/audit.h"
#include "audit/checks.h"
#include "audit/fix.h"
#include "edits.h"

#include <string.h>

enum {
    MOST_ROUNDS = 6
};

typedef struct {
    Result *result;      /* of the user's rule */
    GPtrArray *repairs;  /* Finding *, of the result: those whose edits are on trial */
    RuleFile *file;      /* the rule as it reads in this round */
    unsigned rounds_won; /* the last round after which it was live; 0 for none */
} Trial;

static void trial_free(Trial *trial)
{
    g_ptr_array_unref(trial->repairs);
    g_clear_pointer(&trial->file, rule_file_free);
    g_free(trial);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

static bool needs_trial(const Rule *rule, const Finding *finding)
{
    return finding->edits && !finding->is_safe && !repair_is_layout(rule, finding);
}

/* May a repair that a trial brought to light be added to those of the user's rule? */
static bool may_follow(const Result *original, const Finding *finding)
{
    const Finding *same = result_finding(original, finding->check);
    if (finding_is_doubt(finding) || (same && same->acceptance != FINDING_NEW))
        return false;
    /* A likely twin is only ever added beside the rule, which the user's finding decides. */
    return same || finding->check != &check_likely_gone;
}

/*
 * Appends the findings whose edits are to be tried, and returns those edits; NULL if there are
 * none. What makes the rule match comes first, lest a mere improvement that fails take it down too.
 */
static GArray *choose_repairs(const Result *result, const Result *original, GPtrArray *chosen)
{
    GArray *edits = NULL;
    for (int improving = false; improving <= true && !edits; improving++)
        for (unsigned i = 0; i < result->findings->len; i++) {
            Finding *finding = result->findings->pdata[i];
            if ((finding->verdict == VERDICT_LIVE) != improving ||
                !needs_trial(result->rule, finding) || edits_collide(edits, finding->edits) ||
                (result != original && !may_follow(original, finding)))
                continue;
            edits_add_all(&edits, finding->edits);
            if (chosen)
                g_ptr_array_add(chosen, finding);
        }
    return edits;
}

/* The rule with these edits, and with the comments that it has been given so far. */
static RuleFile *repaired_file(const Rule *rule, Span whole, GArray *edits)
{
    edits_settle(edits);
    for (unsigned i = 0; i < edits->len && *rule_newline(rule) == '\r'; i++) {
        Edit *edit = &g_array_index(edits, Edit, i);
        GString *text = g_string_new(edit->text);
        g_string_replace(text, "\r\n", "\n", 0);
        g_string_replace(text, "\n", "\r\n", 0);
        g_free(edit->text);
        edit->text = g_string_free(text, false);
    }
    const RuleFile *file = rule->file;
    g_autoptr(GString) text = g_string_new(NULL);
    edits_apply(&g_array_index(edits, Edit, 0), edits->len, file->text, whole, text);
    return rule_file_parse(file->path, text->str, text->len, file->reading);
}

/* NULL if the rule has no repair to try. */
static Trial *trial_open(Result *result)
{
    g_autoptr(GPtrArray) repairs = g_ptr_array_new();
    g_autoptr(GArray) edits = choose_repairs(result, result, repairs);
    if (!edits)
        return NULL;
    /* A mere improvement cannot revive a rule, so it stays as advice and is not worth a round. */
    bool is_advice = ((const Finding *)repairs->pdata[0])->verdict == VERDICT_LIVE &&
                     result->is_resolved && result->verdict != VERDICT_LIVE &&
                     result->verdict != VERDICT_INVALID;
    for (unsigned i = 0; is_advice && i < repairs->len; i++)
        g_clear_pointer(&((Finding *)repairs->pdata[i])->edits, g_array_unref);
    if (is_advice)
        return NULL;
    /* The others are tried in later rounds, if they still apply. */
    for (unsigned i = 0; i < result->findings->len; i++) {
        Finding *finding = result->findings->pdata[i];
        if (needs_trial(result->rule, finding) && !g_ptr_array_find(repairs, finding, NULL)) {
            finding_drop_repair(finding);
            finding->is_mendable = true;
        }
    }
    Trial *trial = g_new0(Trial, 1);
    *trial = (Trial){result, g_steal_pointer(&repairs),
                     repaired_file(result->rule, result->rule->span, edits)};
    return trial;
}

static bool is_broader(const Result *repaired, const Result *original)
{
    const Finding *now = result_finding(repaired, &check_too_broad);
    const Finding *before = result_finding(original, &check_too_broad);
    return now && (!before || now->level > before->level);
}

/* The worst finding against the rule's being live. Without binaries that is as much as is known. */
static const Finding *find_obstacle(const Result *repaired)
{
    const Finding *worst = NULL;
    for (unsigned i = 0; i < repaired->findings->len; i++) {
        const Finding *finding = repaired->findings->pdata[i];
        if (finding->verdict == VERDICT_STALE && finding_condemns(finding))
            return finding;
        if (finding->verdict > (worst ? worst->verdict : VERDICT_LIVE) && !finding->is_safe)
            worst = finding;
    }
    return worst;
}

/* `objection` is NULL if the repaired text is not one rule. */
static void take_back(const Trial *trial, const Finding *objection)
{
    /* A rule that a repair might save on another machine is not to be removed for want of one. */
    bool is_hopeless =
        objection && (objection->check == &check_too_broad || finding_condemns(objection));
    for (unsigned i = 0; i < trial->repairs->len; i++) {
        Finding *finding = trial->repairs->pdata[i];
        if (objection && finding->suggestion && !strchr(finding->suggestion, '\n'))
            finding_note(finding, "'%s' is not offered as a repair: %s",
                         g_strchug(finding->suggestion), objection->message);
        finding_drop_repair(finding);
        finding->is_mendable |= !is_hopeless;
    }
}

static void accept(Trial *trial, unsigned round)
{
    trial->rounds_won = round;
    g_free(trial->result->repaired);
    trial->result->repaired = g_strdup(trial->file->text);
    if (round == 1)
        return;
    Finding *first = trial->repairs->pdata[0];
    g_free(first->suggestion);
    first->suggestion = g_strchomp(g_strdup(trial->file->text));
}

/* Returns the rule as it should read in the next round; NULL if the trial is over. */
static RuleFile *judge(Trial *trial, const Result *repaired, unsigned round)
{
    const Finding *objection = NULL;
    if (repaired && is_broader(repaired, trial->result)) {
        objection = result_finding(repaired, &check_too_broad);
    } else if (repaired) {
        objection = find_obstacle(repaired);
        if (!objection)
            accept(trial, round);
        g_autoptr(GArray) edits = choose_repairs(repaired, trial->result, NULL);
        if (edits && round < MOST_ROUNDS)
            return repaired_file(repaired->rule, (Span){0, trial->file->length}, edits);
    }
    if (trial->rounds_won == 0)
        take_back(trial, objection);
    return NULL;
}

/* Returns the trials that go on, and frees the others. */
static GPtrArray *run_round(const GPtrArray *trials, Scope *scope, const ResolveSettings *settings,
                            unsigned round)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    for (unsigned i = 0; i < trials->len; i++)
        g_ptr_array_add(files, ((Trial *)trials->pdata[i])->file);
    g_autoptr(Report) report = audit_run(files, scope, settings);

    GPtrArray *going_on = g_ptr_array_new();
    for (unsigned i = 0, first = 0; i < trials->len; i++) {
        g_autoptr(Trial) trial = trials->pdata[i];
        unsigned count = trial->file->rules->len;
        trial->file = judge(trial, count == 1 ? report->results->pdata[first] : NULL, round);
        first += count;
        if (trial->file)
            g_ptr_array_add(going_on, g_steal_pointer(&trial));
    }
    return going_on;
}

void repairs_verify(Report *report, Scope *scope)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (unsigned i = 0; i < report->results->len; i++) {
        Trial *trial = trial_open(report->results->pdata[i]);
        if (trial)
            g_ptr_array_add(trials, trial);
    }

    ResolveSettings settings = *resolver_settings(report->resolver);
    settings.focus = NULL;
    settings.progress = NULL;
    for (unsigned round = 1; trials->len > 0; round++) {
        g_autoptr(GPtrArray) tried = trials;
        trials = run_round(tried, scope, &settings, round);
    }
}
