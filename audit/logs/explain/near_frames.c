/* The one thing in which a Valgrind rule differs from a report: its kind, or one run of frames. */
#include "near_miss.h"

#include "../read/frames.h"
#include "audit/allocators.h"
#include "audit/names.h"
#include "frame_pattern.h"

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

typedef enum {
    LIKENESS_NONE,
    LIKENESS_FAINT, /* the rule and the report share only frames that many faults do */
    LIKENESS_FIRM,
} Likeness;

/* The rule's frames from `start` up to `end` give way to `added` frames of the report. */
typedef struct {
    unsigned start, end, added;
} FrameChange;

typedef struct {
    const Logs *logs;
    const Rule *rule;
    const LoggedReport *report;
    uint8_t *fits;        /* FrameFit, by the rule's frame and the position */
    bool *is_distinctive; /* by the rule's frame */
    const char **heirs;   /* likewise */
    FrameChange change;
    unsigned *positions; /* by step of the changed rule */
} Comparison;

/* Inlined, a C++ function has only its own word for a name. */
static bool is_respelt(const Frame *wanted, const char *word, const LogFrame *frame)
{
    if (wanted->kind == FRAME_OBJ) {
        g_autofree char *stem =
            strstr(wanted->pattern, ".so") ? library_stem(wanted->pattern) : NULL;
        g_autofree char *found =
            log_frame_library(frame) ? library_stem(log_frame_library(frame)) : NULL;
        return stem && g_strcmp0(stem, found) == 0;
    }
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
            FrameFit fit = valgrind_match_frame(rule, frame, report, n) != MATCH_NO ? FIT_EXACT
                           : is_respelt(frame, word, report->frames[n])             ? FIT_RESPELT
                                                                                    : FIT_NONE;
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
    unsigned start = change.start < count_steps(comparison) ? comparison->positions[change.start]
                     : change.start > 0 ? comparison->positions[change.start - 1] + 1
                                        : 0;
    return (FrameRange){start, start + change.added};
}

/* One name for another: with a qualifier added, or with other parameters. */
static bool is_name_alike(const Comparison *comparison)
{
    FrameChange change = comparison->change;
    if (change.end - change.start != 1 || change.added != 1)
        return false;
    const Frame *wanted = rule_frame(comparison->rule, change.start);
    const LogFrame *frame = comparison->report->frames[added_range(comparison).start];
    return wanted->kind == FRAME_FUN && frame->function && !strpbrk(wanted->pattern, "*?") &&
           names_are_alike(wanted->pattern, frame->function);
}

