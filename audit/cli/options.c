/* Reads the command line. */
#include "option_table.h"

#include <unistd.h>

enum {
    DEFAULT_MOST_JOBS = 4 /* login nodes are shared */
};

bool usage_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

/* `spelling` is "--name" or "-n". */
static gboolean take_option(const char *spelling, const char *value, void *options, GError **error)
{
    const Option *option = spelling[1] == '-' ? option_find(spelling + 2) : all_options;
    while (spelling[1] != '-' && option->letter != spelling[1])
        option++;
    bool is_set = option_set(option, options, value, error);
    if (!is_set)
        g_prefix_error(error, "--%s: ", option->name);
    return is_set;
}

static bool read_command_line(Options *options, char **argv, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const Option *option = all_options; option->help; option++) {
        GOptionEntry entry = {option->name, option->letter,
                              option->argument ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                              G_OPTION_ARG_CALLBACK, take_option};
        if (option->name)
            g_array_append_val(entries, entry);
    }
    GOptionEntry files = {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files};
    g_array_append_val(entries, files);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", options, NULL);
    g_option_group_add_entries(group, &g_array_index(entries, GOptionEntry, 0));
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);
    g_auto(GStrv) arguments = g_strdupv(argv);
    return g_option_context_parse_strv(context, &arguments, error);
}

static bool wants_color(ColorWhen when)
{
    if (when != COLOR_AUTO)
        return when == COLOR_ALWAYS;
    return isatty(STDOUT_FILENO) && !*(g_getenv("NO_COLOR") ?: "") &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

Options *options_read(char **argv, GError **error)
{
    g_autoptr(Options) options = g_new0(Options, 1);
    options->format = all_formats[0];
    options->style.fail_on = LEVEL_ERROR;
    options->jobs = MIN(g_get_num_processors(), DEFAULT_MOST_JOBS);
    if (!read_command_line(options, argv, error))
        return NULL;
    options->style.color = wants_color(options->color);
    return g_steal_pointer(&options);
}

void options_free(Options *options)
{
    char **lists[] = {options->files, options->libs, options->bins, options->debug_dirs,
                      options->outputs};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_free(options->sysroot);
    g_free(options->why_path);
    g_free(options);
}

void options_write_help(FILE *out)
{
    fputs("Usage: suppaudit [OPTION]... [FILE|DIR]...\n"
          "Find the Valgrind and sanitizer suppressions that can no longer match, and\n"
          "those that hide too much. With no FILE, search the current directory.\n",
          out);
    for (const Option *option = all_options; option->help; option++) {
        if (!option->name) {
            fprintf(out, "\n%s:\n", option->help);
            continue;
        }
        char letter[] = {'-', option->letter, ',', '\0'};
        g_autofree char *usage = g_strjoin(" ", option->name, option->argument, NULL);
        fprintf(out, "  %3s --%-20s %s\n", option->letter ? letter : "", usage, option->help);
    }
    fputs("\nExit status: 0 if nothing is at or above --fail-on, 1 if something is, 2 if\n"
          "the audit could not be done. See suppaudit(1).\n",
          out);
}
