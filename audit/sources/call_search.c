#include "call_search.h"

#include "audit/definitions.h"
#include "context.h"
#include "early_phases.h"
#include "inquiry.h"
#include "marker.h"

typedef struct {
    SourceCall answer; /* comes first, so that it leads back here */
    SourceName caller;
    char *callee; /* the word that calls it */
} CallInquiry;

struct CallSearch {
    GHashTable *inquiries; /* by the two patterns, to CallInquiry */
    GPtrArray *queue;      /* CallInquiry * */
    GPtrArray *kept;       /* the definitions of each file that an answer points into */

    /* During a run. */
    Marker *marker;
    GHashTable *by_caller; /* its last word, to CallInquiry *s */
    GHashTable *macros;    /* a callee, to the names of those that hold it */
    pthread_mutex_t lock;
};

static void call_inquiry_free(CallInquiry *inquiry)
{
    g_ptr_array_unref(inquiry->answer.definitions);
    g_free(inquiry->caller.name);
    g_free(inquiry->callee);
    g_free(inquiry);
}

CallSearch *call_search_new(void)
{
    CallSearch search = {STRING_TABLE(call_inquiry_free), g_ptr_array_new(),
                         g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    return g_memdup2(&search, sizeof search);
}

void call_search_free(CallSearch *search)
{
    g_hash_table_unref(search->inquiries);
    g_ptr_array_unref(search->queue);
    g_ptr_array_unref(search->kept);
    g_free(search);
}

/* The word by which code calls what the glob names; NULL if there is none. The caller frees. */
static char *calling_word(const char *glob)
{
    if (g_str_has_prefix(glob, "_Znw") || g_str_has_prefix(glob, "_Zna"))
        return g_strdup("new");
    if (g_str_has_prefix(glob, "_Zdl") || g_str_has_prefix(glob, "_Zda"))
        return g_strdup("delete");
    g_autofree char *name = source_name_of((Pattern){PATTERN_GLOB, glob}, SEES_FUN).name;
    return name && *glob != '*' ? g_strdup(name_last_word(name)) : NULL;
}

const SourceCall *call_search_ask(CallSearch *search, Pattern caller, Pattern callee)
{
    g_autofree char *key = g_strconcat(caller.text, " ", callee.text, NULL);
    CallInquiry *inquiry = g_hash_table_lookup(search->inquiries, key);
    if (!inquiry) {
        inquiry = g_new(CallInquiry, 1);
        *inquiry = (CallInquiry){{.definitions = g_ptr_array_new()},
                                 source_name_of(caller, SEES_FUN),
                                 calling_word(callee.text)};
        g_hash_table_insert(search->inquiries, g_steal_pointer(&key), inquiry);
        if (inquiry->caller.name && inquiry->callee)
            g_ptr_array_add(search->queue, inquiry);
    }
    return inquiry->caller.name && inquiry->callee ? &inquiry->answer : NULL;
}

bool call_search_is_due(const CallSearch *search)
{
    return search->queue->len > 0;
}

static bool names_word(const SourceCall *call, const char *word)
{
    FOR_EACH (const Definition, definition, call->definitions)
        if (definition_uses(definition, word))
            return true;
    return false;
}

bool source_call_is_beside(const SourceCall *call, const char *callee)
{
    g_autofree char *word = calling_word(callee);
    return word && strcmp(word, ((const CallInquiry *)call)->callee) != 0 && names_word(call, word);
}

static void keep_definitions(CallSearch *search, const SourceText *source)
{
    g_autoptr(GPtrArray) definitions = definitions_read(source);
    bool is_kept = false;
    pthread_mutex_lock(&search->lock);
    FOR_EACH (Definition, definition, definitions) {
        const GPtrArray *inquiries = g_hash_table_lookup(search->by_caller, definition->word);
        FOR_EACH (CallInquiry, inquiry, inquiries) {
            if (!definition_is_of(definition, &inquiry->caller))
                continue;
            is_kept = inquiry->answer.is_defined = true;
            g_ptr_array_add(inquiry->answer.definitions, definition);
        }
    }
    if (is_kept)
        g_ptr_array_add(search->kept, g_steal_pointer(&definitions));
    pthread_mutex_unlock(&search->lock);
}

static void search_calls_in(const SourceText *source, void *data)
{
    CallSearch *search = data;
    if (source->fault || source->file->kind.language >= LANGUAGE_SCRIPT)
        return;
    source_apply_early_phases(source);
    g_auto(Marks) marks = marker_mark(search->marker, source, false);
    bool may_define = false;
    char text[LONGEST_STEM + 1];
    for (const char *at = source->text; *(at = marks_next(&marks, at)); at++) {
        Word word = c_word_at(at);
        if (!word_copy(word, text))
            continue;
        may_define |= g_hash_table_contains(search->by_caller, text) &&
                      (word_may_define_function(word) || word_names_procedure(word));
        GPtrArray *macros = g_hash_table_lookup(search->macros, text);
        Word macro = macros && word_may_be_in_macro(word) ? macro_around(at) : (Word){0};
        if (!macro.length)
            continue;
        pthread_mutex_lock(&search->lock);
        g_ptr_array_add(macros, g_strndup(macro.start, macro.length));
        pthread_mutex_unlock(&search->lock);
    }
    if (may_define)
        keep_definitions(search, source);
}

/* The list of `word` in one of the run's tables. */
static GPtrArray *watch_word(CallSearch *search, GHashTable *table, const char *word,
                             GDestroyNotify free_item)
{
    if (!g_hash_table_contains(table, word)) {
        g_hash_table_insert(table, g_strdup(word), g_ptr_array_new_with_free_func(free_item));
        marker_add_start(search->marker, word);
    }
    return g_hash_table_lookup(table, word);
}

void call_search_run(CallSearch *search, const GArray *files, unsigned jobs)
{
    g_autoptr(GHashTable) by_caller = search->by_caller = STRING_TABLE(g_ptr_array_unref);
    g_autoptr(GHashTable) macros = search->macros = STRING_TABLE(g_ptr_array_unref);
    search->marker = marker_new();
    FOR_EACH (CallInquiry, inquiry, search->queue) {
        g_ptr_array_add(watch_word(search, by_caller, name_last_word(inquiry->caller.name), NULL),
                        inquiry);
        watch_word(search, macros, inquiry->callee, g_free);
    }
    marker_seal(search->marker);
    source_files_read((const ProjectFile *)files->data, files->len, jobs, search_calls_in, search);
    marker_free(search->marker);
    FOR_EACH (CallInquiry, inquiry, search->queue) {
        SourceCall *call = &inquiry->answer;
        call->has_call = names_word(call, inquiry->callee);
        const GPtrArray *holders = g_hash_table_lookup(macros, inquiry->callee);
        FOR_EACH (const char, macro, holders)
            call->has_call |= names_word(call, macro);
    }
    g_ptr_array_set_size(search->queue, 0);
}
