/* Which of a rule's near misses are reports that it was meant for, and which may be mended. */
#include "logs.h"

#include <string.h>

static const char REASON_SEE_NEAR_MISS[] =
    "the logs show what its stack may have become: see its near miss";
static const char REASON_FITS_BOTH[] =
    "change the rule, so that it fits the old report and the new";
static const char REASON_ADD_TWIN[] =
    "add a rule for the new report, and keep this one for builds that give the old";
static const char REASON_GRAVER_LEAK[] =
    "the leak has become graver than the rule allows: look into it before you hide it";
static const char REASON_MAY_BE_NEW_FAULT[] =
    "this may be another fault; if it is the same, add a rule for it";
static const char REASON_NEEDS_SYMBOLS[] =
    "a repair needs the mangled names: give the program with --bin, or run Valgrind with "
    "--gen-suppressions=all";
static const char REASON_NAME_WHAT_SHOWS[] =
    "name a function that the report shows, or build with -fno-optimize-sibling-calls";
static const char REASON_RUN_SYMBOLIZER[] =
    "install llvm-symbolizer where the tests run, and drop symbolize=0";
static const char REASON_INSTALL_SYMBOLS[] =
    "install the debug file where the tests run, or name an exported function";
static const char REASON_KEEP_DEBUGINFO[] = "run Valgrind with --keep-debuginfo=yes";
static const char REASON_KEEP_LOADED[] = "keep the library loaded in the tests: skip dlclose, open "
                                         "it with RTLD_NODELETE, or name it in LD_PRELOAD";
static const char REASON_SLOW_UNWINDER[] =
    "run with fast_unwind_on_malloc=0, and do not lower malloc_context_size";
static const char REASON_MORE_CALLERS[] = "run Valgrind with a larger --num-callers";
static const char REASON_MORE_CONTEXT[] = "run with a larger malloc_context_size";

/* `name` is the rule's side, and `other` the report's. */
#define MISSES "the rule misses a logged report: "
static const char *const REASON_OF_MISS[] = {
    [MISS_LEAK_KIND] = MISSES "its kind of leak is {other}, and the rule is for {name}",
    [MISS_TYPE] = MISSES "it needs a rule for {other}, and this one is for {name}",
    [MISS_EXTRA] = MISSES "it is about {other}, and the rule is for {name}",
    [MISS_ALLOCATOR] = MISSES "its allocator is {other}, where the rule has '{name}'",
    [MISS_SPELLING] = MISSES "there '{name}' goes by the name {other}",
    [MISS_RENAMED] = MISSES "it has {other} in the place of '{name}'",
    [MISS_FRAME_ADDED] = MISSES "it has a new frame, {other}, above '{name}'",
    [MISS_FRAME_GONE] = MISSES "'{name}' has no frame there, as it was inlined or ends in a jump",
    [MISS_UNSYMBOLIZED] = MISSES "the run had no symbolizer, and so no name for {other}",
    [MISS_STRIPPED] = MISSES "the run had no symbol for the frame of '{name}'",
    [MISS_UNLOADED] = MISSES "a library was unloaded by dlclose, so '{name}' has no name there",
    [MISS_UNWINDER] =
        MISSES "the fast unwinder lost the frames below {other}, where '{name}' would be",
    [MISS_DEPTH] = MISSES "its stack is cut off at {other}, before '{name}'",
};

enum {
    MOST_SHOWN = 3 /* of one rule's near misses; --write-rules is the remedy for more */
};

/* That a stripped library does not show a name is no sign that the name has changed. */
static bool is_dead(const Result *result)
{
    return result->verdict >= VERDICT_DORMANT && !result_finding(result, &check_hidden);
}

/* Would the report begin in a function that the rule knows nothing of? */
static bool adds_site(const NearMiss *miss)
{
    return miss->in_report.start <= miss->report->site && miss->report->site < miss->in_report.end;
}

/*
 * A stack with another function in the place of the rule's is simply another fault, for as long as
 * the rule's own stack can still happen.
 */
