#pragma once

#include "logs.h"

/* Do the binaries show that the rule's own stack cannot happen in this build? */
bool rule_is_dead(const Result *result);

/* Is the report near enough to be shown as the rule's, whether or not it may be hidden? */
bool miss_is_meant(const Result *result, const NearMiss *miss);

bool miss_is_graver_leak(const Rule *rule, const NearMiss *miss);

/* The ground for hiding the report. `has_rival`: the rule is as near to another. */
HideGround ground_for_miss(const Result *result, const NearMiss *miss, bool has_rival);

/* What a repair does to the call that one of a rule's frames makes. */
typedef struct {
    enum {
        CALL_LED_THROUGH, /* frames come between it and the one above */
        CALL_REPLACED,    /* it calls something else in that one's place */
        CALL_LED_PAST,    /* it calls what that one called */
    } kind;
    unsigned caller;
    const char *callee; /* the new one: a symbol, or a glob */
} CallChange;

/* Why the new call may be another than the rule's, which some build still makes; or none. */
Reason doubt_of_call(const Result *result, CallChange change);
