/* Facts as the words that fill the gaps of a sentence. The caller frees each. */
#pragma once

#include "view.h"

/* "name in object", or what a runtime frame is. */
char *hit_description(const Hit *hit, HitKind kind);

/* Such descriptions of the first `most` hits, as a list. */
char *group_description(const HitGroup *group, unsigned most);
