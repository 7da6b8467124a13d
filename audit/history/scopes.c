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

/* ---- By the files as they are now ---- */

typedef struct {
    Sieve *sieve; /* each scope is its own item */
    GHashTable *added,
        *dropped; /* by a scope, a list of the Trace * whose name has got or lost it */
} ScopeSearch;

/* Does code, and no mere comment, open the scope or qualify a name with it? */
static bool code_uses_scope(const char *text, const char *scope)
{
    Word last = {0};
    for (const char *at = text; *at;) {
        Word word = c_word_at(at);
        at = word.length > 0 ? word_end(word) : c_step(at);
        if (word_is(word, scope) &&
            (word_is(last, "namespace") || g_str_has_prefix(c_skip_space(at), "::")))
            return true;
        last = word.length > 0 ? word : last;
    }
    return false;
}

/* By #define, by -Dname=value, or as name=value in a list of definitions. */
static bool text_defines_macro(const char *text, const char *name)
{
    g_autofree char *regex =
        g_strdup_printf("define[ \\t]+%s\\b|(?:-D|(?i:defin)[^)]{0,400}\\b)%s=", name, name);
    return g_regex_match_simple(regex, text, G_REGEX_RAW, 0);
}

static void note_scopes(const SourceText *source, void *data)
{
    const ScopeSearch *search = data;
    g_autoptr(GPtrArray) scopes = g_ptr_array_new();
    if (!source->fault)
        sieve_items(search->sieve, source->text, scopes);
    bool is_code = language_is_compiled(source->file->kind.language);
    FOR_EACH (const char, scope, scopes) {
        const GPtrArray *gainers = g_hash_table_lookup(search->added, scope);
        const GPtrArray *losers = g_hash_table_lookup(search->dropped, scope);
        if (gainers && text_defines_macro(source->text, scope))
            FOR_EACH (Trace, trace, gainers)
                trace->answer.fate = FATE_GENERATED;
        if (losers && is_code && code_uses_scope(source->text, scope))
            FOR_EACH (Trace, trace, losers)
                trace->answer.fate = FATE_MOVED_OUT;
    }
}

static void index_scopes(GHashTable *index, const Trace *trace, const char *name, const char *other)
{
    g_autoptr(GPtrArray) scopes = scopes_only_in(name, other, trace->was_namespace);
    FOR_EACH (const char, scope, scopes)
        lists_add(index, g_strdup(scope), trace);
}

void search_changed_scopes(Repository *repository, const GPtrArray *traces)
{
    g_autoptr(GHashTable) added = STRING_TABLE(g_ptr_array_unref);
    g_autoptr(GHashTable) dropped = STRING_TABLE(g_ptr_array_unref);
    FOR_EACH (const Trace, trace, traces) {
        const HistoryAnswer *answer = &trace->answer;
        if (answer->fate != FATE_RENAMED)
            continue;
        index_scopes(added, trace, answer->new_name, answer->name);
        if (trace->is_seen_in_sources)
            index_scopes(dropped, trace, answer->name, answer->new_name);
    }
    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH_KEY (char, scope, added)
        sieve_add(sieve, scope, scope);
    FOR_EACH_KEY (char, scope, dropped)
        sieve_add(sieve, scope, scope);
    sieve_seal(sieve);
    if (!sieve_is_empty(sieve))
        repository_read_present(repository, false, note_scopes,
                                &(ScopeSearch){sieve, added, dropped});
}
