/* Where a run's path leads. It is missing only if every reading of it says so. */
#include "check.h"

#include <errno.h>
#include <unistd.h>

typedef enum {
    PATH_IN_MAKEFILE = 1 << 0,
    PATH_LEFT_BEHIND = 1 << 1, /* the file is among the sources, and the run is not */
    PATH_UNEXPANDED = 1 << 2,
    PATH_INEXACT = 1 << 3,
    PATH_BEHIND_LOCK = 1 << 4, /* a folder on its way may not be entered */
    PATH_MADE = 1 << 5,        /* a script may make or test for the file, or git ignores it */
    PATH_OUTSIDE = 1 << 6,     /* of the checkout */
    PATH_MOVING = 1 << 7,      /* it is relative, and the run may start after any `cd` */
    PATH_MISPLACED = 1 << 8,   /* it is right from the script's start, and not from the run's */
    PATH_UNFILLED = 1 << 9,    /* a folder on its way is yet to be built or fetched */
    PATH_ADRIFT = 1 << 10,     /* its start is not known, and the checkout may have its end */
} PathFact;

/* Why a path does not lead the tool to a file. The first row that fits counts. */
static const struct {
    unsigned facts;     /* all of these hold */
    const char *starts; /* and the path begins with one of these; NULL for any */
    Trap trap;
} path_traps[] = {
    {PATH_LEFT_BEHIND, MARK_NO_WORKSPACE, TRAP_EMPTY_IN_MATRIX},
    {PATH_LEFT_BEHIND, MARK_HOST_WORKSPACE, TRAP_NOT_IN_CONTAINER},
    {PATH_LEFT_BEHIND, MARK_RUNFILES, TRAP_NOT_IN_RUNFILES},
    {PATH_LEFT_BEHIND | PATH_IN_MAKEFILE, NULL, TRAP_AUTOMAKE_FOLDER},
    {PATH_LEFT_BEHIND, NULL, TRAP_BUILD_FOLDER},
    {PATH_UNEXPANDED, NULL, TRAP_UNEXPANDED},
    {PATH_INEXACT, NULL, TRAP_UNKNOWN_RULES},
    /* What could not be looked at may be there. */
    {PATH_BEHIND_LOCK, NULL, TRAP_UNKNOWN_RULES},
    /* No step can make a file at the root of a runner. */
    {0, MARK_NO_WORKSPACE, TRAP_EMPTY_IN_MATRIX},
    /* It may be there by the time of the run. */
    {PATH_MADE, NULL, TRAP_UNKNOWN_RULES},
    /* The folders that were tried need not be the run's. */
    {PATH_MOVING, NULL, TRAP_UNKNOWN_RULES},
    {PATH_OUTSIDE, "/", TRAP_OTHER_MACHINE},
    /* What lies around a checkout differs from one user to the next. */
    {PATH_OUTSIDE, NULL, TRAP_UNKNOWN_RULES},
    /* A build may yet copy the file into its folder. */
    {PATH_MISPLACED | PATH_UNFILLED, NULL, TRAP_UNBUILT_FOLDER},
    {PATH_MISPLACED, NULL, TRAP_WRONG_FOLDER},
    {PATH_UNFILLED, NULL, TRAP_UNKNOWN_RULES},
    /* The script may be started where the path is right. */
    {PATH_ADRIFT, NULL, TRAP_UNKNOWN_RULES},
    {0, NULL, TRAP_MISSING_RULES},
};

static bool has_template(Script *script, const char *name)
{
    return *files_ending_in(script, value_printf(script, "%s.in", name));
}

bool is_written(Script *script, const char *path)
{
    const char *name = path_base(path);
    return value_is_known(name) && script_search(script) &&
           (script_does(script, SCRIPT_WRITES, name) || others_doing(script, DEED_BUILDS, name)) &&
           !has_template(script, name);
}

