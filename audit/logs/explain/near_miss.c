/* Finds which rule each uncovered report was meant for: the one that misses it by the least. */
#include "near_miss.h"

#include "audit/allocators.h"
#include "audit/names.h"

#include <string.h>

enum {
    /* These keep the time in step with the rules and the reports, and not with their product. */
    MOST_COMPARED = 300,          /* reports, for each word of a rule */
    MOST_COMPARED_IN_ALL = 10000, /* by all the rules that have that word */
    MOST_SHARED = 5000000,        /* pairs of such a rule and such a report */
    WORDS_COMPARED = 2,           /* the rarest word may be the very frame that differs */
    MOST_NEAR_MISSES = 8,         /* of one rule; with more than one, no repair is sure anyway */
};

/* ---- Ranking ---- */

/* One rule's being nearer to a report does not show that another was not written for it too. */
static void keep_runner_up(MissSearch *search, RankedMiss candidate)
{
    RankedMiss *kept = &search->runners_up[candidate.facts - log_replay_facts(search->replay, 0)];
    bool is_better =
        !candidate.miss.is_covered && (!kept->distance || candidate.distance < kept->distance);
    near_miss_clear(is_better ? &kept->miss : &candidate.miss);
    if (is_better) {
        *kept = candidate;
        kept->miss.is_faint = true;
    }
}

void miss_search_add(MissSearch *search, const SoughtRule *sought, NearMiss miss, unsigned distance)
{
    /* The same function, found, is a surer sign than a guess from what is left of a stack. */
    static const unsigned doubt[] = {
        [MISS_ALLOCATOR] = 1, [MISS_FRAME_ADDED] = 1, [MISS_FRAME_GONE] = 1, [MISS_RENAMED] = 2,
        [MISS_UNLOADED] = 1,  [MISS_UNWINDER] = 1,    [MISS_DEPTH] = 1};
    enum {
        FARTHEST = 1000,
        FAINT = 3,
    };
    miss.rule = sought->rule;
    miss.is_covered = search->replay->is_covered[miss.report->index];
    unsigned rank = miss.is_faint ? FAINT : doubt[miss.kind];
    RankedMiss candidate = {miss, sought->facts, 1 + rank * FARTHEST + MIN(distance, FARTHEST - 1)};
    unsigned *least = &search->least[miss.report->index];
    *least = *least ? MIN(*least, candidate.distance) : candidate.distance;
    if (candidate.distance == *least)
        g_array_append_val(search->nearest, candidate);
    else
        keep_runner_up(search, candidate);
}

static bool is_same_miss(const NearMiss *a, const NearMiss *b)
{
    bool is_unnamed = a->kind == MISS_STRIPPED || a->kind == MISS_UNLOADED;
    return a->kind == b->kind &&
           (is_unnamed ||
            g_strcmp0(a->joint_pattern ?: a->pattern, b->joint_pattern ?: b->pattern) == 0) &&
           a->is_covered == b->is_covered && a->is_faint == b->is_faint &&
           a->in_rule.start == b->in_rule.start && a->report->type == b->report->type &&
           a->report->extra == b->report->extra &&
           (a->kind != MISS_LEAK_KIND || a->report->leak_kind == b->report->leak_kind);
}

static void keep_miss(GArray *misses, NearMiss miss)
{
    FOR_EACH (NearMiss, known, misses) {
        if (is_same_miss(known, &miss)) {
            if (known->reports->pdata[known->reports->len - 1] != miss.report)
                g_ptr_array_add(known->reports, (void *)miss.report);
            near_miss_clear(&miss);
            return;
        }
    }
    if (misses->len == MOST_NEAR_MISSES) {
        near_miss_clear(&miss);
        return;
    }
    miss.reports = g_ptr_array_new();
    g_ptr_array_add(miss.reports, (void *)miss.report);
    g_array_append_val(misses, miss);
}

static int compare_distances(const void *a, const void *b)
{
    unsigned left = ((const RankedMiss *)a)->distance, right = ((const RankedMiss *)b)->distance;
    return COMPARE(left, right);
}

static const char *dropped_pattern(const NearMiss *miss)
{
    return rule_frame(miss->rule, miss->in_rule.start)->pattern;
}

/* A rule and its twin for a later version are equally near to any new function in that place. */
static void mark_contested(GArray *candidates, const unsigned *least)
{
    g_autoptr(GHashTable) by_repair = STRING_TABLE(g_ptr_array_unref);
    FOR_EACH (RankedMiss, candidate, candidates) {
        NearMiss *miss = &candidate->miss;
        if (candidate->distance == least[miss->report->index] && miss->pattern && miss->drops_place)
            lists_add(by_repair, g_strdup_printf("%u %s", miss->report->index, miss->pattern),
                      miss);
    }
    FOR_EACH_VALUE (const GPtrArray, misses, by_repair) {
        bool is_contested = false;
        FOR_EACH (const NearMiss, miss, misses)
            is_contested |= strcmp(dropped_pattern(miss), dropped_pattern(misses->pdata[0])) != 0;
        FOR_EACH (NearMiss, miss, misses)
            miss->is_contested = is_contested;
    }
}

/* Gives each report to the rules that are nearest to it. */
static void share_out_misses(MissSearch *search)
{
    g_array_sort(search->nearest, compare_distances);
    mark_contested(search->nearest, search->least);
    FOR_EACH (RankedMiss, candidate, search->nearest) {
        if (candidate->distance == search->least[candidate->miss.report->index])
            keep_miss(candidate->facts->near_misses, candidate->miss);
        else
            keep_runner_up(search, *candidate);
    }
    for (unsigned i = 0; i < search->replay->facts->len; i++)
        if (search->runners_up[i].distance)
            keep_miss(search->runners_up[i].facts->near_misses, search->runners_up[i].miss);
}

