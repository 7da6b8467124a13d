/* Which test is running, by what its runner prints. A test is a program, or a case in one. */
#include "parser.h"

#include <string.h>

enum {
    MOST_TESTS_NAMED = 1 << 20 /* of CTest's, by their numbers */
};

/* Each is a GRefString, and may be NULL. */
typedef struct {
    char *program;
    char *name;      /* with the case, while one runs */
    bool is_running; /* of a numbered one */
} RunningTest;

typedef struct TestNames {
    GHashTable *regexes;  /* by their TestLine, compiled when first needed */
    GHashTable *numbered; /* CTest's, by number. They outlast a log, for the checker's own files */
    RunningTest unnumbered;
    char *heading; /* that an underline on the next line would make a program's name */
    uint64_t heading_line;
    size_t heading_length;
} TestNames;

typedef enum {
    BEGINS_PROGRAM, /* or ends it, if the pattern gives no name */
    BEGINS_CASE,    /* likewise */
    BEGINS_NUMBERED,
    IS_HEADING,
    IS_UNDERLINE,
} TestEvent;

/* A runner's line. The pattern's groups are the test's "name" and CTest's "number". */
typedef struct {
    TestEvent event;
    const char *pattern;
} TestLine;

static void set_program(RunningTest *test, const char *program)
{
    char *name = program && *program ? g_ref_string_new(program) : NULL;
    g_clear_pointer(&test->program, g_ref_string_release);
    g_clear_pointer(&test->name, g_ref_string_release);
    test->program = name;
}

static void set_case(RunningTest *test, const char *name)
{
    g_clear_pointer(&test->name, g_ref_string_release);
    if (!*name || (test->program && strstr(test->program, name)))
        return;
    g_autofree char *whole = test->program ? g_strconcat(test->program, ": ", name, NULL) : NULL;
    test->name = g_ref_string_new(whole ?: name);
}

static void running_test_free(void *test)
{
    set_program(test, NULL);
    g_free(test);
}

TestNames *test_names_new(void)
{
    TestNames names = {g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref),
                       g_hash_table_new_full(NULL, NULL, NULL, running_test_free)};
    return g_memdup2(&names, sizeof names);
}

void test_names_free(TestNames *names)
{
    g_hash_table_unref(names->regexes);
    g_hash_table_unref(names->numbered);
    set_program(&names->unnumbered, NULL);
    g_free(names->heading);
    g_free(names);
}

static RunningTest *numbered_test(const TestNames *names, uint64_t number)
{
    return g_hash_table_lookup(names->numbered, GUINT_TO_POINTER(number));
}

/* CTest names a checker's file after the number of its test. */
void test_names_start(Parser *parser)
{
    const char *number = text_after(path_base(parser->job->path), "MemoryChecker.");
    const RunningTest *test = number ? numbered_test(parser->tests, read_count(number)) : NULL;
    set_program(&parser->tests->unnumbered, test ? test->program : NULL);
    g_clear_pointer(&parser->tests->heading, g_free);
}

static RunningTest *test_of_line(const Parser *parser)
{
    TestNames *names = parser->tests;
    RunningTest *test = g_hash_table_size(names->numbered) > 0
                            ? numbered_test(names, line_test_number(&parser->line))
                            : NULL;
    return test && test->is_running ? test : &names->unnumbered;
}

char *running_test(const Parser *parser)
{
    const RunningTest *test = test_of_line(parser);
    char *name = test->name ?: test->program;
    return name ? g_ref_string_acquire(name) : NULL;
}

static void name_number(TestNames *names, uint64_t number, const char *program, bool is_running)
{
    if (number == 0 || number > MOST_TESTS_NAMED)
        return;
    RunningTest *test = g_new0(RunningTest, 1);
    set_program(test, program);
    test->is_running = is_running;
    g_hash_table_insert(names->numbered, GUINT_TO_POINTER(number), test);
}

static char *fetch_group(const GMatchInfo *match, const char *group)
{
    return g_match_info_fetch_named(match, group) ?: g_strdup("");
}

static void note_event(Parser *parser, const LogLine *line, TestEvent event,
                       const GMatchInfo *match)
{
    TestNames *names = parser->tests;
    g_autofree char *name = fetch_group(match, "name"), *number = fetch_group(match, "number");
    name_number(names, read_count(number), name, event == BEGINS_NUMBERED);
    if (event == BEGINS_CASE) {
        set_case(test_of_line(parser), name);
    } else if (event == BEGINS_NUMBERED) {
        set_program(&names->unnumbered, NULL);
    } else if (event == BEGINS_PROGRAM) {
        set_program(&names->unnumbered, name);
    } else if (event == IS_HEADING) {
        g_autofree char *whole = g_match_info_fetch(match, 0);
        g_free(names->heading);
        names->heading = g_steal_pointer(&name);
        names->heading_line = parser->line_number;
        names->heading_length = strlen(whole);
    } else if (names->heading && names->heading_line + 1 == parser->line_number &&
               strlen(line->text) == names->heading_length) {
        set_program(&names->unnumbered, names->heading);
    }
}

