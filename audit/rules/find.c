/* Finds a project's rule files: by name first, and then by content. */
#include "dialect.h"

#include <string.h>

static bool is_named_for_rules(const char *name)
{
    return strcasestr(name, "supp") &&
           (strcasestr(name, "suppr") || strcasestr(name, ".supp") ||
            g_str_has_suffix(name, "supp") || strcasestr(name, "supp."));
}

/* Code and prose about suppressions, and copies that an editor or a patch left behind. */
static bool has_other_ending(const char *name)
{
    const char *dot = strrchr(name, '.');
    return g_str_has_suffix(name, "~") ||
           words_hold("CMakeLists.txt Makefile BUILD OWNERS", name) ||
           (dot && words_hold(".c .cc .cpp .cxx .h .hh .hpp .py .sh .pl .rb .rs .go .js .md .rst "
                              ".html .xml .json .yml .yaml .cmake .am .mk .patch .diff .orig .rej "
                              ".bak .swp .log .out .exp .o .d .conf .gitignore .gitkeep",
                              dot));
}

static bool holds_rules(const char *path)
{
    size_t length = 0;
    g_autofree char *text = text_file_read(path, LARGEST_RULE_FILE, &length, NULL);
    /* One that cannot be read is kept, so that loading it reports why. */
    return text ? text_looks_like_rules(text, length) : g_str_has_suffix(path, ".supp");
}

static bool search(const char *dir, bool holds_only_rules, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) names = directory_names(dir, error);
    if (!names)
        return false;
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path =
            strcmp(dir, ".") == 0 ? g_strdup(name) : g_build_filename(dir, name, NULL);
        bool is_candidate =
            holds_only_rules || is_named_for_rules(name) || g_str_has_suffix(name, ".sup");
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!words_hold(".git .hg .svn node_modules", name) &&
                !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                search(path, is_candidate, paths, NULL);
        } else if (is_candidate && !has_other_ending(name) &&
                   g_file_test(path, G_FILE_TEST_IS_REGULAR) && holds_rules(path)) {
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return true;
}

bool rule_files_find(const char *dir, GPtrArray *paths, GError **error)
{
    g_autofree char *name = g_path_get_basename(dir);
    return search(dir, is_named_for_rules(name), paths, error);
}
