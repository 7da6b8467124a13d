#include "stack_difference.h"

#include "../read/frames.h"
#include "audit/allocators.h"
#include "audit/names.h"

#include <string.h>

enum {
    /* With more frames changed than these, it is another stack. */
    MOST_DROPPED = 3,
    MOST_ADDED = 4,
};

typedef enum {
    FIT_NONE,
    FIT_RESPELT, /* the same function or library, under a name that the rule misses */
    FIT_EXACT,
} FrameFit;

/* The rule's frames from `start` up to `end` give way to `added` frames of the report. */
typedef struct {
    unsigned start, end, added;
} FrameChange;

typedef struct {
    const Logs *logs;
    const Rule *rule;
    const LoggedReport *report;
    const SoughtRule *sought;
    uint8_t *fits; /* FrameFit, by the rule's frame and the position */
    FrameChange change;
    unsigned *positions; /* by step of the changed rule */
} Comparison;

/* Inlined, a C++ function has only its own word for a name. */
static bool is_respelt(const Frame *wanted, const char *word, const LogFrame *frame)
{
    if (wanted->kind == FRAME_OBJ)
        return names_same_library(wanted, frame);
    if (wanted->kind == FRAME_SRC)
        return frame->source &&
               pattern_matches(frame_pattern(wanted), path_base(frame->source), NULL);
    if (word && frame->lost_name)
        return strcmp(frame->lost_name, word) == 0;
    if (!word || !frame->function || !strstr(frame->function, word))
        return false;
    if (frame->symbol && symbols_share_base(frame->symbol, wanted->pattern))
        return true;
    g_auto(ParsedName) name = name_parse(frame->function);
    return strcmp(name.word, word) == 0 &&
           (frame->is_inlined || (frame_is_demangled(frame) && !name_is_mangled(wanted->pattern)));
}

static FrameFit fit_at(const Comparison *comparison, unsigned index, unsigned position)
{
    return comparison->fits[index * comparison->report->depth + position];
}

/* False if so many of the rule's frames are nowhere on the stack that no change would do. */
static bool fill_fits(Comparison *comparison)
{
    const Rule *rule = comparison->rule;
    const LoggedReport *report = comparison->report;
    unsigned absent = 0;
    for (unsigned i = 0; i < rule->depth && absent <= MOST_DROPPED; i++) {
        const Frame *frame = rule_frame(rule, i);
        g_autofree char *word = pattern_word(frame);
        bool is_present = frame->kind == FRAME_ELLIPSIS;
        for (unsigned n = 0; n < report->depth && frame->kind != FRAME_ELLIPSIS; n++) {
            FrameFit fit = FIT_EXACT;
            if (valgrind_match_frame(rule, frame, report, n) == MATCH_NO)
                fit = is_respelt(frame, word, report->frames[n]) ? FIT_RESPELT : FIT_NONE;
            comparison->fits[i * report->depth + n] = (uint8_t)fit;
            is_present |= fit != FIT_NONE;
        }
        absent += !is_present;
    }
    return absent <= MOST_DROPPED;
}

/* ---- The rule with one change, as steps ---- */

static unsigned count_steps(const Comparison *comparison)
{
    FrameChange change = comparison->change;
    return comparison->rule->depth - (change.end - change.start) + change.added;
}

/* The rule's frame at this step; -1 for one that the change adds. */
static int frame_at_step(FrameChange change, unsigned step)
{
    if (step < change.start)
        return (int)step;
    return step < change.start + change.added
               ? -1
               : (int)(step - change.added + change.end - change.start);
}

static bool is_step_ellipsis(unsigned step, const void *data)
{
    const Comparison *comparison = data;
    int index = frame_at_step(comparison->change, step);
    return index >= 0 && rule_frame(comparison->rule, index)->kind == FRAME_ELLIPSIS;
}

static bool step_fits(unsigned step, unsigned position, const void *data)
{
    int index = frame_at_step(((const Comparison *)data)->change, step);
    return index < 0 || fit_at(data, index, position) != FIT_NONE;
}

