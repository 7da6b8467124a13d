#include "common.h"

#include <string.h>

enum {
    MOST_COMPARISONS = 512 /* for one rule; it keeps the time linear */
};

/* A frame may have no source line, but always has a function and an object. */
static bool is_any_frame(const Frame *frame)
{
    return frame->kind != FRAME_SRC && frame->kind != FRAME_ELLIPSIS &&
           pattern_matches_everything(frame_pattern(frame));
}

/* Is it one of a row of wildcards that takes any number of further frames, in whichever place? */
static bool is_in_open_row(const Rule *rule, unsigned index)
{
    unsigned first = index, end = index;
    while (first > 0 && is_any_frame(rule_frame(rule, first)))
        first--;
    while (end < rule->depth && is_any_frame(rule_frame(rule, end)))
        end++;
    return end > index && (end == rule->depth || rule_frame(rule, end)->kind == FRAME_ELLIPSIS ||
                           rule_frame(rule, first)->kind == FRAME_ELLIPSIS);
}

static bool frame_covers(const Frame *wide, const Frame *narrow)
{
    if (narrow->kind == FRAME_ELLIPSIS || is_any_frame(wide))
        return narrow->kind != FRAME_ELLIPSIS;
    return wide->kind == narrow->kind &&
           (!wide->source_line || wide->source_line == narrow->source_line) &&
           pattern_covers(frame_pattern(wide), frame_pattern(narrow));
}

/* As a glob is matched, with "..." for the star and one more of them at the end. */
static bool frames_cover(const Rule *wide, const Rule *narrow)
{
    unsigned at = 0, in = 0, after_ellipsis = 0, resume = 0;
    while (at < wide->depth) {
        if (rule_frame(wide, at)->kind == FRAME_ELLIPSIS) {
            after_ellipsis = ++at;
            resume = in;
        } else if (in < narrow->depth &&
                   frame_covers(rule_frame(wide, at), rule_frame(narrow, in))) {
            at++;
            in++;
        } else if (in < narrow->depth && is_in_open_row(wide, at)) {
            in++;
        } else if (after_ellipsis > 0 && resume < narrow->depth) {
            at = after_ellipsis;
            in = ++resume;
        } else {
            return false;
        }
    }
    return true;
}

static bool rule_covers(const Rule *wide, const Rule *narrow)
{
    bool has_type = strcmp(wide->type, narrow->type) == 0 ||
                    (strcmp(wide->type, "race") == 0 && strcmp(narrow->type, "race_top") == 0);
    /* TSan lets such a rule match one library only, so a broader one is no substitute. */
    return has_type && strcmp(wide->type, "called_from_lib") != 0 &&
           !(narrow->valgrind_tools & ~wide->valgrind_tools) &&
           !(narrow->leak_kinds & ~wide->leak_kinds) &&
           g_strcmp0(wide->extra, narrow->extra) == 0 && frames_cover(wide, narrow);
}

static void report_duplicate(Result *result, const Rule *first)
{
    const Rule *rule = result->rule;
    Span span = rule_head(rule);
    Finding *finding = result_add_finding(result, &check_redundant, span,
                                          "the rule repeats the one on line %u", first->span.line);
    finding_help(finding, "delete it");
    finding->is_safe = true;
    finding->suggestion = g_strdup("");
    edits_add(&finding->edits, rule->span.start, rule->span.end, "");
}

static void report_covered(Result *result, const Result *wide)
{
    const Rule *rule = result->rule;
    Span span = rule_head(rule);
    Finding *finding =
        result_add_finding(result, &check_redundant, span,
                           "the rule on line %u already covers this one", wide->rule->span.line);
    finding_cause(finding, "%u", wide->rule->span.line);
    finding_note(finding, "that rule is '%s'", wide->rule->name);
    finding_help(finding, result_finding(wide, &check_too_broad)
                              ? "that one is too broad: narrow it, and keep this one"
                              : "delete one of the two");
}

