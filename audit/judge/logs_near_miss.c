/* Shows a rule's near misses, and proposes the rule that would match each. */
#include "gate.h"

#include <string.h>

static const char REASON_SEE_NEAR_MISS[] =
    "a logged report may be what its stack has become: see this rule's near-miss";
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

/* What would let a run see the rule's frame, where that is all that is wrong. */
static const struct {
    const char *of_sanitizer, *of_valgrind; /* the second is NULL if it is the same */
} REASON_OF_RUN[G_N_ELEMENTS(REASON_OF_MISS)] = {
    [MISS_UNSYMBOLIZED] = {"install llvm-symbolizer where the tests run, and drop symbolize=0"},
    [MISS_STRIPPED] = {"install the debug file where the tests run, or name an exported function"},
    [MISS_UNLOADED] = {"keep the library loaded in the tests: skip dlclose, open it with "
                       "RTLD_NODELETE, or name it in LD_PRELOAD",
                       "run Valgrind with --keep-debuginfo=yes"},
    [MISS_UNWINDER] = {"run with fast_unwind_on_malloc=0, and do not lower malloc_context_size"},
    [MISS_DEPTH] = {"run with a larger malloc_context_size",
                    "run Valgrind with a larger --num-callers"},
};

enum {
    MOST_SHOWN = 3 /* of one rule's near misses; --write-rules is the remedy for more */
};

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
        suggest_text(
            finding, rule,
            (Span){(size_t)(found - file) + kept, (size_t)(found - file) + strcspn(found, "\r\n")},
            text, ground);
}

static bool is_frame_line(const Rule *rule, unsigned index, const char *line)
{
    g_autofree char *own = rule_file_slice(rule->file, rule_frame(rule, index)->line);
    return strcmp(own, line) == 0;
}

/* Edits only the lines that differ, so that comments between the others stay. */
static void suggest_stack(Finding *finding, const Rule *rule, const char *pattern,
                          HideGround ground)
{
    g_auto(GStrv) lines = g_strsplit(pattern, "\n", -1);
    unsigned count = g_strv_length(lines) - 1, start = 0, end = rule->depth;
    while (start + 1 < MIN(count, end) && is_frame_line(rule, start, lines[start]))
        start++;
    for (; start + 1 < end && start < count && is_frame_line(rule, end - 1, lines[count - 1]);
         end--)
        count--;
    g_autofree char **changed = g_new0(char *, count - start + 1);
    memcpy(changed, lines + start, (count - start) * sizeof *lines);
    suggest_frames(finding, rule, (FrameRange){start, end}, changed, ground);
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
        suggest_stack(finding, rule, pattern, ground);
    } else if (pattern) {
        suggest_pattern(finding, rule_frame(rule, 0), pattern, ground);
    }
}

static const char *remedy_of_run(const NearMiss *miss)
{
    if (miss->kind == MISS_FRAME_GONE && !miss->drops_place && !miss->pattern)
        return REASON_NAME_WHAT_SHOWS;
    const char *of_valgrind =
        miss->report->valgrind_tool ? REASON_OF_RUN[miss->kind].of_valgrind : NULL;
    return of_valgrind ?: REASON_OF_RUN[miss->kind].of_sanitizer;
}

static const char *advice_on_repair(const Finding *finding, const NearMiss *miss)
{
    if (finding->hide != HIDE_NONE)
        return miss->joint_pattern || miss->kind == MISS_LEAK_KIND ? REASON_FITS_BOTH
                                                                   : REASON_ADD_TWIN;
    if (miss_is_graver_leak(miss))
        return REASON_GRAVER_LEAK;
    bool lacks_symbol = !finding->edits && (miss->report->gaps & GAP_DEMANGLED);
    return lacks_symbol ? REASON_NEEDS_SYMBOLS : REASON_MAY_BE_NEW_FAULT;
}

/* ---- Findings ---- */

