/*
 * What the readers of all syntaxes share. A reader walks its text, keeps variables here, and hands
 * on the words of each command, which become runs.
 */
#pragma once

#include "cursor.h"

/* As syntax_of(), but for a file that is known to be a script. */
const Syntax *syntax_of_script(const char *path, const char *text);

void script_learn(Script *script, ScriptAct act, const char *name);

/* The same, of the file at `path`. */
void script_learn_file(Script *script, ScriptAct act, const char *path);

/* As printf(1) and Python's % operator fill in %s and %d. */
const char *value_interpolate(Script *script, const char *format, Words arguments);

/* ---- Branches and variables (variables.c) ---- */

/*
 * The branch that a statement needs to be taken; NULL for none. One that needs two branches, of
 * which neither holds the other, is in doubt: they may never be taken together.
 */
typedef const struct ScriptBranch *BranchNeed;

/* Begins a statement, which so far needs only the branch that it stands in. */
void statement_begin(Script *script, unsigned line);
void statement_depend(Script *script, BranchNeed need);

/* From here on it may never happen, or be no command at all. */
void statement_doubt(Script *script);

/* A run that the statement makes, in the current folder. */
ToolRun run_new(Script *script, RunKind kind, Tool tool, RunExtent extent, const char *options);

typedef struct {
    const char *name;
    const char *value; /* NULL once it is unset */
    unsigned line;     /* 0 if the script itself has not set it */
    unsigned commands; /* that had been run by then */
    BranchNeed need;
    bool is_local;
} Variable;

/* As the statement would set it. statement_resume() goes back to that statement. */
Variable variable_new(const Script *script, const char *name, const char *value);
void statement_resume(Script *script, const Variable *variable);

/* NULL if it is not set. Only variable_get() makes the statement depend on it. */
const Variable *variable_find(const Script *script, const char *name);
const char *variable_get(Script *script, const char *name);

/* MARK_UNKNOWN if it is not set. */
const char *variable_value(Script *script, const char *name);

void variable_put(Script *script, const char *name, const char *value);

/* In a way that does not count as a change of the script's. `names` has spaces between them. */
void variables_preset(Script *script, const char *names, const char *value);

/* A block. Each pass gives the variable another of the values. `name` is NULL if there is none. */
void loop_open(Script *script, const char *name, Words values);

/* At a `continue` or a `break`, after which the open loops' commands may not see every value. */
void loop_skip(Script *script);

/* The folder that commands run in. It starts as MARK_SOME_DIR, unless the reader knows better. */
const char *folder_get(Script *script);
const char *folder_join(Script *script, const char *path);
void folder_start(Script *script, const char *folder);
void folder_change(Script *script, const char *path);

typedef enum {
    BLOCK_CHOICE,   /* what one of its branches sets outlasts it */
    BLOCK_GROUP,    /* all that it sets outlasts it */
    BLOCK_LOOP,     /* likewise, and reaches its next round */
    BLOCK_PIPE_END, /* likewise in some shells, and nothing in others */
    BLOCK_LOCAL,    /* nothing outlasts it */
    BLOCK_FUNCTION, /* likewise, but it runs later, when outer variables may have changed */
    BLOCK_SETTER,   /* a function that may also set some variables of its caller's */
    BLOCK_MACRO,    /* one that sets all of them, but for those that were preset within it */
} BlockKind;

void block_open(Script *script, BlockKind kind);

/* Of a choice. `is_last` says that this branch is taken if no other is. */
void block_next_branch(Script *script, bool is_last);

/* Doubts the branch if the line at `condition` begins with a constant that switches it off. */
void block_test(Script *script, const char *condition);

/* Neither the rest of this branch runs, nor what follows its choice. */
void block_exit(Script *script);

/* It turns out to run in a process of its own, so nothing outlasts it. */
void block_isolate(Script *script);

/* As statement_doubt(), for the rest of the block. */
void block_doubt(Script *script);

/* The script itself is the first, and only blocks_close_to() closes it. */
unsigned block_depth(const Script *script);
void block_close(Script *script);
void blocks_close_to(Script *script, unsigned depth);

/* ---- From words to runs (commands.c) ---- */

void script_add_run(Script *script, ToolRun run);

/* Its strings must be values or constants. */
void script_fault(Script *script, WiringFault fault);

/* Of options that may reach a run with any rule file. */
void script_note_depth(Script *script, const char *text);

/* Stands for the program, where a build system runs its tests with the given words before it. */
#define SOME_TEST "./" MARK_UNKNOWN

/* A command, or a piece of one, whose words are as the program would get them. */
void script_run(Script *script, Words words, RunExtent extent);

/* A whole command, which may hand commands to a shell or run them elsewhere. */
void script_command(Script *script, Words words);

/* Sets a variable that is, or may become, a part of the environment. */
void script_assign(Script *script, const char *name, const char *value);

/* Text that may become a part of a command, once something has split it and taken off quotes. */
void script_scan(Script *script, const char *value);

/* The same: where it may as well be no command; of a variable; of an unknown function's arguments.
 */
void script_scan_in_doubt(Script *script, const char *value);
void script_scan_variable(Script *script, const char *name, const char *value);
void script_scan_each(Script *script, Words arguments, bool is_doubtful);

/* Does it hold an option or a variable that names rules or preloads a library? */
bool value_speaks_of_rules(const char *value);

/* The sanitizer that reads this variable; TOOL_NONE if there is none. */
Tool tool_of_variable(const char *name);

/* ---- The readers. Each begins at the script's current line. ---- */

void read_shell_script(Script *script, const char *text);
void read_foreign_script(Script *script, const char *text);
void read_makefile(Script *script, const char *text);
void read_cmake(Script *script, const char *text);
void read_dart_configuration(Script *script, const char *text);
void read_python(Script *script, const char *text);
void read_meson(Script *script, const char *text);
void read_meson_tests(Script *script, const char *text);
void read_workflow(Script *script, const char *text);
void read_bazelrc(Script *script, const char *text);
void read_valgrindrc(Script *script, const char *text);

/* The options of a command of Bazel's. */
void read_bazel_options(Script *script, Words words);

/* Commands that another syntax hands to a shell of their own. */
void read_shell_commands(Script *script, const char *text);

/* As a list, once quotes are taken off as a shell would, with nothing expanded; NULL if none. */
const char *unquoted_words(Script *script, const char *text);

/* Make's variables are kept unexpanded, and apart from those of the shell that runs a recipe. */
#define MAKE_PREFIX "make:"
const char *make_expand(Script *script, const char *text);
