/* What is found in the runs of a script. */
#pragma once

#include "audit/script.h"

/* What all passes over a script come to. It owns all but `sysroot`. */
typedef struct WiringDraft {
    Wiring *wiring;
    const char *sysroot;
    GHashTable *by_key;        /* to the index of a fault, from 1 */
    GHashTable *facts;         /* of add_fact() */
    GHashTable *rules;         /* a path to its RuleFile, or to NULL */
    const char *folders_above; /* from the script's folder up to the checkout's top, as a list */
    const char *tops_above;    /* those of them that are the top of a project */
    const char *first_move;    /* the first line that seems to change the folder */
} WiringDraft;

/* The reader owns them. */
Neighbours *wiring_neighbours(WiringReader *reader, const char *root);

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
    return words_hold(values, g_hash_table_lookup(settings, option) ?: "?");
}

/* Looks for options that defeat the rules of `file`. */
void check_settings(Script *script, const ToolRun *run, ToolOptions *settings,
                    const RuleFile *file);

/* Has the rule file audited, or finds why not. It is returned if it is surely the one. */
const RuleFile *use_rule_file(Script *script, const ToolRun *run, const char *path, unsigned depth);

/* The text of a file that include= names; NULL if there is none to read. The caller frees. */
char *use_options_file(Script *script, const ToolRun *run, const char *path, bool is_optional);

/* ---- Where a path leads (locate.c) ---- */

typedef enum {
    DESTINATION_FOUND,
    DESTINATION_MISSING,
    DESTINATION_UNKNOWN,       /* or the file may be made first */
    DESTINATION_OTHER_MACHINE, /* outside the checkout, and not on this machine */
    DESTINATION_TRAPPED,       /* the file is in the checkout, and the path does not lead to it */
} DestinationKind;

typedef struct {
    DestinationKind kind;
    Trap trap;        /* of DESTINATION_TRAPPED */
    const char *path; /* of DESTINATION_FOUND: absolute */
} Destination;

Destination locate(Script *script, const ToolRun *run, const char *path);

/* The absolute path, if it leads to something from where the run starts; else NULL. */
const char *locate_existing(Script *script, const ToolRun *run, const char *path);

/* The absolute paths of the files in the checkout that the literal end of the path may mean. */
Words locate_by_tail(Script *script, const char *path);

/* Is a file of this name written by the script or by the build, and from no template? */
bool is_written(Script *script, const char *path);

/* With what a template, a glob or another language would still fill in as unknown. */
const char *without_placeholders(Script *script, const char *path);

/* The path as a message shows it. */
const char *path_shown(Script *script, const char *path);

/* ---- What all passes come to (draft.c) ---- */

WiringDraft *wiring_draft_new(const char *path, const char *sysroot);

/* Frees the draft. */
Wiring *wiring_draft_finish(WiringDraft *draft, unsigned num_callers);

/* On the current line. The first does nothing where the run is in doubt. */
void add_fault(Script *script, const ToolRun *run, WiringFault fault);
void add_doubt(Script *script, WiringFault fault);

/* Is it new? */
bool add_fact(Script *script, const char *fact);

void add_wired_file(Script *script, const char *path, RuleReading reading);

/* To one of the lists of the Wiring, once. */
void add_listed(Script *script, GPtrArray *list, const char *path);

/* A copy that lasts as long as the Wiring; NULL for NULL. */
const char *kept_by_wiring(Script *script, const char *text);
/* Read once, for the tool that its content is for; NULL if it cannot be. */
const RuleFile *rules_at(Script *script, const char *path);

/* ---- What baselines know a fault by (subject.c) ---- */

const char *subject_of_path(Script *script, const char *path);

/* Of a path that leads to no file, and that the option or variable `word` gives. */
const char *subject_of_lost_path(Script *script, const char *path, const char *word);

/* The command that holds `word`, as it is written; or else the last one on the current line. */
const char *subject_of_command(Script *script, const char *word);

/* The line of the current statement that holds `word`; 0 if none does. */
unsigned line_with(const Script *script, const char *word);