static bool is_meant(const Result *result, const NearMiss *miss)
{
    bool is_idle = !is_in_use(result->facts);
    bool may_be_dead = is_idle && (is_dead(result) || result->verdict == VERDICT_UNKNOWN);
    if (miss->is_faint)
        return is_idle && is_dead(result);
    switch (miss->kind) {
    case MISS_SPELLING:
        return is_idle || miss->is_name_alike || result->rule->valgrind_tools;
    case MISS_FRAME_ADDED:
        return is_idle || !adds_site(miss);
    case MISS_ALLOCATOR:
    case MISS_FRAME_GONE:
        return may_be_dead || (miss->is_anchored && miss->report->site < miss->in_report.start) ||
               (!miss->drops_place && (is_idle || !adds_site(miss)));
    case MISS_RENAMED:
        return may_be_dead && (miss->is_anchored || miss->is_name_alike || is_dead(result));
    case MISS_STRIPPED:
    case MISS_UNLOADED:
        return is_idle || !result->rule->valgrind_tools;
    default:
        return true;
    }
}

/* A kind with a lower bit is the graver. */
static bool is_graver_leak(const Rule *rule, const NearMiss *miss)
{
    return miss->kind == MISS_LEAK_KIND &&
           g_bit_nth_lsf(miss->report->leak_kind, -1) < g_bit_nth_lsf(rule->leak_kinds, -1);
}

/* Could the run have used the rule after all, in code that is not in scope, and not have said so?
 */
static bool may_be_used_unseen(const Result *result, const NearMiss *miss)
{
    unsigned below = miss->in_rule.end;
    const Calls *calls = below < result->rule->depth ? frame_link(result, below)->calls : NULL;
    return !result->facts->logs.is_listed && !(calls && !calls->doubt) &&
           !result_finding(result, &check_gone) && !result_finding(result, &check_impossible_stack);
}

/* Do the binaries tell another story of the frames that the report lacks? */
static bool binaries_disagree(const Result *result, const NearMiss *miss)
{
    bool is_replaced = miss->in_report.start < miss->in_report.end;
    for (unsigned i = miss->in_rule.start; i < miss->in_rule.end && !miss->drops_jump; i++) {
        const Answer *answer = frame_answer(result, i);
        const FrameLink *link = frame_link(result, i);
        bool is_there = answer && answer->count > 0 && !resolved_frame(result, i)->is_known;
        bool is_still_called =
            link->path.frames || (i + 1 < result->rule->depth && link[1].path.frames);
        if ((is_there && (is_still_called || adds_site(miss))) ||
            (!is_replaced && link->is_bridged && link->bridge_doubt == PATH_SEVERAL_CALLS))
            return true;
    }
    const Finding *death = finding_behind_verdict(result);
    const char *name =
        is_replaced ? log_frame_name(miss->report->frames[miss->in_report.start]) : NULL;
    return name && death && death->hide != HIDE_NONE && death->suggestion &&
           !strstr(death->suggestion, name);
}

/* Of two calls that now stand in the place of one function, either may be new. */
static bool has_several_sites(const NearMiss *miss)
{
    unsigned site = miss->in_report.start;
    for (unsigned i = 0; i < miss->reports->len && miss->kind == MISS_FRAME_GONE; i++) {
        const LoggedReport *report = miss->reports->pdata[i];
        if (site < report->depth && report->frames[site] != miss->report->frames[site])
            return true;
    }
    return false;
}

/* A repair that gives up a function of the rule's must be sure that this is what became of it. */
static bool has_second_reading(const Result *result, const NearMiss *miss)
{
    return miss->drops_place && !miss->is_name_alike &&
           (miss->is_contested || has_several_sites(miss) || may_be_used_unseen(result, miss) ||
            binaries_disagree(result, miss));
}

/* An inlined function goes by its bare name, though its symbol is there too. */
static bool shows_inlined(const NearMiss *miss)
{
    return miss->in_report.start < miss->in_report.end &&
           miss->report->frames[miss->in_report.start]->is_inlined;
}

