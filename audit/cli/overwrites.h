/* No output may replace a file that the same run reads, or another output. */
#pragma once

#include "inputs.h"

/* `logs` may be NULL. */
bool check_overwrites(const Options *options, const Inputs *inputs, const Logs *logs,
                      const Scope *scope, GError **error);
