/* The catalogue. A check is a file that defines `check_NAME`, and a row here. */
#pragma once

#include "audit/findings.h"

/* In the order in which they run. */
/* clang-format off */
#define FOR_EACH_CHECK(row)                                                                        \
    row(syntax)                                                                                    \
    row(dead_pattern)                                                                              \
    row(gone)                                                                                      \
    row(moved)                                                                                     \
    row(likely_gone)                                                                               \
    row(impossible_stack)                                                                          \
    row(in_source)                                                                                 \
    row(hidden)                                                                                    \
    row(absent)                                                                                    \
    row(unreadable)                                                                                \
    row(too_broad)                                                                                 \
    row(whole_library)                                                                             \
    row(fragile)                                                                                   \
    row(redundant)                                                                                 \
    row(live_elsewhere)                                                                            \
    row(incomplete_scope)                                                                          \
    row(elsewhere)                                                                                 \
    row(retired)                                                                                   \
    row(near_miss)                                                                                 \
    row(unused)                                                                                    \
    row(regressed)                                                                                 \
    row(broadened)                                                                                 \
    row(uncovered)                                                                                 \
    row(wiring)                                                                                    \
    row(unused_waiver)
/* clang-format on */

#define DECLARE_CHECK(name) extern const Check check_##name;
FOR_EACH_CHECK(DECLARE_CHECK)
