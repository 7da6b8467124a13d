/* What is found in the runs of a script. */
#pragma once

#include "audit/script.h"

struct WiringReader {
    Project *project;
    const char *sysroot;
    GHashTable *neighbours;    /* by their roots */
    GHashTable *scripts;       /* the absolute paths of those that were read */
    GHashTable *depths;        /* a rule file's real path to the least that they give it */
    unsigned has_depths_below; /* the project's scripts were searched for those */
};

/* What all passes over a script come to. */
typedef struct WiringDraft {
    WiringReader *reader;
    Wiring *wiring;
    GHashTable *by_key;        /* to the index of a fault, from 1 */
    GHashTable *facts;         /* of add_fact() */
    GHashTable *rules;         /* a path to its RuleFile */
    const char *folders_above; /* from the script's folder up to the checkout's top, as a list */
    const char *tops_above;    /* those of them that are the top of a project */
    const char *first_move;    /* the first line that seems to change the folder */
} WiringDraft;

Wiring *wiring_new(const char *path);

/* The reader owns them. */
Neighbours *wiring_neighbours(WiringReader *reader, const char *root);

#define ANY_RULE_FILE ""
void note_depth(WiringReader *reader, const char *path, unsigned depth);

/* The top of the checkout that holds the absolute `dir`, as that spells it. The caller frees. */
char *root_above(const char *dir);

/* Only then does a path outside the checkout say anything. */
static inline bool runs_here(const Script *script)
{
    return script->origin == SCRIPT_NAMED && !(script->syntax->traits & SYNTAX_RUNS_ELSEWHERE);
}

/* Each looks for the traps of one kind of run. */
void check_sanitizer_run(Script *script, const ToolRun *given);
void check_valgrind_run(Script *script, const ToolRun *run);
void check_ignore_list(Script *script, const ToolRun *run);
void check_preloads(Script *script, const ToolRun *run);

/* Looks for what the tool reads otherwise than an editor shows it, in the text as it was saved. */
void check_saved_text(Script *script, const char *saved);

/* The value that an option has in the end, by its name (const char * to const char *). */
typedef GHashTable ToolOptions;

/* `values` has spaces between them. */
static inline bool is_set_to(ToolOptions *settings, const char *option, const char *values)
{
    return words_hold(values, g_hash_table_lookup(settings, option) ?: "");
}

/* Looks for options that defeat the rules of `file`. */
void check_settings(Script *script, const ToolRun *run, ToolOptions *settings,
                    const RuleFile *file);

/* Has the rule file audited, or finds why not. It is returned if it is surely the one. */
const RuleFile *use_rule_file(Script *script, const ToolRun *run, const char *path, unsigned depth);

/* The text of a file that include= names; NULL if there is none to read. The caller frees. */
char *use_options_file(Script *script, const ToolRun *run, const char *path, bool is_optional);

/* ---- What a path with marks may mean (paths.c). Each result is absolute. ---- */

/* None if a part of it is not known. */
Words readings_of(Script *script, const char *path);

/* The first reading that is there, of the path from `folder`; else NULL. */
const char *existing_from(Script *script, const char *folder, const char *path);

/* The same, from wherever the run's tool looks. */
const char *locate_existing(Script *script, const ToolRun *run, const char *path);

/* The files of the checkout whose path ends with the glob, or with the literal end of `path`. */
Words files_ending_in(Script *script, const char *glob);
Words files_with_tail(Script *script, const char *path);

/* Those that the longest end of the path which has any may mean. */
Words locate_by_tail(Script *script, const char *path);

/* From the script's folder up to the top of the checkout, as a list. */
const char *folders_above(Script *script, bool tops_only);

/* With what a template, a glob or another language would still fill in as unknown. */
const char *without_placeholders(Script *script, const char *path);

/* As a message shows it. */
const char *path_shown(Script *script, const char *path);

/* ---- Where a run's path leads (locate.c) ---- */

/*
 * The file; or NULL, and `why`. A trap that would be of rules stands for any file, and
 * TRAP_UNKNOWN_RULES also for one that may be made first.
 */
const char *locate(Script *script, const ToolRun *run, const char *path, Trap *why);

/* Is a file of this name written by the script or by the build, and from no template? */
bool is_written(Script *script, const char *path);

/* ---- What all passes come to (draft.c) ---- */

/* On the current line. The first does nothing where the run is in doubt. */
void add_fault(Script *script, const ToolRun *run, WiringFault fault);
void add_doubt(Script *script, WiringFault fault);

/* Is it new? */
bool add_fact(Script *script, const char *fact);

/* Has the file audited. */
void add_wired_file(Script *script, const char *path, RuleReading reading);

/* To one of the lists of the Wiring, once. */
void add_listed(Script *script, GPtrArray *list, const char *path);

/* A copy that lasts as long as the Wiring; NULL for NULL. */
const char *kept_by_wiring(Script *script, const char *text);

/* Read once, for the tool that its content is for; NULL if it cannot be, or `path` is NULL. */
const RuleFile *rules_at(Script *script, const char *path);

/* ---- What baselines know a fault by (subject.c) ---- */

const char *subject_of_path(Script *script, const char *path);

/* Of a path that leads to no file, and that the option or variable `word` gives. */
const char *subject_of_lost_path(Script *script, const char *path, const char *word);

/* The command that holds `word`, as it is written; or else the last one on the current line. */
const char *subject_of_command(Script *script, const char *word);

/* The line of the current statement that holds `word`; 0 if none does. */
unsigned line_with(const Script *script, const char *word);
