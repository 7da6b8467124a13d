#include "questions.h"

#include "audit/checks.h"

#include <string.h>

enum {
    NAMES_WIDTH = 60, /* of a list of names, so that it fits a line with its place */
    PLACES_LISTED = 4,
    RELEASES_LISTED = 12,
};

static const struct {
    const char *sentence; /* follows "6 rules are", with the library for its @ */
    const char *step;     /* unless the finding that it quotes has one; NULL for that one always */
    bool quotes_finding;
} wording[QUESTION_KINDS] = {
    [QUESTION_NEEDED] = {"in doubt, since the needed library @ was not found",
                         "add its folder with --libs"},
    [QUESTION_UNREADABLE] = {"in doubt, since @ could not be read in full"},
    [QUESTION_OWN_NAME] = {"for code of the project's own that seems to be gone",
                           "name what took its place, if the fault is still there", true},
    [QUESTION_OLD_RELEASE] = {"for another release or build of @",
                              "give the report of a machine that has it with --with", true},
    [QUESTION_OTHER_BUILD] = {"for another build of @, or out of date",
                              "give the log of a run with --log", true},
    [QUESTION_ABSENT] = {"for @, which is not here", ADD_IT},
    [QUESTION_PREFIX] = {"for the @* functions, which are not here", ADD_IT},
    [QUESTION_MODULES] = {"for @ modules that are not here",
                          "add them with --libs, or retire one by its names: retired = PREFIX*"},
    [QUESTION_NO_DEBUG] = {"for names that @ has only until its debug package is installed",
                           "end the name in '*', so that it matches either way", true},
    [QUESTION_DEBUG] = {"for names that may be in @, which is stripped",
                        "install its debug package (or give --debug-dir)"},
    [QUESTION_STRAY_NAME] = {"for @, which is not here", ADD_IT},
    [QUESTION_COMMENTED] = {"under the comment \"@\", for functions that are not here", ADD_IT},
    [QUESTION_BROAD] = {"too broad; one run of @ would show what is hidden",
                        "run the tests without the suppression file, as below, then audit with "
                        "'--log bare'"},
    [QUESTION_COVERED] = {"covered by other rules of the same file",
                          "delete one of each pair, which --verbose shows", true},
    [QUESTION_BINARIES] = {"waiting for binaries",
                           "give the programs and libraries with --bin or --libs"},
};

/* The texts that differ, in the order in which they came. The caller frees the array. */
static GPtrArray *distinct(const GPtrArray *texts)
{
    GPtrArray *kept = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, text, texts)
        if (g_hash_table_add(seen, text))
            g_ptr_array_add(kept, text);
    return kept;
}

static int compare_releases(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static void append_releases(GString *out, const GPtrArray *results)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Result, result, results) {
        Word release = result->question.release;
        if (release.length > 0)
            g_ptr_array_add(all, g_strndup(release.start, release.length));
    }
    g_ptr_array_sort(all, compare_releases);
    g_autoptr(GPtrArray) releases = distinct(all);
    g_autofree char *listed = words_listed(releases, RELEASES_LISTED, releases->len);
    if (releases->len > 0)
        g_string_append_printf(out, ", such as %s", listed);
}

static bool has_stripped_library(const Scope *scope)
{
    FOR_EACH (const Object, object, scope->objects)
        if (!object->has_symtab && !object->is_program && !is_system_library(object))
            return true;
    return false;
}

char *question_sentence(const AskedQuestion *asked)
{
    unsigned count = asked->results->len;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%u %s %s", count, count == 1 ? "rule is" : "rules are",
                    wording[asked->question.kind].sentence);
    g_string_replace(out, "@", asked->question.library, 1);
    if (asked->question.kind == QUESTION_OLD_RELEASE)
        append_releases(out, asked->results);
    if ((asked->question.kind == QUESTION_STRAY_NAME || asked->question.kind == QUESTION_PREFIX) &&
        has_stripped_library(asked->example->facts->scope))
        g_string_append(out, ", or hidden in a stripped library");
    return g_string_free(out, false);
}

/* As many as fit the width, and one at least. */
static char *names_listed(const GPtrArray *names)
{
    unsigned count = 0;
    for (size_t width = 0; count < names->len; count++)
        if ((width += strlen(names->pdata[count]) + strlen(", ")) > NAMES_WIDTH && count > 0)
            break;
    return words_listed(names, count, names->len);
}

char *places_listed(const GPtrArray *results)
{
    GString *out = g_string_new(NULL);
    const char *last = "";
    for (unsigned i = 0; i < MIN(results->len, PLACES_LISTED); i++) {
        const Rule *rule = ((const Result *)results->pdata[i])->rule;
        bool is_same = strcmp(rule->file->path, last) == 0;
        g_string_append_printf(out, "%s%s%s%u", i > 0 ? ", " : "", is_same ? "" : rule->file->path,
                               is_same ? "" : ":", rule->span.line);
        last = rule->file->path;
    }
    return g_string_free(g_string_append(out, results->len > PLACES_LISTED ? ", ..." : ""), false);
}

/* By the pattern in question, or else by their own names. */
static char *names_of_rules(const GPtrArray *results, bool by_pattern)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Result, result, results) {
        const Frame *frame = by_pattern ? result->question.frame : NULL;
        const char *name = frame ? frame->pattern : result->rule->name;
        NameShape shape;
        name_shape_of_symbol(name, &shape);
        g_autofree char *plain = name_for_reader(&shape);
        g_ptr_array_add(all,
                        shortened(name_is_mangled(name) && *plain ? plain : name, NAMES_WIDTH));
    }
    g_autoptr(GPtrArray) names = distinct(all);
    return names_listed(names);
}