/* Do neither the binaries nor the sources have it? */
static bool is_gone(const Result *result, unsigned index)
{
    const SourceAnswer *source = result->facts->frames[index].source;
    return frame_answer(result, index)->count == 0 && !(source && source->presence == SOURCE_FOUND);
}

/* Is the function that the report has in the place of the rule's what became of that? */
static bool has_heir(const Result *result, const NearMiss *miss)
{
    if (miss->drops_jump)
        return true;
    for (unsigned i = miss->in_rule.start; i < miss->in_rule.end; i++)
        if (!frame_link(result, i)->hands_on && !is_gone(result, i))
            return false;
    if (!adds_site(miss))
        return true;
    const char *old = rule_frame(result->rule, miss->in_rule.start)->pattern;
    const LogFrame *frame = miss->report->frames[miss->in_report.start];
    const char *new = frame->symbol ?: frame->function ?: "";
    NameShape old_shape, new_shape;
    name_shape_of_symbol(old, &old_shape);
    name_shape_of_symbol(new, &new_shape);
    bool is_like =
        name_likeness(old_shape.stem + name_family_length(&old_shape),
                      new_shape.stem + name_family_length(&new_shape)) >= LEAST_NAME_LIKENESS;
    return names_relate(old, new).kind >= NAMES_OVERLOAD ||
           (miss->is_anchored && (miss->is_name_alike || is_like));
}

/* Does the report begin where the rule's did, or in the heir of that function? */
static bool has_same_site(const Result *result, const NearMiss *miss)
{
    bool is_above_change = miss->report->site < miss->in_report.start;
    if (miss->drops_place && !is_above_change)
        return has_heir(result, miss);
    return !adds_site(miss) || miss->drops_jump;
}

/* Why the report is what became of the rule's own. A rule that one log did not use has not changed.
 */
static HideGround ground_for(const Result *result, const NearMiss *miss, bool has_rival)
{
    bool has_changed = is_dead(result) && !is_in_use(result->facts) && !has_rival;
    bool is_same = false;
    if (miss->is_faint || has_second_reading(result, miss))
        return HIDE_NONE;
    switch (miss->kind) {
    case MISS_LEAK_KIND:
        is_same = !is_graver_leak(result->rule, miss);
        break;
    case MISS_SPELLING:
        if (miss->is_name_alike)
            return HIDE_RESPELLED;
        is_same = has_changed || (shows_inlined(miss) && !is_in_use(result->facts) && !has_rival);
        break;
    case MISS_RENAMED:
    case MISS_ALLOCATOR:
    case MISS_FRAME_ADDED:
    case MISS_FRAME_GONE:
        is_same = has_changed && has_same_site(result, miss);
        break;
    default:
        break;
    }
    return is_same ? HIDE_LOGGED : HIDE_NONE;
}

/* ---- Repairs ---- */

/* Offers `text` for what follows the last `mark` above the frames, to the end of its line. */
static void suggest_head(Finding *finding, const Rule *rule, const char *mark, size_t kept,
                         const char *text, HideGround ground)
{
    const char *file = rule->file->text;
    const char *found =
        g_strrstr_len(file + rule->span.start,
                      (gssize)(rule_frame(rule, 0)->line.start - rule->span.start), mark);
    if (found)
        finding_suggest_rule(finding, rule, (size_t)(found - file) + kept,
                             (size_t)(found - file) + strcspn(found, "\r\n"), text, ground);
}

static bool is_frame_line(const Rule *rule, unsigned index, const char *line)
{
    g_autofree char *own = rule_file_slice(rule->file, rule_frame(rule, index)->line);
    return strcmp(own, line) == 0;
}

/* Edits only the lines that differ, so that comments between the others stay. */
static void suggest_frames(Finding *finding, const Rule *rule, const char *pattern,
                           HideGround ground)
{
    g_auto(GStrv) lines = g_strsplit(pattern, "\n", -1);
    unsigned count = g_strv_length(lines) - 1, start = 0, end = rule->depth;
    while (start + 1 < MIN(count, end) && is_frame_line(rule, start, lines[start]))
        start++;
    for (; start + 1 < end && start < count && is_frame_line(rule, end - 1, lines[count - 1]);
         end--)
        count--;
    g_autofree char *indent = frame_indent(rule->file, rule_frame(rule, start));
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = start; i < count; i++)
        g_string_append_printf(text, "%s%s\n", indent, lines[i]);
    finding_suggest_rule(finding, rule, frame_start(rule->file, rule_frame(rule, start)),
                         frame_end(rule, rule_frame(rule, end - 1)), text->str, ground);
}

