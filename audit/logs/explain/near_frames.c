/* The one thing in which a Valgrind rule differs from a report: its kind, or one run of frames. */
#include "stack_difference.h"

#include "audit/allocators.h"
#include "audit/calls.h"
#include "audit/names.h"
#include "audit/words.h"
#include "explain.h"
#include "frame_pattern.h"

#include <string.h>

static unsigned range_length(FrameRange range)
{
    return range.end - range.start;
}

/* ---- The rule that would match ---- */

/* The rule's own lines where they fit, and the report's where they do not. The caller frees. */
static char *fitted_pattern(const Rule *rule, const LoggedReport *report, const GArray *lines)
{
    if (lines->len > MAX(rule->depth, rule->file->reading.num_callers ?: DEFAULT_NUM_CALLERS))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const FittedLine, line, lines) {
        if (line->frame && line->frame->is_widened)
            return NULL;
        if (line->frame && !line->is_respelt) {
            g_autofree char *own = rule_file_slice(rule->file, line->frame->line);
            g_string_append_printf(text, "%s\n", own);
        } else if (line->frame && line->frame->kind == FRAME_OBJ) {
            append_object_line(text, report->frames[line->position]);
        } else if (!append_valgrind_line(text, report->frames[line->position])) {
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&text), false);
}

/* The pattern that covers two allocators of one family; NULL if they are of none. */
static const char *allocator_family(const Frame *old, const LogFrame *new)
{
    static const char *const families[][2] = {{"malloc calloc realloc", "*alloc"},
                                              {"_Znwm _Znam", "_Zn?m"}};
    for (size_t i = 0; i < G_N_ELEMENTS(families) && old->kind == FRAME_FUN && new->symbol; i++)
        if (words_hold(families[i][0], old->pattern) && words_hold(families[i][0], new->symbol))
            return families[i][1];
    return NULL;
}

/* A clone's or a library's line from the report may well cover the old name too. */
static bool line_covers(const char *line, const Frame *old)
{
    const char *kind = old->kind == FRAME_OBJ ? "obj:" : "fun:";
    return old->kind != FRAME_SRC && g_str_has_prefix(line, kind) &&
           pattern_covers((Pattern){PATTERN_GLOB, line + strlen(kind)}, frame_pattern(old));
}

/*
 * One rule for the old stack and the new; NULL unless they differ in one frame, and a wildcard
 * there takes in nothing else. Two exact rules side by side are always safe. The caller frees.
 */
static char *joint_pattern(const NearMiss *miss, const GArray *lines)
{
    if (!miss->pattern || range_length(miss->in_rule) != 1 || range_length(miss->in_report) != 1)
        return NULL;
    const Frame *old = rule_frame(miss->rule, miss->in_rule.start);
    if (miss->kind == MISS_SPELLING) {
        g_auto(GStrv) fitted = g_strsplit(miss->pattern, "\n", -1);
        return line_covers(fitted[miss->in_rule.start], old) ? g_strdup(miss->pattern) : NULL;
    }
    FOR_EACH (const FittedLine, line, lines)
        if (line->is_respelt)
            return NULL;
    const char *family =
        miss->in_rule.start == 0 ? allocator_family(old, miss->report->frames[0]) : NULL;
    return family ? g_strconcat("fun:", family, strchr(miss->pattern, '\n'), NULL) : NULL;
}

/* ---- Other frames ---- */

static void describe_respelling(NearMiss *miss, const GArray *lines)
{
    miss->kind = MISS_SPELLING;
    miss->is_name_alike = true;
    for (unsigned i = lines->len; i-- > 0;) {
        const FittedLine *line = &g_array_index(lines, FittedLine, i);
        if (!line->is_respelt)
            continue;
        unsigned position = line->position;
        miss->in_rule = (FrameRange){i, MAX(miss->in_rule.end, i + 1)};
        miss->in_report = (FrameRange){position, MAX(miss->in_report.end, position + 1)};
        const char *symbol = miss->report->frames[position]->symbol;
        miss->is_name_alike &= symbol && symbols_share_base(symbol, line->frame->pattern);
    }
}

static MissKind kind_of_difference(const StackDifference *difference, const LoggedReport *report)
{
    FrameRange added = difference->in_report;
    if (range_length(difference->in_rule) == 0)
        return MISS_FRAME_ADDED;
    if (range_length(added) == 0)
        return MISS_FRAME_GONE;
    bool is_stripped = true;
    for (unsigned i = added.start; i < added.end; i++) {
        if (report->frames[i]->is_unmapped)
            return MISS_UNLOADED;
        is_stripped &= !report->frames[i]->function;
    }
    if (is_stripped)
        return MISS_STRIPPED;
    bool is_allocator =
        report_is_leak(report) && (difference->in_rule.start == 0 || added.end <= report->site);
    return is_allocator && !difference->is_jump_target ? MISS_ALLOCATOR : MISS_RENAMED;
}

