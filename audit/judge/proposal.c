/*
 * Makes one proposal of a rule's findings. Its new rules are judged as any are, and one repair can
 * bring another to light, as a pattern without its stray space may turn out to name a clone; so
 * this may go some levels deep.
 */
#include "gate.h"

#include "audit/edits.h"

#include <string.h>

enum {
    LONGEST_TWIN_MARK = 60 /* of a frame in a twin's name; a mangled name's start tells enough */
};

/* A mere improvement comes late, lest it fail and take a needed repair down too. */
typedef enum {
    URGENCY_NONE,
    URGENCY_GUESS, /* it is tried only to see whether the file has it already */
    URGENCY_ELSEWHERE,
    URGENCY_IMPROVEMENT,
    URGENCY_REVIVAL,
    URGENCY_LOGGED,
    URGENCY_REPEAT, /* these two need no trial */
    URGENCY_LAYOUT,
} Urgency;

static Urgency urgency(const Result *result, const Finding *finding)
{
    if (!finding->edits || finding->acceptance != FINDING_NEW)
        return URGENCY_NONE;
    if (finding_mends_layout(finding))
        return URGENCY_LAYOUT;
    if (finding->drop == DROP_REPEAT)
        return first_finding(result->findings, finding_is_waived) ? URGENCY_NONE : URGENCY_REPEAT;
    if (finding->hide == HIDE_NONE)
        return cannot_match_here(result) && !finding_improves(finding) &&
                       !result->facts->is_proposed
                   ? URGENCY_GUESS
                   : URGENCY_NONE;
    if (finding->hide == HIDE_ELSEWHERE)
        return URGENCY_ELSEWHERE;
    if (finding->miss || finding->hide == HIDE_ASKED)
        return URGENCY_LOGGED;
    if (!finding_improves(finding))
        return URGENCY_REVIVAL;
    /* An improvement cannot revive a rule, so it then stays as advice. */
    bool may_match = !result->is_resolved || result->verdict == VERDICT_LIVE ||
                     result->verdict == VERDICT_INVALID;
    return may_match ? URGENCY_IMPROVEMENT : URGENCY_NONE;
}

/*
 * Appends the most pressing findings, and returns the edits that are to be tried; NULL for none.
 * The other findings come up again in the trial, if they still apply.
 */
static GArray *choose_edits(const Result *result, GPtrArray *chosen)
{
    Urgency most = URGENCY_NONE;
    FOR_EACH (Finding, finding, result->findings)
        most = MAX(most, urgency(result, finding));
    if (most == URGENCY_NONE || (most < URGENCY_REPEAT && rule_is_protected(result)))
        return NULL;
    GArray *edits = NULL;
    FOR_EACH (Finding, finding, result->findings) {
        if (urgency(result, finding) != most || edits_collide(edits, finding->edits))
            continue;
        g_ptr_array_add(chosen, finding);
        if (most < URGENCY_REPEAT)
            edits_add_all(&edits, finding->edits);
        if (most == URGENCY_LOGGED)
            break;
    }
    return edits;
}

/* The rule with these edits, in its own line endings. */
static GString *edited_text(const Rule *rule, GArray *edits)
{
    edits_settle(edits);
    FOR_EACH (Edit, edit, *rule_newline(rule) == '\r' ? edits : NULL) {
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
    FOR_EACH (const Facts, facts, trial->facts) {
        Result *tried = judge_with_accepted(facts, result->policy, accepted_checks(result));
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
    FOR_EACH (const Frame, frame, rule->frames) {
        bool is_shared = frame->kind == FRAME_ELLIPSIS;
        FOR_EACH (const Frame, each, other->frames)
            is_shared = is_shared || strcmp(frame->pattern, each->pattern) == 0;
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
static DropGround first_ground_to_drop(const Result *result)
{
    FOR_EACH (const Finding, finding, result->findings)
        if (finding->drop && finding->verdict >= VERDICT_STALE)
            return finding->drop;
    return DROP_NONE;
}

Proposal propose_change(Result *result)
{
    Proposal proposal = {result, .findings = g_ptr_array_new()};
    g_autoptr(GArray) edits = choose_edits(result, proposal.findings);
    if (proposal.findings->len == 0)
        return proposal;
    proposal.finding = proposal.findings->pdata[0];
    proposal.drop = proposal.finding->drop ?: first_ground_to_drop(result);
    FOR_EACH (const Finding, finding, proposal.findings)
        proposal.hides |= 1U << finding->hide;
    if (edits && result->facts->trial) {
        proposal.text = judge_trial(result);
        proposal.rules = result->successors->len > 0 ? result->successors : NULL;
    } else if (edits) {
        result->untried = edited_text(result->rule, edits);
    }
    return proposal;
}

void proposal_clear(Proposal *proposal)
{
    g_ptr_array_unref(proposal->findings);
    if (proposal->text)
        g_string_free(proposal->text, true);
}

GString *proposal_take_text(Proposal *proposal, Change change)
{
    const Facts *facts = proposal->old->facts;
    GString *text = g_steal_pointer(&proposal->text);
    /* The trial has brought further repairs to light, which the suggestion must show too. */
    if (strcmp(text->str, facts->trial->file->text) != 0) {
        g_free(proposal->finding->suggestion);
        proposal->finding->suggestion = g_strchomp(g_strdup(text->str));
    }
    if (change == CHANGE_ADD && !facts->is_proposed)
        name_twin(facts->rule, text);
    return text;
}
