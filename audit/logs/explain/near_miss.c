/* Finds which rule each uncovered report was meant for: the one that misses it by the least. */
#include "near_miss.h"

#include <string.h>

enum {
    /* These keep the time in step with the rules and the reports, and not with their product. */
    MOST_COMPARED = 300,          /* reports, for each word of a rule */
    MOST_COMPARED_IN_ALL = 20000, /* by all the rules that have that word */
    MOST_SHARED = 10000000,       /* pairs of such a rule and such a report */
    WORDS_COMPARED = 2,           /* the rarest word may be the very frame that differs */
    MOST_NEAR_MISSES = 8,         /* of one rule; with more than one, no repair is sure anyway */
};

typedef struct {
    Replayed *replayed;
    NearMiss miss;
    unsigned distance;
} RankedMiss;

struct MissList {
    const LogReplay *replay;
    GArray *candidates;
    RankedMiss
        *runners_up; /* by rule: its nearest, of the reports that other rules are nearer to */
    unsigned *least; /* by report: the least distance of any rule */
};

/* One rule's being nearer to a report does not show that another was not written for it too. */
static void keep_runner_up(MissList *list, RankedMiss candidate)
{
    RankedMiss *kept = &list->runners_up[candidate.replayed - list->replay->rules];
    bool is_better = !list->replay->is_covered[candidate.miss.report->index] &&
                     (!kept->distance || candidate.distance < kept->distance);
    near_miss_clear(is_better ? &kept->miss : &candidate.miss);
    if (is_better) {
        *kept = candidate;
        kept->miss.is_faint = true;
    }
}

void miss_list_add(MissList *list, Replayed *replayed, NearMiss miss, unsigned distance)
{
    /* The same function, found, is a surer sign than a guess from what is left of a stack. */
    static const unsigned doubt[] = {
        [MISS_ALLOCATOR] = 1, [MISS_FRAME_ADDED] = 1, [MISS_FRAME_GONE] = 1, [MISS_RENAMED] = 2,
        [MISS_UNLOADED] = 1,  [MISS_UNWINDER] = 1,    [MISS_DEPTH] = 1};
    enum {
        FARTHEST = 1000,
        FAINT = 3,
    };
    miss.rule = replayed->rule;
    unsigned rank = miss.is_faint ? FAINT : doubt[miss.kind];
    RankedMiss candidate = {replayed, miss, 1 + rank * FARTHEST + MIN(distance, FARTHEST - 1)};
    unsigned *least = &list->least[miss.report->index];
    *least = *least ? MIN(*least, candidate.distance) : candidate.distance;
    if (candidate.distance == *least)
        g_array_append_val(list->candidates, candidate);
    else
        keep_runner_up(list, candidate);
}

static int compare_weights(const void *a, const void *b)
{
    uint64_t left = (*(LogToken *const *)a)->weight, right = (*(LogToken *const *)b)->weight;
    return COMPARE(left, right);
}

static void compare_with_holders(MissList *list, LogReplay *replay, Replayed *replayed,
                                 const GPtrArray *reports, GHashTable *compared)
{
    FOR_EACH (const LoggedReport, report, reports) {
        if (report->tool != replayed->rule->file->reading.tool ||
            !g_hash_table_add(compared, (void *)report) ||
            match_report(replayed->rule, report) != MATCH_NO)
            continue;
        if (tool_dialect(report->tool)->has_blocks)
            compare_valgrind_frames(list, replay, replayed, report);
        else
            compare_sanitizer_names(list, replay, replayed, report);
    }
}

/* With the reports that hold the word, which is one of `tokens`. */
static void compare_by_word(MissList *list, LogReplay *replay, Replayed *replayed, TokenSet *tokens,
                            const LogToken *word, GHashTable *compared)
{
    /* A word that very many rules and reports share says nothing of any two of them. */
    if (word->weight * word->askers > MOST_SHARED)
        return;
    unsigned most = CLAMP(MOST_COMPARED_IN_ALL / word->askers, 1, MOST_COMPARED);
    g_autoptr(GPtrArray) uncovered = token_reports(tokens, word, replay->is_covered, most);
    compare_with_holders(list, replay, replayed, uncovered, compared);
    /* A rule that matches nothing may be the older twin of one that does. */
    g_autoptr(GPtrArray) any =
        replayed->facts.reports ? NULL : token_reports(tokens, word, NULL, most);
    if (any)
        compare_with_holders(list, replay, replayed, any, compared);
}

