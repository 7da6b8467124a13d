/* An audit of some of a project's rule files cannot tell that an answer is of no use. */
#include "inputs.h"

#include "audit/literals.h"

#include <string.h>

static void add_rule_files(const Inputs *inputs, const Options *options, const char *path,
                           GPtrArray *paths)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(paths, g_strdup(path));
        return;
    }
    const FileList *list = project_list(inputs->project, path);
    g_autoptr(GArray) found = rule_files_search(list, path);
    FOR_EACH (const FoundFile, file, found)
        if (!file->passed_over)
            g_ptr_array_add(paths, g_strdup(file->path));
    literals_find(list, path, options->jobs, paths);
}

/* Its files are those that it names, or else those that a search of its folder would find. */
static bool leaves_files_out(const Inputs *inputs, const Options *options)
{
    if (options->configured_files && options->files &&
        g_strv_equal((const char *const *)options->files,
                     (const char *const *)options->configured_files))
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **path = options->configured_files; path && *path; path++)
        add_rule_files(inputs, options, *path, paths);
    /* Outside a checkout its folder may be a whole home directory. */
    g_autofree char *top = checkout_top(options->config);
    g_autofree char *folder = top ? g_path_get_dirname(options->config) : g_strdup(".");
    if (!options->configured_files && (options->files || strcmp(folder, ".") != 0))
        add_rule_files(inputs, options, folder, paths);
    FOR_EACH (const char, path, paths)
        if (!path_is_excluded(options, path) && !inputs_have_file(inputs, path))
            return true;
    return false;
}

void mark_answers_for_other_files(const Inputs *inputs, const Options *options)
{
    bool has_any = false;
    FOR_EACH (const Reply, reply, options->replies)
        has_any |= reply->path != NULL;
    if (!has_any || !leaves_files_out(inputs, options))
        return;
    FOR_EACH (Reply, reply, options->replies)
        reply->serves_other_files = reply->path != NULL;
}
