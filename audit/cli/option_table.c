#include "option_table.h"

enum {
    DEFAULT_MOST_JOBS = 4, /* login nodes are shared */
    MOST_JOBS = 1024,
};

void list_add(char ***list, const char *value)
{
    unsigned length = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(value);
    (*list)[length + 1] = NULL;
}

static bool set_flag(void *field, G_GNUC_UNUSED const char *value, G_GNUC_UNUSED GError **error)
{
    *(bool *)field = true;
    return true;
}

static bool set_text(void *field, const char *value, G_GNUC_UNUSED GError **error)
{
    g_free(*(char **)field);
    *(char **)field = g_strdup(value);
    return true;
}

static bool add_text(void *field, const char *value, G_GNUC_UNUSED GError **error)
{
    list_add(field, value);
    return true;
}

static bool read_number(const char *text, unsigned most, unsigned *number, GError **error)
{
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL))
        return usage_error(error, "'%s' is not a number from 1 to %u", text, most);
    *number = (unsigned)value;
    return true;
}

static bool set_jobs(void *field, const char *value, GError **error)
{
    return read_number(value, MOST_JOBS, field, error);
}

static bool set_num_callers(void *field, const char *value, GError **error)
{
    return read_number(value, MOST_NUM_CALLERS, field, error);
}

/* `choices` are separated by ", ", and `noun` says what each is. */
static bool read_choice(const char *text, const char *noun, const char *choices, unsigned *index,
                        GError **error)
{
    g_auto(GStrv) words = g_strsplit(choices, ", ", -1);
    for (*index = 0; words[*index]; ++*index)
        if (g_ascii_strcasecmp(words[*index], text) == 0)
            return true;
    return usage_error(error, "unknown %s '%s'; the %ss are %s", noun, text, noun, choices);
}

static void add_choice(GString *choices, const char *choice)
{
    g_string_append_printf(choices, "%s%s", choices->len ? ", " : "", choice);
}

static bool set_color(void *field, const char *value, GError **error)
{
    return read_choice(value, "setting", "auto, always, never", field, error);
}

static bool set_fail_on(void *field, const char *value, GError **error)
{
    unsigned index = 0;
    if (!read_choice(value, "level", "note, warning, error, never", &index, error))
        return false;
    *(FailOn *)field = (FailOn){MIN(index, LEVEL_ERROR), index > LEVEL_ERROR};
    return true;
}

static bool set_tool(void *field, const char *value, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++)
        add_choice(ids, tool_id((Tool)tool));
    unsigned index = 0;
    bool is_known = read_choice(value, "tool", ids->str, &index, error);
    *(Tool *)field = TOOL_NONE + 1 + index;
    return is_known;
}

static bool set_format(void *field, const char *value, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (const Format *format = all_formats; format->id; format++)
        add_choice(ids, format->id);
    unsigned index = 0;
    bool is_known = read_choice(value, "format", ids->str, &index, error);
    *(const Format **)field = &all_formats[index];
    return is_known;
}

static bool set_check(void *field, const char *value, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (const Check *const *check = all_checks; *check; check++)
        add_choice(ids, (*check)->id);
    unsigned index = 0;
    bool is_known = read_choice(value, "check", ids->str, &index, error);
    *(const Check **)field = all_checks[index];
    return is_known;
}

static bool add_output(void *field, const char *value, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(value, ":", 2);
    if (!parts[1] || !*parts[1])
        return usage_error(error, "'%s' is not FORMAT:PATH, such as json:report.json", value);
    if (strcmp(parts[1], "-") == 0)
        return usage_error(error, "use --format for standard output");
    ReportOutput output = {.path = g_steal_pointer(&parts[1])};
    bool is_known = set_format(&output.format, parts[0], error);
    g_array_append_val(*(GArray **)field, output);
    return is_known;
}

static bool add_file(void *field, const char *value, G_GNUC_UNUSED GError **error)
{
    Options *options = field;
    if (options->config_line)
        list_add(&options->configured_files, value);
    if (!options->config_line || !g_hash_table_contains(options->given, "file"))
        list_add(&options->files, value);
    return true;
}