static void suggest_repair(Finding *finding, const Rule *rule, const NearMiss *miss,
                           HideGround ground)
{
    static const char kinds_line[] = "match-leak-kinds:";
    const LoggedReport *report = miss->report;
    const char *pattern = miss->joint_pattern ?: miss->pattern;
    if (miss->kind == MISS_LEAK_KIND) {
        g_autofree char *kinds =
            g_strconcat(" ", leak_kinds_text(rule->leak_kinds | report->leak_kind), NULL);
        suggest_head(finding, rule, kinds_line, strlen(kinds_line), kinds, ground);
    } else if (miss->kind == MISS_TYPE && rule->valgrind_tools) {
        g_autofree char *kind = g_strconcat(":", rule->type, NULL);
        suggest_head(finding, rule, kind, 1, report->type, ground);
    } else if (pattern && rule->valgrind_tools) {
        suggest_frames(finding, rule, pattern, ground);
    } else if (pattern) {
        finding_suggest_pattern(finding, rule_frame(rule, 0), pattern, ground);
    }
}

/* The option, or the change to the run, that would let the rule see its frame; 0 if none would. */
static const char *remedy_of_run(const NearMiss *miss)
{
    bool is_valgrind = miss->report->valgrind_tool != 0;
    switch (miss->kind) {
    case MISS_UNSYMBOLIZED:
        return REASON_RUN_SYMBOLIZER;
    case MISS_STRIPPED:
        return REASON_INSTALL_SYMBOLS;
    case MISS_UNLOADED:
        return is_valgrind ? REASON_KEEP_DEBUGINFO : REASON_KEEP_LOADED;
    case MISS_UNWINDER:
        return REASON_SLOW_UNWINDER;
    case MISS_DEPTH:
        return is_valgrind ? REASON_MORE_CALLERS : REASON_MORE_CONTEXT;
    case MISS_FRAME_GONE:
        return miss->drops_place || miss->pattern ? REASON_NONE : REASON_NAME_WHAT_SHOWS;
    default:
        return REASON_NONE;
    }
}

static void offer_remedy(Result *result, Finding *finding, const NearMiss *miss, bool has_rival)
{
    const char *remedy = remedy_of_run(miss);
    if (remedy) {
        finding_help(finding, REASON(remedy));
        return;
    }
    suggest_repair(finding, result->rule, miss, ground_for(result, miss, has_rival));
    if (finding->hide != HIDE_NONE) {
        finding_help(finding,
                     REASON(miss->joint_pattern || miss->kind == MISS_LEAK_KIND ? REASON_FITS_BOTH
                                                                                : REASON_ADD_TWIN));
        return;
    }
    bool lacks_symbol = !finding->edits && (miss->report->gaps & GAP_DEMANGLED);
    finding_help(finding, REASON(is_graver_leak(result->rule, miss) ? REASON_GRAVER_LEAK
                                 : lacks_symbol                     ? REASON_NEEDS_SYMBOLS
                                                                    : REASON_MAY_BE_NEW_FAULT));
}

/* ---- Findings ---- */

static Reason reason_for(const Rule *rule, const NearMiss *miss)
{
    const LoggedReport *report = miss->report;
    Reason reason = {REASON_OF_MISS[miss->kind], .miss = miss};
    if (miss->kind == MISS_LEAK_KIND) {
        reason.name = leak_kinds_text(rule->leak_kinds);
        reason.other = leak_kinds_text(report->leak_kind);
    } else if (miss->kind == MISS_TYPE) {
        reason.name = rule->type;
        reason.other = report->type;
    } else if (miss->kind == MISS_EXTRA) {
        reason.name = rule->extra;
        reason.other = report->extra;
    } else {
        bool has_frame = miss->in_report.start < miss->in_report.end;
        reason.name = rule_frame(rule, MIN(miss->in_rule.start, rule->depth - 1))->pattern;
        const LogFrame *frame =
            report->frames[has_frame ? miss->in_report.start : MAX(miss->in_report.start, 1) - 1];
        bool is_library = miss->kind == MISS_SPELLING && strstr(reason.name, ".so");
        reason.other = is_library ? log_frame_library(frame) : log_frame_name(frame) ?: log_frame_library(frame);
    }
    reason.name = reason.name ?: "";
    reason.other = reason.other ?: "???";
    return reason;
}

