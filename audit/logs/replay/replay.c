#include "replay.h"

#include "../uses.h"
#include "audit/allocators.h"
#include "audit/names.h"

#include <string.h>

enum {
    /* Of the reports that hide something. Beyond so many, one is assumed to match. */
    MOST_VAGUE_TRIED = 1000
};

static char *longest_piece(Pattern pattern)
{
    g_auto(GStrv) pieces = pattern_pieces(pattern);
    const char *longest = "";
    for (char **piece = pieces; *piece; piece++)
        longest = strlen(*piece) > strlen(longest) ? *piece : longest;
    return g_strdup(longest);
}

/* Does the frame tell one report from others, as an allocator, main or a wildcard does not? */
static bool rule_frame_is_distinctive(const Logs *logs, const Rule *rule, const Frame *frame)
{
    KnownCode known;
    g_autofree char *word = pattern_word(frame);
    /* A rule ends in what its author took for the site, though that be named as job_alloc is. */
    bool is_last = rule->depth > 2 && frame == rule_frame(rule, rule->depth - 1);
    return frame->kind != FRAME_ELLIPSIS && frame->kind != FRAME_OBJ && !frame->is_widened &&
           !pattern_matches_everything(frame_pattern(frame)) &&
           !(frame->kind == FRAME_FUN && may_match_below_main(frame)) &&
           !(word && rule_is_leak(rule) &&
             (g_hash_table_contains(logs->wrappers, word) ||
              (!is_last && hands_block_on(word, &logs->context.project, WRAPPERS_LIKELY)))) &&
           !known_code_find(rule, frame, &logs->context.project, &known);
}

/* Many classes may have a method of one name, but a frame that matches holds all these words. */
static void add_symbol_tokens(LogReplay *replay, const char *symbol, GPtrArray *needed)
{
    g_auto(ParsedName) name = name_parse(symbol);
    /* Valgrind shows Rust's names in a way of its own. */
    if (!name.is_mangled || !name.shown || name.hash.length > 0 || symbol[1] == 'R')
        return;
    g_auto(GStrv) words = spelling_tokens((Pattern){PATTERN_SUBSTRING, name.shown});
    for (char **word = words; *word; word++) {
        const LogToken *token =
            strstr(symbol, *word) ? token_set_add(replay->symbol_tokens, *word) : NULL;
        if (token)
            g_ptr_array_add(needed, (void *)token);
    }
}

/* Returns the tokens (LogToken *) that every report which the rule matches must hold. */
static GPtrArray *add_tokens(LogReplay *replay, Replayed *replayed, LogBatch batch)
{
    const Rule *rule = replayed->rule;
    GPtrArray *needed = g_ptr_array_new();
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        if (frame->kind == FRAME_ELLIPSIS || strstr(frame->pattern, "vgpreload") ||
            (frame->kind == FRAME_FUN && may_match_below_main(frame)))
            continue;
        g_autofree char *word = pattern_word(frame), *piece = longest_piece(frame_pattern(frame));
        const LogToken *token =
            token_set_add(replay->tokens, frame->kind == FRAME_FUN && word ? word : piece);
        if (token)
            g_ptr_array_add(needed, (void *)token);
        if (frame->kind == FRAME_FUN)
            add_symbol_tokens(replay, frame->pattern, needed);
        replayed->is_distinctive[i] =
            batch == BATCH_AUDITED && rule_frame_is_distinctive(replay->logs, rule, frame);
        if (!replayed->is_distinctive[i])
            continue;
        g_autofree char *library =
            strstr(frame->pattern, ".so") ? library_stem(frame->pattern) : NULL;
        token = token_set_add(replay->tokens, word ?: library ?: piece);
        if (token)
            g_ptr_array_add(replayed->words, (void *)token);
    }
    return needed;
}

static const LogToken *rarest(const GPtrArray *tokens)
{
    const LogToken *best = NULL;
    FOR_EACH (const LogToken, token, tokens)
        if (!best || token->weight < best->weight)
            best = token;
    return best;
}

/* The reports of one tool that may match a rule although they hold none of its tokens. */
typedef struct {
    GPtrArray *cut;       /* the log breaks off in them, or UBSan printed no stack */
    GPtrArray *demangled; /* a symbol is not known */
    GPtrArray *homeless;  /* a module is not known */
} VagueReports;

static void sort_vague(VagueReports *vague, const LoggedReport *report)
{
    bool is_homeless = false;
    for (unsigned i = 0; i < report->frame_count && !is_homeless; i++) {
        const LogFrame *frame = report_host(report, i);
        is_homeless = !frame->is_same_build && !strchr(frame->module ?: "", '/');
    }
    GPtrArray *const lists[] = {vague->cut, vague->demangled, vague->homeless};
    const bool belongs[] = {(report->gaps & GAP_CUT_LOG) || report->depth == 0,
                            report->gaps & GAP_DEMANGLED, is_homeless};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (belongs[i] && lists[i]->len <= MOST_VAGUE_TRIED)
            g_ptr_array_add(lists[i], (void *)report);
}

static bool may_match_any(const Rule *rule, const GPtrArray *reports)
{
    for (unsigned i = 0; i < reports->len; i++)
        if (i == MOST_VAGUE_TRIED || match_report(rule, reports->pdata[i]) == MATCH_UNTOLD)
            return true;
    return false;
}

