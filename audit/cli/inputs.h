/* From the FILE and DIR arguments to the rule files and scripts under audit. */
#pragma once

#include "audit/sources.h"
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

/* The rule that --why asks about; NULL, with an error, if there is none. */
const Rule *inputs_find_rule(const Inputs *inputs, const Options *options, GError **error);

/* The names by which run.c knows the sources. */
typedef Sources Checkouts;
#define checkouts_free sources_free
#define checkouts_new(roots, files, settings, error) \
    ((settings).rule_files = (files), sources_new(run->inputs->project, &(settings)))
#define checkouts_sources(sources) (&(GPtrArray){(void *[]){sources}, 1})
#define sources_checkout_of checkout_top
