#include "inputs.h"

#include "audit/literals.h"
#include "audit/text_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Inputs *inputs;
    const Options *options;
    GHashTable *loaded;  /* a file's tool and real path, to its place in the inputs, from 1 */
    GHashTable *scripts; /* the real paths of those that were read */
    WiringReader *reader;
} Loading;

void inputs_free(Inputs *inputs)
{
    g_ptr_array_unref(inputs->files);
    g_hash_table_unref(inputs->paths);
    g_ptr_array_unref(inputs->wirings);
    g_ptr_array_unref(inputs->unaudited);
    g_free(inputs->fruitless);
    project_free(inputs->project);
    g_free(inputs);
}

/* Takes `file`. Of two depths the lower counts, since a rule that works at either must be kept. */
static void add_file(const Loading *loading, RuleFile *file)
{
    if (file->declined) {
        say("%s: not audited: it is a suppression file of %s", file->path, file->declined);
        g_ptr_array_add(loading->inputs->unaudited, g_strdup(file->path));
        rule_file_free(file);
        return;
    }
    g_hash_table_add(loading->inputs->paths, g_canonicalize_filename(file->path, NULL));
    g_autofree char *real = path_resolved(file->path);
    char *key = g_strconcat(tool_id(file->reading.tool), " ", real, NULL);
    GPtrArray *files = loading->inputs->files;
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(loading->loaded, key));
    g_hash_table_insert(loading->loaded, key, GUINT_TO_POINTER(place ?: files->len + 1));
    RuleFile *known = place ? files->pdata[place - 1] : NULL;
    if (!known) {
        g_ptr_array_add(files, file);
        return;
    }
    unsigned *ours = &file->reading.script_depth, *theirs = &known->reading.script_depth;
    *ours = *theirs = MIN(*ours ?: *theirs, *theirs ?: *ours);
    if (file->reading.num_callers < known->reading.num_callers) {
        files->pdata[place - 1] = file;
        rule_file_free(known);
    } else {
        rule_file_free(file);
    }
}

bool inputs_have_file(const Inputs *inputs, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return g_hash_table_contains(inputs->paths, whole);
}

/* A shell's glob after --with or --log leaves all but its first file among the arguments. */
static bool check_not_evidence(const char *path, const char *text, size_t length, GError **error)
{
    if (g_regex_match_simple("\\A\\s*\\{\\s*\"schema\"", text, G_REGEX_RAW, 0))
        return file_error(error, path, "a report, not a rule file; give --with before each");
    bool has_list = strstr(text, "Suppressions used:") || strstr(text, "used_suppression:") ||
                    strstr(text, "<valgrindoutput>") || strstr(text, "ThreadSanitizer: Matched");
    return !has_list || text_looks_like_rules(text, length) ||
           file_error(error, path, "a log, not a rule file; give --log before each");
}

static bool add_wired_files(const Loading *loading, const Wiring *wiring, ScriptOrigin origin,
                            GError **error)
{
    FOR_EACH (const WiredFile, wired, wiring->files) {
        if (origin == SCRIPT_FOUND && path_is_excluded(loading->options, wired->path))
            continue;
        unsigned depth = loading->options->reading.num_callers ?: wired->reading.num_callers;
        RuleReading reading = {wired->reading.tool, depth, depth ?: DEFAULT_NUM_CALLERS};
        RuleFile *file =
            rule_file_load(wired->path, reading, origin == SCRIPT_NAMED ? error : NULL);
        if (!file && origin == SCRIPT_NAMED)
            return false;
        if (!file) {
            say("%s: not audited: %s names it, but it cannot be read as rules", wired->path,
                wiring->path);
            continue;
        }
        /* A file with no rules shows no tool of its own, and would be listed twice. */
        if (file->rules->len == 0 && inputs_have_file(loading->inputs, file->path))
            rule_file_free(file);
        else
            add_file(loading, file);
    }
    return true;
}

/* With the scripts that it includes. */
static bool add_script(const Loading *loading, const char *path, const char *text,
                       ScriptOrigin origin, GError **error);

static bool read_script(const Loading *loading, const char *path, ScriptOrigin origin,
                        GError **error)
{
    size_t length = 0;
    g_autofree char *text =
        text_file_read(path, LARGEST_RULE_FILE, &length, origin == SCRIPT_NAMED ? error : NULL);
    if (text && strlen(text) == length)
        return add_script(loading, path, text, origin, error);
    if (text)
        say("%s: not read: it holds NUL bytes, as a binary or a UTF-16 file does", path);
    else if (origin == SCRIPT_FOUND)
        say("%s: not read: a script that cannot be opened, or is too large", path);
    return text || origin == SCRIPT_FOUND;
}

static bool add_script(const Loading *loading, const char *path, const char *text,
                       ScriptOrigin origin, GError **error)
{
    if (!g_hash_table_add(loading->scripts, path_resolved(path)))
        return true;
    Wiring *wiring = wiring_read(loading->reader, path, text, origin);
    g_ptr_array_add(loading->inputs->wirings, wiring);
    if (!add_wired_files(loading, wiring, origin, error))
        return false;
    FOR_EACH (const char, part, wiring->parts)
        if (!read_script(loading, part, origin, error))
            return false;
    return true;
}