/* ---- The reports that a rule is compared with ---- */

/* As an allocator, main or a wildcard is not. */
static bool is_distinctive(const Logs *logs, const Rule *rule, const Frame *frame)
{
    if (frame->kind == FRAME_ELLIPSIS || frame->kind == FRAME_OBJ || frame->is_widened ||
        pattern_matches_everything(frame_pattern(frame)) || strstr(frame->pattern, "vgpreload") ||
        (frame->kind == FRAME_FUN && may_match_below_main(frame)))
        return false;
    const ProjectCode *project = &logs->context.project;
    g_autofree char *word = rule_is_leak(rule) ? pattern_word(frame) : NULL;
    /* A rule ends in what its author took for the site, though that be named as job_alloc is. */
    bool is_last = rule->depth > 2 && frame == rule_frame(rule, rule->depth - 1);
    bool is_wrapper = word && (g_hash_table_contains(logs->wrappers, word) ||
                               (!is_last && hands_block_on(word, project, WRAPPERS_LIKELY)));
    KnownCode known;
    return !is_wrapper && !known_code_find(rule, frame, project, &known);
}

static void add_sought_rule(MissSearch *search, const Rule *rule, LogFacts *facts)
{
    SoughtRule sought = {.rule = rule,
                         .facts = facts,
                         .is_distinctive = g_new0(bool, rule->depth),
                         .jumps_to = g_new0(const char *, rule->depth),
                         .words = g_ptr_array_new(),
                         .new_names = g_ptr_array_new()};
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        sought.is_distinctive[i] = is_distinctive(search->logs, rule, frame);
        if (!sought.is_distinctive[i])
            continue;
        g_autofree char *word = pattern_word(frame), *library = pattern_library(frame);
        g_autofree char *piece = pattern_longest_piece(frame);
        token_set_add(search->tokens, word ?: library ?: piece, sought.words);
    }
    g_array_append_val(search->rules, sought);
}

static void sought_rule_clear(void *data)
{
    SoughtRule *sought = data;
    g_free(sought->is_distinctive);
    g_free(sought->jumps_to);
    g_ptr_array_unref(sought->words);
    g_ptr_array_unref(sought->new_names);
}

/* With the first few reports that hold the word, and that are not in the set `compared` yet. */
static void compare_by_word(MissSearch *search, const SoughtRule *sought, const LogToken *word,
                            GHashTable *compared)
{
    /* A word that very many rules and reports share says nothing of any two of them. */
    if ((uint64_t)word->reports->len * word->askers > MOST_SHARED)
        return;
    unsigned uncovered_left = CLAMP(MOST_COMPARED_IN_ALL / word->askers, 1, MOST_COMPARED);
    /* A rule that matches nothing may be the older twin of one that does. */
    unsigned covered_left = sought->facts->reports == 0 ? uncovered_left : 0;
    FOR_EACH (LoggedReport, report, word->reports) {
        unsigned *left =
            search->replay->is_covered[report->index] ? &covered_left : &uncovered_left;
        if (*left == 0)
            continue;
        --*left;
        if (report->tool != sought->rule->file->reading.tool ||
            !g_hash_table_add(compared, report) || match_report(sought->rule, report) != MATCH_NO)
            continue;
        if (tool_dialect(report->tool)->has_blocks)
            compare_valgrind_frames(search, sought, report);
        else
            compare_sanitizer_names(search, sought, report);
    }
}

static void compare_with_reports(MissSearch *search, const SoughtRule *sought)
{
    g_autoptr(GHashTable) compared = g_hash_table_new(NULL, NULL);
    FOR_EACH (const LogToken, name, sought->new_names)
        compare_by_word(search, sought, name, compared);
    tokens_sort(sought->words);
    unsigned words = 0;
    FOR_EACH (const LogToken, word, sought->words)
        if (word->reports->len > 0 && words++ < WORDS_COMPARED)
            compare_by_word(search, sought, word, compared);
}

void find_near_misses(const LogReplay *replay, const GPtrArray *rules)
{
    const Logs *logs = replay->logs;
    g_autoptr(GArray) sought_rules = ARRAY_OF(SoughtRule, sought_rule_clear);
    g_autoptr(TokenSet) tokens = token_set_new();
    g_autoptr(CallWalker) walker = call_walker_new(logs->context.scope);
    g_autoptr(GArray) nearest = ARRAY_OF(RankedMiss, NULL);
    g_autofree unsigned *least = g_new0(unsigned, logs->reports->len);
    g_autofree RankedMiss *runners_up = g_new0(RankedMiss, rules->len);
    MissSearch search = {logs, replay, sought_rules, tokens, walker, nearest, least, runners_up};
    for (unsigned i = 0; i < rules->len; i++)
        if (!rule_has_flaw(rules->pdata[i], FLAW_REFUSED))
            add_sought_rule(&search, rules->pdata[i], &g_array_index(replay->facts, LogFacts, i));
    find_new_names(&search);
    token_set_fill(tokens, logs);
    FOR_EACH (const SoughtRule, sought, sought_rules)
        compare_with_reports(&search, sought);
    find_lost_frames(&search);
    share_out_misses(&search);
}
