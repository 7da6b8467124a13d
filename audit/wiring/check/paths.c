/* The places that a path with marks in it may mean. */
#include "check.h"

#include "audit/text_file.h"

#include <fnmatch.h>

static const char *canonical(Script *script, const char *path)
{
    const char *whole = value_take(script, g_canonicalize_filename(path, NULL));
    /* After a link, ".." leads elsewhere than its spelling says. */
    char *real =
        strstr(path, "..") && !g_file_test(whole, G_FILE_TEST_EXISTS) ? realpath(path, NULL) : NULL;
    return real ? value_take(script, real) : whole;
}

static bool is_top_of_project(Script *script, const char *dir)
{
    const char *marks = "configure.ac configure.in WORKSPACE WORKSPACE.bazel MODULE.bazel";
    for (Words name = value_split(script, marks, " "); *name; name++)
        if (existing_from(script, dir, *name))
            return true;
    for (Words name = value_split(script, "CMakeLists.txt meson.build", " "); *name; name++) {
        g_autofree char *text = typed_text_read(value_join_path(script, dir, *name));
        if (text && text_matches("(?im)^\\W*project\\s*\\(", text))
            return true;
    }
    return false;
}

const char *folders_above(Script *script, bool tops_only)
{
    const char **known = tops_only ? &script->draft->tops_above : &script->draft->folders_above;
    if (*known)
        return *known;
    const char *list = "";
    for (const char *dir = script->dir; is_in_checkout(script, dir) && dir[1];
         dir = value_dirname(script, dir))
        if (!tops_only || is_top_of_project(script, dir))
            list = items_add(script, list, dir);
    return *known = kept_by_wiring(script, list);
}

/* The folders that a mark may stand for, as a list. */
static const char *folders_of(Script *script, char mark)
{
    if (mark == *MARK_SCRIPT_DIR) {
        /* A script that is a link may look beside either end of it. */
        g_autofree char *real = realpath(script->path, NULL);
        return items_add(script, script->dir, real ? value_dirname(script, real) : "");
    }
    if (strchr(MARK_CHECKOUT LOST_WORKSPACE_MARKS, mark))
        return script->neighbours->root;
    if (mark == *MARK_SOURCE_DIR && *folders_above(script, true))
        return folders_above(script, true);
    return items_add(script, folders_above(script, false),
                     mark == *MARK_SOME_DIR ? "." : script->dir);
}

Words readings_of(Script *script, const char *path)
{
    if (!value_is_known(path) || strpbrk(path + 1, FOLDER_MARKS))
        return value_items(script, "");
    const char *list = "", *folders = *path == '/' ? "/" : folders_of(script, *path);
    for (Words dir = value_items(script, folders); *dir; dir++)
        list = items_add(
            script, list,
            canonical(script, value_take(script, g_build_filename(*dir, path + 1, NULL))));
    return value_items(script, list);
}

const char *existing_from(Script *script, const char *folder, const char *path)
{
    Words reading = readings_of(script, value_join_path(script, folder, path));
    while (*reading && !g_file_test(*reading, G_FILE_TEST_EXISTS))
        reading++;
    return *reading;
}

const char *locate_existing(Script *script, const ToolRun *run, const char *path)
{
    if (!*path)
        return NULL;
    const char *found = existing_from(script, run->folder, path);
    if (found || value_is_absolute(path))
        return found;
    /* A sanitizer also looks beside the executable. */
    if (run->program)
        found = existing_from(
            script, value_dirname(script, value_join_path(script, run->folder, run->program)),
            path);
    if (!found && (run->may_move || !value_is_known(run->folder)))
        found = existing_from(script, MARK_SOME_DIR, path);
    return found;
}

const char *without_placeholders(Script *script, const char *path)
{
    return value_substitute(
        script, path,
        "@\\w+@|\\$?\\{[^}]*\\}+|\\$\\([^)]*\\)|\\$\\w+|%\\w+%|%[a-z]|\\[[^]]*\\]|<[^>]*>|^~\\w*"
        "|[*?$%`{}()<>[\\]]|\\.\\.\\.",
        MARK_UNKNOWN);
}

/* The path from its last folder that is not literal, as a glob. */
static const char *literal_tail(Script *script, const char *path)
{
    const char *tail = "";
    for (Words part = value_split(script, without_placeholders(script, path), "/"); *part; part++) {
        if (strcmp(*part, "..") == 0)
            tail = strchr(tail, '/') ? value_dirname(script, tail) : "";
        else if (strpbrk(*part, FOLDER_MARKS) || (!value_is_known(*part) && part[1]))
            tail = "";
        else if (strcmp(*part, ".") != 0)
            tail = value_join_path(script, tail, value_replace(script, *part, MARK_UNKNOWN, "*"));
    }
    return tail;
}

Words files_ending_in(Script *script, const char *glob)
{
    const char *pattern = value_printf(script, "*/%s", glob), *list = "";
    const char *ending = strrchr(pattern, '*') ?: pattern;
    size_t root = strlen(script->neighbours->root);
    FOR_EACH (char, each, neighbours_files(script->neighbours))
        if (g_str_has_suffix(each, ending + 1) && fnmatch(pattern, each + root, FNM_NOESCAPE) == 0)
            list = items_add(script, list, each);
    return value_items(script, list);
}

Words files_with_tail(Script *script, const char *path)
{
    return files_ending_in(script, literal_tail(script, path));
}

Words locate_by_tail(Script *script, const char *path)
{
    const char *tail = literal_tail(script, path);
    /* A tail such as "*" or "*.txt" names nothing. */
    if (!script_search(script) || (strchr(path_base(tail), '*') && !strcasestr(tail, "sup")))
        tail = "";
    for (; *tail; tail = text_after(tail, "/") ?: "") {
        const char *near = existing_from(script, MARK_SOME_DIR, tail);
        if (near)
            return value_items(script, near);
        /* The end of another machine's path must be all of the path in the checkout. */
        Words matches = *path == '/' && value_is_known(path) ? NULL : files_ending_in(script, tail);
        if (matches && *matches)
            return matches;
    }
    return value_items(script, "");
}

const char *path_shown(Script *script, const char *path)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    for (const char *at = path; *at; at++) {
        if (*at == *MARK_UNKNOWN) {
            g_string_append(shown, "...");
        } else if (!strchr(FOLDER_MARKS, *at)) {
            g_string_append_c(shown, *at == *MARK_ITEM ? ' ' : *at);
        } else if (*at != *MARK_NO_WORKSPACE) {
            size_t length = 1 + strcspn(at + 1, ALL_MARKS);
            bool is_known =
                strchr(MARK_SCRIPT_DIR MARK_CHECKOUT MARK_SOURCE_DIR MARK_HOST_WORKSPACE, *at);
            Words readings = readings_of(script, value_new(script, at, length));
            g_autofree char *whole = is_known && *readings ? path_for_reports(*readings) : NULL;
            g_string_append(shown, whole ?: ".");
            at += whole ? length - 1 : 0;
        }
    }
    return value_new(script, shown->str, shown->len);
}
