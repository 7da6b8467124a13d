#include "loader_path.h"

#include "sysroot.h"

#include <glob.h>
#include <string.h>

enum {
    DEEPEST_INCLUDE = 4
};

typedef void (*PathVisitor)(const Scope *scope, const char *path, GPtrArray *dirs, unsigned depth);

static void each_match(const Scope *scope, const char *pattern, PathVisitor visit, GPtrArray *dirs,
                       unsigned depth)
{
    g_autofree char *dir = g_path_get_dirname(pattern);
    g_autofree char *host_dir = sysroot_host_path(scope->sysroot, dir);
    if (!host_dir)
        return;
    g_autofree char *host_pattern = g_build_filename(host_dir, path_base(pattern), NULL);
    glob_t matches;
    if (glob(host_pattern, 0, NULL, &matches) != 0)
        return;
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        g_autofree char *path = g_build_filename(dir, path_base(matches.gl_pathv[i]), NULL);
        visit(scope, path, dirs, depth);
    }
    globfree(&matches);
}

static void read_configuration(const Scope *scope, const char *path, GPtrArray *dirs,
                               unsigned depth)
{
    g_autofree char *host_path = sysroot_host_path(scope->sysroot, path);
    g_autofree char *text = NULL;
    if (depth > DEEPEST_INCLUDE || !host_path || !g_file_test(host_path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(host_path, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        g_strstrip(*line);
        if (g_str_has_prefix(*line, "include")) {
            g_autofree char *dir = g_path_get_dirname(path);
            g_autofree char *pattern =
                g_canonicalize_filename(g_strchug(*line + strlen("include")), dir);
            each_match(scope, pattern, read_configuration, dirs, depth + 1);
        } else if (**line == '/') {
            g_ptr_array_add(dirs, g_canonicalize_filename(*line, "/"));
        }
    }
}

static void add_dir(const Scope *scope G_GNUC_UNUSED, const char *path, GPtrArray *dirs,
                    unsigned depth G_GNUC_UNUSED)
{
    g_ptr_array_add(dirs, g_strdup(path));
}

GPtrArray *loader_system_dirs(const Scope *scope)
{
    /* Every layout at once: a library for another machine is refused when it is opened. */
    static const char *const built_in[] = {
        "/lib/*-linux-*", "/usr/lib/*-linux-*", "/lib64", "/usr/lib64",
        "/lib32",         "/usr/lib32",         "/lib",   "/usr/lib",
    };
    GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);
    read_configuration(scope, "/etc/ld.so.conf", dirs, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        each_match(scope, built_in[i], add_dir, dirs, 0);
    return dirs;
}

static char *expand(const char *text, const char *variable, const char *value)
{
    g_autofree char *bare = g_strconcat("$", variable, NULL);
    g_autofree char *braced = g_strconcat("${", variable, "}", NULL);
    GString *expanded = g_string_new(text);
    g_string_replace(expanded, bare, value, 0);
    g_string_replace(expanded, braced, value, 0);
    return g_string_free(expanded, false);
}

static void append_once(GPtrArray *dirs, char *dir)
{
    if (g_ptr_array_find_with_equal_func(dirs, dir, g_str_equal, NULL))
        g_free(dir);
    else
        g_ptr_array_add(dirs, dir);
}

void loader_append_dirs(GPtrArray *dirs, const char *list, const Object *origin)
{
    /* What $LIB and $PLATFORM stand for is built into the loader, so try the usual values. */
    static const char *const systems[][2] = {
        {"lib64", "x86_64"},  {"lib/x86_64-linux-gnu", "x86_64"},   {"lib", "i686"},
        {"lib64", "aarch64"}, {"lib/aarch64-linux-gnu", "aarch64"},
    };
    g_auto(GStrv) entries = g_strsplit(list ?: "", ":", -1);
    /* A program's origin has its links resolved; a library's is the path that it was loaded by. */
    const GPtrArray *origins = origin->is_program ? origin->real_paths : origin->paths;
    for (char **entry = entries; *entry; entry++) {
        for (unsigned i = 0; i < origins->len; i++) {
            g_autofree char *home = g_path_get_dirname(origins->pdata[i]);
            if (i > 0 && (strstr(home, "/.") || strstr(home, "//")))
                continue; /* such paths grow with each library along a chain, and lead nowhere new
                           */
            g_autofree char *dir = expand(**entry ? *entry : ".", "ORIGIN", home);
            if (!strchr(dir, '$'))
                append_once(dirs, g_strdup(dir));
            for (size_t n = 0; strchr(dir, '$') && n < G_N_ELEMENTS(systems); n++) {
                g_autofree char *with_lib = expand(dir, "LIB", systems[n][0]);
                append_once(dirs, expand(with_lib, "PLATFORM", systems[n][1]));
            }
        }
    }
}
