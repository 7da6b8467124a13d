/* One run of the program: the stages in order. */
#pragma once

#include "options.h"

typedef enum {
    STATUS_CLEAN,
    STATUS_FINDINGS,
    STATUS_TROUBLE
} Status;

/* Sets the error only with STATUS_TROUBLE. Standard output is left for the caller to flush. */
Status run_audit(const Options *options, GError **error);
