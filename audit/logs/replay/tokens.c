#include "tokens.h"

#include "audit/names.h"
#include "audit/resolve.h"
#include "symtab/sieve.h"

#include <string.h>

enum {
    WORD_BITS = 64,
    /* A token's bits then take no more than a few times the room of its list. */
    MOST_REPORTS_TO_A_HOLDER = 256,
};

struct TokenSet {
    GHashTable *tokens; /* by their text */
    Sieve *sieve;

    /* Once it is filled. */
    const GPtrArray *reports;
    size_t bit_words; /* of a set that has a bit for each report */
    uint64_t *cut;    /* the reports in which their log breaks off */
};

static void token_free(void *token)
{
    g_ptr_array_unref(((LogToken *)token)->reports);
    g_free(((LogToken *)token)->holders);
    g_free(token);
}

TokenSet *token_set_new(void)
{
    return g_memdup2(&(TokenSet){STRING_TABLE(token_free), sieve_new()}, sizeof(TokenSet));
}

void token_set_free(TokenSet *set)
{
    sieve_free(set->sieve);
    g_hash_table_unref(set->tokens);
    g_free(set->cut);
    g_free(set);
}

void token_set_add(TokenSet *set, const char *text, GPtrArray *tokens)
{
    if (!text || strlen(text) < SIEVE_SHORTEST_TOKEN)
        return;
    LogToken *token = g_hash_table_lookup(set->tokens, text);
    if (!token) {
        token = g_memdup2(&(LogToken){g_ptr_array_new()}, sizeof *token);
        g_hash_table_insert(set->tokens, g_strdup(text), token);
        sieve_add(set->sieve, text, token);
    }
    token->askers++;
    g_ptr_array_add(tokens, token);
}

/* Every string that a rule could meet in the frame, a line each. */
static void spell_frame(const LogFrame *frame, GString *text)
{
    g_string_assign(text, frame->is_interceptor ? interceptor_prefixes[1] : "");
    const char *const strings[] = {frame->function, frame->symbol, frame->source, frame->lost_name};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_string_append_c(g_string_append(text, strings[i] ?: ""), '\n');
    g_string_append(g_string_append_c(text, '/'), frame->module ?: "");
    if (!frame->object)
        return;
    g_string_append(g_string_append(text, "\n/"), frame->object->name);
    FOR_EACH (const char, path, frame->object->paths)
        g_string_append(g_string_append_c(text, '\n'), path);
}

/* The tokens of frame N are those of `all` from `starts[N]` up to `starts[N + 1]`. */
typedef struct {
    GPtrArray *all;
    unsigned *starts;
} FrameTokens;

static void add_holder(const FrameTokens *tokens, const LogFrame *frame, LoggedReport *report)
{
    for (unsigned i = tokens->starts[frame->index]; i < tokens->starts[frame->index + 1]; i++) {
        GPtrArray *reports = ((LogToken *)tokens->all->pdata[i])->reports;
        if (reports->len == 0 || reports->pdata[reports->len - 1] != report)
            g_ptr_array_add(reports, report);
    }
}

static void add_bit(uint64_t *bits, const LoggedReport *report)
{
    bits[report->index / WORD_BITS] |= UINT64_C(1) << report->index % WORD_BITS;
}

void token_set_fill(TokenSet *set, const Logs *logs)
{
    sieve_seal(set->sieve);
    if (sieve_is_empty(set->sieve))
        return;
    g_autoptr(GPtrArray) all = g_ptr_array_new(), found = g_ptr_array_new();
    g_autofree unsigned *starts = g_new0(unsigned, logs->frames->len + 1);
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const LogFrame, frame, logs->frames) {
        spell_frame(frame, text);
        g_ptr_array_extend(all, sieve_items(set->sieve, text->str, found), NULL, NULL);
        starts[frame->index + 1] = all->len;
    }
    FrameTokens tokens = {all, starts};
    set->reports = logs->reports;
    set->bit_words = logs->reports->len / WORD_BITS + 1;
    set->cut = g_new0(uint64_t, set->bit_words);
    FOR_EACH (LoggedReport, report, logs->reports) {
        if (report->gaps & GAP_CUT_LOG)
            add_bit(set->cut, report);
        for (unsigned i = 0; i < report->frame_count; i++)
            add_holder(&tokens, report->frames[i], report);
        if (report->global)
            add_holder(&tokens, report->global, report);
    }
}

static int compare_rarity(const void *a, const void *b)
{
    return COMPARE((*(LogToken *const *)a)->reports->len, (*(LogToken *const *)b)->reports->len);
}

void tokens_sort(GPtrArray *tokens)
{
    g_ptr_array_sort(tokens, compare_rarity);
}

static const uint64_t *holders_of(const TokenSet *set, LogToken *token)
{
    if (!token->holders) {
        token->holders = g_new0(uint64_t, set->bit_words);
        FOR_EACH (const LoggedReport, report, token->reports)
            add_bit(token->holders, report);
    }
    return token->holders;
}

/* Generated rules share their frames, so that each token is common and only their mix is rare. */
GPtrArray *token_set_reports(const TokenSet *set, LogToken *rarest, const GPtrArray *others)
{
    if (rarest->reports->len <= WORD_BITS ||
        rarest->reports->len < set->reports->len / MOST_REPORTS_TO_A_HOLDER)
        return g_ptr_array_ref(rarest->reports);
    g_autofree uint64_t *left = g_memdup2(holders_of(set, rarest), set->bit_words * sizeof *left);
    FOR_EACH (LogToken, token, others) {
        const uint64_t *holders = holders_of(set, token);
        for (size_t i = 0; i < set->bit_words; i++)
            left[i] &= holders[i] | set->cut[i];
    }
    GPtrArray *reports = g_ptr_array_new();
    for (size_t i = 0; i < set->bit_words; i++)
        for (uint64_t bits = left[i]; bits; bits &= bits - 1)
            g_ptr_array_add(reports,
                            set->reports->pdata[i * WORD_BITS + (size_t)__builtin_ctzll(bits)]);
    return reports;
}

char *pattern_word(const Frame *frame)
{
    g_autofree char *plain = pattern_without_anchors(frame->pattern);
    if ((frame->kind != FRAME_FUN && frame->kind != FRAME_PATTERN) || strchr(plain, '/') ||
        strstr(plain, ".so") || name_is_source_file(plain) ||
        strcspn(plain, "*?") < MIN(symbol_base_length(plain), strcspn(plain, "(<")))
        return NULL;
    g_auto(ParsedName) name = name_parse(plain);
    /* The standard library's classes are mangled to two letters. */
    bool is_abbreviated = name.is_special && name.is_standard;
    return *name.word && !is_abbreviated ? g_strdup(name.word) : NULL;
}

char *pattern_longest_piece(const Frame *frame)
{
    g_auto(GStrv) pieces = pattern_pieces(frame_pattern(frame));
    return g_strdup(longest_of(pieces));
}

char *pattern_library(const Frame *frame)
{
    return strstr(frame->pattern, ".so") ? library_stem(frame->pattern) : NULL;
}

bool names_same_library(const Frame *wanted, const LogFrame *frame)
{
    const char *library = log_frame_library(frame);
    g_autofree char *stem = library ? pattern_library(wanted) : NULL;
    g_autofree char *found = stem ? library_stem(library) : NULL;
    return found && strcmp(stem, found) == 0;
}
