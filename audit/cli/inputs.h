/* From the FILE and DIR arguments to the rule files and scripts under audit. */
#pragma once

#include "audit/wiring.h"
#include "options.h"

typedef struct {
    Project *project;     /* has no roots with --no-source */
    GPtrArray *files;     /* RuleFile *, each once for each way in which it is read */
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

/* NULL if it is not among them. */
const RuleFile *inputs_find_file(const Inputs *inputs, const char *path);

bool path_is_excluded(const Options *options, const char *path);

/* The rule that --why asks about; NULL, with an error, if there is none. */
const Rule *inputs_find_rule(const Inputs *inputs, const Options *options, GError **error);