static bool set_place(void *field, const char *value, GError **error)
{
    unsigned line = 0;
    g_autofree char *path = place_parse(value, &line);
    return path ? set_text(field, value, error)
                : usage_error(error, "'%s' is not FILE:LINE", value);
}

/* The first setting for a check wins, since the command line is read before the configuration. */
static bool add_level(void *field, const char *value, GError **error)
{
    LevelSetting setting, earlier;
    if (!level_setting_parse(value, &setting, error))
        return false;
    for (char **known = *(char ***)field; known && *known; known++)
        if (level_setting_parse(*known, &earlier, NULL) && earlier.check == setting.check)
            return true;
    list_add(field, value);
    return true;
}

/* One that fits nothing is reported at its line. */
static bool add_reply(Options *options, ReplyKind kind, const char *glob)
{
    Reply reply = {kind, g_strdup(glob), options->config_line ? g_strdup(options->config) : NULL,
                   options->config_line};
    g_array_append_val(options->replies, reply);
    return true;
}

static bool add_elsewhere(void *field, const char *value, G_GNUC_UNUSED GError **error)
{
    return add_reply(field, REPLY_ELSEWHERE, value);
}

static bool add_retired(void *field, const char *value, G_GNUC_UNUSED GError **error)
{
    return add_reply(field, REPLY_RETIRED, value);
}

#define AT(member) offsetof(Options, member)

enum {
    PATHS = OPTION_PATH | OPTION_LIST,
    NAMES = OPTION_LIST | OPTION_ADDS,
};

const Option all_options[] = {
    {.help = "What the rules are checked against"},
    {"libs", "PATH", "a library, or a directory of them; repeatable", add_text, AT(libs), PATHS},
    {"bin", "PATH", "a program; repeatable", add_text, AT(bins), PATHS},
    {"complete", NULL, "these are all that the rules are for", set_flag, AT(complete)},
    {"sysroot", "DIR", "an unpacked image that --libs and --bin lie in", set_text, AT(sysroot),
     OPTION_PATH},
    {"debug-dir", "DIR", "one more place for debug files; repeatable", add_text, AT(debug_dirs),
     PATHS},
    {"debuginfod", NULL, "fetch debug files from $DEBUGINFOD_URLS", set_flag, AT(debuginfod)},

    {.help = "Which rules, and how they are read"},
    {"file", "PATH", "the same as a FILE or DIR argument", add_file, 0, PATHS | OPTION_ADDS},
    {"exclude", "GLOB", "leave these out of a search; repeatable", add_text, AT(excludes),
     PATHS | OPTION_ADDS | OPTION_GLOB},
    {"tool", "TOOL", "valgrind, lsan, tsan, ignorelist, ... (by content)", set_tool,
     AT(reading.tool)},
    {"num-callers", "N", "Valgrind's stack depth (12)", set_num_callers, AT(reading.num_callers)},
    {"allocator", "FUNCTION", "the project's own wrapper of malloc; repeatable", add_text,
     AT(allocators), NAMES},
    {"dispatcher", "FUNCTION", "it calls other people's code; repeatable", add_text,
     AT(dispatchers), NAMES},

    {.help = "Evidence from elsewhere"},
    {"source", "DIR", "the project's sources (its git checkout); repeatable", add_text, AT(sources),
     PATHS},
    {"no-source", NULL, "read no sources", set_flag, AT(no_source)},
    {"since", "REPORT", "an earlier JSON report: show what changed", set_text, AT(since),
     OPTION_PATH},
    {"with", "REPORT", "another platform's JSON report; repeatable", add_text, AT(with), PATHS},
    {"log", "PATH", "a run's log, or a directory or archive; repeatable", add_text, AT(logs),
     PATHS},

    {.help = "Answers to the report's questions"},
    {"elsewhere", "GLOB", "other machines have it: keep its rules; repeatable", add_elsewhere, 0,
     NAMES},
    {"retired", "GLOB", "no supported build has it: remove them; repeatable", add_retired, 0,
     NAMES},

    {.help = "What fails the run"},
    {"fail-on", "LEVEL", "error, warning, note or never (error)", set_fail_on, AT(style.fail_on)},
    {"level", "CHECK=LEVEL", "error, warning, note or off; repeatable", add_level, AT(levels),
     NAMES},
    {"baseline", "FILE", "accept the findings that it lists", set_text, AT(baseline), OPTION_PATH},
    {"write-baseline", "FILE", "list today's findings there", set_text, AT(write_baseline),
     OPTION_ONCE},

    {.help = "Repairs"},
    {"write-rules", "FILE", "write rules for the logged reports that none matches", set_text,
     AT(write_rules), OPTION_ONCE},
    {"diff", NULL, "print the repairs as a patch", set_flag, AT(diff), OPTION_ONCE},
    {"fix", NULL, "apply them", set_flag, AT(fix), OPTION_ONCE},
    {"unsafe-fixes", NULL, "also those that change what is suppressed", set_flag, AT(unsafe_fixes)},
    {"add-rules", NULL, "also add rules for other people's faults in the logs", set_flag,
     AT(add_rules), OPTION_ONCE},
    {"fix-only", "FILE:LINE|CHECK", "only that rule's, or that check's; repeatable", add_text,
     AT(fix_only), OPTION_ONCE},

    {.help = "Reports"},
    {"format", "FORMAT", "for standard output (text)", set_format, AT(format)},
    {"output", "FORMAT:PATH", "also write a report to PATH; repeatable", add_output, AT(outputs),
     PATHS | OPTION_AFTER_COLON},
    {"why", "FILE:LINE", "show all the evidence for one rule", set_place, AT(why), OPTION_ONCE},
    {"explain", "CHECK", "say what a check finds, and how to mend it", set_check, AT(explain),
     OPTION_ONCE},
    {"color", "WHEN", "auto, always or never (auto)", set_color, AT(color)},
    {"verbose", NULL, "show every finding in full, and every verdict", set_flag, AT(style.verbose),
     0, 'v'},
    {"quiet", NULL, "show one line for each error or warning", set_flag, AT(style.quiet), 0, 'q'},

    {.help = "Other options"},
    {"config", "FILE", "read it in the place of .suppaudit.conf", set_text, AT(config),
     OPTION_ONCE},
    {"no-config", NULL, "read no configuration", set_flag, AT(no_config), OPTION_ONCE},
    {"jobs", "N", "threads (one for each core, at most 4)", set_jobs, AT(jobs), 0, 'j'},
    {"help", NULL, "show this help", set_flag, AT(help), OPTION_ONCE, 'h'},
    {"version", NULL, "show the version", set_flag, AT(version), OPTION_ONCE},
    {0},
};

