/* What made the logged runs red. These write nothing if the logs have no report. */
#pragma once

#include "diagnostic.h"

#include <jansson.h>

void causes_put_text(const Terminal *terminal, const Report *report, bool is_verbose);
void causes_put_html(FILE *out, const Report *report);

/* One element of `causes`. */
json_t *cause_json(const CauseResult *result);
