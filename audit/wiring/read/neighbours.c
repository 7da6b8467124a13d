/* The files around a script, and what the other scripts among them seem to do. */
#include "reader.h"

#include "audit/text_file.h"
#include "symtab/parallel.h"

#include <unistd.h>

enum {
    LARGEST_TYPED_FILE = 4 << 20,
    MOST_SCRIPT_BYTES = 1 << 28, /* that are kept */
    MOST_DOERS = 3,              /* the script that asks, and enough others */
};

Neighbours *neighbours_new(Project *project, const char *root)
{
    Neighbours *neighbours = g_new(Neighbours, 1);
    *neighbours = (Neighbours){project, g_strdup(root), .doers = STRING_TABLE(g_ptr_array_unref)};
    return neighbours;
}

void neighbours_free(Neighbours *neighbours)
{
    g_clear_pointer(&neighbours->scripts, g_array_unref);
    g_clear_pointer(&neighbours->files, g_ptr_array_unref);
    g_hash_table_unref(neighbours->doers);
    g_free(neighbours->root);
    g_free(neighbours);
}

const GPtrArray *neighbours_files(Neighbours *neighbours)
{
    if (neighbours->files)
        return neighbours->files;
    const FileList *list =
        neighbours->project ? project_list(neighbours->project, neighbours->root) : NULL;
    neighbours->has_gaps = !list || list->gaps->len > 0;
    neighbours->files = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const ProjectFile, file, list ? list->files : NULL)
        g_ptr_array_add(neighbours->files, g_build_filename(neighbours->root, file->inside, NULL));
    g_ptr_array_sort(neighbours->files, compare_strings);
    return neighbours->files;
}

char *typed_text_read(const char *path)
{
    size_t length = 0;
    g_autofree char *text = regular_file_read(path, LARGEST_TYPED_FILE, &length);
    return text && strlen(text) == length ? g_steal_pointer(&text) : NULL;
}

/* Without its NUL bytes, so that a search sees what a damaged or UTF-16 script speaks of. */
static char *read_script(const char *path)
{
    size_t length = 0;
    char *text = text_file_read(path, LARGEST_RULE_FILE, &length, NULL);
    for (size_t kept = text ? strlen(text) : 0, i = kept; text && i <= length; i++)
        if (text[i] || i == length)
            text[kept++] = text[i];
    return text;
}

/* Tests are often scripts with an ending of their own, such as .t or .test. */
static bool may_be_script(const char *path)
{
    if (syntax_of(path, NULL))
        return g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return (!strchr(path_base(path), '.') || access(path, X_OK) == 0) &&
           file_opens_with(path, "#!");
}

static void script_file_clear(void *file)
{
    g_free(((ScriptFile *)file)->text);
}

const GArray *neighbours_scripts(Neighbours *neighbours)
{
    if (neighbours->scripts)
        return neighbours->scripts;
    neighbours->scripts = ARRAY_OF(ScriptFile, script_file_clear);
    size_t kept = 0;
    FOR_EACH (const char, path, neighbours_files(neighbours)) {
        if (!may_be_script(path) && !words_hold(".gitignore .gitmodules", path_base(path)))
            continue;
        ScriptFile file = {path, kept <= MOST_SCRIPT_BYTES ? read_script(path) : NULL,
                           path_is_vendored(path + strlen(neighbours->root))};
        kept += file.text ? strlen(file.text) : 0;
        neighbours->has_gaps |= !file.text;
        g_array_append_val(neighbours->scripts, file);
    }
    return neighbours->scripts;
}

GArray *neighbours_scripts_holding(const Neighbours *neighbours, const char *word)
{
    GArray *scripts = ARRAY_OF(ScriptFile, script_file_clear);
    g_autoptr(GArray) files = project_search_scripts(neighbours->project, neighbours->root, word);
    FOR_EACH (const ProjectFile, file, files) {
        g_autofree char *path = g_build_filename(neighbours->root, file->inside, NULL);
        if (!may_be_script(path))
            continue;
        ScriptFile script = {intern_string(path), read_script(path),
                             path_is_vendored(file->inside)};
        g_array_append_val(scripts, script);
    }
    return scripts;
}

