#include "index.h"

#include "audit/names.h"
#include "symtab/sieve.h"

#include <string.h>

/* The reports of frame N are `reports` from `starts[N]` up to `starts[N + 1]`. */
struct FrameIndex {
    size_t *starts;
    unsigned *reports;
};

FrameIndex *frame_index_new(const Logs *logs)
{
    FrameIndex *index = g_new0(FrameIndex, 1);
    size_t *starts = index->starts = g_new0(size_t, logs->frames->len + 1);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        for (unsigned n = 0; n < report->frame_count; n++)
            starts[report->frames[n]->index]++;
        if (report->global)
            starts[report->global->index]++;
    }
    for (unsigned i = 1; i <= logs->frames->len; i++)
        starts[i] += starts[i - 1];
    index->reports = g_new(unsigned, starts[logs->frames->len]);
    for (unsigned i = logs->reports->len; i-- > 0;) {
        const LoggedReport *report = logs_report(logs, i);
        for (unsigned n = 0; n < report->frame_count; n++)
            index->reports[--starts[report->frames[n]->index]] = i;
        if (report->global)
            index->reports[--starts[report->global->index]] = i;
    }
    return index;
}

void frame_index_free(FrameIndex *index)
{
    g_free(index->starts);
    g_free(index->reports);
    g_free(index);
}

struct TokenSet {
    const Logs *logs;
    GHashTable *tokens; /* by their text */
    Sieve *sieve;
    unsigned *taken; /* by report: the last search that took it */
    unsigned searches;
};

static void token_free(void *token)
{
    g_ptr_array_unref(((LogToken *)token)->frames);
    g_free(token);
}

TokenSet *token_set_new(const Logs *logs)
{
    TokenSet set = {logs, STRING_TABLE(token_free), sieve_new(),
                    g_new0(unsigned, logs->reports->len)};
    return g_memdup2(&set, sizeof set);
}

void token_set_free(TokenSet *set)
{
    g_free(set->taken);
    sieve_free(set->sieve);
    g_hash_table_unref(set->tokens);
    g_free(set);
}

const LogToken *token_set_add(TokenSet *set, const char *text)
{
    if (!text || strlen(text) < SIEVE_SHORTEST_TOKEN)
        return NULL;
    LogToken *token = g_hash_table_lookup(set->tokens, text);
    if (!token) {
        token = g_memdup2(&(LogToken){g_ptr_array_new()}, sizeof *token);
        g_hash_table_insert(set->tokens, g_strdup(text), token);
        sieve_add(set->sieve, text, token);
    }
    token->askers++;
    return token;
}

/* Every string that a rule could meet in the frame, a line each. */
static void spell_frame(const LogFrame *frame, GString *text)
{
    g_string_assign(text, frame->is_interceptor ? interceptor_prefixes[1] : "");
    const char *const strings[] = {frame->function, frame->symbol, frame->source, frame->lost_name};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_string_append_c(g_string_append(text, strings[i] ?: ""), '\n');
    g_string_append(g_string_append_c(text, '/'), frame->module ?: "");
    if (frame->object)
        g_string_append(g_string_append(text, "\n/"), frame->object->name);
    for (unsigned i = 0; frame->object && i < frame->object->paths->len; i++)
        g_string_append(g_string_append_c(text, '\n'), frame->object->paths->pdata[i]);
}

void token_set_fill(TokenSet *set)
{
    const Logs *logs = set->logs;
    sieve_seal(set->sieve);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) tokens = g_ptr_array_new();
    for (unsigned i = 0; i < logs->frames->len && !sieve_is_empty(set->sieve); i++) {
        spell_frame(logs_frame_at(logs, i), text);
        sieve_items(set->sieve, text->str, tokens);
        FOR_EACH (LogToken, token, tokens) {
            g_ptr_array_add(token->frames, logs_frame_at(logs, i));
            token->weight += logs->index->starts[i + 1] - logs->index->starts[i];
        }
    }
}

static int compare_reports(const void *a, const void *b)
{
    unsigned left = (*(LoggedReport *const *)a)->index, right = (*(LoggedReport *const *)b)->index;
    return COMPARE(left, right);
}

GPtrArray *token_reports(TokenSet *set, const LogToken *token, const bool *skipped, unsigned most)
{
    const Logs *logs = set->logs;
    if (!token)
        return g_ptr_array_ref(logs->reports);
    GPtrArray *reports = g_ptr_array_new();
    set->searches++;
    for (unsigned i = 0; i < token->frames->len && reports->len < most; i++) {
        unsigned frame = ((const LogFrame *)token->frames->pdata[i])->index;
        for (size_t n = logs->index->starts[frame];
             n < logs->index->starts[frame + 1] && reports->len < most; n++) {
            unsigned report = logs->index->reports[n];
            if (set->taken[report] != set->searches && !(skipped && skipped[report]))
                g_ptr_array_add(reports, logs_report(logs, report));
            set->taken[report] = set->searches;
        }
    }
    if (token->frames->len > 1)
        g_ptr_array_sort(reports, compare_reports);
    return reports;
}

char *pattern_word(const Frame *frame)
{
    const char *text = frame->pattern + (*frame->pattern == '^');
    g_autofree char *plain = g_strndup(text, strcspn(text, "$"));
    if ((frame->kind != FRAME_FUN && frame->kind != FRAME_PATTERN) || strchr(plain, '/') ||
        strstr(plain, ".so") || name_is_source_file(plain) ||
        strcspn(plain, "*?") < MIN(symbol_base_length(plain), strcspn(plain, "(<")))
        return NULL;
    g_auto(ParsedName) name = name_parse(plain);
    /* The standard library's classes are mangled to two letters. */
    bool is_abbreviated = name.is_special && name.is_standard;
    return *name.word && !is_abbreviated ? g_strdup(name.word) : NULL;
}
