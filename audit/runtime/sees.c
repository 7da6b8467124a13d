/* What each type of rule is compared with. */
#include "audit/runtime.h"

#include <string.h>

enum {
    FRAME_NAMES = SEES_FUNCTION | SEES_SOURCE | SEES_MODULE,
    STACK = SEES_WHOLE_STACK | SEES_OWN_FRAMES,
};

static const struct {
    const char *type;
    unsigned sees;
} sanitizer_types[] = {
    {"leak", FRAME_NAMES | STACK | SEES_STRAY},
    {"race", FRAME_NAMES | STACK | SEES_GLOBAL},
    {"mutex", FRAME_NAMES | STACK | SEES_GLOBAL},
    {"race_top", FRAME_NAMES | SEES_OWN_FRAMES},
    {"deadlock", FRAME_NAMES | STACK},
    {"signal", FRAME_NAMES | STACK},
    {"thread", FRAME_NAMES | STACK},
    {"called_from_lib", SEES_MODULE | SEES_OWN_FRAMES},
    {"interceptor_name", SEES_INTERCEPTOR},
    {"interceptor_via_fun", SEES_FUNCTION | STACK},
    {"interceptor_via_lib", SEES_MODULE | STACK},
    {"alloc_dealloc_mismatch", FRAME_NAMES | STACK},
    {"odr_violation", SEES_ODR_NAME},
    {"vptr_check", SEES_TYPE_NAME},
};

static unsigned sanitizer_sees(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizer_types); i++)
        if (strcmp(type, sanitizer_types[i].type) == 0)
            return sanitizer_types[i].sees;
    return FRAME_NAMES | SEES_CHECK_FILE; /* a check of UBSan's, which looks at its own frame */
}

unsigned frame_sees(const Rule *rule, const Frame *frame)
{
    /* An error of the core can come under any tool. */
    unsigned wrappers =
        (rule->valgrind_tools & (VALGRIND_HELGRIND | VALGRIND_CORE) ? SEES_HELGRIND : 0) |
        (rule->valgrind_tools & (VALGRIND_DRD | VALGRIND_CORE) ? SEES_DRD : 0);
    switch (frame->kind) {
    case FRAME_PATTERN:
        return sanitizer_sees(rule->type);
    case FRAME_FUN:
        return SEES_FUN | wrappers;
    case FRAME_OBJ:
        return SEES_OBJ | wrappers;
    case FRAME_SRC:
        return SEES_SRC | wrappers;
    case FRAME_ELLIPSIS:
        break;
    }
    return 0;
}

Pattern frame_pattern(const Frame *frame)
{
    return (Pattern){frame->kind == FRAME_PATTERN ? PATTERN_SUBSTRING : PATTERN_GLOB,
                     frame->pattern};
}

const char *sees_description(unsigned sees)
{
    static const struct {
        unsigned sees;
        const char *description;
    } descriptions[] = {
        {FRAME_NAMES | SEES_GLOBAL, "function, variable, source file or library"},
        {FRAME_NAMES, "function, source file or library"},
        {SEES_FUNCTION, "function"},
        {SEES_FUN, "function"},
        {SEES_MODULE, "library or program"},
        {SEES_OBJ, "object"},
        {SEES_SRC, "source file"},
        {SEES_INTERCEPTOR, "intercepted function"},
        {SEES_ODR_NAME, "global variable"},
        {SEES_TYPE_NAME, "mangled type name"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++)
        if ((sees & descriptions[i].sees) == descriptions[i].sees)
            return descriptions[i].description;
    return "name";
}
