/* From the FILE and DIR arguments to the rule files and scripts under audit. */
#pragma once

#include "audit/wiring.h"
#include "options.h"

typedef struct {
    Project *project;
    GPtrArray *files;     /* RuleFile *, each once for each way in which it is read */
    GHashTable *paths;    /* of those, made absolute */
    GPtrArray *wirings;   /* Wiring * */
    GPtrArray *unaudited; /* char *: files that were read as rules, and then passed over */
    char *fruitless;      /* a directory in which a search found nothing; may be NULL */
} Inputs;

/* Says on standard error which files a search chose. */
Inputs *inputs_load(const Options *options, GError **error);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* Fails if there is nothing to audit. Call it once the rules in programs are added. */
bool inputs_check_found(const Inputs *inputs, GError **error);

bool inputs_have_file(const Inputs *inputs, const char *path);

/* Marks the configuration's answers if it is also for other rule files (other_files.c). */
void mark_answers_for_other_files(const Inputs *inputs, const Options *options);

/* No output may replace a file that the run reads, or another output (overwrites.c). */
bool check_overwrites(const Options *options, const Inputs *inputs, const Logs *logs,
                      const Scope *scope, GError **error);
