/* Where a path with marks in it leads. It is missing only if every reading of it says so. */
#include "check.h"

#include "audit/text_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

/* Folders that a build or a download fills. */
#define FILLED_FOLDER \
    "(?i)^(.*build.*|out|obj|bin|lib(64)?|\\.libs|install.*|prefix|te?mp|target|dist|bazel-.*)$"

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static const char *canonical(Script *script, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    /* After a link, ".." leads elsewhere than its spelling says. */
    g_autofree char *real = strstr(path, "..") && !exists(whole) ? realpath(path, NULL) : NULL;
    return value_printf(script, "%s", real ?: whole);
}

static bool is_top_of_project(Script *script, const char *dir)
{
    for (Words name = value_split(script,
                                  "configure.ac configure.in WORKSPACE WORKSPACE.bazel "
                                  "MODULE.bazel",
                                  " ");
         *name; name++)
        if (exists(value_join_path(script, dir, *name)))
            return true;
    for (Words name = value_split(script, "CMakeLists.txt meson.build", " "); *name; name++) {
        g_autofree char *text = typed_text_read(value_join_path(script, dir, *name));
        if (text && text_matches("(?im)^\\W*project\\s*\\(", text))
            return true;
    }
    return false;
}

/* From the script's folder up to the top of the checkout, as a list. */
static const char *folders_above(Script *script, bool tops_only)
{
    const char **known = tops_only ? &script->draft->tops_above : &script->draft->folders_above;
    if (*known)
        return *known;
    const char *list = "";
    for (const char *dir = script->dir; is_in_checkout(script, dir) && dir[1];
         dir = value_dirname(script, dir))
        if (!tops_only || is_top_of_project(script, dir))
            list = value_printf(script, "%s" MARK_ITEM "%s", list, dir);
    return *known = kept_by_wiring(script, list);
}

/* The folders that a mark may stand for, as a list. */
static const char *folders_of(Script *script, char mark)
{
    if (mark == *MARK_SCRIPT_DIR) {
        /* A script that is a link may look beside either end of it. */
        g_autofree char *real = realpath(script->path, NULL);
        return value_printf(script, "%s" MARK_ITEM "%s", script->dir,
                            real ? value_dirname(script, real) : "");
    }
    if (strchr(MARK_CHECKOUT LOST_WORKSPACE_MARKS, mark))
        return script->neighbours->root;
    const char *tops = mark == *MARK_SOURCE_DIR ? folders_above(script, true) : "";
    return *tops ? tops
                 : value_printf(script, "%s" MARK_ITEM "%s", folders_above(script, false),
                                mark == *MARK_SOME_DIR ? "." : script->dir);
}

/* The absolute paths that an absolute value may mean. */
static Words readings_of(Script *script, const char *path)
{
    const char *list = *path == '/' ? canonical(script, path) : "";
    if (!value_is_known(path) || strpbrk(path + 1, FOLDER_MARKS))
        list = "";
    else if (*path != '/')
        for (Words dir = value_items(script, folders_of(script, *path)); *dir; dir++)
            list = value_printf(script, "%s" MARK_ITEM "%s", list,
                                canonical(script, value_printf(script, "%s/%s", *dir, path + 1)));
    return value_items(script, list);
}

static const char *first_existing(Script *script, const char *path)
{
    Words reading = readings_of(script, path);
    while (*reading && !exists(*reading))
        reading++;
    return *reading;
}

const char *locate_existing(Script *script, const ToolRun *run, const char *path)
{
    if (!*path)
        return NULL;
    const char *found = first_existing(script, value_join_path(script, run->folder, path));
    if (found || value_is_absolute(path))
        return found;
    /* A sanitizer also looks beside the executable. */
    if (run->program) {
        const char *program = value_join_path(script, run->folder, run->program);
        found =
            first_existing(script, value_join_path(script, value_dirname(script, program), path));
    }
    if (!found && (run->may_move || !value_is_known(run->folder)))
        found = first_existing(script, value_join_path(script, MARK_SOME_DIR, path));
    return found;
}

