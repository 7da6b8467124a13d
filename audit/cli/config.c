/*
 * Reads .suppaudit.conf: lines of `option = value`. GKeyFile would want a group first, keep only
 * the last of a repeated key, and name no line.
 */
#include "option_table.h"

#include "audit/text_file.h"
#include "audit/words.h"

#include <string.h>

#define CONFIG_NAME ".suppaudit.conf"

typedef struct {
    Options *options;
    const char *dir;
    bool in_levels;
} Config;

char *config_find(void)
{
    g_autofree char *dir = g_get_current_dir();
    for (char *slash = strchr(dir, '\0'); slash; slash = strrchr(dir, '/')) {
        *slash = '\0';
        g_autofree char *path = g_strconcat(dir, "/" CONFIG_NAME, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
            return path_relative_to(".", path);
    }
    return NULL;
}

static char *unquoted(char *value)
{
    value = g_strstrip(value);
    size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", *value) || value[length - 1] != *value)
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

/* A path starts from the file's directory, wherever the program is run. The caller frees. */
static char *placed(const Config *config, const Option *option, const char *value)
{
    size_t skip = option->traits & OPTION_AFTER_COLON ? strcspn(value, ":") + 1 : 0;
    const char *path = value + MIN(skip, strlen(value));
    bool is_bare_glob = (option->traits & OPTION_GLOB) && !glob_is_path(path);
    if (!(option->traits & OPTION_PATH) || !*path || is_bare_glob || g_path_is_absolute(path))
        return g_strdup(value);
    g_autofree char *whole = g_str_has_prefix(path, "~/")
                                 ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                 : g_build_filename(config->dir, path, NULL);
    g_autofree char *shown = path_for_reports(whole);
    return g_strdup_printf("%.*s%s", (int)skip, value, shown);
}

static bool set_flag(const Config *config, const Option *option, const char *value, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(value ?: "true", -1);
    if (words_hold("true yes on 1", lower))
        return option_set(option, config->options, NULL, error);
    return words_hold("false no off 0", lower) ||
           usage_error(error, "'%s' is neither true nor false", value);
}

static bool set_values(const Config *config, const Option *option, char *value, GError **error)
{
    bool is_list = option->traits & OPTION_LIST;
    g_auto(GStrv) items = g_strsplit_set(value, is_list ? ",;" : "", -1);
    if (!items[0])
        return option_set(option, config->options, "", error);
    for (char **item = items; *item; item++) {
        const char *text = unquoted(*item);
        g_autofree char *path = placed(config, option, text);
        if ((*text || item == items) && !option_set(option, config->options, path, error))
            return false;
    }
    return true;
}

static const Option *find_key(const char *key)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(key + strspn(key, "-"), -1), "_", '-');
    const Option *option = option_find(name);
    if (option || !g_str_has_suffix(name, "s"))
        return option;
    name[strlen(name) - 1] = '\0';
    option = option_find(name);
    return option && (option->traits & OPTION_LIST) ? option : NULL;
}

static bool read_line(Config *config, char *line, GError **error)
{
    text_cut_comment(line);
    line = g_strstrip(line);
    if (!*line || *line == ';')
        return true;
    if (*line == '[') {
        config->in_levels = g_ascii_strcasecmp(line, "[levels]") == 0;
        return config->in_levels || g_ascii_strcasecmp(line, "[suppaudit]") == 0 ||
               usage_error(error, "unknown section %s; there are [suppaudit] and [levels]", line);
    }
    char *value = line;
    const char *key = g_strstrip(strsep(&value, "="));
    if (config->in_levels) {
        g_autofree char *setting = g_strconcat(key, "=", value ? unquoted(value) : "", NULL);
        return option_set(option_find("level"), config->options, setting, error);
    }
    const Option *option = find_key(key);
    if (!option || (option->traits & OPTION_ONCE))
        return usage_error(error, option ? "'%s' is for the command line only" : "unknown key '%s'",
                           key);
    if (g_hash_table_contains(config->options->given, option->name) &&
        !(option->traits & OPTION_ADDS))
        return true;
    if (option->argument && !value)
        return usage_error(error, "expected '%s = %s'", key, option->argument);
    bool is_set = option->argument
                      ? set_values(config, option, g_strstrip(value), error)
                      : set_flag(config, option, value ? unquoted(value) : NULL, error);
    if (!is_set)
        g_prefix_error(error, "%s: ", key);
    return is_set;
}

bool config_read(Options *options, GError **error)
{
    const char *path = options->config;
    size_t length = 0;
    g_autofree char *text = text_file_read(path, LARGEST_RULE_FILE, &length, error);
    if (!text || !text_check_plain(path, text, length, error))
        return false;
    g_autofree char *dir = g_path_get_dirname(path);
    Config config = {options, dir};
    for (char *rest = text, *line; (line = text_next_line(&rest));) {
        options->config_line++;
        if (!read_line(&config, line, error)) {
            g_prefix_error(error, "%s:%u: ", path, options->config_line);
            return false;
        }
    }
    return true;
}