bool text_says(const char *text, const char *word, const char *regex)
{
    g_autoptr(GRegex) compiled = NULL;
    for (const char *at = text; *at && (at = strstr(at, word)); at += *at != '\0') {
        const char *start = at;
        while (start > text && start[-1] != '\n')
            start--;
        at += strcspn(at, "\n");
        if (start[strspn(start, " \t")] == '#')
            continue;
        if (regex && !compiled)
            compiled = g_regex_new(regex, G_REGEX_RAW, 0, NULL);
        if (!regex || g_regex_match_full(compiled, start, at - start, 0, 0, NULL, NULL))
            return true;
    }
    return false;
}

/* In a row's regex, WORD stands for the word. */
static const struct {
    const char *line;  /* what a line with the word must match; NULL for any */
    const char *files; /* what the script's path must match; NULL for any */
} deeds[] = {
    [DEED_NAMES] = {NULL},
    /* It writes, copies or fetches the file. */
    [DEED_MAKES] =
        {"^(?!.*suppressions=)(?=.*(?<![\\w.-])WORD(?![\\w.-]))(?=.*(?i)((?<![-=])>"
         "|\\b(cp|ln|mv|mkdir|clone|tee|curl|wget|rsync|copy\\w*|output|configure_file"
         "|write\\w*|touch|\\w*(create|generate)\\w*|AC_CONFIG_(LINKS|FILES))\\b(?![-=.])"
         "|\\bfile *\\(|\\bpath *[:=]))"},
    /* It has a file of that name in the build folder. */
    [DEED_BUILDS] = {"(?i)^(?!.*suppressions(=|_file)).*(binary_dir|build_?(dir|root))[^\\s:;]*/"
                     "WORD(?![\\w.-])"},
    [DEED_IGNORES] = {"(^|[/ ])WORD/?$", "/\\.gitignore$"},
    /* It sources or copies the script. */
    [DEED_MOVES] = {"(^|[\\s;])(source|\\.)\\s|(?i)\\b(cp|ln|copy|configure_file)\\b"},
    [DEED_INCLUDES] = {"include|-f"},
    [DEED_SETS] = {"=|(?i)set *\\("},
    [DEED_EXPANDS] = {"^(?!\\s*(set|SET|message|if) *\\( *(WORD|STATUS)).*(\\$\\{WORD\\}|@WORD@)"},
    [DEED_BRINGS_TO_RUNFILES] = {NULL, "/BUILD(\\.bazel)?$|\\.bzl$"},
    [DEED_GIVES_TO_VALGRIND] = {"VALGRIND_OPTS"},
    [DEED_GIVES_TO_TESTS] = {"(ENVIRONMENT\\s|^\\s*\"?\\$\\{WORD\\}\"?\\s*\\)?\\s*$)"},
    [DEED_INCLUDES_MODULE] = {"(?i)include *\\( *WORD *\\)"},
};

static GPtrArray *find_doers(Neighbours *neighbours, Deed deed, const char *word)
{
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    g_auto(GStrv) pieces = g_strsplit(deeds[deed].line ?: "", "WORD", -1);
    g_autofree char *line = g_strjoinv(escaped, pieces);
    GPtrArray *doers = g_ptr_array_new();
    FOR_EACH (const ScriptFile, file, neighbours_scripts(neighbours)) {
        if (doers->len == MOST_DOERS)
            break;
        /* Another project configures its own tests. */
        if (!file->text || (file->is_vendored && deed == DEED_INCLUDES_MODULE) ||
            (deed == DEED_GIVES_TO_TESTS && !strstr(file->text, "ENVIRONMENT")))
            continue;
        if (text_says(file->text, word, *line ? line : NULL) &&
            (!deeds[deed].files || text_matches(deeds[deed].files, file->path)))
            g_ptr_array_add(doers, (char *)file->path);
    }
    return doers;
}

unsigned others_doing(const Script *script, Deed deed, const char *word)
{
    Neighbours *neighbours = script->neighbours;
    char *key = g_strdup_printf("%d %s", deed, word);
    GPtrArray *doers = g_hash_table_lookup(neighbours->doers, key);
    doers = doers ? g_ptr_array_ref(doers) : find_doers(neighbours, deed, word);
    g_hash_table_insert(neighbours->doers, key, doers);
    /* The readers do not know the build folder, so the script's own mention of it counts too. */
    bool is_among = deed != DEED_BUILDS &&
                    g_ptr_array_find_with_equal_func(doers, script->path, g_str_equal, NULL);
    return MIN(doers->len - is_among, MOST_DOERS - 1);
}
