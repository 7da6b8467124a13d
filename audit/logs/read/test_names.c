/* Which test is running, by what its runner prints. A test is a program, or a case in one. */
#include "parser.h"

#include <string.h>

typedef struct {
    char *program, *test_case; /* each is NULL while it is not known */
    bool is_running;           /* of a numbered one */
} RunningTest;

typedef struct TestNames {
    RunningTest unnumbered;
    char *heading; /* "FAIL: name", which an underline on the next line would confirm */
    uint64_t heading_line;
} TestNames;

/* To the text from `name` up to `end`, or for NULL to its own end. `name` may be NULL too. */
static void set_name(char **kept, const char *name, const char *end)
{
    g_free(*kept);
    *kept = end ? g_strndup(name, (size_t)(end - name)) : g_strdup(name);
}

static void set_program(RunningTest *test, const char *name, const char *end)
{
    set_name(&test->program, name, end);
    set_name(&test->test_case, NULL, NULL);
}

static void running_test_free(void *test)
{
    set_program(test, NULL, NULL);
    g_free(test);
}

/* CTest's. They outlast a log, since it names a checker's file after the number of its test. */
static RunningTest *numbered_test(const Parser *parser, uint64_t number)
{
    return g_hash_table_lookup(parser->logs->numbered_tests, GUINT_TO_POINTER(number));
}

static void start(Parser *parser)
{
    if (!parser->logs->numbered_tests)
        parser->logs->numbered_tests = g_hash_table_new_full(NULL, NULL, NULL, running_test_free);
    const char *number = text_after(path_base(parser->job->path), "MemoryChecker.");
    const RunningTest *test = number ? numbered_test(parser, read_count(number)) : NULL;
    parser->tests = g_new0(TestNames, 1);
    parser->tests->unnumbered.program = test ? g_strdup(test->program) : NULL;
}

static void finish(Parser *parser)
{
    set_program(&parser->tests->unnumbered, NULL, NULL);
    g_free(parser->tests->heading);
    g_clear_pointer(&parser->tests, g_free);
}

static RunningTest *test_of_line(const Parser *parser)
{
    RunningTest *test = g_hash_table_size(parser->logs->numbered_tests) > 0
                            ? numbered_test(parser, line_test_number(&parser->line))
                            : NULL;
    return test && test->is_running ? test : &parser->tests->unnumbered;
}

char *running_test(const Parser *parser)
{
    const RunningTest *test = test_of_line(parser);
    const char *program = test->program ?: "", *test_case = test->test_case ?: "";
    if (strstr(program, test_case))
        return *program ? g_strdup(program) : NULL;
    return g_strconcat(program, *program ? ": " : "", test_case, NULL);
}

/* Where the word that ends at `end` begins. */
static const char *word_before(const LogLine *line, const char *end)
{
    while (end > line->start && end[-1] != ' ' && end[-1] != '\t')
        end--;
    return end;
}

/* ---- The runners' lines. None is a reader's own, since a runtime may go on in it ---- */

/* The name follows the mark, and goes up to its closing or else to the line's end. */
static bool begin_program(Parser *parser)
{
    const char *name = parser->line.rest, *closing = parser->mark->closing;
    const char *end = closing ? strstr(name, closing) : NULL;
    if (end || !closing)
        set_program(&parser->tests->unnumbered, name, end);
    return false;
}

static bool begin_case(Parser *parser)
{
    const char *end = strchrnul(parser->line.rest, ' ');
    if (g_str_has_prefix(end, parser->mark->closing ?: ""))
        set_name(&test_of_line(parser)->test_case, parser->line.rest, end);
    return false;
}

static bool end_program(Parser *parser)
{
    set_program(&parser->tests->unnumbered, NULL, NULL);
    return false;
}

static bool end_case(Parser *parser)
{
    set_name(&test_of_line(parser)->test_case, NULL, NULL);
    return false;
}

/* With -V a running test's output stands behind its number. Else it follows the test's result. */
static void name_number(Parser *parser, uint64_t number, const char *name, const char *end,
                        bool is_running)
{
    RunningTest *test = numbered_test(parser, number);
    if (!test) {
        test = g_new0(RunningTest, 1);
        g_hash_table_insert(parser->logs->numbered_tests, GUINT_TO_POINTER(number), test);
    }
    set_program(test, name, end);
    test->is_running = is_running && number > 0;
    set_program(&parser->tests->unnumbered, is_running ? NULL : test->program, NULL);
}

/* "Start 12: name", or "3/40 Test #12: name ....". */
static bool read_ctest_line(Parser *parser)
{
    char *number = parser->line.rest + strspn(parser->line.rest, " "), *name = NULL;
    bool is_result = *number == '#';
    uint64_t value = g_ascii_strtoull(number + is_result, &name, 10);
    const char *end = is_result ? strstr(name, " ..") : NULL;
    if (value > 0 && name[0] == ':' && name[1] == ' ' && (!is_result || end > name + 1))
        name_number(parser, value, name + strlen(": "), end, !is_result);
    return false;
}

