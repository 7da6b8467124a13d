/*
 * What the readers of all syntaxes share. A reader walks its text, keeps variables here, and hands
 * on the words of each command, which become runs.
 */
#pragma once

#include "audit/script.h"

/* As syntax_of(), but for a file that is known to be a script. */
const Syntax *syntax_of_script(const char *path, const char *text);

void script_learn(Script *script, ScriptAct act, const char *name);

/* The same, of the file at `path`. */
void script_learn_file(Script *script, ScriptAct act, const char *path);

/* ---- Variables and branches (variables.c) ---- */

typedef struct Variables Variables;
Variables *variables_new(void);
void variables_free(Variables *variables);

/*
 * The branch that a statement needs to be taken. One that needs two branches, of which neither
 * holds the other, is in doubt: they may never be taken together.
 */
typedef unsigned BranchNeed;

/* Begins a statement, which so far needs only the branch that it stands in. */
void statement_begin(Script *script, unsigned line);
BranchNeed statement_condition(const Script *script);
void statement_resume(Script *script, unsigned line, BranchNeed condition);
void statement_depend(Script *script, BranchNeed condition);

/* Begins one at the next line that is not blank, and returns that; NULL at the end of the text. */
const char *statement_next_line(Script *script, LineCounter *lines);
/* A run that the statement makes, in the current folder. */
ToolRun run_new(Script *script, RunKind kind, Tool tool, RunExtent extent, const char *options);

typedef struct {
    const char *value; /* NULL once it is unset */
    unsigned line, commands;
    BranchNeed condition;
} Variable;

/* NULL if it is not set. Only variable_get() makes the statement depend on it. */
const Variable *variable_find(const Script *script, const char *name);
const char *variable_get(Script *script, const char *name);

/* MARK_UNKNOWN if it is not set. */
const char *variable_value(Script *script, const char *name);

void variable_put(Script *script, const char *name, const char *value);

/* Unsets it, in a way that does not count as a change of the script's. */
void variable_hide(Script *script, const char *name);

/* `names` has spaces between them. */
void variables_preset(Script *script, const char *names, const char *value);

/* Each pass gives the variable another of the values. `name` is NULL if the loop has none. */
void loop_open(Script *script, const char *name, Words values);
void loop_close(Script *script);

/* At a `continue` or a `break`, after which the open loops' commands may not see every value. */
void loop_skip(Script *script);

/* The folder that commands run in. It starts as MARK_SOME_DIR, unless the reader knows better. */
const char *folder_get(Script *script);
void folder_start(Script *script, const char *folder);
void folder_change(Script *script, const char *path);

typedef enum {
    BLOCK_CHOICE,   /* what one of its branches sets outlasts it */
    BLOCK_LOCAL,    /* nothing outlasts it */
    BLOCK_FUNCTION, /* likewise, but it runs later, when outer variables may have changed */
    BLOCK_MACRO,    /* runs later, and sets its caller's variables */
} BlockKind;

void block_open(Script *script, BlockKind kind);

/* Of a choice. `is_last` says that this branch is taken if no other is. */
void block_next_branch(Script *script, bool is_last);

/* What follows the choice does not run after this branch. */
void block_exit(Script *script);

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

/* What a workflow's step leaves for the next. */
typedef struct {
    const char *text; /* NAME=VALUE */
    unsigned line;
    BranchNeed condition;
} PassedOn;

/* A whole command, which may hand commands to a shell or run them elsewhere. */
void script_command(Script *script, Words words);

/* Sets a variable that is, or may become, a part of the environment. */
void script_assign(Script *script, const char *name, const char *value);

/* Text that may become a part of a command, once something has split it and taken off quotes. */
void script_scan(Script *script, const char *value);

/* The same, where it may as well be no command at all. */
void script_scan_in_doubt(Script *script, const char *value);
/* The same, for the arguments of a function that is not known. */
void script_scan_each(Script *script, Words arguments);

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
