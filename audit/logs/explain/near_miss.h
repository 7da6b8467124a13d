/* The parts of the search for near misses. */
#pragma once

#include "../replay/replay.h"

/* The ways in which rules nearly match the reports that none covers. */
typedef struct MissList MissList;

/* `distance` orders the rules that miss one report in one way. Takes its patterns. */
void miss_list_add(MissList *list, Replayed *replayed, NearMiss miss, unsigned distance);

/* Each adds the near miss of this rule and report, if they have one. */
void compare_valgrind_frames(MissList *list, const LogReplay *replay, Replayed *replayed,
                             const LoggedReport *report);
void compare_sanitizer_names(MissList *list, const LogReplay *replay, Replayed *replayed,
                             const LoggedReport *report);

/* NearMiss.joint_pattern, for a Valgrind rule; may be NULL. The caller frees. */
char *joint_pattern(const Logs *logs, const Rule *rule, const NearMiss *miss);

/* Gives the rules that no run used their heirs, and fills the set with those. */
void find_heirs(LogReplay *replay, TokenSet *tokens);

/* Adds the misses of rules whose frames a report lacks because the run could not show them. */
void find_lost_frames(MissList *list, LogReplay *replay);