/* The literal parts of all its frames. A rule that it covers holds every one. */
static GPtrArray *pieces_of(const Rule *rule)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < rule->depth; i++) {
        g_autofree char **pieces = pattern_pieces(frame_pattern(rule_frame(rule, i)));
        for (char **piece = pieces; *piece; piece++)
            g_ptr_array_add(all, *piece);
    }
    return all;
}

/* Files each rule, by its index from 1, under its rarest piece. */
static Sieve *sieve_of_rules(const GPtrArray *distinct)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < distinct->len; i++) {
        GPtrArray *own = pieces_of(((const Result *)distinct->pdata[i])->rule);
        g_ptr_array_add(pieces, own);
        for (unsigned n = 0; n < own->len; n++)
            g_hash_table_insert(
                uses, own->pdata[n],
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(uses, own->pdata[n])) + 1));
    }
    Sieve *sieve = sieve_new();
    for (unsigned i = 0; i < distinct->len; i++) {
        const GPtrArray *own = pieces->pdata[i];
        const char *best = "";
        unsigned fewest = G_MAXUINT;
        for (unsigned n = 0; n < own->len; n++) {
            unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, own->pdata[n]));
            size_t length = strlen(own->pdata[n]);
            if (length >= SIEVE_SHORTEST_TOKEN &&
                (count < fewest || (count == fewest && length > strlen(best)))) {
                best = own->pdata[n];
                fewest = count;
            }
        }
        if (fewest <= MOST_COMPARISONS || i < MOST_COMPARISONS)
            sieve_add(sieve, best, GUINT_TO_POINTER(i + 1));
    }
    sieve_seal(sieve);
    return sieve;
}

static void find_covered(const GPtrArray *distinct)
{
    g_autoptr(Sieve) sieve = sieve_of_rules(distinct);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (unsigned i = 0; i < distinct->len; i++) {
        Result *narrow = distinct->pdata[i];
        g_autofree char *text = rule_meaning(narrow->rule);
        sieve_items(sieve, text, candidates);
        for (unsigned n = 0; n < MIN(candidates->len, MOST_COMPARISONS); n++) {
            unsigned other = GPOINTER_TO_UINT(candidates->pdata[n]) - 1;
            const Result *wide = distinct->pdata[other];
            /* Of two that cover each other, the first stays. */
            if (other != i && rule_covers(wide->rule, narrow->rule) &&
                (other < i || !rule_covers(narrow->rule, wide->rule))) {
                report_covered(narrow, wide);
                break;
            }
        }
    }
}

static void check_file(const Report *report G_GNUC_UNUSED, Result *const *results, unsigned count)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (unsigned i = 0; i < count && count > 1; i++) {
        const Rule *rule = results[i]->rule;
        if (rule->depth == 0 || rule_has_flaw(rule, FLAW_REFUSED) || rule_has_flaw(rule, FLAW_DEAD))
            continue;
        g_autofree char *meaning = rule_meaning(rule);
        const Rule *first = g_hash_table_lookup(firsts, meaning);
        if (first) {
            report_duplicate(results[i], first);
            continue;
        }
        g_hash_table_insert(firsts, g_steal_pointer(&meaning), (void *)rule);
        if (!result_finding(results[i], &check_dead_pattern))
            g_ptr_array_add(distinct, results[i]);
    }
    if (distinct->len > 1)
        find_covered(distinct);
}

const Check check_redundant = {
    .id = "redundant",
    .level = LEVEL_WARNING,
    .is_about_whole_rule = true,
    .summary = "The rule repeats another in its file, or another covers it.",
    .example = "leak:cache_\nleak:cache_open",
    .why =
        "Only one of the two gets the credit in a log, and deleting one seems to change nothing.",
    .mend = "Delete one of them; keep the narrower if you can. --fix deletes an exact duplicate.",
    .check_file = check_file,
};
