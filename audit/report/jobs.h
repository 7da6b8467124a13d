/* Rules by jobs: which log used which rule. They write nothing if no log tells of any rule. */
#pragma once

#include "diagnostic.h"

void jobs_put_text(const Terminal *terminal, const Report *report, bool is_verbose);
void jobs_put_html(FILE *out, const Report *report);

/* char *, borrowed: the paths of the logs that credit the rule. The caller frees the array. */
GPtrArray *rule_used_in(const Facts *facts);
