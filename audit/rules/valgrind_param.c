#include "valgrind.h"

#include <string.h>

#define NAME_BYTES G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define COPY_THE_LINE "take the line from Valgrind's own rule: run with --gen-suppressions=all"

/* Any other unknown name may be a call of another system, or one that a later Valgrind learns. */
static const char library_functions[] =
    "fopen fclose fread fwrite fflush fputs fputc fgets puts putc putchar printf fprintf vfprintf "
    "sprintf snprintf perror malloc calloc realloc free memcpy memmove memset memcmp strlen strcpy "
    "strcmp strdup dlopen getaddrinfo gethostbyname";

/* Calls whose arguments have had the same few names in every version. */
static const char *const arguments_of[][2] = {{"read", "(fd) (buf) (count)"},
                                              {"write", "(fd) (buf) (count)"}};

/* Each is a glob. */
static const struct {
    const char *before, *since, *after;
} renamed[] = {
    {"preadv(vector[...])", "3.16", "preadv(vector[?])"},
    {"pwritev(vector[...])", "3.16", "pwritev(vector[?])"},
    {"statx(file_name)", "3.16", "statx(filename)"},
    {"readv(vector[...])", "3.20", "readv(vector[?])"},
    {"writev(vector[...])", "3.20", "writev(vector[?])"},
    {"timerfd_gettime(otmr)", "3.22", "timerfd_gettime(curr_value)"},
    {"timerfd_settime(utmr)", "3.22", "timerfd_settime(new_value)"},
    {"timerfd_settime(otmr)", "3.22", "timerfd_settime(old_value)"},
    {"openat(dfd)", "3.26", "openat(dirfd)"},
    {"openat(filename)", "3.26", "openat(pathname)"},
    {"openat2(dfd)", "3.26", "openat2(dirfd)"},
    {"openat2(filename)", "3.26", "openat2(pathname)"},
};

/* A rule that needs this version or an older one is taken to work everywhere. */
#define OLDEST_IN_USE "3.19"

/* The name of an argument may hold a star, for what it points to, but is never one alone. */
static bool cannot_name_argument(const char *text)
{
    return !g_ascii_isalpha(text[strspn(text, "_")]) || g_str_has_prefix(text, "src:") ||
           strcspn(text, "*?") < strcspn(text, "(") || strstr(text, "(*)") || strstr(text, "[*]") ||
           strstr(text, ") #");
}

static bool has_other_arguments(const char *call, const char *rest)
{
    for (size_t i = 0; i < G_N_ELEMENTS(arguments_of); i++)
        if (strcmp(call, arguments_of[i][0]) == 0)
            return !words_hold(arguments_of[i][1], rest);
    return false;
}

void valgrind_check_param(Rule *rule, Line line)
{
    g_autofree char *text = line_copy(line);
    g_autofree char *call = g_strndup(text, strspn(text, NAME_BYTES));
    const char *bare = call + (g_str_has_prefix(call, "sys_") ? strlen("sys_") : 0);
    bool is_hypercall = strstr(call, "XEN") || strstr(call, "HYPERVISOR");
    Flaw *flaw = NULL;
    if (cannot_name_argument(text))
        flaw = rule_add_flaw(rule, FLAW_DEAD, line.span,
                             "this line must be the name of a system call's argument, such as "
                             "write(buf), and is compared byte for byte");
    else if (words_hold(library_functions, call))
        flaw = rule_add_flaw(rule, FLAW_DEAD, line.span,
                             "%s is a function of the C library, and this line must name the "
                             "system call that it makes",
                             call);
    else if (!is_hypercall && !words_hold(valgrind_system_calls, bare))
        flaw = rule_add_flaw(rule, FLAW_FOREIGN, line.span,
                             "Valgrind for Linux, up to 3.27, knows no system call '%s'", call);
    else if (has_other_arguments(call, text + strlen(call)))
        flaw = rule_add_flaw(rule, FLAW_FRAGILE, line.span,
                             "Valgrind for Linux, up to 3.27, gives no argument of %s this name",
                             call);
    if (flaw) {
        flaw->help = COPY_THE_LINE;
        flaw->is_mendable = true;
    }
}

void valgrind_check_fishy_value(Rule *rule, Line line)
{
    static const char known[] =
        "malloc(size) calloc(nmemb) calloc(size) realloc(size) memalign(size) __builtin_new(size) "
        "__builtin_vec_new(size) __builtin_new_aligned(size) __builtin_vec_new_aligned(size)";
    Line arguments = line_after(line, '('), argument = line_before(arguments, ')');
    g_autofree char *text = line_copy(line_prefix(line, argument.span.end + 1 - line.span.start));
    if (argument.length == arguments.length)
        rule_add_flaw(rule, FLAW_REFUSED, line.span,
                      "the line after FishyValue must be FUNCTION(ARGUMENT), such as malloc(size)");
    else if (!words_hold(known, text))
        rule_add_flaw(rule, FLAW_FRAGILE, line.span,
                      "Valgrind, up to 3.27, reports no fishy value under this name")
            ->help = COPY_THE_LINE;
}

static bool is_param_rule_for(const Rule *rule, const char *glob)
{
    return rule->extra && strcmp(rule->type, "Param") == 0 && !rule_has_flaw(rule, FLAW_DEAD) &&
           pattern_matches((Pattern){PATTERN_GLOB, glob}, rule->extra, NULL);
}

/* Flaws the rules for the spelling `own`, unless there is one for `other`. */
static void flaw_lone_spelling(RuleFile *file, const char *own, const char *other,
                               const char *versions)
{
    FOR_EACH (const Rule, rule, file->rules)
        if (is_param_rule_for(rule, other))
            return;
    g_autofree char *example = g_strdelimit(g_strdup(other), "?", '0');
    FOR_EACH (Rule, rule, file->rules)
        if (is_param_rule_for(rule, own))
            rule_add_flaw(rule, FLAW_FRAGILE, rule->extra_line,
                          "%s this argument is called %s, and the rule does not match", versions,
                          example)
                ->help = "keep a copy of the rule for each spelling; an index has no wildcard";
}

void valgrind_check_renamed_params(RuleFile *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++) {
        g_autofree char *later = g_strdup_printf("from Valgrind %s on", renamed[i].since);
        g_autofree char *earlier = g_strdup_printf("before Valgrind %s", renamed[i].since);
        flaw_lone_spelling(file, renamed[i].before, renamed[i].after, later);
        if (strverscmp(renamed[i].since, OLDEST_IN_USE) > 0)
            flaw_lone_spelling(file, renamed[i].after, renamed[i].before, earlier);
    }
}
