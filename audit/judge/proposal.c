/*
 * Makes one proposal of a rule's findings. Its new rules are judged as any are, and one repair can
 * bring another to light, as a pattern without its stray space may turn out to name a clone; so
 * this may go some levels deep.
 */
#include "gate.h"

#include "audit/edits.h"

#include <string.h>

enum {
    LONGEST_TWIN_MARK =
        60 /* of a frame in a twin's name; the start of a mangled name tells enough */
};

/* A mere improvement comes late, lest it fail and take a needed repair down too. */
typedef enum {
    URGENCY_NONE,
    URGENCY_GUESS, /* it is tried only to see whether the file has it already */
    URGENCY_ELSEWHERE,
    URGENCY_IMPROVEMENT,
    URGENCY_REVIVAL,
    URGENCY_LOGGED,
} Urgency;

static Urgency urgency(const Result *result, const Finding *finding)
{
    if (!finding->edits || finding->acceptance != FINDING_NEW || finding_mends_layout(finding))
        return URGENCY_NONE;
    if (finding->hide == HIDE_NONE)
        return cannot_match_here(result) && !finding_improves(finding) &&
                       !result->facts->is_proposed
                   ? URGENCY_GUESS
                   : URGENCY_NONE;
    if (finding->hide == HIDE_ELSEWHERE)
        return URGENCY_ELSEWHERE;
    if (finding->meant || finding->hide == HIDE_ASKED)
        return URGENCY_LOGGED;
    if (!finding_improves(finding))
        return URGENCY_REVIVAL;
    /* An improvement cannot revive a rule, so it then stays as advice. */
    bool may_match = !result->is_resolved || result->verdict == VERDICT_LIVE ||
                     result->verdict == VERDICT_INVALID;
    return may_match ? URGENCY_IMPROVEMENT : URGENCY_NONE;
}

/*
 * Appends the findings whose edits are to be tried, and returns those edits; NULL for none. The
 * others come up again in the trial, if they still apply.
 */
static GArray *choose_edits(const Result *result, GPtrArray *chosen)
{
    Urgency most = URGENCY_GUESS;
    FOR_EACH (Finding, finding, result->findings)
        most = MAX(most, urgency(result, finding));
    GArray *edits = NULL;
    for (unsigned i = 0; i < result->findings->len && !(edits && most == URGENCY_LOGGED); i++) {
        Finding *finding = finding_at(result, i);
        if (urgency(result, finding) != most || edits_collide(edits, finding->edits))
            continue;
        edits_add_all(&edits, finding->edits);
        g_ptr_array_add(chosen, finding);
    }
    return edits;
}

/* The rule with these edits, in its own line endings. */
static GString *edited_text(const Rule *rule, GArray *edits)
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

static CheckSet accepted_checks(const Result *result)
{
    CheckSet accepted = 0;
    FOR_EACH (Finding, finding, result->findings)
        if (finding->acceptance != FINDING_NEW)
            accepted |= check_bit(finding->check);
    return accepted;
}

/* Judges the rules of the trial, and returns its text as their own repairs leave it. */
static GString *judge_trial(Result *result)
{
    const Trial *trial = result->facts->trial;
    GString *text = g_string_new(NULL);
    result->successors = g_ptr_array_new();
    result->tried = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    size_t done = 0;
    for (unsigned i = 0; i < trial->facts->len; i++) {
        Result *tried =
            judge_with_accepted(trial->facts->pdata[i], result->policy, accepted_checks(result));
        g_ptr_array_add(result->tried, tried);
        if (!tried->repaired) {
            g_ptr_array_add(result->successors, tried);
            continue;
        }
        g_string_append_len(text, trial->file->text + done,
                            (gssize)(tried->rule->span.start - done));
        g_string_append_len(text, tried->repaired->str, (gssize)tried->repaired->len);
        g_ptr_array_extend(result->successors, tried->successors, NULL, NULL);
        done = tried->rule->span.end;
    }
    return g_string_append_len(text, trial->file->text + done,
                               (gssize)(trial->file->length - done));
}

/* The first pattern of `rule` that `other` lacks; NULL if there is none. */
static const char *pattern_not_in(const Rule *rule, const Rule *other)
{
    for (unsigned i = 0; i < rule->frames->len; i++) {
        const Frame *frame = rule_frame(rule, i);
        bool is_shared = frame->kind == FRAME_ELLIPSIS;
        for (unsigned n = 0; n < other->frames->len && !is_shared; n++)
            is_shared = strcmp(frame->pattern, rule_frame(other, n)->pattern) == 0;
        if (!is_shared)
            return frame->pattern;
    }
    return NULL;
}

/* Logs credit a rule by its name, so a twin gets its own: "table (with pool_grow_v2)". */
static void name_twin(const Rule *old, GString *text)
{
    g_autoptr(RuleFile) file =
        rule_file_parse(old->file->path, text->str, text->len, old->file->reading);
    const Rule *twin = file->rules->len > 0 ? file->rules->pdata[0] : NULL;
    if (!twin || !rule_dialect(old)->has_blocks || strcmp(twin->name, old->name) != 0)
        return;
    const char *added = pattern_not_in(twin, old), *dropped = pattern_not_in(old, twin);
    g_autofree char *mark =
        g_strdup_printf(TWIN_MARK "%s %.*s)", !added && dropped ? "out" : "", LONGEST_TWIN_MARK,
                        added || dropped ? path_base(added ?: dropped) : "other frames");
    g_string_insert(text, (gssize)rule_head(twin).end, mark);
}

/* The first ground that any finding has: a rule with one frame that is gone is gone as a whole. */
static DropGround ground_to_drop(const Result *result, const Finding *proposer)
{
    for (unsigned i = 0; i < result->findings->len && !proposer->drop; i++)
        if (finding_at(result, i)->drop && finding_at(result, i)->verdict >= VERDICT_STALE)
            return finding_at(result, i)->drop;
    return proposer->drop;
}

static Admission put_to_gate(Result *result, const GPtrArray *chosen)
{
    Finding *first = chosen->pdata[0];
    g_autoptr(GString) text = judge_trial(result);
    if (result->successors->len == 0)
        return (Admission){0};
    Proposal proposal = {result, .finding = first, .drop = ground_to_drop(result, first),
                         .rules = result->successors};
    FOR_EACH (const Finding, finding, chosen)
        proposal.hides |= 1U << finding->hide;
    Admission admission = gate_admit(&proposal);
    if (admission.change != CHANGE_REPLACE && admission.change != CHANGE_ADD)
        return admission;

    if (strcmp(text->str, result->facts->trial->file->text) != 0) {
        g_free(first->suggestion);
        first->suggestion = g_strchomp(g_strdup(text->str));
    }
    if (admission.change == CHANGE_ADD && !result->facts->is_proposed)
        name_twin(result->rule, text);
    result->repaired = g_steal_pointer(&text);
    return admission;
}

Admission propose_repair(Result *result, GPtrArray *chosen)
{
    g_autoptr(GArray) edits = choose_edits(result, chosen);
    if (edits && result->facts->trial)
        return put_to_gate(result, chosen);
    if (edits)
        result->untried = edited_text(result->rule, edits);
    return (Admission){0};
}
