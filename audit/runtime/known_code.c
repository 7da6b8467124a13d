/* Which known code a pattern, a library or a function is. */
#include "known_table.h"

#include "audit/names.h"
#include "audit/words.h"

#include <fnmatch.h>
#include <string.h>

/* Is `file` the row's library, in any version and for any machine? */
static bool is_form_of(const KnownCode *row, const char *file)
{
    for (const char *form = row->forms; form && *form; form += strspn(form, " ")) {
        size_t length = strcspn(form, " ");
        /* Each form begins with a plain letter, at which most names fail. */
        g_autofree char *glob = *form == *file ? g_strndup(form, length) : NULL;
        if (glob && fnmatch(glob, file, 0) == 0)
            return true;
        form += length;
    }
    return false;
}

static bool matches_library(Pattern pattern, const KnownCode *row)
{
    /* Where it names a file, the row stands for that file in any directory. */
    const char *file = strrchr(pattern.text, '/');
    bool names_file = file && strstr(file, ".so") && file[1] != '*';
    if (pattern_matches(names_file ? (Pattern){pattern.syntax, file} : pattern,
                        names_file ? strrchr(row->name, '/') : row->name, NULL))
        return true;
    return is_form_of(row, pattern_file_name(pattern.text));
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
    /* Most rows are for a function whose name is shorter than the pattern's first piece. */
    g_auto(GStrv) pieces = pattern_pieces(bare);
    size_t shortest = pieces[0] && !strstr(text, "tercept") ? strlen(pieces[0]) : 0;
    for (const KnownCode *row = known_table; row->name; row++) {
        if (((row->needs & (LIBRARY | SEES_SRC)) || strlen(row->name) >= shortest) &&
            applies(row, rule, sees) && matches_row(pattern, bare, row)) {
            *known = *row;
            return true;
        }
    }
    return find_in_project(project->allocators, allocator, rule, frame, known) ||
           find_in_project(project->dispatchers, dispatcher, rule, frame, known);
}

bool known_library_find(const Rule *rule, const char *file, KnownCode *known)
{
    for (const KnownCode *row = known_table; row->name; row++) {
        if (applies(row, rule, LIBRARY) && is_form_of(row, file)) {
            *known = *row;
            return true;
        }
    }
    return false;
}

void known_each_wrapper(const ProjectCode *project, void (*visit)(const char *name, void *data),
                        void *data)
{
    for (const KnownCode *row = known_table; row->name; row++)
        if (row->role == ROLE_WRAPPER && row->needs == FUNCTION)
            visit(row->name, data);
    for (char **name = project->allocators; name && *name; name++)
        visit(*name, data);
}

bool known_function_role(const char *name, const ProjectCode *project, Role *role)
{
    size_t length = strcspn(name, "@");
    for (const KnownCode *row = known_table; row->name; row++) {
        if (*row->name == *name && strncmp(row->name, name, length) == 0 && !row->name[length] &&
            (!row->types || strcmp(row->types, LEAKS) == 0)) {
            *role = row->role;
            return true;
        }
    }
    *role = ROLE_WRAPPER;
    return project->allocators && g_strv_contains((const char *const *)project->allocators, name);
}