/* What the report shows where it differs from the rule's `pattern`; may be NULL. */
static const char *shown_in_report(const NearMiss *miss, const char *pattern)
{
    bool has_frame = miss->in_report.start < miss->in_report.end;
    const LogFrame *frame =
        miss->report->frames[has_frame ? miss->in_report.start : MAX(miss->in_report.start, 1) - 1];
    bool is_library = miss->kind == MISS_SPELLING && strstr(pattern, ".so");
    return is_library || !log_frame_name(frame) ? log_frame_library(frame) : log_frame_name(frame);
}

static Reason reason_for(const Rule *rule, const NearMiss *miss)
{
    const LoggedReport *report = miss->report;
    const char *sentence = REASON_OF_MISS[miss->kind];
    const char *pattern = rule_frame(rule, MIN(miss->in_rule.start, rule->depth - 1))->pattern;
    switch (miss->kind) {
    case MISS_LEAK_KIND:
        return REASON(sentence, leak_kinds_text(rule->leak_kinds),
                      leak_kinds_text(report->leak_kind), .miss = miss);
    case MISS_TYPE:
        return REASON(sentence, rule->type, report->type, .miss = miss);
    case MISS_EXTRA:
        return REASON(sentence, rule->extra ?: "", report->extra ?: "???", .miss = miss);
    default:
        return REASON(sentence, pattern, shown_in_report(miss, pattern) ?: "???", .miss = miss);
    }
}

/*
 * Is the report near enough to be shown as the rule's, whether or not it may be hidden?
 * A stack with another function in the place of the rule's is simply another fault, for as long as
 * the rule's own stack can still happen.
 */
static bool miss_is_meant(const Result *result, const NearMiss *miss)
{
    bool is_idle = !is_in_use(result->facts);
    bool may_be_dead = is_idle && (rule_is_dead(result) || result->verdict == VERDICT_UNKNOWN);
    if (miss->is_faint)
        return is_idle && rule_is_dead(result);
    switch (miss->kind) {
    case MISS_SPELLING:
        return is_idle || miss->is_name_alike || result->rule->valgrind_tools;
    case MISS_FRAME_ADDED:
        return is_idle || !miss_adds_site(miss);
    case MISS_ALLOCATOR:
    case MISS_FRAME_GONE:
        return may_be_dead || (miss->is_anchored && miss->report->site < miss->in_report.start) ||
               (!miss->drops_place && (is_idle || !miss_adds_site(miss)));
    case MISS_RENAMED:
        return may_be_dead && (miss->is_anchored || miss->is_name_alike || rule_is_dead(result));
    case MISS_STRIPPED:
    case MISS_UNLOADED:
        return is_idle || !result->rule->valgrind_tools;
    default:
        return true;
    }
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
    FOR_EACH (const NearMiss, miss, result->verdict != VERDICT_INVALID ? misses : NULL) {
        if (!miss_is_meant(result, miss) || (miss->is_faint && meant->len > 0))
            continue;
        bool is_explained = rule_is_dead(result) && !miss->is_faint && lacks_only_jumps(miss);
        if (is_explained)
            g_ptr_array_set_size(meant, 0);
        g_ptr_array_add(meant, (void *)miss);
        if (is_explained)
            break;
    }
    return meant;
}

/* The report is a better guide than a guess from the call graph. */
static void defer_to_report(Result *result)
{
    Finding *impossible = result_finding(result, &check_impossible_stack);
    if (impossible && impossible->hide == HIDE_NONE) {
        finding_drop_repair(impossible);
        finding_help(impossible, REASON(REASON_SEE_NEAR_MISS));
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
        Finding *finding =
            miss->kind > MISS_EXTRA && miss->in_rule.start < rule->depth
                ? frame_finding(result, &check_near_miss, miss->in_rule.start, reason)
                : rule_finding(result, &check_near_miss, reason);
        finding->miss = miss;
        const char *remedy = remedy_of_run(miss);
        if (!remedy)
            suggest_repair(finding, rule, miss, ground_for_miss(result, miss, has_rival));
        finding_help(finding, REASON(remedy ?: advice_on_repair(finding, miss)));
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
