#include "inputs.h"

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = printable(text);
    fprintf(stderr, "suppaudit: %s\n", line);
}

static bool search(const Options *options, const char *dir, GPtrArray *paths, GError **error)
{
    unsigned first = paths->len;
    if (!rule_files_find(dir, paths, error))
        return false;
    if (paths->len == first)
        return usage_error(error, "%s: no suppression file found; name one on the command line",
                           dir);
    for (unsigned i = first; i < paths->len && !options->style.quiet; i++)
        say("found %s", (char *)paths->pdata[i]);
    return true;
}

GPtrArray *inputs_load(const Options *options, GError **error)
{
    const char *only[] = {options->why_path ?: ".", NULL};
    const char *const *arguments =
        options->files && !options->why_path ? (const char *const *)options->files : only;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (; *arguments; arguments++) {
        if (!g_file_test(*arguments, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_strdup(*arguments));
        else if (!search(options, *arguments, paths, error))
            return NULL;
    }

    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    for (unsigned i = 0; i < paths->len; i++) {
        RuleFile *file = rule_file_load(paths->pdata[i], options->reading, error);
        if (!file)
            return NULL;
        g_ptr_array_add(files, file);
    }
    return g_steal_pointer(&files);
}
