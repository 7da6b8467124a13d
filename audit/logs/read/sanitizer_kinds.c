/* What the first line of a sanitizer's report says of the rule that would hide it. */
#include "parser.h"

#include "audit/words.h"

#include <string.h>

static SanitizerKind asan_kind(char *text)
{
    text += g_str_has_prefix(text, "attempting ") ? strlen("attempting ") : 0;
    text[strcspn(text, " :")] = '\0';
    if (strcmp(text, "odr-violation") == 0)
        return (SanitizerKind){"odr_violation", text, 1};
    if (strcmp(text, "alloc-dealloc-mismatch") == 0)
        return (SanitizerKind){"alloc_dealloc_mismatch", text, 1};
    /* A rule can hide these, if an interceptor was the one to find them. */
    bool is_access =
        g_str_has_suffix(text, "-param-overlap") ||
        words_hold("heap-buffer-overflow heap-use-after-free stack-buffer-overflow "
                   "stack-buffer-underflow dynamic-stack-buffer-overflow stack-use-after-return "
                   "stack-use-after-scope global-buffer-overflow use-after-poison "
                   "container-overflow intra-object-overflow initialization-order-fiasco "
                   "unknown-crash",
                   text);
    return (SanitizerKind){is_access ? "interceptor_via_fun" : "", text, 1};
}

static SanitizerKind tsan_kind(char *text)
{
    static const struct {
        const char *mark, *type;
        unsigned stacks;
    } kinds[] = {
        {"data race", "race", 2},
        {"heap-use-after-free", "race", 2},
        {"race on ", "race", 2},
        {"thread leak", "thread", 1},
        {"lock-order-inversion", "deadlock", MOST_FRAMES},
        {"signal", "signal", 1},
        {"destroy of a locked mutex", "mutex", 2},
        {"mutex", "mutex", 1},
    };
    char *process = strstr(text, " (pid=");
    if (process)
        *process = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strstr(text, kinds[i].mark))
            return (SanitizerKind){kinds[i].type, text, kinds[i].stacks};
    return (SanitizerKind){"", text, 1};
}

Tool sanitizer_named(const char *name)
{
    static const struct {
        const char *name;
        Tool tool;
    } tools[] = {{"Address", TOOL_ASAN},   {"Leak", TOOL_LSAN},
                 {"Thread", TOOL_TSAN},    {"UndefinedBehavior", TOOL_UBSAN},
                 {"Realtime", TOOL_RTSAN}, {"NumericalStability", TOOL_NSAN}};
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_str_has_prefix(name, tools[i].name))
            return tools[i].tool;
    return TOOL_NONE;
}

SanitizerKind sanitizer_kind(Tool tool, char *text)
{
    if (tool == TOOL_ASAN)
        return asan_kind(text);
    if (tool == TOOL_TSAN)
        return tsan_kind(text);
    if (tool == TOOL_RTSAN && words_hold("unsafe-library-call blocking-call", text))
        return (SanitizerKind){"call-stack-contains", text, 1};
    return (SanitizerKind){"", text, 1};
}

SanitizerKind ubsan_kind(char *text)
{
    /* The first row that fits counts. Where checks share a message, all of them are listed. */
    static const struct {
        const char *mark, *type, *title;
    } kinds[] = {
        {"unsigned integer overflow", "unsigned-integer-overflow", "unsigned integer overflow"},
        {"signed integer overflow", "signed-integer-overflow", "signed integer overflow"},
        {"cast to an unsigned type to", "signed-integer-overflow", "signed integer overflow"},
        {"negation of ", "unsigned-integer-overflow", "unsigned integer overflow"},
        {"division of ", "signed-integer-overflow", "signed integer overflow"},
        {"division by zero", "integer-divide-by-zero float-divide-by-zero", "division by zero"},
        {"shift exponent", "shift-exponent", "bad shift exponent"},
        {"left shift of ", "shift-base", "bad left shift"},
        {"out of bounds for type", "bounds", "index out of bounds"},
        {"variable length array bound", "vla-bound", "bad length of an array"},
        {"range of representable values", "float-cast-overflow", "overflow in a cast"},
        {"valid value for type 'bool'", "bool", "invalid bool"},
        {"valid value for type 'BOOL'", "bool", "invalid bool"},
        {"valid value for type '_Bool'", "enum", "invalid bool"},
        {"valid value for type", "enum", "invalid enum"},
        {"misaligned address", "alignment", "misaligned address"},
        {"assumption of ", "alignment", "misaligned address"},
        {"with insufficient space", "object-size", "object too small"},
        {"null pointer passed as", "nonnull-attribute", "null argument"},
        {"null pointer returned from", "returns-nonnull-attribute", "null result"},
        {"_Nonnull binding to", "nullability-assign", "null assigned"},
        {"null pointer of type", "null", "use of a null pointer"},
        {"pointer index expression", "pointer-overflow", "pointer overflow"},
        {"zero offset ", "pointer-overflow", "pointer overflow"},
        {"of unsigned offset ", "pointer-overflow", "pointer overflow"},
        {"passing zero to ", "invalid-builtin-use", "bad argument of a builtin"},
        {"incorrect function type", "function", "call through the wrong type"},
        {"does not point to an object of", "vptr", "object of the wrong type"},
        {"control flow integrity", "cfi", "failed control flow check"},
        {"implicit conversion from",
         "implicit-unsigned-integer-truncation implicit-signed-integer-truncation "
         "implicit-integer-sign-change",
         "implicit conversion"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strstr(text, kinds[i].mark))
            return (SanitizerKind){kinds[i].type, kinds[i].title, 1};
    return (SanitizerKind){"", text, 1};
}
