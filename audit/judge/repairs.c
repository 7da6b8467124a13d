/*
 * A proposed repair is a rule, and is judged as one. One repair can bring another to light, as a
 * pattern without its stray space may turn out to name a clone, so this may go some levels deep.
 */
#include "audit/edits.h"
#include "logs.h"

#include <string.h>

static const char REASON_REPAIR_REFUSED[] = "'{name}' is not offered as a repair: {quoted}";
static const char REASON_HAS_NAMESAKES[] =
    "'{name}' alone would also hide the reports of functions with longer names; '{name}$' matches "
    "only the function, and '{name}.' its clones";
static const char REASON_WOULD_SILENCE_LIBRARY[] =
    "the rule has done nothing for a while, and once mended it would hide all such errors in the "
    "library, yours too; delete it if your runs are clean, or else add a function to this:";

/* What a logged report asks for comes first; a mere improvement last, lest it fail and take a
 * needed repair down too. */
static unsigned urgency(const Finding *finding)
{
    if (finding->trust != TRUST_UNSAFE || finding->acceptance != FINDING_NEW)
        return 0;
    return finding_improves(finding) ? 1 : finding->placement == PLACE_AS_FITS ? 2 : 3;
}

/* Appends the findings whose edits are to be tried, and returns those edits; NULL for none. */
static GArray *choose_repairs(const Result *result, GPtrArray *chosen)
{
    unsigned most = 1;
    for (unsigned i = 0; i < result->findings->len; i++)
        most = MAX(most, urgency(finding_at(result, i)));
    GArray *edits = NULL;
    for (unsigned i = 0; i < result->findings->len; i++) {
        Finding *finding = finding_at(result, i);
        if (urgency(finding) != most || edits_collide(edits, finding->edits) ||
            (edits && finding->placement != PLACE_AS_FITS))
            continue;
        edits_add_all(&edits, finding->edits);
        g_ptr_array_add(chosen, finding);
    }
    return edits;
}

/* Once it matched, such a rule would hide all that goes wrong in a library, the user's faults too.
 */
static bool names_only_objects(const Rule *rule)
{
    bool has_object = false;
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        if (frame->kind != FRAME_OBJ && frame->kind != FRAME_ELLIPSIS &&
            !pattern_matches_everything(frame_pattern(frame)))
            return false;
        has_object |= frame->kind == FRAME_OBJ;
    }
    return has_object;
}

/* The rule with these edits, in its own line endings. */
static GString *repaired_text(const Rule *rule, GArray *edits)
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
    GString *text = g_string_new(NULL);
    edits_apply(&g_array_index(edits, Edit, 0), edits->len, rule->file->text, rule->span, text);
    return text;
}

/* The too-broad finding of the repaired rule, if it is graver than the original's. */
static const Finding *added_breadth(const Result *repaired, const Result *original)
{
    const Finding *now = result_finding(repaired, &check_too_broad);
    const Finding *before = result_finding(original, &check_too_broad);
    return now && (!before || now->level > before->level) ? now : NULL;
}

/* The worst finding against the rule's being live. Without binaries that is as much as is known. */
static const Finding *find_obstacle(const Result *repaired)
{
    const Finding *worst = NULL;
    for (unsigned i = 0; i < repaired->findings->len; i++) {
        const Finding *finding = finding_at(repaired, i);
        if (finding_condemns(finding))
            return finding;
        if (finding->verdict > (worst ? worst->verdict : VERDICT_LIVE) &&
            finding->trust != TRUST_SAFE && finding->check != &check_incomplete_scope)
            worst = finding;
    }
    return worst;
}

/* `objection` is NULL if the repaired text holds no rule. */
static void take_back(const Result *result, const GPtrArray *repairs, const Finding *objection)
{
    const Result *tried = objection ? result->tried->pdata[result->tried->len - 1] : NULL;
    for (unsigned i = 0; i < repairs->len; i++) {
        Finding *finding = repairs->pdata[i];
        /* Only a slip of the pen has just one reading; for the rest, a failed repair proves
         * nothing. */
        bool is_hopeless = objection && finding->check == &check_dead_pattern &&
                           (objection->check == &check_too_broad || tried->action == ACTION_REMOVE);
        if (objection && finding->suggestion && !strchr(finding->suggestion, '\n'))
            finding_note(finding, REASON(REASON_REPAIR_REFUSED, g_strchug(finding->suggestion),
                                         .quoted = objection));
        finding_drop_repair(finding);
        finding->is_mendable |= !is_hopeless;
    }
}

static CheckSet accepted_checks(const Result *result)
{
    CheckSet accepted = 0;
    for (unsigned i = 0; i < result->findings->len; i++)
        if (finding_at(result, i)->acceptance != FINDING_NEW)
            accepted |= check_bit(finding_at(result, i)->check);
    return accepted;
}

