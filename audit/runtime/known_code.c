/* Which known code a pattern, a library or a function is. */
#include "known_table.h"

#include "audit/names.h"
#include "audit/words.h"

#include <fnmatch.h>
#include <pthread.h>

static GArray *rows;          /* KnownCode: one for each name of the table */
static GHashTable *leak_rows; /* by name: the first of those that hold for leaks */
static GString *all_names;    /* theirs, each on a line */

static void make_rows(void)
{
    rows = ARRAY_OF(KnownCode, NULL);
    all_names = g_string_new(NULL);
    for (const KnownGroup *group = known_table; group->names; group++) {
        for (const char *const *name = group->names; *name; name++) {
            KnownCode row = group->code;
            row.name = *name;
            row.reason =
                row.reason ?: g_strconcat("every leak whose block came from ", *name, NULL);
            g_array_append_val(rows, row);
            g_string_append_c(g_string_append(all_names, *name), '\n');
        }
    }
    leak_rows = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (KnownCode, row, rows)
        if ((!row->types || strcmp(row->types, LEAKS) == 0) &&
            !g_hash_table_contains(leak_rows, row->name))
            g_hash_table_insert(leak_rows, (char *)row->name, row);
}

static const GArray *known_rows(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_rows);
    return rows;
}

/* Is `file` the row's library, in any version and for any machine? */
static bool is_form_of(const KnownCode *row, const char *file)
{
    /* Each form begins with a plain letter, at which most names fail. */
    for (const char *const *form = row->forms; form && *form; form++)
        if (**form == *file && fnmatch(*form, file, 0) == 0)
            return true;
    return false;
}

static bool matches_library(Pattern pattern, const KnownCode *row)
{
    /* Where it names a file, the row stands for that file in any directory. */
    const char *file = strrchr(pattern.text, '/');
    bool names_file = file && strstr(file, ".so") && file[1] != '*';
    return names_file
               ? pattern_matches((Pattern){pattern.syntax, file}, strrchr(row->name, '/'), NULL)
               : pattern_matches(pattern, row->name, NULL);
}

static bool matches_source(Pattern pattern, const KnownCode *row)
{
    /* A piece of the name, such as "alloc" or ".c", is too little to tell which file is meant. */
    const char *file = path_base(row->name);
    return strstr(pattern.text, file) &&
           pattern_matches((Pattern){pattern.syntax, path_base(pattern.text)}, file, NULL);
}

static bool matches_function(Pattern pattern, const KnownCode *row)
{
    if (row->is_named_whole && !strstr(pattern.text, row->name))
        return false;
    if (pattern_matches(pattern, row->name, NULL))
        return true;
    if (pattern.syntax == PATTERN_GLOB || row->role > ROLE_WRAPPER ||
        !strstr(pattern.text, "tercept"))
        return false;
    for (const char *const *prefix = interceptor_prefixes; *prefix; prefix++) {
        g_autofree char *interceptor = g_strconcat(*prefix, row->name, NULL);
        if (pattern_matches(pattern, interceptor, NULL))
            return true;
    }
    return false;
}

/* The pattern without a symbol's version or a clone's suffix, which make it no narrower. The caller
 * frees. */
static char *unversioned(Pattern pattern)
{
    const char *end = name_clone_suffix(pattern.text) ?: strchrnul(pattern.text, '@');
    /* What is cut must have followed a whole name. */
    if (!*end || end == pattern.text || end[-1] == '*')
        return g_strdup(pattern.text);
    return g_strdup_printf("%.*s%s", (int)(end - pattern.text), pattern.text,
                           pattern.syntax == PATTERN_GLOB ? "" : "$");
}

static bool matches_row(Pattern pattern, Pattern bare, const KnownCode *row)
{
    if (row->needs & LIBRARY)
        return matches_library(pattern, row);
    return row->needs & SEES_SRC ? matches_source(pattern, row) : matches_function(bare, row);
}

static bool applies(const KnownCode *row, const Rule *rule, unsigned sees)
{
    return (row->needs & sees) && (!row->types || words_hold(row->types, rule->type));
}

/* Most patterns are about no known code, and one search of all its names shows that. */
static bool may_match_a_name(Pattern bare)
{
    g_auto(GStrv) pieces = pattern_pieces(bare);
    return !pieces[0] || strstr(all_names->str, pieces[0]) || strchr(bare.text, '/') ||
           strstr(bare.text, "tercept");
}

static bool find_in_project(char **names, KnownCode row, const Rule *rule, const Frame *frame,
                            KnownCode *known)
{
    for (; names && *names; names++) {
        row.name = *names;
        if (applies(&row, rule, frame_sees(rule, frame)) &&
            matches_function(frame_pattern(frame), &row)) {
            *known = row;
            return true;
        }
    }
    return false;
}

bool known_code_find(const Rule *rule, const Frame *frame, const ProjectCode *project,
                     KnownCode *known)
{
    static const KnownCode allocator = {NULL, ROLE_WRAPPER, FUNCTION, LEAKS,
                                        "every leak whose block came from the project's allocator"};
    static const KnownCode dispatcher = {
        NULL, ROLE_DISPATCHER, FUNCTION, NULL,
        "what goes wrong in all that the project's dispatcher calls"};
    unsigned sees = frame_sees(rule, frame);
    if (frame->is_widened || (!rule_dialect(rule)->has_blocks && !(sees & SEES_WHOLE_STACK)))
        return false;
    Pattern pattern = frame_pattern(frame);
    g_autofree char *text = unversioned(pattern);
    Pattern bare = {pattern.syntax, text};
    const GArray *all = known_rows();
    bool may_match = may_match_a_name(bare);
    const char *file = pattern_file_name(pattern.text);
    FOR_EACH (const KnownCode, row, all) {
        if ((is_form_of(row, file) || (may_match && matches_row(pattern, bare, row))) &&
            applies(row, rule, sees)) {
            *known = *row;
            return true;
        }
    }
    return find_in_project(project->allocators, allocator, rule, frame, known) ||
           find_in_project(project->dispatchers, dispatcher, rule, frame, known);
}

bool known_library_find(const Rule *rule, const char *file, KnownCode *known)
{
    FOR_EACH (const KnownCode, row, known_rows()) {
        if (is_form_of(row, file) && applies(row, rule, LIBRARY)) {
            *known = *row;
            return true;
        }
    }
    return false;
}

const char **known_wrappers(const ProjectCode *project)
{
    GPtrArray *names = g_ptr_array_new();
    FOR_EACH (const KnownCode, row, known_rows())
        if (row->role == ROLE_WRAPPER && row->needs == FUNCTION)
            g_ptr_array_add(names, (char *)row->name);
    for (char **name = project->allocators; name && *name; name++)
        g_ptr_array_add(names, *name);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, false);
}

bool known_function_role(const char *name, const ProjectCode *project, Role *role)
{
    known_rows();
    g_autofree char *unversioned = strchr(name, '@') ? g_strndup(name, strcspn(name, "@")) : NULL;
    const KnownCode *row = g_hash_table_lookup(leak_rows, unversioned ?: name);
    if (row) {
        *role = row->role;
        return true;
    }
    *role = ROLE_WRAPPER;
    return project->allocators && g_strv_contains((const char *const *)project->allocators, name);
}
