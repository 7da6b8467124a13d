/* Judges a missing name by the commit that took it away. That needs no binaries. */
#include "gate.h"

static const char REASON_TAKEN_AWAY[] = "'{pattern}' is no longer in the project; {cause}";
static const char REASON_HAS_NEW_NAME[] = "'{pattern}' is now {name}; {cause}";
static const char REASON_REMOVED_BY[] = "{commit} removed it";
static const char REASON_RENAMED_BY[] = "{commit} renamed it";
static const char REASON_WAS_IN[] = "it was defined in {name}";
static const char REASON_IS_NOW[] = "{name} is now {other}";
static const char REASON_RENAMED_AGAIN[] = "it was renamed again, last by {commit}";
static const char REASON_REMOVED_LATER[] = "it became {name}, which {commit} removed";
static const char REASON_LOOKALIKE[] = "that change added {name}, whose body is similar";
static const char REASON_IF_LOOKALIKE[] =
    "if the fault is now in {name}, write that; if not, delete the rule";
static const char REASON_IF_LOOKALIKE_OR_FOREIGN[] =
    "if the rule was for this project's function, write {name}; if for another's, keep it";
static const char REASON_WRITE_NEW_NAME[] =
    "write a pattern that matches {name} and no other function";
static const char REASON_UNLESS_MOVED[] =
    "delete the rule, unless the code of {name} now comes from another project";
static const char REASON_UNLESS_MADE[] =
    "delete the rule, unless the macro or generator at {name}:{count} makes the name";
static const char REASON_UNLESS_UNREAD[] =
    "the sources may have it in {name}; make that readable, and audit again";
static const char REASON_MOVED_OUT[] =
    "{commit} took {name} out of the tree, and the project still uses that code";
static const char REASON_NOW_GENERATED[] = "{commit} left it to a macro or a generator";
static const char REASON_BEYOND_EDGE[] =
    "this clone lacks history that may show where it went; {name}";

/* What could still hold a name that history saw go. */
typedef enum {
    REFUGE_NONE,
    REFUGE_MAKER, /* a macro or a generator that accounts for all of the name */
    REFUGE_GAP,   /* a part of the sources that was not read */
    REFUGE_KINDS
} Refuge;

/* clang-format off */
static const Check *const table[FATE_RENAMED + 1][REFUGE_KINDS] = {
    /*                none                maker               gap */
    [FATE_DROPPED] = {&check_likely_gone, &check_likely_gone, &check_likely_gone},
    [FATE_REMOVED] = {&check_gone,        &check_likely_gone, &check_likely_gone},
    [FATE_RENAMED] = {&check_gone,        &check_gone,        &check_likely_gone},
};
/* clang-format on */

static Refuge refuge_of(const SourceAnswer *source)
{
    if (source->unreadable)
        return REFUGE_GAP;
    return source->maker.path && source->presence != SOURCE_NOT_THERE ? REFUGE_MAKER : REFUGE_NONE;
}

static bool is_or_was_own(const FrameFacts *frame)
{
    const SourceAnswer *source = frame->as_neighbour;
    return (source && source->is_defined && !source->is_vendored) ||
           (frame->history && frame->history->fate >= FATE_DROPPED);
}

/* Has the frame no neighbour that names a function, or one that is the project's? */
static bool stands_among_own(const Result *result, unsigned index)
{
    bool has_neighbour = false;
    for (unsigned i = index - (index > 0); i <= index + 1 && i < result->rule->depth; i++) {
        if (i == index || rule_frame(result->rule, i)->kind == FRAME_ELLIPSIS ||
            resolved_frame(result, i)->is_known)
            continue;
        if (is_or_was_own(&result->facts->frames[i]))
            return true;
        has_neighbour = true;
    }
    return !has_neighbour;
}

const HistoryAnswer *history_of_frame(const Result *result, unsigned index)
{
    static const HistoryAnswer silent;
    const FrameFacts *frame = &result->facts->frames[index];
    const HistoryAnswer *history = frame->history ?: &silent;
    /* The loader has a call_init, and so may the project have had. */
    bool is_foreign = frame->owner.origin == ORIGIN_LIBRARY || frame->owner.origin == ORIGIN_SYSTEM;
    bool may_be_namesake = history->is_common && (is_foreign || !stands_among_own(result, index));
    return history->commit && (may_be_namesake || (is_foreign && history->fate == FATE_DROPPED))
               ? &silent
               : history;
}

