/* Whether a wildcard around, or above, a function's name would take in other code. */
#include "explain.h"

#include "../symbol_search.h"
#include "audit/names.h"

#include <string.h>

enum {
    SHORTEST_RARE_WORD = 5 /* a shorter name is likely to turn up inside a later one */
};

/* The frames of one function that a wildcard might be put around. */
typedef struct {
    char *word;
    const LogFrame *first;
    bool is_begun, is_held; /* by another name */
} SiteWord;

static void word_free(void *word)
{
    g_free(((SiteWord *)word)->word);
    g_free(word);
}

static void note_namesake(SiteWord *word, const char *name)
{
    word->is_held = true;
    word->is_begun |= g_str_has_prefix(name, word->word);
}

static bool is_other_function(const SiteWord *word, const char *symbol, const Object *object)
{
    const LogFrame *frame = word->first;
    /* The C library calls no operator new, and so is not where Valgrind would look for the word. */
    if (object != frame->object)
        return !frame->is_valgrind || !is_system_library(object) || name_is_mangled(symbol) ||
               g_str_has_prefix(symbol, word->word);
    if (frame->symbol && !frame->is_inlined)
        return !symbols_share_base(symbol, frame->symbol);
    g_auto(ParsedName) name = name_parse(symbol);
    return strcmp(name.word, word->word) != 0;
}

static void filter_namesakes(const Symbol *symbol, const Object *object, GPtrArray *items,
                             void *sieve)
{
    sieve_items(sieve, symbol->name, items);
    for (unsigned i = items->len; i-- > 0;)
        if (!is_other_function(items->pdata[i], symbol->name, object))
            g_ptr_array_remove_index_fast(items, i);
}

/* A sanitizer's pattern meets paths too, and inlined functions have no symbols. */
static void find_logged_namesakes(const Logs *logs, const Sieve *sieve)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    FOR_EACH (const LogFrame, frame, logs->frames) {
        const char *texts[] = {frame->is_inlined ? frame->function : NULL,
                               frame->is_valgrind ? NULL : frame->source,
                               frame->is_valgrind ? NULL : log_frame_library(frame)};
        for (size_t t = 0; t < G_N_ELEMENTS(texts); t++) {
            sieve_items(sieve, texts[t] ?: "", items);
            FOR_EACH (SiteWord, word, items)
                if (texts[t] != word->first->function)
                    note_namesake(word, texts[t]);
        }
    }
}

/* A function's frames differ in their lines, and are callers or not together. */
static void mark_callers(const Logs *logs)
{
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    FOR_EACH (const LoggedReport, report, logs->reports)
        for (unsigned i = report->site + 1; i < report->depth; i++)
            if (report->frames[i]->function != report->frames[report->site]->function)
                g_hash_table_add(callers, (void *)report->frames[i]->function);
    FOR_EACH (const LogFrame, frame, logs->frames)
        frame->detail->is_caller = g_hash_table_contains(callers, frame->function);
}

/* Only a function that a compiler may inline or clone needs a wildcard. */
static void add_if_renameable(GPtrArray *frames, const LoggedReport *report, unsigned position)
{
    const LogFrame *frame = position < report->depth ? report->frames[position] : NULL;
    if (frame && log_frame_name(frame) && (frame->detail->is_local || frame->origin == ORIGIN_OWN))
        g_ptr_array_add(frames, (void *)frame);
}

void find_namesakes(Logs *logs)
{
    mark_callers(logs);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    FOR_EACH (const LoggedReport, report, logs->reports) {
        add_if_renameable(frames, report, report->site);
        if (!report_is_leak(report))
            add_if_renameable(frames, report, first_own_position(report, 0, report->depth));
    }
    g_autoptr(GHashTable) words = g_hash_table_new_full(NULL, NULL, NULL, word_free);
    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH (const LogFrame, frame, frames) {
        if (!frame->object || g_hash_table_contains(words, log_frame_name(frame)))
            continue;
        g_auto(ParsedName) name = name_parse(log_frame_name(frame));
        if (strlen(name.word) < SHORTEST_RARE_WORD || name.is_special)
            continue;
        SiteWord *word = g_memdup2(&(SiteWord){g_strdup(name.word), frame}, sizeof *word);
        g_hash_table_insert(words, (void *)log_frame_name(frame), word);
        sieve_add(sieve, word->word, word);
    }
    sieve_seal(sieve);
    g_autoptr(GArray) found = search_symbols(logs->context.scope, sieve, filter_namesakes, sieve);
    FOR_EACH (const FoundSymbol, symbol, found)
        note_namesake(symbol->item, symbol->symbol.name);
    if (!sieve_is_empty(sieve))
        find_logged_namesakes(logs, sieve);
    FOR_EACH (const LogFrame, frame, frames) {
        const SiteWord *word = g_hash_table_lookup(words, log_frame_name(frame));
        frame->detail->is_sole_prefix = word && !word->is_begun;
        frame->detail->is_sole_word = word && !word->is_held;
    }
}
