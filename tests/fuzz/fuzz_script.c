/* Reads the input as a script of each syntax, and as a configuration file. */
#include "fuzz.h"

#include "../../audit/cli/option_table.h"
#include "audit/wiring.h"

static void write_file(const char *path, const char *text)
{
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* A small checkout, so that paths can lead to something. */
static WiringReader *open_checkout(void)
{
    g_mkdir_with_parents("checkout/.git", 0700);
    g_mkdir_with_parents("checkout/ci", 0700);
    write_file("checkout/a.supp", "leak:pool_open\n");
    write_file("checkout/ci/v.supp", "{\nrule\nMemcheck:Leak\nfun:malloc\n}\n");
    write_file("checkout/ignorelist.txt", "fun:pool_open\n");
    write_file("checkout/CMakeLists.txt", "project(p)\ninclude(CTest)\n");
    write_file("checkout/options", "symbolize=0 include=options suppressions=a.supp\n");
    return wiring_reader_new(project_new(1), ".");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"checkout/run.sh",
                                        "checkout/Makefile",
                                        "checkout/ci/CMakeLists.txt",
                                        "checkout/run.py",
                                        "checkout/meson.build",
                                        "checkout/.github/ci.yml",
                                        "checkout/.bazelrc",
                                        "checkout/.gitlab-ci.yml",
                                        "checkout/DartConfiguration.tcl",
                                        "checkout/.valgrindrc",
                                        "checkout/intro-tests.json",
                                        "checkout/run.pl",
                                        "checkout/Makefile.am",
                                        "checkout/CTestTestfile.cmake",
                                        "checkout/dash.ctest",
                                        "checkout/run.sh.in",
                                        "checkout/action.yml",
                                        "checkout/ci/run"};
    static WiringReader *reader;
    reader = reader ?: open_checkout();
    g_autofree char *text = g_strndup((const char *)data, size);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        wiring_free(wiring_read(reader, paths[i], text, size % 2 ? SCRIPT_NAMED : SCRIPT_FOUND));

    write_file("input.conf", text);
    g_autoptr(Options) options = options_new();
    options->config = g_strdup("input.conf");
    g_autoptr(GError) error = NULL;
    bool is_read = config_read(options, &error);
    g_assert_true(is_read == !error);
    return 0;
}