char *question_names(const AskedQuestion *asked)
{
    g_autofree char *names = names_of_rules(asked->results, true);
    const char *start = names + strspn(names, "^*/"), *subject = asked->question.library;
    bool is_subject = g_str_has_prefix(start, subject) &&
                      !strpbrk(start + strlen(subject), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    return is_subject ? NULL : g_steal_pointer(&names);
}

/* What its author says a rule is for, where the names in it do not. NULL if nothing. */
static char *authors_words(const Rule *rule, const char *subject)
{
    /* Valgrind writes <insert_a_suppression_name_here>, which is often left so. */
    bool is_named = rule_dialect(rule)->has_blocks && !strstr(rule->name, "insert");
    g_autofree char *comment = is_named ? NULL : rule_comment(rule);
    g_autofree char *words =
        is_named || comment ? shortened(comment ?: rule->name, NAMES_WIDTH) : NULL;
    return words && !subject_is_mentioned(subject, words)
               ? g_strdup_printf("%s \"%s\"", is_named ? "the rule's name is" : "its comment says",
                                 words)
               : NULL;
}

const Finding *question_quotes(const AskedQuestion *asked)
{
    const Question *question = &asked->question;
    if (!wording[question->kind].quotes_finding)
        return NULL;
    return question->frame ? question->finding : asked->example->decisive;
}

char *question_evidence(const AskedQuestion *asked)
{
    const Question *question = &asked->question;
    const Finding *finding = question_quotes(asked);
    if (finding)
        return finding_message(finding);
    bool is_guess = question->kind == QUESTION_STRAY_NAME ||
                    (question->function && question->kind != QUESTION_COMMENTED);
    if (!is_guess)
        return NULL;
    FOR_EACH (const Result, result, asked->results) {
        g_autofree char *words = authors_words(result->rule, question->library);
        if (words && subject_is_spelt_out(question->library, words))
            return g_steal_pointer(&words);
    }
    return authors_words(asked->example->rule, question->library);
}

char *question_step(const AskedQuestion *asked)
{
    QuestionKind kind = asked->question.kind;
    const Finding *finding = asked->example->decisive;
    bool has_own = asked->question.finding == finding && wording[kind].quotes_finding &&
                   (finding->step.sentence || finding->help.sentence);
    return has_own || !wording[kind].step ? review_step(asked->example)
                                          : g_strdup(wording[kind].step);
}

char *question_command(const AskedQuestion *asked)
{
    if (asked->question.kind != QUESTION_BROAD)
        return NULL;
    const Dialect *dialect = rule_dialect(asked->example->rule);
    if (dialect->options_variable)
        return g_strdup_printf(
            "mkdir -p bare; export %s=%s%slog_path=$PWD/bare/log", dialect->options_variable,
            dialect->unwinds_in_allocator ? "fast_unwind_on_malloc=0:" : "",
            dialect->reports_checks ? "print_stacktrace=1:report_error_type=1:" : "");
    bool has_leak = false;
    FOR_EACH (const Result, result, asked->results)
        has_leak |= rule_is_leak(result->rule);
    return g_strdup_printf("mkdir -p bare; export VALGRIND_OPTS=\"%s--gen-suppressions=all "
                           "--num-callers=24 --log-file=$PWD/bare/%%p.log\"",
                           has_leak ? "--memcheck:leak-check=full --memcheck:show-leak-kinds=all "
                                    : "");
}

char *question_answer(const Question *question, ReplyKind reply)
{
    return question_takes(question->kind, reply)
               ? g_strdup_printf("%s = %s", reply_id(reply), question->subject)
               : NULL;
}

const char *answer_meaning(const AskedQuestion *asked, ReplyKind reply)
{
    return reply == REPLY_ELSEWHERE ? "other machines have it: keep the rules"
           : asked->question.kind == QUESTION_NEEDED
               ? "no rule is for it: audit without it"
               : "no supported build has it: remove the rules";
}

/* NULL if no finding of that check and level fails. */
static char *failure_of(const GArray *list, const Check *check, Level level, FailOn fail_on)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    const Finding *outside = NULL;
    unsigned count = 0;
    FOR_EACH (const Listed, each, list) {
        Listed listed = *each;
        if (listed.finding->check != check || listed.finding->level != level ||
            !finding_fails(listed.finding, fail_on))
            continue;
        if (!listed.result && count++ == 0)
            outside = listed.finding;
        if (listed.result && (!results->len || results->pdata[results->len - 1] != listed.result))
            g_ptr_array_add(results, (void *)listed.result);
    }
    if (results->len > 0) {
        g_autofree char *names = names_of_rules(results, false), *places = places_listed(results);
        return g_strdup_printf("%s (%s) [%s]", names, places, check->id);
    }
    if (!outside)
        return NULL;
    g_autofree char *message = finding_message(outside);
    g_autofree char *more = g_strdup_printf(", and %u more", count - 1);
    return g_strdup_printf("%s (%s:%u)%s [%s]", message, finding_path(outside), outside->span.line,
                           count > 1 ? more : "", check->id);
}

GPtrArray *list_failures(const Report *report, FailOn fail_on)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) list = list_findings(report, false);
    for (int level = LEVEL_ERROR; level >= (int)fail_on.level; level--) {
        for (const Check *const *check = all_checks; *check; check++) {
            char *line = failure_of(list, *check, (Level)level, fail_on);
            if (line)
                g_ptr_array_add(lines, line);
        }
    }
    return lines;
}