static void reply_clear(void *reply)
{
    g_free(((Reply *)reply)->glob);
    g_free(((Reply *)reply)->path);
}

static void output_clear(void *output)
{
    g_free(((ReportOutput *)output)->path);
}

Options *options_new(void)
{
    Options *options = g_new0(Options, 1);
    options->format = all_formats;
    options->style.fail_on.level = LEVEL_ERROR;
    options->jobs = MIN(g_get_num_processors(), DEFAULT_MOST_JOBS);
    options->replies = ARRAY_OF(Reply, reply_clear);
    options->outputs = ARRAY_OF(ReportOutput, output_clear);
    options->given = g_hash_table_new(g_str_hash, g_str_equal);
    return options;
}

void options_free(Options *options)
{
    for (const Option *option = all_options; option->help; option++) {
        void *field = (char *)options + option->field;
        if (option->set == set_text || option->set == set_place)
            g_free(*(char **)field);
        else if (option->set == add_text || option->set == add_level)
            g_strfreev(*(char ***)field);
    }
    g_strfreev(options->files);
    g_strfreev(options->configured_files);
    g_array_unref(options->replies);
    g_array_unref(options->outputs);
    g_hash_table_unref(options->given);
    g_free(options);
}

const Option *option_find(const char *name)
{
    for (const Option *option = all_options; option->help; option++)
        if (g_strcmp0(option->name, name) == 0)
            return option;
    return NULL;
}

bool option_set(const Option *option, Options *options, const char *value, GError **error)
{
    /* An unset variable in a script must not pass for the current directory. */
    if (value && !*value)
        return usage_error(error, "the value is empty");
    return option->set((char *)options + option->field, value, error);
}