/* The site goes by names and signatures. To hide more because of it, the code must agree. */
static bool adds_frame_that_keeps_block(const MissSearch *search, const NearMiss *miss)
{
    const LoggedReport *report = miss->report;
    unsigned end = report_is_leak(report) ? MIN(miss->in_report.end, report->site) : 0;
    for (unsigned i = miss->in_report.start; i < end; i++) {
        const LogFrame *frame = report->frames[i];
        if (frame->is_inlined || frame->origin < ORIGIN_LIBRARY ||
            hands_block_on(log_frame_name(frame) ?: "", &search->logs->context.project,
                           WRAPPERS_KNOWN))
            continue;
        CallAtSite call = call_on_stack(search->walker, report, i);
        unsigned signature = frame->detail->signature;
        /* A function that returns nothing may leave the block where a result would be. */
        bool returns =
            signature
                ? signature & (RETURNS_POINTER | RETURNS_OBJECT)
                : report->site < report->depth &&
                      (call_on_stack(search->walker, report, report->site).result & RESULT_TAKEN);
        bool gives = call.result & (RESULT_STORED | (returns ? RESULT_RETURNED : 0));
        if (call.count > 0 && (!gives || may_store_in_argument(call.result, signature)))
            return true;
    }
    return false;
}

static void describe_difference(const MissSearch *search, const SoughtRule *sought,
                                const StackDifference *difference, NearMiss *miss)
{
    const Rule *rule = sought->rule;
    miss->kind = kind_of_difference(difference, miss->report);
    miss->in_rule = difference->in_rule;
    miss->in_report = difference->in_report;
    miss->is_name_alike = difference->is_name_alike || difference->is_jump_target;
    miss->keeps_block = adds_frame_that_keeps_block(search, miss);
    for (unsigned i = miss->in_rule.start; i < miss->in_rule.end; i++) {
        miss->drops_place |= sought->is_distinctive[i];
        miss->drops_jump |= sought->jumps_to[i] != NULL;
    }
    for (unsigned i = miss->in_rule.end;
         i < rule->depth && rule_frame(rule, i)->kind != FRAME_ELLIPSIS; i++)
        miss->is_anchored |= sought->is_distinctive[i];
}

static void compare_stacks(MissSearch *search, const SoughtRule *sought, const LoggedReport *report)
{
    StackDifference difference = find_stack_difference(search->logs, sought, report);
    g_autoptr(GArray) lines = difference.lines;
    bool is_covered = search->replay->is_covered[report->index];
    if (difference.likeness < (is_covered ? LIKENESS_FIRM : LIKENESS_FAINT))
        return;
    NearMiss miss = {.report = report,
                     .rule = sought->rule,
                     .is_faint = difference.likeness == LIKENESS_FAINT,
                     .pattern = fitted_pattern(sought->rule, report, lines)};
    unsigned size = range_length(difference.in_rule) + range_length(difference.in_report);
    if (size == 0)
        describe_respelling(&miss, lines);
    else
        describe_difference(search, sought, &difference, &miss);
    if (!is_covered && !miss.is_faint)
        miss.joint_pattern = joint_pattern(&miss, lines);
    miss_search_add(search, sought, miss, size);
}

/* ---- Another kind ---- */

/* Sizes of one access are kin, and so are the two ways of using an uninitialised value. */
static bool are_kindred_types(const char *a, const char *b)
{
    return (type_is_uninitialised(a) && type_is_uninitialised(b)) ||
           (g_str_has_prefix(a, "Addr") && g_str_has_prefix(b, "Addr"));
}

/* Does the rule spell out the way to the report's site, and has that one such call? */
static bool has_one_call(CallWalker *walker, const Rule *rule, const LoggedReport *report)
{
    for (unsigned i = 0; i <= report->site; i++)
        if (i >= MIN(rule->depth, report->depth) || rule_frame(rule, i)->kind == FRAME_ELLIPSIS)
            return false;
    return call_on_stack(walker, report, report->site).count == 1;
}

static void add_if_stack_matches(MissSearch *search, const SoughtRule *sought,
                                 const LoggedReport *report, MissKind kind)
{
    if (valgrind_match_stack(sought->rule, report) != MATCH_YES)
        return;
    bool is_only_call =
        kind == MISS_LEAK_KIND && has_one_call(search->walker, sought->rule, report);
    miss_search_add(search, sought, (NearMiss){kind, report, .is_only_call = is_only_call}, 0);
}

void compare_valgrind_frames(MissSearch *search, const SoughtRule *sought,
                             const LoggedReport *report)
{
    const Rule *rule = sought->rule;
    const char *type = valgrind_rule_type(rule);
    bool is_same_type = strcmp(type, report->type) == 0;
    if (!(rule->valgrind_tools & report->valgrind_tool) ||
        !(is_same_type || are_kindred_types(type, report->type)))
        return;
    if (!is_same_type)
        add_if_stack_matches(search, sought, report, MISS_TYPE);
    else if (g_strcmp0(rule->extra, report->extra) != 0)
        add_if_stack_matches(search, sought, report, MISS_EXTRA);
    else if (report_is_leak(report) && !(rule->leak_kinds & report->leak_kind))
        add_if_stack_matches(search, sought, report, MISS_LEAK_KIND);
    else
        compare_stacks(search, sought, report);
}
