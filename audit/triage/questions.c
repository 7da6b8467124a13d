/* Gathers the questions that single rules raise into those that the user is asked. */
#include "audit/triage.h"

static void add_each_once(GPtrArray *list, const GArray *libraries)
{
    const char *last = NULL;
    FOR_EACH (MissingLibrary, library, libraries) {
        if (g_strcmp0(last, library->name) != 0)
            g_ptr_array_add(list, library);
        last = library->name;
    }
}

GPtrArray *list_missing(const Scope *scope, bool with_retired)
{
    GPtrArray *list = g_ptr_array_new();
    add_each_once(list, scope->missing);
    add_each_once(list, with_retired ? scope->disowned : NULL);
    return list;
}

static void asked_free(void *asked)
{
    g_ptr_array_unref(((AskedQuestion *)asked)->results);
    g_free(asked);
}

/* The sort is stable, so those of one size stay in the order of the files. */
static int compare_sizes(const void *left, const void *right)
{
    const AskedQuestion *a = *(void *const *)left, *b = *(void *const *)right;
    return (int)b->results->len - (int)a->results->len;
}

/* A name may be in any needed library that was not found, so each is asked about at once. */
static void add_other_needed(GPtrArray *list, const AskedQuestion *first, const Scope *scope)
{
    g_autoptr(GPtrArray) libraries = list_missing(scope, false);
    for (unsigned i = 1; i < libraries->len; i++) {
        AskedQuestion *asked = g_memdup2(first, sizeof *first);
        asked->question.subject = asked->question.library =
            ((const MissingLibrary *)libraries->pdata[i])->name;
        g_ptr_array_ref(asked->results);
        g_ptr_array_add(list, asked);
    }
}

/* One function does not show that its first word is a library's, so it stands for itself. */
static void name_lone_function(AskedQuestion *asked)
{
    char *function = asked->question.function;
    QuestionKind kind = asked->question.kind;
    bool is_not_here = kind == QUESTION_ABSENT || kind == QUESTION_PREFIX ||
                       kind == QUESTION_STRAY_NAME || kind == QUESTION_COMMENTED;
    if (!is_not_here || !function || strcmp(function, asked->question.subject) == 0)
        return;
    FOR_EACH (const Result, result, asked->results)
        if (g_strcmp0(result->question.function, function) != 0)
            return;
    asked->question.kind = QUESTION_STRAY_NAME;
    asked->question.subject = asked->question.library = function;
}

GPtrArray *list_questions(const Report *report)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(asked_free);
    g_autoptr(GHashTable) by_key = STRING_TABLE(NULL);
    FOR_EACH (const Result, result, report->results) {
        if (result->question.kind == QUESTION_NONE)
            continue;
        char *key = subject_key(result->question.subject);
        AskedQuestion *asked = g_hash_table_lookup(by_key, key);
        if (!asked) {
            asked = g_new(AskedQuestion, 1);
            *asked = (AskedQuestion){result->question, result, g_ptr_array_new()};
            g_ptr_array_add(list, asked);
        }
        if (result->question.kind < asked->question.kind ||
            (result->question.kind == asked->question.kind && result->question.finding &&
             !asked->question.finding))
            *asked = (AskedQuestion){result->question, result, asked->results};
        g_hash_table_insert(by_key, key, asked);
        g_ptr_array_add(asked->results, (void *)result);
    }
    FOR_EACH (AskedQuestion, asked, list)
        name_lone_function(asked);
    for (unsigned i = list->len; i-- > 0;)
        if (((const AskedQuestion *)list->pdata[i])->question.kind == QUESTION_NEEDED)
            add_other_needed(list, list->pdata[i], report->scope);
    g_ptr_array_sort(list, compare_sizes);
    return list;
}

GHashTable *questions_by_result(const GPtrArray *questions)
{
    GHashTable *by_result = g_hash_table_new(NULL, NULL);
    FOR_EACH (AskedQuestion, asked, questions)
        FOR_EACH (Result, result, asked->results)
            if (!g_hash_table_contains(by_result, result))
                g_hash_table_insert(by_result, result, asked);
    return by_result;
}