/* "12/40 Testing: name", in CTest's own log. */
static bool read_ctest_heading(Parser *parser)
{
    LogLine *line = &parser->line;
    uint64_t number = read_count(word_before(line, line->text));
    if (number > 0)
        name_number(parser, number, line->rest, NULL, false);
    return false;
}

/* "3/40 suite / name     FAIL  0.1s". */
static bool read_meson_result(Parser *parser)
{
    LogLine *line = &parser->line;
    const char *end = line->text;
    while (end > line->start && end[-1] == ' ')
        end--;
    for (const char *at = line->start; (at = strchr(at, '/')) && at < end; at++) {
        const char *after = at + 1 + strspn(at + 1, "0123456789");
        if (at > line->start && g_ascii_isdigit(at[-1]) && after > at + 1 && *after == ' ' &&
            after < end)
            set_program(&parser->tests->unnumbered, after + 1, end);
    }
    return false;
}

/* Automake prints such a line after a test too. Only before its output is it underlined. */
static bool read_automake_heading(Parser *parser)
{
    LogLine *line = &parser->line;
    if (strchr(line->rest, ' '))
        return false;
    set_name(&parser->tests->heading, word_before(line, line->text), NULL);
    parser->tests->heading_line = parser->line_number;
    return false;
}

static bool read_underline(Parser *parser)
{
    const char *heading = parser->tests->heading, *text = parser->line.start;
    if (heading && parser->tests->heading_line + 1 == parser->line_number &&
        strspn(word_before(&parser->line, text + strlen(text)), "=") == strlen(heading))
        set_program(&parser->tests->unnumbered, text_after(heading, ": "), NULL);
    return false;
}

static bool read_junit_case(Parser *parser)
{
    const char *name = text_after(parser->line.text, " name=\"");
    if (name)
        set_program(&parser->tests->unnumbered, name, strchr(name, '"'));
    return false;
}

static bool read_bazel_heading(Parser *parser)
{
    set_program(&parser->tests->unnumbered, parser->line.rest, strrchr(parser->line.rest, ':'));
    return false;
}

/* "tests/test_a.py::test_b", with -v. */
static bool read_pytest_case(Parser *parser)
{
    LogLine *line = &parser->line;
    set_name(&test_of_line(parser)->test_case, word_before(line, line->text),
             strchr(line->rest, ' '));
    return false;
}

/* Those that end a test come after those that begin one, since a line may have both. */
static const LineMark marks[] = {
    {" Start ", read_ctest_line},
    {" Test ", read_ctest_line},
    {" MemCheck ", read_ctest_line},
    {" Testing: ", read_ctest_heading},
    {"% tests passed, ", end_program},
    {"\t<Name>", begin_program, "</Name>"}, /* in CTest's XML */
    {"<testcase ", read_junit_case},
    /* Meson's console, and its testlog.txt. */
    {" FAIL  ", read_meson_result},
    {" ERROR  ", read_meson_result},
    {" TIMEOUT  ", read_meson_result},
    {" RUNNING", read_meson_result},
    {"test:         ", begin_program},
    {"Ok:      ", end_program},
    {"FAIL: ", read_automake_heading},
    {"XPASS: ", read_automake_heading},
    {"ERROR: ", read_automake_heading},
    {"SKIP: ", read_automake_heading},
    {"Testsuite summary ", end_program},
    {" Test output for ", read_bazel_heading},
    {"* TEST '", begin_program, "' FAILED"}, /* LLVM's lit */
    {"##[group]Run ", end_program},          /* a step of GitHub's */
    /* GoogleTest and cmocka. */
    {"[ RUN      ] ", begin_case},
    {"[       OK ]", end_case},
    {"[  FAILED  ]", end_case},
    {"[  SKIPPED ]", end_case},
    /* pytest, which shows a failed test's output in a section. */
    {".py::", read_pytest_case},
    {"____ ", begin_case, " ___"},
    {" PASSED", end_case},
    {"s ===", end_case},
    /* Cargo. */
    {"test ", begin_case, " ..."},
    {"---- ", begin_case, " stdout ----"},
    {" ... ok", end_case},
    {" ... FAILED", end_case},
    {" ... ignored", end_case},
    {"test result: ", end_case},
    /* Go. */
    {"= RUN   ", begin_case},
    {"- PASS: ", end_case},
    {"- FAIL: ", end_case},
    {NULL},
};

const LogReader test_name_reader = {marks, .start = start, .read = read_underline,
                                    .finish = finish};
