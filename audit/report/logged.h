/* Logged reports as words. Each text is printable, and the caller frees it. */
#pragma once

#include "diagnostic.h"

/* "definitely lost in grow (pool.c:7) of libpool.so". */
char *report_in_words(const LoggedReport *report);

/* "grow (pool.c:7)". */
char *frame_in_words(const LogFrame *frame);

/* Whose code it is, the first report in words, and "3 reports, 120 bytes". */
char *share_in_words(const CauseShare *share);

/* "run.log:12". */
char *report_place(const LoggedReport *report);

/* Several lines: its stack; and the rule beside that, with what differs marked. */
char *report_stack(const LoggedReport *report);
char *miss_side_by_side(const NearMiss *miss);

/* That, for a near miss; NULL for any other finding. */
char *finding_table(const Finding *finding);
