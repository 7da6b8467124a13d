/* What the compilers call for each check, and what only newer runtimes know. */
#include "audit/runtime.h"

#include "audit/words.h"

#include <string.h>

#define UBSAN "__ubsan_handle_"
#define OVERFLOWS "add_overflow sub_overflow mul_overflow negate_overflow divrem_overflow"

static const CheckHandlers handlers[] = {
    {"null object-size nullability-assign", UBSAN, "type_mismatch"},
    {"alignment", UBSAN, "type_mismatch alignment_assumption"},
    {"pointer-overflow", UBSAN, "pointer_overflow"},
    {"signed-integer-overflow unsigned-integer-overflow", UBSAN, OVERFLOWS},
    {"integer-divide-by-zero float-divide-by-zero", UBSAN, "divrem_overflow"},
    {"invalid-builtin-use", UBSAN, "invalid_builtin"},
    {"invalid-objc-cast", UBSAN, "invalid_objc_cast"},
    {"implicit-unsigned-integer-truncation implicit-signed-integer-truncation "
     "implicit-integer-sign-change implicit-signed-integer-truncation,implicit-integer-sign-change",
     UBSAN, "implicit_conversion"},
    {"shift-base shift-exponent", UBSAN, "shift_out_of_bounds"},
    {"bounds", UBSAN, "out_of_bounds"},
    {"local-bounds", UBSAN, "local_out_of_bounds"},
    {"vla-bound", UBSAN, "vla_bound_not_positive"},
    {"float-cast-overflow", UBSAN, "float_cast_overflow"},
    {"bool enum", UBSAN, "load_invalid_value"},
    {"function", UBSAN, "function_type_mismatch"},
    {"returns-nonnull-attribute", UBSAN, "nonnull_return"},
    {"nullability-return", UBSAN, "nullability_return"},
    {"nonnull-attribute", UBSAN, "nonnull_arg"},
    {"nullability-arg", UBSAN, "nullability_arg"},
    /* This handler looks at rules even where it may not recover. */
    {"vptr", UBSAN, ""},
    /* Other types of TSan's also meet the callers of an interceptor, which need no checks. */
    {"race_top", "__tsan_", ""},
};

const CheckHandlers *checks_for_rule(const Rule *rule)
{
    for (size_t i = 0; rule->depth == 1 && i < G_N_ELEMENTS(handlers); i++)
        if (words_hold(handlers[i].types, rule->type))
            return &handlers[i];
    return NULL;
}

const char *word_of_newer_runtimes(const Rule *rule)
{
    if (rule->depth != 1)
        return NULL;
    const Frame *frame = rule_frame(rule, 0);
    if ((frame_sees(rule, frame) & SEES_STRAY) && strstr(frame->pattern, "unknown module") &&
        pattern_matches(frame_pattern(frame), UNKNOWN_MODULE, NULL))
        return UNKNOWN_MODULE;
    return rule_has_newer_type(rule) ? rule->type : NULL;
}

bool function_is_asan_check(const char *name)
{
    /* After a report that it recovers from, a callback of the program's may have leaked. */
    if (g_str_has_prefix(name, "__asan_report_"))
        return !strstr(name, "_noabort");
    return g_str_has_prefix(name, "__asan_stack_") || g_str_has_prefix(name, "__asan_set_shadow_");
}
