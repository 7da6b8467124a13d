/* A name whose scopes have changed in the text may keep them in a build, through macros. */
#include "symtab/sieve.h"
#include "trace.h"

/* The scopes of `name` that `other` lacks. A namespace is its own last one. The caller frees. */
static GPtrArray *scopes_only_in(const char *name, const char *other, bool is_namespace)
{
    g_auto(GStrv) parts = g_strsplit(name, "::", -1), others = g_strsplit(other, "::", -1);
    GPtrArray *scopes = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part && (part[1] || is_namespace); part++)
        if (!g_strv_contains((const char *const *)others, *part))
            g_ptr_array_add(scopes, g_strdup(*part));
    return scopes;
}

/* A macro that opens a namespace may be named anyhow, and what follows it then seems to have none.
 */
static bool loses_namespace(const Revision *revision, const Definition *old, const Definition *new)
{
    if (new->word != new->name || old->word == old->name)
        return false;
    g_autofree char *scope = g_strndup(old->name, (size_t)(old->word - old->name) - strlen("::"));
    const Definition *owner = g_hash_table_lookup(revision->before.by_name, scope);
    return owner && owner->kind == DEFINES_NAMESPACE;
}

bool may_keep_its_scopes(const Revision *revision, const Definition *old, const Definition *new)
{
    bool is_namespace = old->kind == DEFINES_NAMESPACE;
    g_autoptr(GPtrArray) added = scopes_only_in(new->name, old->name, is_namespace);
    g_autoptr(GPtrArray) dropped = scopes_only_in(old->name, new->name, is_namespace);
    FOR_EACH (const char, scope, added)
        if (new->has_chosen_scope || c_word_is_capitals(word_of(scope)))
            return true;
    FOR_EACH (const char, scope, dropped)
        if (count_macro_users(&revision->after, scope) > 0)
            return true;
    return loses_namespace(revision, old, new);
}

bool sources_have_old_scope(Sources *sources, const Trace *trace)
{
    g_autoptr(GPtrArray) dropped =
        scopes_only_in(trace->answer.name, trace->answer.new_name, trace->was_namespace);
    bool is_there = false;
    FOR_EACH (const char, scope, dropped) {
        g_autofree char *text = g_strconcat("^", scope, "::", NULL);
        const SourceAnswer *answer =
            sources_ask(sources, (Pattern){PATTERN_SUBSTRING, text}, SEES_FUNCTION);
        is_there |= answer->presence == SOURCE_FOUND;
    }
    return is_there;
}

typedef struct {
    Sieve *sieve;       /* each new scope is its own item */
    GHashTable *traces; /* by each of those, a list of the Trace * that have it */
} MacroSearch;

/* By #define, by -Dname=value, or as name=value in a list of definitions. */
static bool text_defines_macro(const char *text, const char *name)
{
    g_autofree char *regex =
        g_strdup_printf("define[ \\t]+%s\\b|(?:-D|(?i:defin)[^)]{0,400}\\b)%s=", name, name);
    return g_regex_match_simple(regex, text, G_REGEX_RAW, 0);
}

static void note_macros(const SourceText *source, void *data)
{
    const MacroSearch *search = data;
    g_autoptr(GPtrArray) scopes = g_ptr_array_new();
    FOR_EACH (const char, scope,
              source->fault ? NULL : sieve_items(search->sieve, source->text, scopes)) {
        const GPtrArray *traces = g_hash_table_lookup(search->traces, scope);
        FOR_EACH (Trace, trace, text_defines_macro(source->text, scope) ? traces : NULL)
            trace->answer.fate = FATE_GENERATED;
    }
}

void search_scope_macros(Repository *repository, const GPtrArray *traces)
{
    g_autoptr(Sieve) sieve = sieve_new();
    g_autoptr(GHashTable) by_scope = STRING_TABLE(g_ptr_array_unref);
    FOR_EACH (const Trace, trace, traces) {
        const HistoryAnswer *answer = &trace->answer;
        g_autoptr(GPtrArray) added =
            answer->fate == FATE_RENAMED
                ? scopes_only_in(answer->new_name, answer->name, trace->was_namespace)
                : NULL;
        FOR_EACH (const char, scope, added)
            lists_add(by_scope, g_strdup(scope), trace);
    }
    FOR_EACH_KEY (char, scope, by_scope)
        sieve_add(sieve, scope, scope);
    sieve_seal(sieve);
    if (!sieve_is_empty(sieve))
        repository_read_present(repository, note_macros, &(MacroSearch){sieve, by_scope});
}