/* Does the change put the function that the rule's only jumps to in its place? */
static bool puts_in_heir(const Comparison *comparison)
{
    FrameChange change = comparison->change;
    if (change.end - change.start != 1 || change.added != 1 || !comparison->heirs[change.start])
        return false;
    const LogFrame *frame = comparison->report->frames[added_range(comparison).start];
    return frame->symbol && symbols_share_base(frame->symbol, comparison->heirs[change.start]) &&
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
        if ((i >= change.start && i < change.end) || !comparison->is_distinctive[i])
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

/* With nothing below to hold it in place, a new name must at least be in its neighbour's library.
 */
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
    /* An heir may have other callers, so it alone does not tell whose report this is. */
    if (puts_in_heir(comparison))
        return likeness_of_rest(comparison) == LIKENESS_NONE ? LIKENESS_FAINT : LIKENESS_FIRM;
    Likeness likeness = is_in_place(comparison) ? likeness_of_rest(comparison) : LIKENESS_NONE;
    bool is_one_for_one = change.end - change.start == 1 && change.added == 1;
    return likeness == LIKENESS_FAINT && !is_one_for_one ? LIKENESS_NONE : likeness;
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

/* ---- What was found ---- */

/* The rule's own lines where they fit, and the report's where they do not. The caller frees. */
static char *fitted_pattern(const Comparison *comparison)
{
    const Rule *rule = comparison->rule;
    g_autoptr(GString) lines = g_string_new(NULL);
    if (count_steps(comparison) >
        MAX(rule->depth, rule->file->reading.num_callers ?: DEFAULT_NUM_CALLERS))
        return NULL;
    for (unsigned step = 0; step < count_steps(comparison); step++) {
        int index = frame_at_step(comparison->change, step);
        const Frame *frame = index < 0 ? NULL : rule_frame(rule, index);
        unsigned position = comparison->positions[step];
        if (frame && frame->is_widened)
            return NULL;
        if (frame &&
            (frame->kind == FRAME_ELLIPSIS || fit_at(comparison, index, position) == FIT_EXACT)) {
            g_autofree char *line = rule_file_slice(rule->file, frame->line);
            g_string_append_printf(lines, "%s\n", line);
            continue;
        }
        LogFrame shown = *comparison->report->frames[position];
        if (frame && frame->kind == FRAME_OBJ)
            shown.function = shown.symbol = NULL;
        if (!append_valgrind_line(lines, comparison->logs, &shown))
            return NULL;
    }
    return g_string_free(g_steal_pointer(&lines), false);
}

static void describe_respelling(const Comparison *comparison, NearMiss *miss)
{
    miss->kind = MISS_SPELLING;
    miss->is_name_alike = true;
    for (unsigned i = comparison->rule->depth; i-- > 0;) {
        const Frame *frame = rule_frame(comparison->rule, i);
        unsigned position = comparison->positions[i];
        if (frame->kind == FRAME_ELLIPSIS || fit_at(comparison, i, position) != FIT_RESPELT)
            continue;
        miss->in_rule = (FrameRange){i, MAX(miss->in_rule.end, i + 1)};
        miss->in_report = (FrameRange){position, MAX(miss->in_report.end, position + 1)};
        const char *symbol = comparison->report->frames[position]->symbol;
        miss->is_name_alike &= symbol && symbols_share_base(symbol, frame->pattern);
    }
}

static MissKind kind_of_change(const Comparison *comparison, const NearMiss *miss)
{
    const LoggedReport *report = comparison->report;
    bool is_unloaded = false, is_stripped = miss->in_report.end > miss->in_report.start;
    for (unsigned i = miss->in_report.start; i < miss->in_report.end; i++) {
        is_unloaded |= report->frames[i]->is_unmapped;
        is_stripped &= !report->frames[i]->function;
    }
    if (miss->in_rule.start == miss->in_rule.end)
        return MISS_FRAME_ADDED;
    if (miss->in_report.start == miss->in_report.end)
        return MISS_FRAME_GONE;
    if (is_unloaded || is_stripped)
        return is_unloaded ? MISS_UNLOADED : MISS_STRIPPED;
    bool is_allocator =
        report_is_leak(report) && (miss->in_rule.start == 0 || miss->in_report.end <= report->site);
    return is_allocator && !puts_in_heir(comparison) ? MISS_ALLOCATOR : MISS_RENAMED;
}

static NearMiss describe_change(const Comparison *comparison)
{
    FrameChange change = comparison->change;
    NearMiss miss = {.report = comparison->report, .pattern = fitted_pattern(comparison)};
    if (change.start == change.end && change.added == 0) {
        describe_respelling(comparison, &miss);
        return miss;
    }
    miss.in_rule = (FrameRange){change.start, change.end};
    miss.in_report = added_range(comparison);
    miss.is_name_alike = is_name_alike(comparison) || puts_in_heir(comparison);
    for (unsigned i = change.start; i < change.end; i++) {
        miss.drops_place |= comparison->is_distinctive[i];
        miss.drops_jump |= comparison->heirs[i] != NULL;
    }
    const Rule *rule = comparison->rule;
    for (unsigned i = change.end; i < rule->depth && rule_frame(rule, i)->kind != FRAME_ELLIPSIS;
         i++)
        miss.is_anchored |= comparison->is_distinctive[i];
    miss.kind = kind_of_change(comparison, &miss);
    return miss;
}

/* Sizes of one access are kin, and so are the two ways of using an uninitialised value. */
static bool are_kindred_types(const char *a, const char *b)
{
    bool a_is_value = g_str_has_prefix(a, "Value") || strcmp(a, "Cond") == 0;
    bool b_is_value = g_str_has_prefix(b, "Value") || strcmp(b, "Cond") == 0;
    return (a_is_value && b_is_value) ||
           (g_str_has_prefix(a, "Addr") && g_str_has_prefix(b, "Addr"));
}

/* Is the report of another kind than the rule's? If only just, `*kind` says how; else it is -1. */
static bool differs_in_kind(const Rule *rule, const LoggedReport *report, int *kind)
{
    const char *type = valgrind_rule_type(rule);
    if (strcmp(type, report->type) != 0)
        *kind = are_kindred_types(type, report->type) ? MISS_TYPE : -1;
    else if (g_strcmp0(rule->extra, report->extra) != 0)
        *kind = MISS_EXTRA;
    else if (report_is_leak(report) && !(rule->leak_kinds & report->leak_kind))
        *kind = MISS_LEAK_KIND;
    else
        return false;
    return true;
}

/* The call that the frame, or the function that it is inlined into, makes on this stack. */
static CallAtSite call_on_stack(const LogReplay *replay, const LoggedReport *report,
                                unsigned position)
{
    const LogFrame *host = report_host(report, position);
    uint64_t address = frame_detail(replay->logs, host)->address;
    while (position > 0 && report->frames[position - 1]->is_inlined)
        position--;
    return address && position > 0
               ? call_walker_call_at(replay->walker, host->object, address,
                                     report->frames[position - 1]->symbol
                                         ?: report->frames[position - 1]->function,
                                     host->page_offset)
               : (CallAtSite){0};
}

/* The site goes by names and signatures. To hide more on the strength of it, the code must agree.
 */
static bool adds_frame_that_keeps_block(const LogReplay *replay, const NearMiss *miss)
{
    const LoggedReport *report = miss->report;
    unsigned end = report_is_leak(report) ? MIN(miss->in_report.end, report->site) : 0;
    for (unsigned i = miss->in_report.start; i < end; i++) {
        const LogFrame *frame = report->frames[i];
        if (frame->is_inlined || frame->origin < ORIGIN_LIBRARY ||
            hands_block_on(log_frame_name(frame) ?: "", &replay->logs->context.project,
                           WRAPPERS_KNOWN))
            continue;
        CallAtSite call = call_on_stack(replay, report, i);
        unsigned signature = frame_detail(replay->logs, frame)->signature;
        /* A function that returns nothing may leave the block where a result would be. */
        bool returns =
            signature ? signature & (RETURNS_POINTER | RETURNS_OBJECT)
                      : report->site < report->depth &&
                            (call_on_stack(replay, report, report->site).result & RESULT_TAKEN);
        if (call.count > 0 && !(call.result & (RESULT_STORED | (returns ? RESULT_RETURNED : 0))))
            return true;
    }
    return false;
}

/* Does the rule spell out the way to the report's site, and has that one such call? */
static bool has_one_call(const LogReplay *replay, const Rule *rule, const LoggedReport *report)
{
    for (unsigned i = 0; i <= report->site; i++)
        if (i >= MIN(rule->depth, report->depth) || rule_frame(rule, i)->kind == FRAME_ELLIPSIS)
            return false;
    return call_on_stack(replay, report, report->site).count == 1;
}

void compare_valgrind_frames(MissList *list, const LogReplay *replay, Replayed *replayed,
                             const LoggedReport *report)
{
    const Rule *rule = replayed->rule;
    int kind = -1;
    if (!(rule->valgrind_tools & report->valgrind_tool))
        return;
    if (differs_in_kind(rule, report, &kind)) {
        if (kind >= 0 && valgrind_match_stack(rule, report) == MATCH_YES)
            miss_list_add(list, replayed,
                          (NearMiss){kind, report,
                                     .is_only_call = kind == MISS_LEAK_KIND &&
                                                     has_one_call(replay, rule, report)},
                          0);
        return;
    }
    g_autofree uint8_t *fits = g_new0(uint8_t, (size_t)rule->depth * report->depth);
    g_autofree unsigned *positions = g_new0(unsigned, rule->depth + MAX(MOST_ADDED, report->depth));
    Comparison comparison = {
        replay->logs,          rule, report, fits, replayed->is_distinctive, replayed->heirs,
        .positions = positions};
    Likeness likeness = fill_fits(&comparison) ? find_change(&comparison) : LIKENESS_NONE;
    if (likeness < (replay->is_covered[report->index] ? LIKENESS_FIRM : LIKENESS_FAINT))
        return;
    FrameChange change = comparison.change;
    NearMiss miss = describe_change(&comparison);
    miss.is_faint = likeness == LIKENESS_FAINT;
    miss.keeps_block = miss.kind != MISS_SPELLING && adds_frame_that_keeps_block(replay, &miss);
    if (!replay->is_covered[report->index] && !miss.is_faint)
        miss.joint_pattern = joint_pattern(replay->logs, rule, &miss);
    miss_list_add(list, replayed, miss, change.end - change.start + change.added);
}