static bool try_change(Comparison *comparison, FrameChange change)
{
    comparison->change = change;
    Alignment alignment = {count_steps(comparison), comparison->report->depth, is_step_ellipsis,
                           step_fits, comparison};
    return align_steps(&alignment, comparison->positions);
}

/* The frames of the report that the change puts in. */
static FrameRange added_range(const Comparison *comparison)
{
    FrameChange change = comparison->change;
    unsigned start = 0;
    if (change.start < count_steps(comparison))
        start = comparison->positions[change.start];
    else if (change.start > 0)
        start = comparison->positions[change.start - 1] + 1;
    return (FrameRange){start, start + change.added};
}

/* The frame that takes the place of one of the rule's; NULL for any other change. */
static const LogFrame *substitute(const Comparison *comparison)
{
    FrameChange change = comparison->change;
    return change.end - change.start == 1 && change.added == 1
               ? comparison->report->frames[added_range(comparison).start]
               : NULL;
}

/* With a qualifier added, or with other parameters. */
static bool is_name_alike(const Comparison *comparison)
{
    const LogFrame *frame = substitute(comparison);
    const Frame *wanted = frame ? rule_frame(comparison->rule, comparison->change.start) : NULL;
    return wanted && wanted->kind == FRAME_FUN && frame->function &&
           !strpbrk(wanted->pattern, "*?") && names_are_alike(wanted->pattern, frame->function);
}

static bool is_jump_target(const Comparison *comparison)
{
    const LogFrame *frame = substitute(comparison);
    const char *target = frame ? comparison->sought->jumps_to[comparison->change.start] : NULL;
    return target && frame->symbol && symbols_share_base(frame->symbol, target) &&
           !hands_block_on(frame->symbol, &comparison->logs->context.project, WRAPPERS_LIKELY);
}

/* What the frames that the change keeps say of the report's being the rule's. */
static Likeness likeness_of_rest(const Comparison *comparison)
{
    const Rule *rule = comparison->rule;
    FrameChange change = comparison->change;
    /* A "..." that takes in the report's site would take in that of any fault below the rest. */
    bool is_open_above = change.start > 0 &&
                         rule_frame(rule, change.start - 1)->kind == FRAME_ELLIPSIS &&
                         comparison->report->site < added_range(comparison).start;
    Likeness likeness = LIKENESS_NONE;
    for (unsigned i = 0; i < rule->depth && likeness != LIKENESS_FIRM; i++) {
        if ((i >= change.start && i < change.end) || !comparison->sought->is_distinctive[i])
            continue;
        /* All a program's lists are made by one function, whose callers are no kin for that. */
        g_autofree char *word = i < change.start ? pattern_word(rule_frame(rule, i)) : NULL;
        bool is_common = i < change.start
                             ? word && rule_is_leak(rule) && name_suggests_utility(word)
                             : is_open_above;
        likeness = is_common ? LIKENESS_FAINT : LIKENESS_FIRM;
    }
    return likeness;
}

/* With nothing below to hold it, a new name must at least be in its neighbour's library. */
static bool is_in_place(const Comparison *comparison)
{
    const LoggedReport *report = comparison->report;
    FrameRange added = added_range(comparison);
    if (comparison->change.end < comparison->rule->depth || added.start == 0)
        return true;
    const LogFrame *frame = report_host(report, added.start);
    const char *library = log_frame_library(frame),
               *neighbour = log_frame_library(report_host(report, added.start - 1));
    return frame->is_unmapped || !library || !neighbour || strcmp(library, neighbour) == 0;
}

/* A change beside a "..." has no place of its own, and one at the end only shortens the rule. */
static bool is_pointless(const Rule *rule, FrameChange change)
{
    for (unsigned i = change.start; i < change.end; i++)
        if (rule_frame(rule, i)->kind == FRAME_ELLIPSIS)
            return true;
    bool follows_ellipsis =
        change.start > 0 && rule_frame(rule, change.start - 1)->kind == FRAME_ELLIPSIS;
    bool is_last =
        change.end == rule->depth ||
        (rule_frame(rule, change.end)->kind == FRAME_ELLIPSIS && change.end > change.start);
    unsigned dropped = change.end - change.start;
    return follows_ellipsis ? is_last || change.added > dropped
                            : is_last && change.added != dropped;
}

