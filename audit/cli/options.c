/* Reads the command line. */
#include "option_table.h"

#include "audit/text_file.h"

#include <fnmatch.h>
#include <unistd.h>

enum {
    CHECKS_ON_A_LINE = 6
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

/* `spelling` is "--name", "-n", or "" for a FILE. */
static gboolean take_option(const char *spelling, const char *value, void *data, GError **error)
{
    Options *options = data;
    bool is_short = spelling[0] == '-' && spelling[1] != '-';
    const Option *option = is_short ? all_options : option_find(*spelling ? spelling + 2 : "file");
    while (is_short && option->letter != spelling[1])
        option++;
    g_hash_table_add(options->given, (char *)option->name);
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
    GOptionEntry files = {G_OPTION_REMAINING, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
                          take_option};
    g_array_append_val(entries, files);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", options, NULL);
    g_option_group_add_entries(group, &g_array_index(entries, GOptionEntry, 0));
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);
    /* GLib would read make's -j4 as two options. */
    g_auto(GStrv) arguments = g_strdupv(argv);
    for (char **argument = arguments; *argument && strcmp(*argument, "--") != 0; argument++) {
        if (g_str_has_prefix(*argument, "-j") && g_ascii_isdigit((*argument)[2])) {
            g_autofree char *joined = *argument;
            *argument = g_strconcat("--jobs=", joined + 2, NULL);
        }
    }
    return g_option_context_parse_strv(context, &arguments, error);
}

static bool wants_color(ColorWhen when)
{
    if (when != COLOR_AUTO)
        return when == COLOR_ALWAYS;
    return isatty(STDOUT_FILENO) && !*(g_getenv("NO_COLOR") ?: "") &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool is_given(const Options *options, const char *name)
{
    return g_hash_table_contains(options->given, name);
}

static bool check_together(const Options *options, GError **error)
{
    bool repairs = options->fix || options->diff;
    if (is_given(options, "unsafe-fixes") && !repairs)
        return usage_error(error, "--unsafe-fixes needs --diff or --fix");
    if (options->add_rules && (!repairs || !options->logs))
        return usage_error(error, "--add-rules needs --log, and --diff or --fix");
    if (options->fix_only && !repairs)
        return usage_error(error, "--fix-only needs --diff or --fix");
    if (is_given(options, "source") && is_given(options, "no-source"))
        return usage_error(error, "--source and --no-source contradict each other");
    if (repairs + (options->why != NULL) + (options->write_baseline != NULL) > 1)
        return usage_error(error,
                           "--why, --write-baseline and the repairs each need a run of their own");
    if (options->write_rules && (!options->logs || repairs || options->why))
        return usage_error(error,
                           "--write-rules needs --log, and a run without --why, --diff or --fix");
    if (options->why && (is_given(options, "output") ||
                         (is_given(options, "format") && options->format != all_formats)))
        return usage_error(error,
                           "--why writes only text; the JSON report has each rule's evidence");
    return true;
}

Options *options_read(char **argv, GError **error)
{
    g_autoptr(Options) options = options_new();
    if (!read_command_line(options, argv, error))
        return NULL;
    bool audits = !options->help && !options->version && !options->explain;
    if (audits && !options->config && !options->no_config)
        options->config = config_find();
    if ((audits && options->config && !config_read(options, error)) ||
        !check_together(options, error))
        return NULL;
    options->no_source &= !is_given(options, "source");
    options->style.color = wants_color(options->color);
    return g_steal_pointer(&options);
}

bool glob_is_path(const char *glob)
{
    const char *slash = strchr(glob, '/');
    return slash && slash[1];
}

bool path_is_excluded(const Options *options, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *relative = path_relative_to(".", path),
                    *names = g_strconcat("/", relative, NULL);
    for (char **glob = options->excludes; glob && *glob; glob++) {
        bool is_path = glob_is_path(*glob);
        g_autofree char *anchored =
            is_path ? g_canonicalize_filename(*glob, NULL)
                    : g_strdup_printf("*/%.*s", (int)strcspn(*glob, "/"), *glob);
        if (fnmatch(anchored, is_path ? whole : names, FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

void options_write_help(FILE *out)
{
    fputs("Usage: suppaudit [OPTION]... [FILE|DIR]...\n"
          "Find the Valgrind and sanitizer suppressions that can no longer match, and\n"
          "those that hide too much. A FILE holds rules, or is a script that names them.\n"
          "With no FILE, search the current directory.\n",
          out);
    for (const Option *option = all_options; option->help; option++) {
        if (!option->name) {
            fprintf(out, "\n%s:\n", option->help);
            continue;
        }
        char letter[] = {'-', option->letter, ',', '\0'};
        g_autofree char *usage = g_strjoin(" ", option->name, option->argument, NULL);
        fprintf(out, "  %3s --%-24s %s\n", option->letter ? letter : "", usage, option->help);
    }
    fputs("\nFormats:\n ", out);
    for (const Format *format = all_formats; format->id; format++)
        fprintf(out, " %s", format->id);
    fputs("\n\nChecks:", out);
    for (unsigned i = 0; all_checks[i]; i++)
        fprintf(out, "%s%s", i % CHECKS_ON_A_LINE ? " " : "\n  ", all_checks[i]->id);
    fputs("\n\nExit status: 0 if nothing is at or above --fail-on, 1 if something is, 2 if\n"
          "the audit could not be done. See suppaudit(1).\n",
          out);
}
