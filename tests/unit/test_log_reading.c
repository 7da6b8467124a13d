/* What the readers make of a log's lines: a report's test, its kind, and the stack of its block. */
#include "unit.h"

#include "../../audit/logs/store.h"

#include <sys/mman.h>
#include <unistd.h>

#define LEAK(prefix)                                                          \
    prefix "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n" prefix \
           "    #0 0x10 in malloc a.c:1\n" prefix "\n"
#define STACK(function) "==7==    at 0x10: " function " (a.c:1)\n"

static Logs *read_log(const char *text, GPtrArray *warnings)
{
    int fd = memfd_create("log", 0);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    Logs *logs = logs_load((char *[]){path, NULL}, warnings ?: ignored, NULL);
    close(fd);
    assert_non_null(logs);
    return logs;
}

static const LoggedReport *first_report(const Logs *logs)
{
    return logs->reports->pdata[0];
}

TEST(a_report_has_the_name_of_its_test)
{
    static const char *const rows[][2] = {
        {"pool", "1/2 Test #1: pool .......***Failed    0.1 sec\n" LEAK("")},
        {"pool", "    Start 1: pool\n    Start 2: mesh\n" LEAK("2026-01-02T03:04:05.6Z 1: ")},
        {"pool",
         "    Start 1: mesh\n1/2 Test #1: mesh ... Passed\n2/2 Test #2: pool ...\n" LEAK("1: ")},
        {"pool", "2/9 Testing: pool\n" LEAK("")},
        {"", "1/1 Test #1: pool ... Passed\n100% tests passed, 0 failed\n" LEAK("")},
        {"Pool.Grows", "[ RUN      ] Pool.Grows\n" LEAK("")},
        {"", "[ RUN      ] Pool.Grows\n[       OK ] Pool.Grows (0 ms)\n" LEAK("")},
        {"unit: Pool.Grows", "    Start 1: unit\n    Start 2: mesh\n1: [ RUN      ] Pool.Grows\n"
                             "2: [ RUN      ] Mesh.Loads\n" LEAK("1: ")},
        {"depot:unit / pool", " 3/12 depot:unit / pool     FAIL      0.1s\n" LEAK("")},
        {"pool", "test:         pool\n" LEAK("")},
        {"t/pool", "FAIL: t/pool\n============\n\n" LEAK("")},
        {"t/pool", "ERROR: t/pool\n=============\n\n" LEAK("")},
        {"", "FAIL: pool\n=====================================\n" LEAK("")},
        {"t/test_a.py::test_pool", "t/test_a.py::test_pool \n" LEAK("")},
        {"", "t/test_a.py::test_pool PASSED   [100%]\n" LEAK("")},
        {"", "t/test_a.py::test_pool PASSED\n" LEAK("")},
        {"test_pool", "________ test_pool ________\n" LEAK("")},
        {"pool::grows", "test pool::grows ... ==7== Invalid read of size 4\n" STACK("get")},
        {"", "test pool::grows ... ok\n" LEAK("")},
        {"pool::grows", "---- pool::grows stdout ----\n" LEAK("")},
        {"TestPool", "=== RUN   TestPool\n" LEAK("")},
        {"//src:pool", "==== Test output for //src:pool:\n" LEAK("")},
        {"pool<int>",
         "<testsuite>\n<testcase classname=\"c\" name=\"pool&lt;int&gt;\">\n" LEAK("")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Logs) logs = read_log(rows[i][1], NULL);
        assert_int_equal(logs->reports->len, 1);
        assert_string_equal(first_report(logs)->test ?: "", rows[i][0]);
    }
}