const char *without_placeholders(Script *script, const char *path)
{
    const GRegex *placeholder = regex_of(
        "@\\w+@|\\$?\\{[^}]*\\}+|\\$\\([^)]*\\)|\\$\\w+|%\\w+%|%[a-z]|\\[[^]]*\\]|<[^>]*>|^~\\w*"
        "|[*?$%`{}()<>[\\]]|\\.\\.\\.");
    g_autofree char *marked =
        g_regex_replace_literal(placeholder, path, -1, 0, MARK_UNKNOWN, 0, NULL);
    return value_printf(script, "%s", marked ?: MARK_UNKNOWN);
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

/* The files of the checkout whose path ends with the glob. */
static Words matches_of(Script *script, const char *glob)
{
    const GPtrArray *files = neighbours_files(script->neighbours);
    const char *pattern = value_printf(script, "*/%s", glob), *list = "";
    const char *ending = strrchr(pattern, '*') ?: pattern;
    size_t root = strlen(script->neighbours->root);
    FOR_EACH (char, each, files)
        if (g_str_has_suffix(each, ending + 1) && fnmatch(pattern, each + root, FNM_NOESCAPE) == 0)
            list = value_printf(script, "%s" MARK_ITEM "%s", list, each);
    return value_items(script, list);
}

Words locate_by_tail(Script *script, const char *path)
{
    const char *tail = literal_tail(script, path);
    /* A tail such as "*" or "*.txt" names nothing. */
    if (!script_search(script) || (strchr(path_base(tail), '*') && !strcasestr(tail, "sup")))
        tail = "";
    for (; *tail; tail += strcspn(tail, "/"), tail += *tail == '/') {
        const char *near = first_existing(script, value_join_path(script, MARK_SOME_DIR, tail));
        if (near)
            return value_items(script, near);
        /* The end of another machine's path must be all of the path in the checkout. */
        Words matches = *path == '/' && value_is_known(path) ? NULL : matches_of(script, tail);
        if (matches && *matches)
            return matches;
    }
    return value_items(script, "");
}

bool is_written(Script *script, const char *path)
{
    const char *name = path_base(path);
    return value_is_known(name) && script_search(script) &&
           (script_does(script, SCRIPT_WRITES, name) || others_doing(script, DEED_BUILDS, name)) &&
           !*matches_of(script, value_printf(script, "%s.in", name));
}

static bool is_made(Script *script, const char *name)
{
    return script_touches(script, name) || script_does(script, SCRIPT_MAY_MAKE, name) ||
           others_doing(script, DEED_BUILDS, name) || others_doing(script, DEED_MAKES, name) ||
           *matches_of(script, value_printf(script, "%s.in", name));
}

/* Outside a checkout git cannot be asked, and only a pattern that spells the name out counts. */
static bool is_ignored(Script *script, const char *path)
{
    g_autofree char *top = checkout_top(script->dir), *name = g_path_get_basename(path);
    const char *fact = value_printf(script, "ignored %s", path);
    if (add_fact(script, value_printf(script, "asked %s", path)) &&
        (top ? checkout_may_ignore(path) : others_doing(script, DEED_IGNORES, name) > 0))
        add_fact(script, fact);
    return g_hash_table_contains(script->draft->facts, fact);
}

/* Does the path lead through a folder that is still to be made or fetched, as a submodule is? */
static bool is_in_unfilled_folder(Script *script, const char *path)
{
    const char *dir = script->neighbours->root;
    if (!is_in_checkout(script, path))
        return false;
    for (Words part = value_split(script, path + strlen(dir), "/"); part[0] && part[1]; part++) {
        dir = value_join_path(script, dir, *part);
        g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
        if (listing && g_dir_read_name(listing) &&
            !exists(value_join_path(script, dir, "CMakeCache.txt")) &&
            !exists(value_join_path(script, dir, "meson-info")))
            continue;
        return text_matches(FILLED_FOLDER, *part) ||
               path_is_vendored(value_printf(script, "%s/", *part)) ||
               is_ignored(script, value_printf(script, "%s/", dir)) || is_made(script, *part) ||
               strcmp(*part, path_base(script->neighbours->root)) == 0 ||
               exists(value_join_path(script, dir, "CMakeCache.txt"));
    }
    return false;
}

/* A script that is sourced, included or copied does not run from where it lies. */
static bool is_run_from_elsewhere(const Script *script)
{
    const char *inside =
        script->path + MIN(strlen(script->neighbours->root) + 1, strlen(script->path));
    if (script->syntax->traits & SYNTAX_IS_MAKE)
        return strchr(inside, '/') && others_doing(script, DEED_INCLUDES, inside);
    return (script->syntax->traits & SYNTAX_IS_PROGRAM) &&
           others_doing(script, DEED_MOVES, script->name);
}

/* Is the folder at the start of `path` known, so that a file elsewhere cannot be the one meant? */
static bool is_anchored(Script *script, const ToolRun *run, const char *path, bool is_relative)
{
    if (is_relative && run->may_move)
        return false;
    if (*path == *MARK_SCRIPT_DIR)
        return !is_run_from_elsewhere(script);
    if (*path == *MARK_SOURCE_DIR)
        return *folders_above(script, true);
    /* Where the program is found, there the script must be started. */
    if (*path == *MARK_SOME_DIR)
        return is_relative && run->program && !value_is_absolute(run->program) &&
               first_existing(script, value_join_path(script, run->folder, run->program));
    return strchr(MARK_CHECKOUT MARK_HOST_WORKSPACE "/", *path);
}

/* By its name, with its folder, or by a glob. */
static bool is_copied(Script *script, const char *path)
{
    for (Words part = value_split(script, path + 1, "/"); *part; part++)
        if (part[1] ? script_touches(script, *part) : is_made(script, *part))
            return true;
    return is_made(script, value_printf(script, "*%s", strrchr(path, '.') ?: "?"));
}

/* By its name, or by a glob for its ending or for all files. */
static bool is_in_runfiles(Script *script, const char *name)
{
    return others_doing(script, DEED_BRINGS_TO_RUNFILES, name) ||
           others_doing(script, DEED_BRINGS_TO_RUNFILES, "*\"") ||
           others_doing(script, DEED_BRINGS_TO_RUNFILES,
                        value_printf(script, "*%s\"", strrchr(name, '.') ?: ""));
}

static Destination trapped(Trap trap)
{
    return (Destination){DESTINATION_TRAPPED, trap};
}

/* Of a path that leads to a file of the sources only as long as the run starts among them. */
static Destination place_of_source(Script *script, const char *path, const char *found)
{
    if (strchr(LOST_WORKSPACE_MARKS, *path))
        return trapped(*path == *MARK_NO_WORKSPACE ? TRAP_EMPTY_IN_MATRIX : TRAP_NOT_IN_CONTAINER);
    if (*path == *MARK_BUILD_DIR && !strstr(path, "/../") && !is_copied(script, path))
        return trapped(script->syntax->traits & SYNTAX_IS_MAKE ? TRAP_AUTOMAKE_FOLDER
                                                               : TRAP_BUILD_FOLDER);
    if (*path == *MARK_RUNFILES && !is_in_runfiles(script, path_base(found)))
        return trapped(TRAP_NOT_IN_RUNFILES);
    return (Destination){DESTINATION_FOUND, .path = found};
}

/* What is known of a path that is worked out, and leads to nothing. */
typedef enum {
    LOST_BEHIND_LOCK = 1 << 0,  /* a folder on its way may not be entered */
    LOST_NO_WORKSPACE = 1 << 1, /* it begins with a github.workspace that is empty */
    LOST_MADE = 1 << 2,         /* a script may make or test for the file, or git ignores it */
    LOST_OUTSIDE = 1 << 3,      /* of the checkout */
    LOST_FROM_MARK = 1 << 4,    /* it does not begin at the machine's root */
    LOST_MOVING = 1 << 5,       /* it is relative, and the run may start after any `cd` */
    LOST_MISPLACED =
        1 << 6, /* it is right from where the script starts, and the run starts elsewhere */
    LOST_UNFILLED = 1 << 7, /* a folder on its way is yet to be built or fetched */
    LOST_ADRIFT =
        1 << 8, /* its start is not known, and the checkout may have a file with its end */
} LostPathFact;

/* The first row whose facts all hold counts. */
static const struct {
    unsigned facts;
    Destination place;
} lost_paths[] = {
    /* What could not be looked at may be there. */
    {LOST_BEHIND_LOCK, {DESTINATION_UNKNOWN}},
    /* No step can make a file at the root of a runner. */
    {LOST_NO_WORKSPACE, {DESTINATION_TRAPPED, TRAP_EMPTY_IN_MATRIX}},
    /* It may be there by the time of the run. */
    {LOST_MADE, {DESTINATION_UNKNOWN}},
    /* What lies around a checkout differs from one user to the next. */
    {LOST_OUTSIDE | LOST_FROM_MARK, {DESTINATION_UNKNOWN}},
    /* The folders that were tried need not be the run's. */
    {LOST_MOVING, {DESTINATION_UNKNOWN}},
    {LOST_OUTSIDE, {DESTINATION_OTHER_MACHINE}},
    /* A build may yet copy the file into its folder. */
    {LOST_MISPLACED | LOST_UNFILLED, {DESTINATION_TRAPPED, TRAP_UNBUILT_FOLDER}},
    {LOST_MISPLACED, {DESTINATION_TRAPPED, TRAP_WRONG_FOLDER}},
    {LOST_UNFILLED, {DESTINATION_UNKNOWN}},
    /* The script may be started where the path is right. */
    {LOST_ADRIFT, {DESTINATION_UNKNOWN}},
    {0, {DESTINATION_MISSING}},
};

/* LostPathFact bits. `whole` is `path` from the run's folder. */
static unsigned facts_of_lost(Script *script, const ToolRun *run, const char *path,
                              const char *whole)
{
    bool is_relative = !value_is_absolute(path),
         is_sure = is_anchored(script, run, whole, is_relative);
    unsigned facts = LOST_OUTSIDE | (*whole != '/' ? LOST_FROM_MARK : 0) |
                     (*whole == *MARK_NO_WORKSPACE ? LOST_NO_WORKSPACE : 0);
    for (Words reading = readings_of(script, whole); *reading; reading++) {
        if (access(*reading, F_OK) != 0 && errno == EACCES)
            facts |= LOST_BEHIND_LOCK;
        if (!is_in_checkout(script, *reading))
            continue;
        facts &= ~LOST_OUTSIDE;
        if (is_in_unfilled_folder(script, *reading))
            facts |= LOST_UNFILLED;
        else if (is_ignored(script, *reading))
            facts |= LOST_MADE;
    }
    if (is_made(script, path_base(path)))
        facts |= LOST_MADE;
    if (is_relative && run->may_move && script->changes_folder)
        facts |= LOST_MOVING;
    if (is_relative && !run->may_move && strchr(run->folder, '/') &&
        (is_sure || !*matches_of(script, literal_tail(script, whole))) &&
        first_existing(script, value_join_path(script, MARK_SOME_DIR, path)))
        facts |= LOST_MISPLACED;
    if (!is_sure &&
        (*matches_of(script, literal_tail(script, path)) || script->neighbours->has_gaps))
        facts |= LOST_ADRIFT;
    return facts;
}

Destination locate(Script *script, const ToolRun *run, const char *path)
{
    const char *whole = value_join_path(script, run->folder, path);
    const char *found = locate_existing(script, run, path);
    if (found && run->may_move && !value_is_absolute(path))
        return (Destination){DESTINATION_FOUND, .path = found};
    if (found)
        return place_of_source(script, whole, found);
    if (run->extent != EXTENT_GUESSED && text_matches("\\$[{(]?[A-Za-z_]|%workspace%", path))
        return trapped(TRAP_UNEXPANDED);
    if (!script_search(script) || !*readings_of(script, without_placeholders(script, whole)))
        return (Destination){DESTINATION_UNKNOWN};
    unsigned facts = facts_of_lost(script, run, path, whole), row = 0;
    while (lost_paths[row].facts & ~facts)
        row++;
    return lost_paths[row].place;
}

const char *path_shown(Script *script, const char *path)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    for (const char *at = path; *at; at++) {
        if (*at == *MARK_UNKNOWN) {
            g_string_append(shown, "...");
        } else if (*at == *MARK_ITEM) {
            g_string_append_c(shown, ' ');
        } else if (!strchr(FOLDER_MARKS, *at)) {
            g_string_append_c(shown, *at);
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