static Likeness likeness_after(Comparison *comparison, FrameChange change)
{
    if (is_pointless(comparison->rule, change) || !try_change(comparison, change))
        return LIKENESS_NONE;
    if (is_name_alike(comparison))
        return LIKENESS_FIRM;
    /* It may have other callers, so it alone does not tell whose report this is. */
    if (is_jump_target(comparison))
        return likeness_of_rest(comparison) == LIKENESS_NONE ? LIKENESS_FAINT : LIKENESS_FIRM;
    Likeness likeness = is_in_place(comparison) ? likeness_of_rest(comparison) : LIKENESS_NONE;
    return likeness == LIKENESS_FAINT && !substitute(comparison) ? LIKENESS_NONE : likeness;
}

/* The frames of a standard library's allocator are one change, however many it inlines. */
static FrameChange allocator_frames(const LoggedReport *report)
{
    unsigned end = 1;
    while (report_is_leak(report) && end < report->depth &&
           report->frames[end]->origin == ORIGIN_SYSTEM)
        end++;
    return (FrameChange){1, 1, end - 1};
}

/* Leaves the comparison with the smallest change of those that show the closest likeness. */
static Likeness find_change(Comparison *comparison)
{
    const Rule *rule = comparison->rule;
    if (try_change(comparison, (FrameChange){0}))
        return LIKENESS_FIRM;
    FrameChange faint = {0}, allocator = allocator_frames(comparison->report);
    if (allocator.added > MOST_ADDED && likeness_after(comparison, allocator) == LIKENESS_FIRM)
        return LIKENESS_FIRM;
    for (unsigned size = 1; size <= MOST_DROPPED + MOST_ADDED; size++) {
        for (unsigned dropped = 0; dropped <= MIN(size, MOST_DROPPED); dropped++) {
            for (unsigned start = 0; size - dropped <= MOST_ADDED && start + dropped <= rule->depth;
                 start++) {
                FrameChange change = {start, start + dropped, size - dropped};
                Likeness likeness = likeness_after(comparison, change);
                if (likeness == LIKENESS_FIRM)
                    return likeness;
                faint = likeness == LIKENESS_FAINT ? change : faint;
            }
        }
    }
    return faint.added && try_change(comparison, faint) ? LIKENESS_FAINT : LIKENESS_NONE;
}

static GArray *fitted_lines(const Comparison *comparison)
{
    GArray *lines = ARRAY_OF(FittedLine, NULL);
    for (unsigned step = 0; step < count_steps(comparison); step++) {
        int index = frame_at_step(comparison->change, step);
        FittedLine line = {index < 0 ? NULL : rule_frame(comparison->rule, index),
                           comparison->positions[step]};
        line.is_respelt = line.frame && line.frame->kind != FRAME_ELLIPSIS &&
                          fit_at(comparison, index, line.position) == FIT_RESPELT;
        g_array_append_val(lines, line);
    }
    return lines;
}

StackDifference find_stack_difference(const Logs *logs, const SoughtRule *sought,
                                      const LoggedReport *report)
{
    const Rule *rule = sought->rule;
    g_autofree uint8_t *fits = g_new0(uint8_t, (size_t)rule->depth * report->depth);
    g_autofree unsigned *positions = g_new0(unsigned, rule->depth + MAX(MOST_ADDED, report->depth));
    Comparison comparison = {logs, rule, report, sought, fits, .positions = positions};
    Likeness likeness = fill_fits(&comparison) ? find_change(&comparison) : LIKENESS_NONE;
    if (likeness == LIKENESS_NONE)
        return (StackDifference){0};
    return (StackDifference){.likeness = likeness,
                             .in_rule = {comparison.change.start, comparison.change.end},
                             .in_report = added_range(&comparison),
                             .is_name_alike = is_name_alike(&comparison),
                             .is_jump_target = is_jump_target(&comparison),
                             .lines = fitted_lines(&comparison)};
}