static bool may_match_vague(const Rule *rule, const VagueReports *vague)
{
    bool names_module = false, names_symbol = false, has_plain_function = false;
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        bool is_function = frame->kind == FRAME_FUN;
        g_autofree char *word = is_function ? pattern_word(frame) : NULL;
        has_plain_function |= word && i > 0;
        names_symbol |= is_function && !word && strchr("_*?", *frame->pattern) && i > 0;
        names_module |= frame->kind == FRAME_OBJ ||
                        (frame->kind == FRAME_PATTERN && pattern_may_name_module(frame->pattern));
    }
    return may_match_any(rule, vague->cut) ||
           (names_symbol && !has_plain_function && may_match_any(rule, vague->demangled)) ||
           (names_module && !has_plain_function && may_match_any(rule, vague->homeless));
}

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
static bool names_own_code(const Logs *logs, const Rule *rule, const LoggedReport *report)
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
            report->cause->own_path && frame->source && !frame_detail(logs, frame)->project_path;
        for (unsigned i = 0; i < rule->depth && frame->origin == ORIGIN_OWN && !is_linked_in; i++)
            if (names_frame(rule, rule_frame(rule, i), report, n))
                return true;
    }
    return false;
}

static void match_rule(LogReplay *replay, Replayed *replayed, const VagueReports *vague)
{
    const Rule *rule = replayed->rule;
    LogFacts *facts = &replayed->facts;
    bool is_loaded = rule->depth > 0 && !rule_has_flaw(rule, FLAW_REFUSED);
    g_autoptr(GPtrArray) reports =
        is_loaded ? token_reports(replay->tokens, replayed->needed, NULL, G_MAXUINT) : NULL;
    FOR_EACH (const LoggedReport, report, reports) {
        ReportMatch match = match_report(rule, report);
        facts->may_match_more |= match == MATCH_UNTOLD;
        if (match != MATCH_YES)
            continue;
        g_ptr_array_add(facts->matched, (void *)report);
        facts->reports += report->count;
        facts->hides_own_unnamed |=
            report->fault == ORIGIN_OWN && !names_own_code(replay->logs, rule, report);
        replay->is_covered[report->index] = true;
    }
    facts->may_match_more = facts->may_match_more || (is_loaded && may_match_vague(rule, vague));
    facts->causes = share_by_cause(facts->matched);
}

static void match_rules(LogReplay *replay, LogBatch batch)
{
    const Logs *logs = replay->logs;
    g_autoptr(GPtrArray) needed = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < replay->count; i++)
        g_ptr_array_add(needed, logs->reports->len ? add_tokens(replay, &replay->rules[i], batch)
                                                   : g_ptr_array_new());
    token_set_fill(replay->tokens);
    token_set_fill(replay->symbol_tokens);
    VagueReports vague[TOOL_COUNT];
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        vague[tool] = (VagueReports){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    for (unsigned i = 0; i < logs->reports->len; i++)
        sort_vague(&vague[logs_report(logs, i)->tool], logs_report(logs, i));
    for (unsigned i = 0; i < replay->count; i++) {
        Replayed *replayed = &replay->rules[i];
        replayed->needed = rarest(needed->pdata[i]);
        match_rule(replay, replayed, &vague[replayed->rule->file->reading.tool]);
    }
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++) {
        g_ptr_array_unref(vague[tool].cut);
        g_ptr_array_unref(vague[tool].demangled);
        g_ptr_array_unref(vague[tool].homeless);
    }
}

void near_miss_clear(void *data)
{
    NearMiss *miss = data;
    g_clear_pointer(&miss->reports, g_ptr_array_unref);
    g_free(miss->pattern);
    g_free(miss->joint_pattern);
}

LogReplay *replay_rules(const Logs *logs, const GPtrArray *rules, LogBatch batch)
{
    LogReplay *replay = g_new0(LogReplay, 1);
    *replay = (LogReplay){logs,
                          g_new0(Replayed, rules->len + 1),
                          rules->len,
                          token_set_new(logs),
                          token_set_new(logs),
                          .is_covered = g_new0(bool, logs->reports->len)};
    g_autoptr(GPtrArray) facts = g_ptr_array_new();
    for (unsigned i = 0; i < rules->len; i++) {
        Replayed *replayed = &replay->rules[i];
        *replayed = (Replayed){rules->pdata[i], .words = g_ptr_array_new()};
        replayed->is_distinctive = g_new0(bool, replayed->rule->depth);
        replayed->heirs = g_new0(const char *, replayed->rule->depth);
        replayed->facts.is_covered = replay->is_covered;
        replayed->facts.matched = g_ptr_array_new();
        replayed->facts.near_misses = ARRAY_OF(NearMiss, near_miss_clear);
        g_ptr_array_add(facts, &replayed->facts);
    }
    describe_runs(logs, rules, facts);
    match_rules(replay, batch);
    g_autoptr(GPtrArray) uncovered = g_ptr_array_new();
    for (unsigned i = 0; i < logs->reports->len; i++)
        if (!replay->is_covered[i])
            g_ptr_array_add(uncovered, logs_report(logs, i));
    replay->uncovered = share_by_cause(uncovered);
    if (batch == BATCH_AUDITED)
        credit_uses(logs, rules, facts);
    return replay;
}

void log_replay_free(LogReplay *replay)
{
    for (Replayed *each = replay->rules; each < replay->rules + replay->count; each++) {
        g_free(each->is_distinctive);
        g_free(each->heirs);
        g_ptr_array_unref(each->words);
        g_ptr_array_unref(each->facts.matched);
        g_array_unref(each->facts.causes);
        g_clear_pointer(&each->facts.used_in, g_array_unref);
        g_array_unref(each->facts.near_misses);
    }
    g_array_unref(replay->uncovered);
    g_free(replay->is_covered);
    token_set_free(replay->tokens);
    token_set_free(replay->symbol_tokens);
    g_free(replay->rules);
    g_free(replay);
}

const LogFacts *log_replay_facts(const LogReplay *replay, unsigned index)
{
    return &replay->rules[index].facts;
}

const GArray *log_replay_uncovered(const LogReplay *replay)
{
    return replay->uncovered;
}