static bool is_made(Script *script, const char *name)
{
    return script_touches(script, name) || script_does(script, SCRIPT_MAY_MAKE, name) ||
           others_doing(script, DEED_BUILDS, name) || others_doing(script, DEED_MAKES, name) ||
           has_template(script, name);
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

/* Folders that a build or a download fills. */
#define FILLED_FOLDER \
    "(?i)^(.*build.*|out|obj|bin|lib(64)?|\\.libs|install.*|prefix|te?mp|target|dist|bazel-.*)$"

/* Does the path lead through a folder that is still to be made or fetched, as a submodule is? */
static bool is_in_unfilled_folder(Script *script, const char *path)
{
    const char *dir = script->neighbours->root, *own_name = path_base(dir);
    for (Words part = value_split(script, path + strlen(dir), "/"); part[0] && part[1]; part++) {
        dir = value_join_path(script, dir, *part);
        if (existing_from(script, dir, "CMakeCache.txt"))
            return true;
        g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
        if (!listing || !g_dir_read_name(listing) || existing_from(script, dir, "meson-info"))
            return text_matches(FILLED_FOLDER, *part) || strcmp(*part, own_name) == 0 ||
                   path_is_vendored(value_printf(script, "%s/", *part)) ||
                   is_ignored(script, value_printf(script, "%s/", dir)) || is_made(script, *part);
    }
    return false;
}

/* A script that is sourced, included or copied does not run from where it lies. */
static bool is_run_from_elsewhere(const Script *script)
{
    const char *inside = text_after(script->path + strlen(script->neighbours->root), "/") ?: "";
    if (script->syntax->traits & SYNTAX_IS_MAKE)
        return strchr(inside, '/') && others_doing(script, DEED_INCLUDES, inside);
    return (script->syntax->traits & SYNTAX_IS_PROGRAM) &&
           others_doing(script, DEED_MOVES, script->name);
}

/* Is the folder `start` known, so that a file elsewhere cannot be the one meant? */
static bool is_anchored(Script *script, const ToolRun *run, char start, bool is_relative)
{
    if (is_relative && run->may_move)
        return false;
    if (start == *MARK_SCRIPT_DIR)
        return !is_run_from_elsewhere(script);
    if (start == *MARK_SOURCE_DIR)
        return *folders_above(script, true);
    /* Where the program is found, there the script must be started. */
    if (start == *MARK_SOME_DIR)
        return is_relative && run->program && !value_is_absolute(run->program) &&
               existing_from(script, run->folder, run->program);
    return strchr(MARK_CHECKOUT MARK_HOST_WORKSPACE "/", start);
}

/* PathFact bits. `whole` is `path` from the run's folder. */
static unsigned facts_of_lost(Script *script, const ToolRun *run, const char *path,
                              const char *whole)
{
    if (run->extent != EXTENT_GUESSED && text_matches("\\$[{(]?[A-Za-z_]|%workspace%", path))
        return PATH_UNEXPANDED;
    if (!script_search(script) || !*readings_of(script, without_placeholders(script, whole)))
        return PATH_INEXACT;
    unsigned facts = PATH_OUTSIDE;
    for (Words reading = readings_of(script, whole); *reading; reading++) {
        if (access(*reading, F_OK) != 0 && errno == EACCES)
            facts |= PATH_BEHIND_LOCK;
        if (!is_in_checkout(script, *reading))
            continue;
        facts &= ~PATH_OUTSIDE;
        if (is_in_unfilled_folder(script, *reading))
            facts |= PATH_UNFILLED;
        else if (is_ignored(script, *reading))
            facts |= PATH_MADE;
    }
    bool is_relative = !value_is_absolute(path),
         is_sure = is_anchored(script, run, *whole, is_relative);
    if (is_made(script, path_base(path)))
        facts |= PATH_MADE;
    if (is_relative && run->may_move && script->changes_folder)
        facts |= PATH_MOVING;
    if (is_relative && !run->may_move && strchr(run->folder, '/') &&
        (is_sure || !*files_with_tail(script, whole)) && existing_from(script, MARK_SOME_DIR, path))
        facts |= PATH_MISPLACED;
    if (!is_sure && (*files_with_tail(script, path) || script->neighbours->has_gaps))
        facts |= PATH_ADRIFT;
    return facts;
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

/* Does the run start away from the sources, with nothing to bring the file there? */
static bool is_left_behind(Script *script, const char *whole)
{
    if (*whole == *MARK_BUILD_DIR)
        return !strstr(whole, "/../") && !is_copied(script, whole);
    if (*whole == *MARK_RUNFILES)
        return !is_in_runfiles(script, path_base(whole));
    return strchr(LOST_WORKSPACE_MARKS, *whole);
}

const char *locate(Script *script, const ToolRun *run, const char *path, Trap *why)
{
    const char *whole = value_join_path(script, run->folder, path);
    const char *found = locate_existing(script, run, path);
    if (found && ((run->may_move && !value_is_absolute(path)) || !is_left_behind(script, whole)))
        return found;
    unsigned facts = found ? PATH_LEFT_BEHIND : facts_of_lost(script, run, path, whole), row = 0;
    facts |= script->syntax->traits & SYNTAX_IS_MAKE ? PATH_IN_MAKEFILE : 0;
    while ((path_traps[row].facts & ~facts) || !strchr(path_traps[row].starts ?: whole, *whole))
        row++;
    *why = path_traps[row].trap;
    return NULL;
}
