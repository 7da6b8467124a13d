#include "tops.h"

#include "audit/checkout.h"
#include "audit/git.h"
#include "audit/text_file.h"
#include "audit/words.h"
#include "symtab/scope.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What the top of a project has, when it was unpacked or copied without its repository. */
static const char *const release_marks[] = {
    ".github",        ".gitlab-ci.yml", ".hg",          ".svn",      "CMakeLists.txt",
    "configure.ac",   "configure",      "meson.build",  "Makefile",  "GNUmakefile",
    "Makefile.am",    "Cargo.toml",     "MODULE.bazel", "WORKSPACE", "SConstruct",
    "pyproject.toml", "setup.py",       "wscript",      "build.zig", "fpm.toml"};

bool folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool path_is_within(const char *path, const char *folder)
{
    return strcmp(path, folder) == 0 || path_below(path, folder);
}

/* Makes an absolute path that of its folder. False at the root. */
static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || !path[1])
        return false;
    slash[slash == path] = '\0';
    return true;
}

char *nearest_checkout(const char *path)
{
    g_autofree char *folder = g_strdup(path);
    while (!folder_has(folder, ".git"))
        if (!go_up(folder))
            return NULL;
    return g_steal_pointer(&folder);
}

/* In a submodule or an added worktree, .git is a file that names the repository. */
static bool git_file_matches(const char *top, const char *regex)
{
    enum {
        LARGEST_GIT_FILE = 1 << 20
    };
    size_t length = 0;
    g_autofree char *path = g_build_filename(top, ".git", NULL);
    g_autofree char *text = regular_file_read(path, LARGEST_GIT_FILE, &length);
    return text && text_matches(regex, text);
}

bool is_linked_worktree(const char *top)
{
    return git_file_matches(top, "/worktrees/[^/]+/?\\s*$");
}

bool has_repository(const char *top)
{
    g_autofree char *objects = g_build_filename(top, ".git", "objects", NULL);
    return access(objects, F_OK) == 0 || errno != ENOENT;
}

/* A pipe, or the rules inside a program, are in no tree. */
static char *real_place(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) ? realpath(path, NULL)
                                                                          : NULL;
}

char *checkout_top(const char *path)
{
    g_autofree char *real = real_place(path);
    char *top = real ? nearest_checkout(real) : NULL;
    while (top && git_file_matches(top, "\\.git/(.*/)?modules/") && !is_linked_worktree(top)) {
        g_autofree char *above = g_strdup(top);
        char *outer = go_up(above) ? nearest_checkout(above) : NULL;
        if (!outer)
            break;
        g_free(top);
        top = outer;
    }
    return top;
}

char *source_tree_top(const char *path)
{
    g_autofree char *folder = real_place(path);
    char *top = folder ? nearest_checkout(folder) : NULL;
    if (top || !folder)
        return top;
    /* A stray build file in /tmp or the home folder makes no project of all that lies there. */
    for (bool is_first = true; is_first || (go_up(folder) && strchr(folder + 1, '/') &&
                                            strcmp(folder, g_get_home_dir()) != 0);
         is_first = false) {
        for (size_t i = 0; i < G_N_ELEMENTS(release_marks); i++) {
            if (folder_has(folder, release_marks[i])) {
                g_free(top);
                top = g_strdup(folder);
                break;
            }
        }
    }
    return top;
}

bool checkout_may_ignore(const char *path)
{
    g_autofree char *folder = g_canonicalize_filename(path, NULL), *whole = g_strdup(folder);
    g_autofree char *top = nearest_checkout(folder);
    if (top && has_repository(top)) {
        const char *arguments[] = {"check-ignore", "--quiet", "--", whole, NULL};
        int status = git_finish(git_start(top, arguments), NULL);
        if (status >= 0)
            return status == 0;
    }
    while (g_strcmp0(folder, top) != 0 && go_up(folder))
        if (folder_has(folder, ".gitignore"))
            return true;
    return false;
}

bool checkout_may_have_elsewhere(const char *path)
{
    g_autofree char *top = nearest_checkout(path);
    if (!top || !has_repository(top))
        return false;
    Git *git = git_start(top, (const char *[]){"ls-files", "-z", "-t", "--", path, NULL});
    bool is_left_out = g_str_has_prefix(git_read_record(git, '\0') ?: "", "S ");
    return git_finish(git, NULL) != 0 || is_left_out || checkout_may_ignore(path);
}