/* How many rule files, preloads and faults the scripts from `first` on have shown. */
static unsigned count_shown(const Inputs *inputs, unsigned first)
{
    unsigned shown = 0;
    for (unsigned i = first; i < inputs->wirings->len; i++) {
        const Wiring *wiring = inputs->wirings->pdata[i];
        shown += wiring->files->len + wiring->preloads->len + wiring->faults->len;
    }
    return shown;
}

static bool add_literals(const Loading *loading, const char *path, const char *text, size_t length,
                         GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    literals_parse(path, text, length, files, warnings);
    FOR_EACH (char, warning, warnings)
        say("%s", warning);
    FOR_EACH (RuleFile, file, files)
        add_file(loading, file);
    return files->len > 0 ||
           file_error(error, path,
                      "a source file, but none of its string literals holds a sanitizer's rules; "
                      "give sources with --source");
}

static bool add_path(const Loading *loading, const char *path, GError **error)
{
    size_t length = 0;
    g_autofree char *text = text_file_read(path, LARGEST_RULE_FILE, &length, error);
    if (!text || !check_not_evidence(path, text, length, error) ||
        !text_check_not_binary(path, text, length, error))
        return false;
    if (path_may_hold_literals(path))
        return add_literals(loading, path, text, length, error);
    if (!text_is_script(path, text, length)) {
        add_file(loading, rule_file_parse(path, text, length, loading->options->reading));
        return true;
    }
    unsigned first = loading->inputs->wirings->len;
    if (!text_check_plain(path, text, length, error) ||
        !add_script(loading, path, text, SCRIPT_NAMED, error))
        return false;
    if (loading->inputs->wirings->len > first && count_shown(loading->inputs, first) == 0)
        say("%s: the script names no rule file and preloads nothing", path);
    return true;
}

static bool add_found(const Loading *loading, const char *path, GError **error)
{
    if (!loading->options->style.quiet)
        say("found %s", path);
    return add_path(loading, path, error);
}

/* Leaves in `paths` the rule files that it chose. */
static bool search_rule_files(const Loading *loading, const char *dir, GPtrArray *paths,
                              GError **error)
{
    if (access(dir, R_OK | X_OK) != 0)
        return file_error(error, dir, "%s", g_strerror(errno));
    g_autoptr(GArray) found = rule_files_search(project_list(loading->inputs->project, dir), dir);
    FOR_EACH (const FoundFile, file, found) {
        if (path_is_excluded(loading->options, file->path))
            continue;
        if (file->passed_over)
            say("%s: not audited: %s", file->path, file->passed_over);
        else
            g_ptr_array_add(paths, g_strdup(file->path));
        /* An earlier report may have a name such as suppressions.txt, but not this ending. */
        if (file->passed_over && g_str_has_suffix(file->path, ".supp"))
            g_ptr_array_add(loading->inputs->unaudited, g_strdup(file->path));
    }
    FOR_EACH (const char, path, paths)
        if (!add_found(loading, path, error))
            return false;
    return true;
}

/* Takes out of `paths` the rule files that a script gives to a tool. False if no script does. */
static bool drop_wired(const Inputs *inputs, GPtrArray *paths)
{
    g_autoptr(GHashTable) wired = STRING_TABLE(NULL);
    FOR_EACH (const Wiring, wiring, inputs->wirings)
        FOR_EACH (const WiredFile, file, wiring->files)
            g_hash_table_add(wired, g_canonicalize_filename(file->path, NULL));
    for (unsigned i = paths->len; i-- > 0;) {
        g_autofree char *whole = g_canonicalize_filename(paths->pdata[i], NULL);
        if (g_hash_table_contains(wired, whole))
            g_ptr_array_remove_index(paths, i);
    }
    return g_hash_table_size(wired) > 0;
}

/* `paths` are the rule files that were found in `dir`, which scripts should name. Literals need
 * none. */
static bool search_code(const Loading *loading, const char *dir, GPtrArray *paths, GError **error)
{
    Inputs *inputs = loading->inputs;
    unsigned known = inputs->files->len;
    bool has_literals = false;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    literals_find(project_list(inputs->project, dir), dir, loading->options->jobs, sources);
    FOR_EACH (const char, path, sources) {
        if (path_is_excluded(loading->options, path))
            continue;
        has_literals = true;
        if (!add_found(loading, path, error))
            return false;
    }
    g_autoptr(GPtrArray) scripts = wiring_find_scripts(loading->reader, dir);
    FOR_EACH (char, path, scripts) {
        unsigned first = inputs->wirings->len;
        if (!path_is_excluded(loading->options, path) &&
            !read_script(loading, path, SCRIPT_FOUND, error))
            return false;
        if (count_shown(inputs, first) > 0 && !loading->options->style.quiet)
            say("read %s", path);
    }
    if (paths->len == 0 && !has_literals && inputs->files->len == known && !inputs->fruitless)
        inputs->fruitless = g_strdup(dir);
    if (drop_wired(inputs, paths))
        wiring_find_unnamed(loading->reader, dir, paths, inputs->wirings);
    return true;
}

