/* A sanitizer's rule that names a frame of a report, and misses it all the same. */
#include "near_miss.h"

#include "audit/names.h"
#include "frame_pattern.h"

#include <string.h>

enum {
    LEAST_RENAMED_LIKENESS = 60 /* in percent; pool_open and pool_close have 50 */
};

/* Would the pattern match the frame's symbol, had the run known it? */
static bool matches_symbol(Pattern pattern, const LogFrame *frame)
{
    if (frame->function || !frame->symbol)
        return false;
    g_auto(Spellings) spellings = {0};
    const char *shown = NULL;
    spellings_set(&spellings, frame->symbol);
    return spellings_match(&spellings, pattern, &shown) & SHOWN_ALWAYS;
}

/* A clone's suffix, a signature, or a scope that one symbolizer shows and another does not. */
static bool is_same_function(const Frame *wanted, const LogFrame *frame)
{
    g_autofree char *word = pattern_word(wanted);
    if (!word || !frame->function || frame->origin == ORIGIN_RUNTIME)
        return false;
    g_autofree char *plain = pattern_without_anchors(wanted->pattern);
    /* A mangled symbol has the scopes that a symbolizer may leave out; any other has none. */
    bool is_mangled = frame->symbol && name_is_mangled(frame->symbol);
    NameRelation relation = names_relate(plain, is_mangled ? frame->symbol : frame->function);
    unsigned beyond_form = DIFFERS_IN_CASE | DIFFERS_BY_SLIP | DIFFERS_BY_SUCCESSOR |
                           DIFFERS_IN_HASH | (frame->symbol ? DIFFERS_BY_DROPPED_SCOPE : 0);
    return relation.kind >= NAMES_OVERLOAD && !(relation.differences & beyond_form);
}

/* Is the frame one that a rule of this type is compared with? */
static bool is_seen(const Rule *rule, const LoggedReport *report, unsigned position)
{
    return (frame_sees(rule, rule_frame(rule, 0)) & SEES_WHOLE_STACK) || position == 0 ||
           position == report->depth;
}

/* Are they checks of one kind, as shift-base and shift-exponent are? `undefined` means any. */
static bool checks_are_kindred(const char *of_rule, const char *of_report)
{
    static const char *const kinds[] = {"integer-overflow", "shift", "divide-by-zero", "null",
                                        "implicit"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strstr(of_rule, kinds[i]) && strstr(of_report, kinds[i]))
            return true;
    return *of_report && strcmp(of_rule, "undefined") == 0;
}

/* The rule's pattern fits the frame, so either its type or the frame's place is what differs. */
static bool explain_fit(const Rule *rule, unsigned position, NearMiss *miss)
{
    const LoggedReport *report = miss->report;
    Pattern pattern = frame_pattern(rule_frame(rule, 0));
    bool names_function =
        sanitizer_match_frame(pattern, SEES_FUNCTION, report, position) == MATCH_YES;
    if (sanitizer_rule_is_tried(rule, report)) {
        /* Its type sees one frame of an access, and that is now in code which the rule's calls. */
        unsigned top = position < report->depth ? 0 : report->depth;
        unsigned seen = rule_allows_one_module(rule) ? past_runtime(report, top) : top;
        if (position != past_runtime(report, seen + 1) ||
            (!names_function && !report_is_race(report)))
            return false;
        const LogFrame *frame = report->frames[seen];
        miss->kind = MISS_FRAME_ADDED;
        miss->in_report = (FrameRange){seen, position};
        if (!frame->is_interceptor)
            miss->pattern = names_function ? function_pattern(frame)
                                           : library_pattern(frame, PATTERN_SUBSTRING);
        return true;
    }
    /* A check of another kind, further down or in the same file, is simply another fault. */
    miss->kind = MISS_TYPE;
    if (tool_dialect(report->tool)->reports_checks)
        return position == 0 && names_function && checks_are_kindred(rule->type, report->type);
    return tool_dialect(report->tool)->has_kindred_types && position <= report->site;
}

static bool find_in_frame(const Rule *rule, unsigned position, NearMiss *miss)
{
    const LoggedReport *report = miss->report;
    const LogFrame *frame = report->frames[position];
    const Frame *wanted = rule_frame(rule, 0);
    unsigned sees = frame_sees(rule, wanted);
    if (sanitizer_match_frame(frame_pattern(wanted), sees, report, position) == MATCH_YES)
        return explain_fit(rule, position, miss);
    if (!sanitizer_rule_is_tried(rule, report) || !is_seen(rule, report, position))
        return false;
    if ((sees & SEES_FUNCTION) && matches_symbol(frame_pattern(wanted), frame)) {
        miss->kind = report->gaps & GAP_UNSYMBOLIZED ? MISS_UNSYMBOLIZED : MISS_STRIPPED;
        return true;
    }
    miss->kind = MISS_SPELLING;
    if ((sees & SEES_FUNCTION) && is_same_function(wanted, frame)) {
        g_autofree char *plain = pattern_without_anchors(wanted->pattern);
        miss->is_name_alike = symbols_share_base(plain, frame->function);
        miss->pattern = function_pattern(frame);
        return true;
    }
    if (!(sees & SEES_MODULE) || !names_same_library(wanted, frame))
        return false;
    miss->pattern = library_pattern(frame, PATTERN_SUBSTRING);
    return true;
}

/* A rule of one frame has no other to vouch for a new name, so such a miss is only a faint one. */
static void find_renamed(MissSearch *search, const SoughtRule *sought, const LoggedReport *report)
{
    const Rule *rule = sought->rule;
    if (sought->new_names->len == 0 || !sanitizer_rule_is_tried(rule, report))
        return;
    NameShape old, new;
    name_shape_of_pattern(frame_pattern(rule_frame(rule, 0)), &old);
    unsigned best = LEAST_RENAMED_LIKENESS - 1, position = report->depth;
    for (unsigned i = 0; i < report->depth; i++) {
        const LogFrame *frame = report->frames[i];
        if (!frame->function || frame->origin == ORIGIN_RUNTIME || !is_seen(rule, report, i))
            continue;
        name_shape_of_pattern((Pattern){PATTERN_SUBSTRING, frame->function}, &new);
        unsigned likeness = name_likeness(old.stem, new.stem);
        position = likeness > best ? i : position;
        best = MAX(best, likeness);
    }
    if (position < report->depth)
        miss_search_add(search, sought,
                        (NearMiss){MISS_RENAMED, report, .in_rule = {0, 1},
                                   .in_report = {position, position + 1}, .is_faint = true,
                                   .pattern = function_pattern(report->frames[position])},
                        100 - best);
}

void compare_sanitizer_names(MissSearch *search, const SoughtRule *sought,
                             const LoggedReport *report)
{
    for (unsigned i = 0; i < report->frame_count; i++) {
        NearMiss miss = {.report = report, .in_rule = {0, 1}, .in_report = {i, i + 1}};
        if (find_in_frame(sought->rule, i, &miss)) {
            Pattern old = frame_pattern(rule_frame(sought->rule, 0));
            if (miss.pattern && pattern_covers((Pattern){old.syntax, miss.pattern}, old))
                miss.joint_pattern = g_strdup(miss.pattern);
            miss_search_add(search, sought, miss, 0);
            return;
        }
    }
    find_renamed(search, sought, report);
}