/* Appends the rule as its own repairs leave it. Returns what speaks against it, if anything. */
static const Finding *weigh_repaired_rule(Result *result, const Facts *facts, Repair *repair)
{
    Result *tried = judge_with_accepted(facts, result->policy, accepted_checks(result));
    g_ptr_array_add(result->tried, tried);
    const Finding *breadth = added_breadth(tried, result);
    if (breadth)
        return breadth;
    Span span = facts->rule->span;
    if (tried->repaired) {
        g_string_append_len(repair->text, tried->repaired->str, (gssize)tried->repaired->len);
        g_ptr_array_extend(result->successors, tried->successors, NULL, NULL);
    } else {
        g_string_append_len(repair->text, facts->rule->file->text + span.start,
                            (gssize)(span.end - span.start));
        g_ptr_array_add(result->successors, (void *)facts);
    }
    if (tried->change == CHANGE_ADD)
        repair->placement = PLACE_BESIDE;
    return tried->repaired ? NULL : find_obstacle(tried);
}

/* A sanitizer's pattern that loses its '$' or its clone's suffix matches longer names too. */
static bool gains_namesakes(const Result *result, Finding *finding)
{
    const Result *tried = result->tried->pdata[0];
    const Frame *old = result->rule->depth == 1 ? rule_frame(result->rule, 0) : NULL;
    if (!old || old->syntax != PATTERN_SUBSTRING || tried->rule->depth != 1 ||
        finding->check == &check_dead_pattern ||
        !(name_clone_suffix(old->pattern) || g_str_has_suffix(old->pattern, "$")))
        return false;
    const char *name = rule_frame(tried->rule, 0)->pattern;
    const Answer *answer = frame_answer(tried, 0);
    name += *name == '^';
    if (!answer || strpbrk(name, "$*(") || answer->longest_stem <= strlen(name))
        return false;
    finding_note(finding, REASON(REASON_HAS_NAMESAKES, name));
    return true;
}

static Repair weigh_trial(Result *result, const GPtrArray *repairs)
{
    const Trial *trial = result->facts->trial;
    const RuleFile *file = trial->file;
    Finding *first = repairs->pdata[0];
    Repair repair = {first, g_string_new(NULL), first->placement};
    result->successors = g_ptr_array_new();
    const Finding *objection = NULL;
    result->tried = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    size_t done = 0;
    for (unsigned i = 0; i < trial->facts->len && !objection; i++) {
        const Facts *facts = trial->facts->pdata[i];
        g_string_append_len(repair.text, file->text + done,
                            (gssize)(facts->rule->span.start - done));
        objection = weigh_repaired_rule(result, facts, &repair);
        done = facts->rule->span.end;
    }
    g_string_append_len(repair.text, file->text + done, (gssize)(file->length - done));
    if (objection || trial->facts->len == 0 || gains_namesakes(result, first) ||
        !trial_fits_logs(result, first)) {
        take_back(result, repairs, objection);
        g_string_free(repair.text, true);
        return (Repair){0};
    }
    if (strcmp(repair.text->str, file->text) != 0) {
        g_free(first->suggestion);
        first->suggestion = g_strchomp(g_strdup(repair.text->str));
    }
    return repair;
}

Repair try_repairs(Result *result)
{
    g_autoptr(GPtrArray) repairs = g_ptr_array_new();
    g_autoptr(GArray) edits = choose_repairs(result, repairs);
    Finding *first = edits ? repairs->pdata[0] : NULL;
    bool is_dead = result->verdict == VERDICT_STALE || result->verdict == VERDICT_DORMANT;
    bool would_wake =
        first && is_dead && !finding_improves(first) && names_only_objects(result->rule);
    if (would_wake)
        finding_help(first, REASON(REASON_WOULD_SILENCE_LIBRARY));
    /* A mere improvement cannot revive a rule, so it stays as advice and is not worth a trial. */
    bool is_tried = first && !would_wake &&
                    !(finding_improves(first) && result->is_resolved &&
                      result->verdict != VERDICT_LIVE && result->verdict != VERDICT_INVALID);
    /* Those that were not chosen come up again in the trial, if they still apply. */
    for (unsigned i = 0; i < result->findings->len; i++) {
        Finding *finding = finding_at(result, i);
        if (finding->trust == TRUST_UNSAFE &&
            !(is_tried && g_ptr_array_find(repairs, finding, NULL)))
            finding_only_show(finding);
    }
    if (is_tried && result->facts->trial)
        return weigh_trial(result, repairs);
    if (is_tried)
        result->untried = repaired_text(result->rule, edits);
    return (Repair){0};
}