/* Scripts are searched for last, so that one that is also named is read as a named one. */
static bool add_paths(const Loading *loading, const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) dirs = g_ptr_array_new();
    for (; paths && *paths; paths++) {
        if (!g_file_test(*paths, G_FILE_TEST_IS_DIR)) {
            if (!add_path(loading, *paths, error))
                return false;
            continue;
        }
        g_ptr_array_add(dirs, (char *)*paths);
        g_ptr_array_add(found, g_ptr_array_new_with_free_func(g_free));
        if (!search_rule_files(loading, *paths, found->pdata[found->len - 1], error))
            return false;
    }
    for (unsigned i = 0; i < dirs->len; i++)
        if (!search_code(loading, dirs->pdata[i], found->pdata[i], error))
            return false;
    return true;
}

/* The trees of the rules and of the current folder, the searched folders, and each --source. */
static bool add_roots(const Inputs *inputs, const Options *options, const char *const *arguments,
                      GError **error)
{
    Project *project = inputs->project;
    for (char **source = options->no_source ? NULL : options->sources; source && *source; source++)
        if (!project_add_root(project, *source, error))
            return false;
    for (; arguments && *arguments; arguments++)
        if (g_file_test(*arguments, G_FILE_TEST_IS_DIR) &&
            !project_add_root(project, *arguments, error))
            return false;
    FOR_EACH (const RuleFile, file, inputs->files)
        project_add_tree_of(project, file->path);
    if (options->write_rules) {
        g_autofree char *folder = g_path_get_dirname(options->write_rules);
        project_add_tree_of(project, folder);
    }
    if (!options->no_source)
        project_add_tree_of(project, ".");
    return true;
}

/* A rule that works at any depth in use must be kept, even if that script is not audited. */
static void lower_depths(const Loading *loading)
{
    GPtrArray *files = loading->inputs->files;
    for (unsigned i = 0; i < files->len && !loading->options->reading.num_callers; i++) {
        const RuleFile *file = files->pdata[i];
        if (!tool_dialect(file->reading.tool)->has_blocks)
            continue;
        RuleReading reading = file->reading;
        reading.num_callers = wiring_least_depth(loading->reader, file->path, reading.num_callers);
        if (reading.num_callers && reading.num_callers < file->reading.num_callers)
            add_file(loading, rule_file_parse(file->path, file->text, file->length, reading));
    }
}

Inputs *inputs_load(const Options *options, GError **error)
{
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    inputs->project = project_new(options->jobs);
    inputs->files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    inputs->paths = STRING_TABLE(NULL);
    inputs->wirings = g_ptr_array_new_with_free_func((GDestroyNotify)wiring_free);
    inputs->unaudited = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) loaded = STRING_TABLE(NULL);
    g_autoptr(GHashTable) scripts = STRING_TABLE(NULL);
    g_autoptr(WiringReader) reader = wiring_reader_new(inputs->project, options->sysroot);
    Loading loading = {inputs, options, loaded, scripts, reader};
    unsigned line = 0;
    g_autofree char *asked = options->why ? place_parse(options->why, &line) : NULL;
    const char *const here[] = {".", NULL};
    const char *const *arguments =
        options->files || asked ? (const char *const *)options->files : here;
    if (!add_paths(&loading, arguments, error))
        return NULL;
    bool is_in_program = asked && options->bins && g_str_has_suffix(asked, ")");
    if (asked && !is_in_program && !inputs_have_file(inputs, asked) &&
        !add_path(&loading, asked, error))
        return NULL;
    if (!add_roots(inputs, options, arguments, error))
        return NULL;
    lower_depths(&loading);
    /* A program may yet hold rules of its own, and a log is all that new rules need. */
    return options->bins || options->write_rules || inputs_check_found(inputs, error)
               ? g_steal_pointer(&inputs)
               : NULL;
}

/* Is there something to report of the checkout's rules, though it has no file of them? */
static bool shows_rules(const WiringFault *fault)
{
    return trap_is_certain(fault->trap) || fault->trap == TRAP_WRITTEN_RULES;
}

bool inputs_check_found(const Inputs *inputs, GError **error)
{
    FOR_EACH (const Wiring, wiring, inputs->wirings)
        FOR_EACH (const WiringFault, fault, wiring->faults)
            if (!inputs->fruitless || shows_rules(fault))
                return true;
    if (inputs->fruitless && (inputs->files->len == 0 || strcmp(inputs->fruitless, ".") != 0))
        return usage_error(error, "%s: no suppression file found; name one on the command line",
                           inputs->fruitless);
    return inputs->files->len > 0 ||
           usage_error(error, "no suppression file found; name one on the command line");
}