static bool read_test_line(Parser *parser, LogLine *line, const void *data)
{
    const TestLine *known = data;
    GRegex *regex = g_hash_table_lookup(parser->tests->regexes, known);
    if (!regex) {
        regex = g_regex_new(known->pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
        g_hash_table_insert(parser->tests->regexes, (void *)known, regex);
    }
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, line->start, 0, &match))
        note_event(parser, line, known->event, match);
    return false;
}

#define ROW(mark, event, pattern)               \
    {                                           \
        mark, read_test_line, &(const TestLine) \
        {                                       \
            event, pattern                      \
        }                                       \
    }
#define CTEST_RESULT "#(?<number>\\d+): (?<name>.{1,500}?) \\.{3}"
#define MESON_RESULT "(?<!\\d)\\d++/\\d+ (?<name>.{1,500}?) ++(?:FAIL|ERROR|TIMEOUT|RUNNING)\\b"
#define AUTOMAKE_HEADING "\\b(?:X?FAIL|XPASS|ERROR|SKIP): (?<name>\\S+)$"

const LineMark test_name_marks[] = {
    /* CTest prints a failed test's output after its result, or with -V at once behind its number.
     */
    ROW(" Start ", BEGINS_NUMBERED, " Start +(?<number>\\d+): (?<name>.+)"),
    ROW(" Test ", BEGINS_PROGRAM, "\\d Test +" CTEST_RESULT),
    ROW(" MemCheck ", BEGINS_PROGRAM, "\\d MemCheck +" CTEST_RESULT),
    ROW(" Testing: ", BEGINS_PROGRAM, "(?<!\\d)(?<number>\\d++)/\\d+ Testing: (?<name>.+)"),
    ROW("% tests passed, ", BEGINS_PROGRAM, ""),
    ROW("<FullName>", BEGINS_PROGRAM, "<FullName>(?:\\./)?(?<name>.+)</FullName>"),
    /* JUnit's XML. */
    ROW("<testcase ", BEGINS_PROGRAM, " name=\"(?<name>[^\"]+)"),
    /* Meson's console, and its testlog.txt. */
    ROW("  FAIL  ", BEGINS_PROGRAM, MESON_RESULT),
    ROW("  ERROR  ", BEGINS_PROGRAM, MESON_RESULT),
    ROW("  TIMEOUT  ", BEGINS_PROGRAM, MESON_RESULT),
    ROW(" RUNNING", BEGINS_PROGRAM, MESON_RESULT),
    ROW("test:         ", BEGINS_PROGRAM, "test: {9}(?<name>.+)"),
    ROW("Ok:      ", BEGINS_PROGRAM, ""),
    /* Automake's test-suite.log. */
    ROW("FAIL: ", IS_HEADING, AUTOMAKE_HEADING),
    ROW("XPASS: ", IS_HEADING, AUTOMAKE_HEADING),
    ROW("ERROR: ", IS_HEADING, AUTOMAKE_HEADING),
    ROW("SKIP: ", IS_HEADING, AUTOMAKE_HEADING),
    ROW("=======", IS_UNDERLINE, "=$"),
    ROW("Testsuite summary ", BEGINS_PROGRAM, ""),
    /* Bazel, and LLVM's lit. */
    ROW("= Test output for ", BEGINS_PROGRAM, "= Test output for (?<name>.+):$"),
    ROW("**** TEST '", BEGINS_PROGRAM, "TEST '(?<name>.+)' FAILED"),
    /* A step of GitHub's begins. */
    ROW("##[group]Run ", BEGINS_PROGRAM, ""),
    /* GoogleTest and cmocka. */
    ROW("[ RUN      ] ", BEGINS_CASE, "RUN      \\] (?<name>\\S+)"),
    ROW("[       OK ]", BEGINS_CASE, ""),
    ROW("[  FAILED  ]", BEGINS_CASE, ""),
    ROW("[  SKIPPED ]", BEGINS_CASE, ""),
    /* pytest -v, and the sections in which it shows a failed test's output. */
    ROW(".py::", BEGINS_CASE, "(?<!\\S)(?<name>\\S+?\\.py::\\S++)(?! +(?:PASSED|FAILED|SKIPPED))"),
    ROW(" PASSED ", BEGINS_CASE, "\\.py::"),
    ROW("____ ", BEGINS_CASE, "____ (?<name>\\S+) ____"),
    ROW("s =====", BEGINS_CASE, " in [\\d.]+s ="),
    /* Cargo, and Go. */
    ROW("     Running ", BEGINS_PROGRAM, "Running (?:unittests )?(?<name>\\S+\\.rs) \\("),
    ROW(" ... ok", BEGINS_CASE, ""),
    ROW(" ...", BEGINS_CASE, "\\btest (?<name>\\S+) \\.{3}(?! (?:ok|FAILED|ignored))"),
    ROW(" stdout ----", BEGINS_CASE, "---- (?<name>\\S+) stdout"),
    ROW("test result: ", BEGINS_CASE, ""),
    ROW("=== RUN   ", BEGINS_CASE, "RUN   (?<name>\\S+)"),
    ROW("--- PASS: ", BEGINS_CASE, ""),
    ROW("--- FAIL: ", BEGINS_CASE, ""),
    {NULL},
};
