#include "replay.h"

#include "audit/c_text.h"
#include "audit/names.h"

#include <string.h>

enum {
    /* Of the reports that hide something. Beyond so many, one is assumed to match. */
    MOST_VAGUE_TRIED = 1000
};

/* ---- The reports that a rule is tried on ---- */

/* Many classes may have a method of one name, but a frame that matches holds all these words. */
static void add_symbol_tokens(TokenSet *set, const char *symbol, GPtrArray *needed)
{
    g_auto(ParsedName) name = name_parse(symbol);
    /* Valgrind shows Rust's names in a way of its own. */
    if (!name.is_mangled || !name.shown || name.hash.length > 0 || symbol[1] == 'R')
        return;
    for (const char *at = name.shown; *at;) {
        g_autofree char *word = g_strndup(at, c_word_at(at).length);
        if (strstr(symbol, word))
            token_set_add(set, word, needed);
        at += MAX(strlen(word), 1);
    }
}

/* LogToken *: every report that a rule matches must hold them all. */
typedef struct {
    GPtrArray *all;
    GPtrArray *firm; /* of exact functions: a whole report without one cannot even seem to match */
} NeededTokens;

static void needed_tokens_clear(void *data)
{
    NeededTokens *needed = data;
    g_ptr_array_unref(needed->all);
    g_ptr_array_unref(needed->firm);
}

static NeededTokens add_needed_tokens(TokenSet *set, const Rule *rule)
{
    NeededTokens needed = {g_ptr_array_new(), g_ptr_array_new()};
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        bool is_function = frame->kind == FRAME_FUN;
        if (frame->kind == FRAME_ELLIPSIS || strstr(frame->pattern, "vgpreload") ||
            (is_function && may_match_below_main(frame)))
            continue;
        g_autofree char *word = is_function ? pattern_word(frame) : NULL;
        g_autofree char *piece = pattern_longest_piece(frame);
        bool is_exact = is_function && !strpbrk(frame->pattern, "*?");
        bool is_plain = is_exact && !g_str_has_prefix(frame->pattern, "_Z") &&
                        !g_str_has_prefix(frame->pattern, "_R");
        token_set_add(set, word ?: piece, is_plain ? needed.firm : needed.all);
        if (is_function)
            add_symbol_tokens(set, frame->pattern, is_exact ? needed.firm : needed.all);
    }
    g_ptr_array_extend(needed.all, needed.firm, NULL, NULL);
    return needed;
}

/* Why a report may match a rule although it holds none of the rule's tokens. */
typedef enum {
    VAGUE_STACK,  /* the log breaks off in it, or UBSan printed none */
    VAGUE_SYMBOL, /* it is shown demangled */
    VAGUE_MODULE,
    VAGUENESS_COUNT
} Vagueness;

/* The first few such reports of one tool. */
typedef struct {
    const LoggedReport *reports[VAGUENESS_COUNT][MOST_VAGUE_TRIED];
    unsigned counts[VAGUENESS_COUNT]; /* of all */
} VagueReports;

static bool lacks_module(const LoggedReport *report)
{
    for (unsigned i = 0; i < report->frame_count; i++) {
        const LogFrame *frame = report_host(report, i);
        if (!frame->is_same_build && !strchr(frame->module ?: "", '/'))
            return true;
    }
    return false;
}

static void note_vague(VagueReports *vague, const LoggedReport *report)
{
    const bool is_vague[] = {[VAGUE_STACK] = (report->gaps & GAP_CUT_LOG) || report->depth == 0,
                             [VAGUE_SYMBOL] = report->gaps & GAP_DEMANGLED,
                             [VAGUE_MODULE] = lacks_module(report)};
    for (Vagueness why = 0; why < VAGUENESS_COUNT; why++) {
        if (is_vague[why] && vague->counts[why] < MOST_VAGUE_TRIED)
            vague->reports[why][vague->counts[why]] = report;
        vague->counts[why] += is_vague[why];
    }
}

static bool may_match_any(const Rule *rule, const VagueReports *vague, Vagueness why)
{
    for (unsigned i = 0; i < vague->counts[why]; i++)
        if (i == MOST_VAGUE_TRIED || match_report(rule, vague->reports[why][i]) == MATCH_UNTOLD)
            return true;
    return false;
}

static bool may_match_vague(const Rule *rule, const VagueReports *vague)
{
    bool names_module = false, names_symbol = false, has_plain_function = false;
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        bool is_caller = frame->kind == FRAME_FUN && i > 0;
        g_autofree char *word = is_caller ? pattern_word(frame) : NULL;
        has_plain_function |= word != NULL;
        names_symbol |= is_caller && !word && strchr("_*?", *frame->pattern);
        names_module |= frame->kind == FRAME_OBJ ||
                        (frame->kind == FRAME_PATTERN && pattern_may_name_module(frame->pattern));
    }
    return may_match_any(rule, vague, VAGUE_STACK) ||
           (names_symbol && !has_plain_function && may_match_any(rule, vague, VAGUE_SYMBOL)) ||
           (names_module && !has_plain_function && may_match_any(rule, vague, VAGUE_MODULE));
}

/* ---- What a rule matches ---- */