TEST(a_first_line_gives_the_type_and_the_title)
{
    static const char *const rows[][3] = {
        {"", "Odd thing N of size N", "==7== Odd thing 0x4a0 of size 12\n" STACK("get")},
        {"GenericErr", "Odd",
         "==7== drd, a thread error detector\n==7== \n==7== Odd\n" STACK("get")},
        {"ReallocZero", "realloc of size 0", "==7== reallocarray() with size 0\n" STACK("get")},
        {"FdNotClosed", "descriptor left open", "==7== Open pf-16 socket 6\n" STACK("get")},
        {"Misc", "misuse of pthreads", "==7== Thread #1: signal: dubious: lock\n" STACK("get")},
        {"", "Odd",
         "<valgrindoutput><protocoltool>memcheck</protocoltool><kind>Odd</kind>\n"
         "<stack><frame><fn>get</fn></frame></stack>\n"},
        {"Addr4", "invalid read",
         "       Error Invalid read of size 4\n        Info main stack "
         "trace (user code at the bottom)\n             at get (a.rs:1)\n"},
        {"", "MemorySanitizer: use-of-uninitialized-value",
         "==7==WARNING: MemorySanitizer: use-of-uninitialized-value\n    #0 0x10 in get a.c:1\n"},
        {"", "odd value N", "a.c:1:2: runtime error: odd value 12\n"},
        {"enum", "invalid bool", "a.c:1:2: runtime error: not a valid value for type '_Bool'\n"},
        {"nullability-arg", "null argument",
         "a.c:1:2: runtime error: null pointer passed as argument 1\n"
         "a.c:3:4: note: _Nonnull type annotation specified here\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Logs) logs = read_log(rows[i][2], NULL);
        assert_int_equal(logs->reports->len, 1);
        assert_string_equal(first_report(logs)->type, rows[i][0]);
        assert_string_equal(first_report(logs)->title, rows[i][1]);
    }
}

TEST(a_stack_need_not_be_an_error)
{
    static const char *const logs_without_errors[] = {
        "==7== Thread #2 was created\n" STACK("clone"),
        "==7== Process terminating with default action of signal 6\n" STACK("raise"),
        "==7== Using Valgrind-3.19.0\n==7== \n==7== Open file descriptor 3: a\n" STACK("open"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs_without_errors); i++) {
        g_autoptr(Logs) logs = read_log(logs_without_errors[i], NULL);
        assert_int_equal(logs->reports->len, 0);
    }
}

TEST(the_stack_of_the_free_follows_those_that_rules_see)
{
    static const char *const texts[] = {
        "==7== Invalid read of size 4\n" STACK("get+13") "==7==  Address 0x10 is 0 bytes inside a "
                                                         "block of size 4 free'd\n" STACK(
                                                             "drop") "==7==  Block was alloc'd "
                                                                     "at\n" STACK("make"),
        "<valgrindoutput><protocoltool>memcheck</protocoltool><kind>InvalidRead</kind>\n"
        "<what>Invalid read of size 4</what><stack><frame><fn>get+13</fn></frame></stack>\n"
        "<auxwhat>a block of size 4 free'd</auxwhat><stack><frame><fn>drop</fn></frame></stack>\n"
        "<auxwhat>Block was alloc'd at</auxwhat><stack><frame><fn>make</fn></frame></stack>\n",
        "==7==ERROR: AddressSanitizer: heap-use-after-free on\n    #0 0x10 in get a.c:1\n\n"
        "freed by thread T0 here:\n    #0 0x20 in drop a.c:2\n\n"
        "previously allocated by thread T0 here:\n    #0 0x30 in make a.c:3\n\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Logs) logs = read_log(texts[i], NULL);
        const LoggedReport *report = first_report(logs);
        assert_true(report->frame_count == 1 && report->block_depth == 1 &&
                    report->block_event == BLOCK_FREED);
        assert_string_equal(report->frames[0]->function, "get");
        assert_string_equal(report->frames[1]->function, "drop");
    }
}

TEST(the_runtime_s_count_checks_ours)
{
#define READ_ERROR "==7== Invalid read of size 4\n" STACK("get") "==7== \n"
#define SUMMARY(id, count) \
    "==" id "== ERROR SUMMARY: 9 errors from " count " contexts (suppressed: 0)\n"
    static const struct {
        Tool tool;
        unsigned unread;
        const char *log;
    } rows[] = {
        {TOOL_VALGRIND, 0, READ_ERROR SUMMARY("7", "1")},
        {TOOL_VALGRIND, 2, READ_ERROR SUMMARY("7", "3")},
        {TOOL_VALGRIND, 0,
         "==7== Memcheck, a memory error detector\n" READ_ERROR SUMMARY("8", "1")
             SUMMARY("7", "1")},
        {TOOL_LSAN, 0,
         LEAK("") "SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).\n"},
        {TOOL_LSAN, 4,
         LEAK("") "SUMMARY: AddressSanitizer: 9 byte(s) leaked in 5 allocation(s).\n"},
        {TOOL_TSAN, 3, "ThreadSanitizer: reported 3 warnings\n"},
        {TOOL_ASAN, 1, "SUMMARY: AddressSanitizer: SEGV a.c:1 in get\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(Logs) logs = read_log(rows[i].log, warnings);
        const LoggedJob *job = logs->jobs->pdata[0];
        assert_int_equal(job->runs[rows[i].tool].unread_reports, rows[i].unread);
        assert_int_equal(warnings->len, rows[i].unread > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_has_the_name_of_its_test),
        cmocka_unit_test(a_first_line_gives_the_type_and_the_title),
        cmocka_unit_test(a_stack_need_not_be_an_error),
        cmocka_unit_test(the_stack_of_the_free_follows_those_that_rules_see),
        cmocka_unit_test(the_runtime_s_count_checks_ours)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
