/* Which test is running, by what its runner prints. A test is a program, or a case in one. */
#include "parser.h"

#include <string.h>

/* A name is empty while it is not known. */
typedef struct {
    GString *program, *test_case;
    bool is_running; /* of a numbered one */
} RunningTest;

typedef struct TestNames {
    GHashTable *numbered; /* CTest's, by number. They outlast a log, for the checker's own files */
    RunningTest *unnumbered;
    GString *heading; /* "FAIL: name", which an underline on the next line would confirm */
} TestNames;

static RunningTest *running_test_new(void)
{
    return g_memdup2(&(RunningTest){g_string_new(NULL), g_string_new(NULL)}, sizeof(RunningTest));
}

static void running_test_free(void *data)
{
    RunningTest *test = data;
    g_string_free(test->program, true);
    g_string_free(test->test_case, true);
    g_free(test);
}

TestNames *test_names_new(void)
{
    TestNames names = {g_hash_table_new_full(NULL, NULL, NULL, running_test_free),
                       running_test_new(), g_string_new(NULL)};
    return g_memdup2(&names, sizeof names);
}

void test_names_free(TestNames *names)
{
    g_hash_table_unref(names->numbered);
    running_test_free(names->unnumbered);
    g_string_free(names->heading, true);
    g_free(names);
}

/* From `name` up to `end`, or for NULL to its own end. */
static void set_name(GString *kept, const char *name, const char *end)
{
    g_string_append_len(g_string_truncate(kept, 0), name, end ? end - name : -1);
}

static void set_program(RunningTest *test, const char *name, const char *end)
{
    set_name(test->program, name, end);
    g_string_truncate(test->test_case, 0);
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
    set_program(parser->tests->unnumbered, test ? test->program->str : "", NULL);
    g_string_truncate(parser->tests->heading, 0);
}

static RunningTest *test_of_line(const Parser *parser)
{
    TestNames *names = parser->tests;
    RunningTest *test = g_hash_table_size(names->numbered) > 0
                            ? numbered_test(names, line_test_number(&parser->line))
                            : NULL;
    return test && test->is_running ? test : names->unnumbered;
}

char *running_test(const Parser *parser)
{
    const RunningTest *test = test_of_line(parser);
    const char *program = test->program->str, *test_case = test->test_case->str;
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

/* The name follows the mark, and `data` is what follows the name; NULL for the line's end. */
static bool begin_program(Parser *parser, LogLine *line, const void *data)
{
    const char *end = data ? strstr(line->rest, data) : NULL;
    if (end || !data)
        set_program(parser->tests->unnumbered, line->rest, end);
    return false;
}

static bool begin_case(Parser *parser, LogLine *line, const void *data)
{
    const char *end = strchrnul(line->rest, ' ');
    if (!data || g_str_has_prefix(end, data))
        set_name(test_of_line(parser)->test_case, line->rest, end);
    return false;
}

static bool end_program(Parser *parser, LogLine *line G_GNUC_UNUSED, const void *data G_GNUC_UNUSED)
{
    set_program(parser->tests->unnumbered, "", NULL);
    return false;
}

static bool end_case(Parser *parser, LogLine *line G_GNUC_UNUSED, const void *data G_GNUC_UNUSED)
{
    g_string_truncate(test_of_line(parser)->test_case, 0);
    return false;
}

/* With -V a running test's output stands behind its number. Else it follows the test's result. */
static void name_number(TestNames *names, uint64_t number, const char *name, const char *end,
                        bool is_running)
{
    RunningTest *test = numbered_test(names, number);
    if (!test)
        g_hash_table_insert(names->numbered, GUINT_TO_POINTER(number), test = running_test_new());
    set_program(test, name, end);
    test->is_running = is_running && number > 0;
    set_program(names->unnumbered, is_running ? "" : test->program->str, NULL);
}

/* "Start 12: name", or "3/40 Test #12: name ....". */
static bool read_ctest_line(Parser *parser, LogLine *line, const void *data G_GNUC_UNUSED)
{
    char *number = line->rest + strspn(line->rest, " "), *name = NULL;
    bool is_result = *number == '#';
    uint64_t value = g_ascii_strtoull(number + is_result, &name, 10);
    const char *end = is_result ? strstr(name, " ..") : NULL;
    if (value > 0 && name[0] == ':' && name[1] == ' ' && (!is_result || end > name))
        name_number(parser->tests, value, name + strlen(": "), end, !is_result);
    return false;
}

/* "12/40 Testing: name", in CTest's own log. */
static bool read_ctest_heading(Parser *parser, LogLine *line, const void *data G_GNUC_UNUSED)
{
    uint64_t number = read_count(word_before(line, line->text));
    if (number > 0)
        name_number(parser->tests, number, line->rest, NULL, false);
    return false;
}

/* "3/40 suite / name     FAIL  0.1s". */
static bool read_meson_result(Parser *parser, LogLine *line, const void *data G_GNUC_UNUSED)
{
    const char *end = line->text;
    while (end > line->start && end[-1] == ' ')
        end--;
    for (const char *at = line->start; (at = strchr(at, '/')) && at < end; at++) {
        const char *after = at + 1 + strspn(at + 1, "0123456789");
        if (at > line->start && g_ascii_isdigit(at[-1]) && after > at + 1 && *after == ' ' &&
            after < end)
            set_program(parser->tests->unnumbered, after + 1, end);
    }
    return false;
}

/* Automake prints such a line after a test too. Only before its output is it underlined. */
static bool read_automake_heading(Parser *parser, LogLine *line, const void *data G_GNUC_UNUSED)
{
    if (strchr(line->rest, ' '))
        return false;
    set_name(parser->tests->heading, word_before(line, line->text), NULL);
    parser->heading_line = parser->line_number;
    return false;
}

void test_names_read_underline(Parser *parser, const LogLine *line)
{
    const GString *heading = parser->tests->heading;
    const char *word = word_before(line, line->start + strlen(line->start));
    if (heading->len > 0 && strspn(word, "=") == heading->len)
        set_program(parser->tests->unnumbered, text_after(heading->str, ": "), NULL);
}

static bool read_junit_case(Parser *parser, LogLine *line, const void *data G_GNUC_UNUSED)
{
    const char *name = text_after(line->text, " name=\"");
    if (name)
        set_program(parser->tests->unnumbered, name, strchr(name, '"'));
    return false;
}

static bool read_bazel_heading(Parser *parser, LogLine *line, const void *data G_GNUC_UNUSED)
{
    set_program(parser->tests->unnumbered, line->rest, strrchr(line->rest, ':'));
    return false;
}

/* "tests/test_a.py::test_b", with -v. */
static bool read_pytest_case(Parser *parser, LogLine *line, const void *data G_GNUC_UNUSED)
{
    set_name(test_of_line(parser)->test_case, word_before(line, line->text),
             strchr(line->rest, ' '));
    return false;
}

/* Those that end a test come after those that begin one, since a line may have both. */
const LineMark test_name_marks[] = {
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
