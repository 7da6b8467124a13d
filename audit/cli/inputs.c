#include "inputs.h"

#include "audit/text_file.h"
#include "say.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
    Inputs *inputs;
    const Options *options;
    GHashTable *loaded; /* a file's tool and real path, to its place in the inputs, from 1 */
} Loading;

void inputs_free(Inputs *inputs)
{
    g_ptr_array_unref(inputs->files);
    g_ptr_array_unref(inputs->wirings);
    g_free(inputs->fruitless);
    g_free(inputs);
}

static bool is_excluded(const Options *options, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *relative = path_relative_to(".", path);
    for (char **glob = options->excludes; glob && *glob; glob++) {
        size_t length = strcspn(*glob, "/");
        bool is_name = !glob_is_path(*glob);
        g_autofree char *anchored = is_name ? g_strdup_printf("*/%.*s", (int)length, *glob)
                                            : g_canonicalize_filename(*glob, NULL);
        g_autofree char *slashed = g_strconcat("/", relative, NULL);
        if (fnmatch(anchored, is_name ? slashed : whole, FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

/* Takes `file`. Of two depths the lower counts, since a rule that works at either must be kept. */
static void add_file(const Loading *loading, RuleFile *file)
{
    g_autofree char *real = realpath(file->path, NULL);
    char *key = g_strconcat(tool_id(file->reading.tool), " ", real ?: file->path, NULL);
    GPtrArray *files = loading->inputs->files;
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(loading->loaded, key));
    g_hash_table_insert(loading->loaded, key, GUINT_TO_POINTER(place ?: files->len + 1));
    RuleFile *known = place ? files->pdata[place - 1] : NULL;
    if (!known) {
        g_ptr_array_add(files, file);
    } else if (file->reading.num_callers < known->reading.num_callers) {
        files->pdata[place - 1] = file;
        rule_file_free(known);
    } else {
        rule_file_free(file);
    }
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

static bool add_script(const Loading *loading, const char *path, const char *text, GError **error)
{
    Wiring *wiring = wiring_read(path, text, loading->options->sysroot);
    g_ptr_array_add(loading->inputs->wirings, wiring);
    if (wiring->files->len + wiring->preloads->len + wiring->faults->len == 0)
        say("%s: the script names no rule file and preloads nothing", path);
    for (unsigned i = 0; i < wiring->files->len; i++) {
        const WiredFile *wired = &g_array_index(wiring->files, WiredFile, i);
        RuleReading reading = {wired->reading.tool,
                               loading->options->reading.num_callers ?: wired->reading.num_callers};
        RuleFile *file = rule_file_load(wired->path, reading, error);
        if (!file)
            return false;
        add_file(loading, file);
    }
    return true;
}

static bool add_path(const Loading *loading, const char *path, GError **error)
{
    size_t length = 0;
    g_autofree char *text = text_file_read(path, LARGEST_RULE_FILE, &length, error);
    if (!text || !check_not_evidence(path, text, length, error))
        return false;
    if (text_is_script(path, text, length))
        return add_script(loading, path, text, error);
    if (!text_check_not_binary(path, text, length, error))
        return false;
    add_file(loading, rule_file_parse(path, text, length, loading->options->reading));
    return true;
}

static bool search(const Loading *loading, const char *dir, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!rule_files_find(dir, paths, error))
        return false;
    unsigned found = 0;
    for (unsigned i = 0; i < paths->len; i++) {
        if (is_excluded(loading->options, paths->pdata[i]))
            continue;
        found++;
        if (!loading->options->style.quiet)
            say("found %s", (char *)paths->pdata[i]);
        if (!add_path(loading, paths->pdata[i], error))
            return false;
    }
    if (found == 0 && !loading->inputs->fruitless)
        loading->inputs->fruitless = g_strdup(dir);
    return true;
}

static const RuleFile *find_file(const Inputs *inputs, const char *path)
{
    g_autofree char *wanted = g_canonicalize_filename(path, NULL);
    for (unsigned i = 0; i < inputs->files->len; i++) {
        g_autofree char *whole =
            g_canonicalize_filename(((const RuleFile *)inputs->files->pdata[i])->path, NULL);
        if (strcmp(whole, wanted) == 0)
            return inputs->files->pdata[i];
    }
    return NULL;
}

Inputs *inputs_load(const Options *options, GError **error)
{
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    inputs->files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    inputs->wirings = g_ptr_array_new_with_free_func((GDestroyNotify)wiring_free);
    g_autoptr(GHashTable) loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Loading loading = {inputs, options, loaded};
    for (char **path = options->files; path && *path; path++)
        if (!(g_file_test(*path, G_FILE_TEST_IS_DIR) ? search : add_path)(&loading, *path, error))
            return NULL;
    const char *asked = options->why_path;
    bool is_in_program = asked && options->bins && g_str_has_suffix(asked, ")");
    if (asked ? !is_in_program && !find_file(inputs, asked) && !add_path(&loading, asked, error)
              : !options->files && !search(&loading, ".", error))
        return NULL;
    /* A program may yet hold rules of its own. */
    return options->bins || inputs_check_found(inputs, error) ? g_steal_pointer(&inputs) : NULL;
}

bool inputs_check_found(const Inputs *inputs, GError **error)
{
    for (unsigned i = 0; i < inputs->wirings->len; i++)
        if (((const Wiring *)inputs->wirings->pdata[i])->faults->len > 0)
            return true;
    if (inputs->fruitless && (inputs->files->len == 0 || strcmp(inputs->fruitless, ".") != 0))
        return usage_error(error, "%s: no suppression file found; name one on the command line",
                           inputs->fruitless);
    return inputs->files->len > 0 ||
           usage_error(error, "no suppression file found; name one on the command line");
}

const Rule *inputs_find_rule(const Inputs *inputs, const Options *options, GError **error)
{
    const RuleFile *file = find_file(inputs, options->why_path);
    for (unsigned i = 0; file && i < file->rules->len; i++) {
        const Rule *rule = file->rules->pdata[i];
        unsigned last = rule->span.line;
        for (size_t at = rule->span.start; at + 1 < rule->span.end; at++)
            last += file->text[at] == '\n';
        if (rule->span.line <= options->why_line && options->why_line <= last)
            return rule;
    }
    usage_error(error, "%s:%u: no rule is on this line", options->why_path, options->why_line);
    return NULL;
}
