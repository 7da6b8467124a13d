/* Finds a project's rule files: by name first, and then by content. */
#include "dialect.h"

#include "audit/checkout.h"
#include "symtab/scope.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool is_named_for_rules(const char *name)
{
    const char *stem = strcasestr(name, "supp");
    return strcasestr(name, "suppr") || strcasestr(name, ".supp") ||
           g_str_has_suffix(name, ".sup") || (stem && !g_ascii_isalpha(stem[strlen("supp")]));
}

/* Data, tests and other checkers' lists also have the word in their names. */
static bool promises_rules(const char *name)
{
    const char *dot = strrchr(name + 1, '.');
    return is_named_for_rules(name) && !strcasestr(name, "cppcheck") &&
           (!dot || is_named_for_rules(dot) || words_hold(".txt .in .valgrind", dot));
}

/* Not code or prose about suppressions, nor a copy that an editor or a patch left behind. */
static bool may_hold_rules(const ProjectFile *file)
{
    /* Its name alone, since rules may lie among documents or headers. */
    FileKind kind = file_kind(path_base(file->inside));
    return kind.language == LANGUAGE_UNKNOWN || kind.language == LANGUAGE_RULES ||
           (kind.is_loose && kind.language != LANGUAGE_SCHEMA);
}

static void found_file_clear(void *data)
{
    g_free(((FoundFile *)data)->path);
    g_free(((FoundFile *)data)->passed_over);
}

static void add(GArray *found, const char *path, const char *passed_over)
{
    FoundFile file = {g_strdup(path), g_strdup(passed_over)};
    g_array_append_val(found, file);
}

/* `is_named`: its own name promises rules, and not just its folder's, so a lack of them is news. */
static void try_file(const char *path, bool is_named, GArray *found)
{
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_file_read(path, LARGEST_RULE_FILE, &length, &error);
    if (!text) {
        /* There is no doubt about a .supp file: loading it ends the run, and says why. */
        add(found, path,
            g_str_has_suffix(path, ".supp") ? NULL : error->message + strlen(path) + strlen(": "));
    } else if (other_tool_of_text(text, length) || text_looks_like_rules(text, length)) {
        add(found, path, NULL);
    } else if (is_named && !text_opens_as_script(text) && strlen(text) == length) {
        add(found, path,
            "few of its lines are rules of any audited tool; name it to see its faults");
    }
}

/* Any runtime will do, since asan.txt often holds LSan's rules. */
static bool is_named_for_a_runtime(const char *path)
{
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++)
        if (tool != TOOL_IGNORELIST && dialect_suits_name(tool_dialect((Tool)tool), path))
            return true;
    return false;
}

/* All sorts of files are called blacklist.txt or leaks.txt, so the content must leave no doubt. */
static bool is_loosely_named_rule_file(const char *path)
{
    enum {
        LARGEST_GUESSED = 1 << 20 /* bytes; programs and data have such names too */
    };
    bool may_be_list = dialect_suits_name(&ignorelist_dialect, path);
    bool may_be_rules = is_named_for_a_runtime(path);
    size_t length = 0;
    g_autofree char *text =
        may_be_list || may_be_rules ? text_file_read(path, LARGEST_GUESSED, &length, NULL) : NULL;
    if (!text || !text_looks_like_rules(text, length))
        return false;
    g_autoptr(RuleFile) file = rule_file_parse("", text, length, (RuleReading){0});
    if (file->reading.tool == TOOL_IGNORELIST)
        return may_be_list;
    FOR_EACH (const Rule, rule, file->rules)
        if (rule->flaws)
            return false;
    return may_be_rules && file->rules->len > 0;
}

static bool is_in_folder_for_rules(const ProjectFile *file)
{
    g_autofree char *folders = g_path_get_dirname(file->inside);
    g_auto(GStrv) names = strcasestr(folders, "sup") ? g_strsplit(folders, "/", -1) : NULL;
    for (char **name = names; name && *name; name++)
        if (is_named_for_rules(*name))
            return true;
    return false;
}

static void search_file(const ProjectFile *file, const char *path, bool holds_only_rules,
                        GArray *found)
{
    const char *name = path_base(path);
    bool is_candidate =
        holds_only_rules || is_named_for_rules(name) || is_in_folder_for_rules(file);
    struct stat status = {.st_mode = S_IFREG};
    if (file->type != FILE_REGULAR && stat(path, &status) != 0) {
        int cause = errno;
        if (is_candidate)
            add(found, path,
                cause == ENOENT ? "a link to a file that is not there" : g_strerror(cause));
    } else if (S_ISREG(status.st_mode)) {
        if (is_candidate)
            try_file(path, promises_rules(name), found);
        else if (is_loosely_named_rule_file(path))
            add(found, path, NULL);
    } else if (!S_ISDIR(status.st_mode) && g_str_has_suffix(name, ".supp")) {
        add(found, path, "not a regular file");
    }
}

GArray *rule_files_search(const FileList *list, const char *dir)
{
    GArray *found = ARRAY_OF(FoundFile, found_file_clear);
    g_autofree char *name = g_path_get_basename(dir);
    FOR_EACH (const ProjectFile, file, list->files) {
        bool is_closed = file->type == FILE_CLOSED_FOLDER;
        if (path_is_installed(file->inside) || !(is_closed || may_hold_rules(file)))
            continue;
        g_autofree char *path = project_file_path(dir, file);
        if (is_closed)
            add(found, path, "a folder that cannot be read");
        else
            search_file(file, path, is_named_for_rules(name), found);
    }
    return found;
}