static void propose_new_name(const Missing *missing, Finding *finding)
{
    const HistoryAnswer *history = missing->history;
    if (history->last_commit != history->commit)
        finding_note(finding, REASON(REASON_RENAMED_AGAIN, .commit = history->last_commit));
    reason_store(&finding->summary, REASON(REASON_IS_NOW, history->name, history->new_name));
    finding->is_mendable = true;
    if (history->new_pattern)
        suggest_pattern(finding, missing->frame, history->new_pattern,
                        ground_for_committed_name(missing));
    if (finding->hide == HIDE_NONE)
        finding_help(finding, REASON(REASON_WRITE_NEW_NAME, history->new_name));
}

static Reason help_with_removal(const Missing *missing, Refuge refuge, const Finding *finding)
{
    const HistoryAnswer *history = missing->history;
    const SourceAnswer *source = missing->source;
    if (history->lookalike)
        return REASON(history->fate == FATE_DROPPED ? REASON_IF_LOOKALIKE_OR_FOREIGN
                                                    : REASON_IF_LOOKALIKE,
                      history->lookalike);
    if (refuge == REFUGE_GAP)
        return REASON(REASON_UNLESS_UNREAD, source->unreadable);
    if (refuge == REFUGE_MAKER)
        return REASON(REASON_UNLESS_MADE, source->maker.path, .count = source->maker.line);
    return REASON(!finding->drop ? REASON_UNLESS_MOVED : REASON_NONE, history->path);
}

static void describe_removal(const Missing *missing, Refuge refuge, Finding *finding)
{
    const HistoryAnswer *history = missing->history;
    finding_note(finding, history->new_name ? REASON(REASON_REMOVED_LATER, history->new_name,
                                                     .commit = history->last_commit)
                                            : REASON(REASON_WAS_IN, history->path));
    if (history->lookalike)
        finding_note(finding, REASON(REASON_LOOKALIKE, history->lookalike));
    finding->is_mendable = history->lookalike != NULL;
    finding_help(finding, help_with_removal(missing, refuge, finding));
}

Finding *judge_by_history(const Missing *missing)
{
    const HistoryAnswer *history = missing->history;
    Refuge refuge = refuge_of(missing->source);
    /* The binaries would show a library or a plug-in that has taken the code over. */
    bool is_proven = missing->absence.kind == ABSENCE_PROVEN;
    bool is_nowhere =
        history->fate == FATE_DROPPED && is_proven && missing->in_sources == SOURCES_LACK_IT;
    const Check *check = table[is_nowhere ? FATE_REMOVED : history->fate][refuge];
    if (!check)
        return NULL;
    Finding *finding = missing_finding(missing, check,
                                       history->fate == FATE_RENAMED
                                           ? REASON(REASON_HAS_NEW_NAME, history->new_name)
                                           : REASON(REASON_TAKEN_AWAY));
    finding_cause(finding, REASON(history->new_name ? REASON_RENAMED_BY : REASON_REMOVED_BY,
                                  .commit = history->commit));
    if (check == &check_gone)
        finding->drop = ground_to_drop(missing->result, missing->index, DROP_OWN_NAME_GONE);
    /* What was accepted of the name stays so, but a change that is being made is news. */
    finding->exceeds_binaries = history->commit->id && !is_proven;
    finding->postdates_baseline = history->commit->postdates_baseline;
    if (history->fate == FATE_RENAMED)
        propose_new_name(missing, finding);
    else
        describe_removal(missing, refuge, finding);
    /* A like body alone is no rename, but it is where the binaries show the whole family move. */
    if (history->lookalike && missing->absence.kind == ABSENCE_RENAMED)
        suggest_rename(missing, finding);
    return finding;
}

void note_history(const Missing *missing, Finding *finding)
{
    const HistoryAnswer *history = missing->history;
    Origin origin = missing->result->facts->frames[missing->index].owner.origin;
    if (history->fate == FATE_MOVED_OUT || history->fate == FATE_GENERATED)
        finding_note(finding, REASON(history->fate == FATE_MOVED_OUT ? REASON_MOVED_OUT
                                                                     : REASON_NOW_GENERATED,
                                     history->path, .commit = history->last_commit));
    else if (history->fate == FATE_BEYOND_EDGE && origin == ORIGIN_OWN && !finding->drop)
        finding_help(finding, REASON(REASON_BEYOND_EDGE, history->deepen));
}