static void compare_with_reports(MissList *list, LogReplay *replay, Replayed *replayed,
                                 TokenSet *heirs)
{
    g_autoptr(GHashTable) compared = g_hash_table_new(NULL, NULL);
    if (replayed->heir_word)
        compare_by_word(list, replay, replayed, heirs, replayed->heir_word, compared);
    g_ptr_array_sort(replayed->words, compare_weights);
    for (unsigned i = 0, words = 0; i < replayed->words->len && words < WORDS_COMPARED; i++) {
        const LogToken *word = replayed->words->pdata[i];
        if (word->weight == 0)
            continue;
        words++;
        compare_by_word(list, replay, replayed, replay->tokens, word, compared);
    }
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

/* What the rule has where the report differs; "" if it has nothing there. */
static const char *dropped_pattern(const NearMiss *miss)
{
    return miss->in_rule.start < miss->in_rule.end
               ? rule_frame(miss->rule, miss->in_rule.start)->pattern
               : "";
}

/* An old rule and its twin for a later version are equally near to any new function in that place.
 */
static void mark_contested(GArray *candidates, const unsigned *least)
{
    g_autoptr(GHashTable) firsts = STRING_TABLE(NULL);
    FOR_EACH (RankedMiss, candidate, candidates) {
        NearMiss *miss = &candidate->miss;
        if (candidate->distance != least[miss->report->index] || !miss->pattern ||
            !miss->drops_place)
            continue;
        g_autofree char *key = g_strdup_printf("%u %s", miss->report->index, miss->pattern);
        NearMiss *first = g_hash_table_lookup(firsts, key);
        if (!first)
            g_hash_table_insert(firsts, g_steal_pointer(&key), miss);
        else if (strcmp(dropped_pattern(first), dropped_pattern(miss)) != 0)
            first->is_contested = true;
    }
    FOR_EACH (RankedMiss, ranked_miss, candidates) {
        NearMiss *miss = &ranked_miss->miss;
        g_autofree char *key = g_strdup_printf("%u %s", miss->report->index, miss->pattern ?: "");
        const NearMiss *first = g_hash_table_lookup(firsts, key);
        miss->is_contested = first && first->is_contested;
    }
}

static void find_near_misses(LogReplay *replay)
{
    g_autoptr(GArray) candidates = ARRAY_OF(RankedMiss, NULL);
    g_autofree unsigned *least = g_new0(unsigned, replay->logs->reports->len);
    g_autofree RankedMiss *runners_up = g_new0(RankedMiss, replay->count);
    MissList list = {replay, candidates, runners_up, least};
    g_autoptr(CallWalker) walker = replay->walker = call_walker_new(replay->logs->context.scope);
    g_autoptr(TokenSet) heirs = token_set_new(replay->logs);
    find_heirs(replay, heirs);
    for (Replayed *each = replay->rules; each < replay->rules + replay->count; each++)
        if (!rule_has_flaw(each->rule, FLAW_REFUSED))
            compare_with_reports(&list, replay, each, heirs);
    find_lost_frames(&list, replay);
    replay->walker = NULL;
    g_array_sort(candidates, compare_distances);
    mark_contested(candidates, least);
    FOR_EACH (RankedMiss, candidate, candidates) {
        candidate->miss.is_covered = replay->is_covered[candidate->miss.report->index];
        if (candidate->distance == least[candidate->miss.report->index])
            keep_miss(candidate->replayed->facts.near_misses, candidate->miss);
        else
            keep_runner_up(&list, *candidate);
    }
    for (unsigned i = 0; i < replay->count; i++)
        if (runners_up[i].distance)
            keep_miss(replay->rules[i].facts.near_misses, runners_up[i].miss);
}

LogReplay *logs_replay(const Logs *logs, const GPtrArray *rules, LogBatch batch)
{
    LogReplay *replay = replay_rules(logs, rules, batch);
    if (batch == BATCH_AUDITED && logs->reports->len > 0)
        find_near_misses(replay);
    return replay;
}