/* Is it the rule's own stack, less wrappers of which the binaries show that one leaves no frame? */
static bool lacks_only_jumps(const NearMiss *miss)
{
    return miss->kind == MISS_FRAME_GONE && !miss->drops_place && miss->drops_jump;
}

/* NearMiss *: those that are meant. One that the binaries explain leaves no room for others. */
static GPtrArray *choose_meant(const Result *result)
{
    const GArray *misses = result->facts->logs.has_log ? result->facts->logs.near_misses : NULL;
    GPtrArray *meant = g_ptr_array_new();
    for (unsigned i = 0; misses && i < misses->len && result->verdict != VERDICT_INVALID; i++) {
        const NearMiss *miss = &g_array_index(misses, NearMiss, i);
        if (!is_meant(result, miss) || (miss->is_faint && meant->len > 0))
            continue;
        bool is_explained = is_dead(result) && !miss->is_faint && lacks_only_jumps(miss);
        if (is_explained)
            g_ptr_array_set_size(meant, 0);
        g_ptr_array_add(meant, (void *)miss);
        if (is_explained)
            break;
    }
    return meant;
}

/* A dead rule whose report may be back is not removed, and the report is the better guide. */
static void defer_to_report(Result *result)
{
    for (unsigned i = 0; i < result->findings->len; i++) {
        Finding *finding = finding_at(result, i);
        finding->is_mendable = true;
        if (finding->check == &check_impossible_stack && finding->hide == HIDE_NONE) {
            finding_drop_repair(finding);
            finding_help(finding, REASON(REASON_SEE_NEAR_MISS));
        }
    }
}

static void judge_near_misses(Result *result)
{
    const Rule *rule = result->rule;
    g_autoptr(GPtrArray) meant = choose_meant(result);

    /* A report that a twin of the rule covers is one reading too. */
    bool has_rival = meant->len > 1;
    for (unsigned i = meant->len; i-- > 0;)
        if (((const NearMiss *)meant->pdata[i])->is_covered)
            g_ptr_array_remove_index(meant, i);
    if (meant->len > 0)
        defer_to_report(result);
    for (unsigned i = 0; i < MIN(meant->len, MOST_SHOWN); i++) {
        const NearMiss *miss = meant->pdata[i];
        Reason reason = reason_for(rule, miss);
        Finding *finding = miss->kind > MISS_EXTRA && miss->in_rule.start < rule->depth
                               ? frame_finding(result, &check_near_miss,
                                               rule_frame(rule, miss->in_rule.start), reason)
                               : rule_finding(result, &check_near_miss, reason);
        finding->meant = miss->reports;
        offer_remedy(result, finding, miss, has_rival);
    }
}

const Check check_near_miss = {
    .id = "near-miss",
    .level = LEVEL_WARNING,
    .needs = INPUT_BINARIES | INPUT_LOGS,
    .summary = "A logged report is the one that the rule was written for, and the rule misses it.",
    .example = "{\n   table\n   Memcheck:Leak\n   match-leak-kinds: reachable\n   fun:malloc\n"
               "   fun:cache_open\n}",
    .why = "The run fails although it has a rule. One thing differs: a frame was added, inlined or "
           "renamed; the allocator, the kind of leak or the size of the access is another; or the "
           "run could not name the frame, or did not unwind as far.",
    .mend = "Compare the two stacks. Take the suggestion if it is the same fault, or run with the "
            "option that the finding names.",
    .overrule = judge_near_misses,
};
