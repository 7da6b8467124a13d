#include "tokens.h"

#include "audit/names.h"
#include "audit/resolve.h"
#include "symtab/sieve.h"

#include <string.h>

struct TokenSet {
    GHashTable *tokens; /* by their text */
    Sieve *sieve;
};

static void token_free(void *token)
{
    g_ptr_array_unref(((LogToken *)token)->reports);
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
    FOR_EACH (LoggedReport, report, logs->reports) {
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
