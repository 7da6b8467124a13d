/* Which reader a file needs. */
#include "reader.h"

#include "audit/text_file.h"

#include <fnmatch.h>

static const Syntax shell = {"*.sh *.bash *.zsh *.ksh", read_shell_script,
                             SYNTAX_HAS_SHELL_LINES | SYNTAX_KEEPS_LONE_CR | SYNTAX_KEEPS_CRLF |
                                 SYNTAX_IS_PROGRAM};
static const Syntax python = {"*.py SConstruct SConscript wscript", read_python,
                              SYNTAX_HAS_BRACKETS | SYNTAX_IS_PROGRAM};
static const Syntax foreign = {
    "*.in *.m4 *.pl *.pm *.tcl *.rb *.bzl BUILD BUILD.bazel configure.ac Dockerfile* *.Dockerfile "
    "*.dockerfile Jenkinsfile* Rakefile tox.ini CMakePresets.json config.toml [Jj]ustfile",
    read_foreign_script, SYNTAX_IS_FOREIGN};

/* The first that fits counts. */
static const Syntax *const syntaxes[] = {
    &(Syntax){"CTestTestfile.cmake", read_cmake, SYNTAX_IS_GENERATED},
    &(Syntax){"DartConfiguration.tcl CTestConfiguration.ini", read_dart_configuration,
              SYNTAX_IS_GENERATED},
    &(Syntax){"intro-tests.json intro-benchmarks.json", read_meson_tests, SYNTAX_IS_GENERATED},
    &(Syntax){"CMakeLists.txt *.cmake *.ctest", read_cmake,
              SYNTAX_HAS_BRACKETS | SYNTAX_KEEPS_LONE_CR},
    &(Syntax){"meson.build", read_meson, SYNTAX_HAS_BRACKETS},
    &(Syntax){"*.yml *.yaml", read_workflow, SYNTAX_RUNS_ELSEWHERE | SYNTAX_HAS_SHELL_LINES},
    &(Syntax){"*.bazelrc bazelrc bazel*.rc", read_bazelrc},
    &(Syntax){"*.valgrindrc valgrindrc", read_valgrindrc},
    &shell,
    &python,
    &(Syntax){"[Mm]akefile GNUmakefile [Mm]akefile.* *.mk *.mak *.am", read_makefile,
              SYNTAX_IS_MAKE | SYNTAX_HAS_SHELL_LINES | SYNTAX_KEEPS_LONE_CR},
    /* What fills in a template also decides where it lies. */
    &(Syntax){"*.cmake.in", read_cmake, SYNTAX_IS_FOREIGN},
    &(Syntax){"*.sh.in", read_shell_script, SYNTAX_IS_FOREIGN},
    &(Syntax){"*.py.in", read_python, SYNTAX_IS_FOREIGN},
    &foreign,
};

static bool is_named(const Syntax *syntax, const char *name)
{
    char glob[sizeof "DartConfiguration.tcl" * 2];
    for (const char *at = syntax->names; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        g_strlcpy(glob, at, MIN(length + 1, sizeof glob));
        /* BUILD is Bazel's and build a script, but an ending means the same in any case. */
        if (fnmatch(glob, name, strchr(glob, '.') ? FNM_CASEFOLD : 0) == 0)
            return true;
        at += length;
    }
    return false;
}

const Syntax *syntax_of(const char *path, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++)
        if (is_named(syntaxes[i], path_base(path)))
            return syntaxes[i];
    text = text ? text + strspn(text, UTF8_BOM) : "";
    if (!text_opens_as_script(text))
        return NULL;
    g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
    if (strstr(line, "python"))
        return &python;
    return text_matches("[/ ](ba|da|k|z|a)?sh\\b", line) ? &shell : &foreign;
}

const Syntax *syntax_of_script(const char *path, const char *text)
{
    return syntax_of(path, text) ?: strchr(path_base(path), '.') ? &foreign : &shell;
}

bool text_is_script(const char *path, const char *text, size_t length)
{
    const Syntax *syntax = syntax_of(path, text);
    /* A template of rules has the ending of any other template. */
    if ((syntax && syntax != &foreign && !g_str_has_suffix(path, ".supp")) ||
        text_opens_as_script(text + strspn(text, UTF8_BOM)))
        return true;
    return (strstr(text, "suppressions=") || strstr(text, "LD_PRELOAD")) &&
           !text_looks_like_rules(text, length);
}