static bool names_frame(const Rule *rule, const Frame *frame, const LoggedReport *report,
                        unsigned position)
{
    if (frame->kind == FRAME_ELLIPSIS || pattern_matches_everything(frame_pattern(frame)))
        return false;
    return (frame->kind == FRAME_PATTERN
                ? sanitizer_match_frame(frame_pattern(frame), frame_sees(rule, frame), report,
                                        position)
                : valgrind_match_frame(rule, frame, report, position)) != MATCH_NO;
}

/* Then it was written for a fault of the project's, and is meant to hide it. */
static bool names_own_code(const Rule *rule, const LoggedReport *report)
{
    const LogFrame *global = report->global;
    if (global && global->origin == ORIGIN_OWN &&
        (!report_is_race(report) ||
         pattern_matches(frame_pattern(rule_frame(rule, 0)), global->function ?: "", NULL)))
        return true;
    for (unsigned n = 0; n < report->frame_count; n++) {
        const LogFrame *frame = report->frames[n];
        /* A library's templates and static code are in the program, but not among its sources. */
        bool is_linked_in =
            report->cause->own_path && frame->source && !frame->detail->project_path;
        for (unsigned i = 0; i < rule->depth && frame->origin == ORIGIN_OWN && !is_linked_in; i++)
            if (names_frame(rule, rule_frame(rule, i), report, n))
                return true;
    }
    return false;
}

/* The caller frees the array. */
static GPtrArray *reports_to_try(const Logs *logs, const TokenSet *set, const NeededTokens *needed)
{
    tokens_sort(needed->all);
    return needed->all->len > 0 ? token_set_reports(set, needed->all->pdata[0], needed->firm)
                                : g_ptr_array_ref(logs->reports);
}

static void match_rule(LogReplay *replay, const Rule *rule, const GPtrArray *reports,
                       LogFacts *facts)
{
    FOR_EACH (LoggedReport, report, reports) {
        ReportMatch match = match_report(rule, report);
        facts->may_match_more |= match == MATCH_UNTOLD;
        if (match != MATCH_YES)
            continue;
        g_ptr_array_add(facts->matched, report);
        facts->reports += report->count;
        facts->hides_own_unnamed |= report->fault == ORIGIN_OWN && !names_own_code(rule, report);
        replay->is_covered[report->index] = true;
    }
}

static void match_rules(LogReplay *replay, const GPtrArray *rules, LogFacts *facts)
{
    g_autoptr(TokenSet) tokens = token_set_new();
    g_autoptr(GArray) needed = ARRAY_OF(NeededTokens, needed_tokens_clear);
    FOR_EACH (const Rule, rule, rules) {
        NeededTokens own = add_needed_tokens(tokens, rule);
        g_array_append_val(needed, own);
    }
    token_set_fill(tokens, replay->logs);
    g_autofree VagueReports *vague = g_new0(VagueReports, TOOL_COUNT);
    FOR_EACH (const LoggedReport, report, replay->logs->reports)
        note_vague(&vague[report->tool], report);
    for (unsigned i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if (rule->depth == 0 || rule_has_flaw(rule, FLAW_REFUSED))
            continue;
        g_autoptr(GPtrArray) reports =
            reports_to_try(replay->logs, tokens, &g_array_index(needed, NeededTokens, i));
        match_rule(replay, rule, reports, &facts[i]);
        if (!facts[i].may_match_more)
            facts[i].may_match_more = may_match_vague(rule, &vague[rule->file->reading.tool]);
    }
}

static void log_facts_clear(void *data)
{
    LogFacts *facts = data;
    g_ptr_array_unref(facts->matched);
    g_array_unref(facts->causes);
    g_clear_pointer(&facts->used_in, g_array_unref);
    g_array_unref(facts->near_misses);
}

void near_miss_clear(void *data)
{
    NearMiss *miss = data;
    g_clear_pointer(&miss->reports, g_ptr_array_unref);
    g_free(miss->pattern);
    g_free(miss->joint_pattern);
}

LogReplay *replay_rules(const Logs *logs, const GPtrArray *rules)
{
    LogReplay *replay = g_new(LogReplay, 1);
    *replay = (LogReplay){logs, g_array_set_size(ARRAY_OF(LogFacts, log_facts_clear), rules->len),
                          g_new0(bool, logs->reports->len)};
    describe_runs(logs, rules, (LogFacts *)replay->facts->data);
    FOR_EACH (LogFacts, facts, replay->facts) {
        facts->is_covered = replay->is_covered;
        facts->matched = g_ptr_array_new();
        facts->near_misses = ARRAY_OF(NearMiss, near_miss_clear);
    }
    if (logs->reports->len > 0)
        match_rules(replay, rules, (LogFacts *)replay->facts->data);
    FOR_EACH (LogFacts, facts, replay->facts)
        facts->causes = share_by_cause(facts->matched);
    return replay;
}

void log_replay_free(LogReplay *replay)
{
    g_array_unref(replay->facts);
    g_clear_pointer(&replay->uncovered, g_array_unref);
    g_free(replay->is_covered);
    g_free(replay);
}

const LogFacts *log_replay_facts(const LogReplay *replay, unsigned index)
{
    return &g_array_index(replay->facts, LogFacts, index);
}

const GArray *log_replay_uncovered(const LogReplay *replay)
{
    return replay->uncovered;
}
