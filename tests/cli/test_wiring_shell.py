"""Shell scripts and Makefiles: what is right and must pass, and each trap."""

from .checkout import FAILS, RULES, VALGRIND, Checkout


class Shell(Checkout):
    def test_right_scripts(self):
        use = "LSAN_OPTIONS=suppressions=$F ./app"
        self.hold(
            "run.sh",
            [
                (f'a=(-q --suppressions=ci/v.supp)\na+=({FAILS})\nvalgrind "${{a[@]}}" ./app', "v"),
                (': ${LSAN_OPTIONS="a=1 suppressions=ci/lsan.supp"}', "lsan"),
                (
                    (
                        "export"
                        ' LSAN_OPTIONS="${LSAN_OPTIONS:+$LSAN_OPTIONS:}suppressions=ci/lsan.supp"'
                    ),
                    "lsan",
                ),
                (f"(( x << 2 ))\nF=$(git rev-parse --show-toplevel)/ci/lsan.supp\n{use}", "lsan"),
                (f"(cd build && make)\npushd ci\npopd\nF=ci/lsan.supp\n{use}", "lsan"),
                (f"cd ci || exit\nF=lsan.supp\n{use}", "lsan"),
                (f"F=\nif a; then F=ci/lsan.supp; else exit 1; fi\n{use}", "lsan"),
                (f"F=\nif a; then F=ci/v.supp; fi\n{VALGRIND} --suppressions=$F ./app", "v"),
                (
                    (
                        "if a; then O=suppressions=ci/lsan.supp; fi\n"
                        "if b; then O=$O:suppressions=ci/tsan.supp; fi\nLSAN_OPTIONS=$O ./app"
                    ),
                    "lsan tsan",
                ),
                (
                    "for s in lsan tsan none; do TSAN_OPTIONS=suppressions=ci/$s.supp ./app; done",
                    "lsan tsan",
                ),
                (
                    "export LSAN_OPTIONS=suppressions=lsan.supp\n./configure\nmake check",
                    "lsan",
                    "note: cannot be worked out",
                    {"configure": "#!/bin/sh\n"},
                ),
                (
                    (
                        "cat <<E\nusage: it's LSAN_OPTIONS=suppressions=FILE\nE\necho use"
                        " --suppressions=my.supp\nLSAN_OPTIONS=suppressions=ci/lsan.supp ./app"
                    ),
                    "lsan",
                ),
                (
                    (
                        "abidiff --suppressions=abi-suppressions.abignore a b\n"
                        f"sh -c '{VALGRIND} --suppressions=ci/v.supp ./app'"
                    ),
                    "v",
                ),
                (
                    "LSAN_OPTIONS=\"suppressions='a b/lsan.supp'\" ./app",
                    "lsan",
                    {"a b/lsan.supp": "leak:x_y"},
                ),
                ("LSAN_OPTIONS=suppressions=lsan.supp setarch -R ci/app", "lsan"),
                (
                    "LSAN_OPTIONS=include=options:include_if_exists=none ./app",
                    "lsan",
                    {"options": "verbosity=0\nsuppressions=ci/lsan.supp\n"},
                ),
                (
                    (
                        "valgrind --leak-check=full --suppressions=ci/v.supp ./app 2>log\ngrep -q '"
                        " 0 errors' log"
                    ),
                    "v",
                ),
                (f'export VALGRIND_OPTS="{FAILS}"\nvalgrind --suppressions=ci/v.supp ./app', "v"),
                (
                    (
                        "valgrind --suppressions=ci/v.supp"
                        f" ./a\n{VALGRIND} --suppressions=ci/v.supp ./a"
                    ),
                    "v",
                ),
                ("LSAN_OPTIONS=$(printf 'suppressions=%s/lsan.supp' ci) ./app", "lsan"),
                (
                    "valgrind --leak-check=yes --log-file=log --suppressions=ci/v.supp ./a\n"
                    "test ! -s log",
                    "v",
                ),
                ("$VALGRIND --suppressions=ci/v.supp ./app", "v"),
                (
                    (
                        "export LSAN_OPTIONS=suppressions=ci/lsan.supp\n"
                        "ASAN_OPTIONS=detect_leaks=0 ./generate\n./app"
                    ),
                    "lsan",
                ),
            ],
        )

    def test_what_cannot_be_worked_out_is_a_note(self):
        use = "LSAN_OPTIONS=suppressions=$F ./app"
        unknown = "note: cannot be worked out"
        self.hold(
            "run.sh",
            [
                (f"F=$1/ci/lsan.supp\n{use}", "lsan", unknown),
                (
                    f'F=$PWD/made.supp\ncat >|"$F" <<E\nleak:x\nE\n{use}',
                    "",
                    "note: is only written",
                ),
                (f"F=local.supp\n[ -f $F ] && {use}", "", unknown),
                (f"F=build/lsan.supp\n{use}", "lsan", unknown),
                (
                    f"F=all.supp\n{use}",
                    "",
                    unknown,
                    {"Makefile": "x:\n\tcat ci/*.supp >all.supp\n"},
                ),
                (f"F=all.supp\n{use}", "", unknown, {".gitignore": "/all.supp\n"}),
                (f"F=glib/g.supp\n{use}", "", unknown, {".gitmodules": "\tpath = glib\n"}),
                (f"F=x.supp\n. ./config.sh\n{use}", "", "note: may never", {"config.sh": "F=$1"}),
                (f"{VALGRIND} --suppressions=<(cat ci/*.supp) ./app", "", unknown),
                ('help "try valgrind --suppressions=my.supp ./app"', "", "note: may never"),
                (f"cd $1\nF=their.supp\n{use}", "", unknown),
                (f"F=lsan.supp\n{use}", "lsan", unknown),
                (f"F=/src/ci/lsan.supp\n{use}", "lsan", "note: not on this machine"),
                ("docker run -e LSAN_OPTIONS=suppressions=/x.supp image", "", "note: not on this"),
                (
                    f"F=$(dirname $0)/t.supp\n{use}",
                    "t",
                    unknown,
                    {"t/t.supp": "leak:x_y", "t/a.sh": ". ../run.sh"},
                ),
            ],
        )

    def test_traps(self):
        def options(text):
            return f"LSAN_OPTIONS={text} ./app"

        self.hold(
            "run.sh",
            [
                (
                    options("suppressions=$(dirname $0)/lsan.supp"),
                    "",
                    "error: lsan.supp is not there",
                ),
                (options("suppressions=old/lsan.supp"), "", "error: old/lsan.supp is not there"),
                (
                    options("suppressions=/nowhere/x.supp"),
                    "",
                    "error: /nowhere/x.supp is not there",
                ),
                (
                    "if a; then F=ci/lsan.supp; else F=gone.supp; fi\n"
                    + options("suppressions=$F"),
                    "lsan",
                    "error: gone.supp is not there",
                ),
                ("cd ci\n" + options("suppressions=ci/lsan.supp"), "lsan", "error: runs in ./ci"),
                (
                    "cd build\n" + options("suppressions=ci/lsan.supp"),
                    "lsan",
                    "warning: runs in ./build",
                ),
                ("LSAN_OPTIONS=suppressions=ci/lsan.supp ctest", "lsan", "warning: build folder"),
                (options("suppressions=ci"), "", "error: is a folder"),
                (options("include=lost"), "", "error: include= names"),
                (options("'suppressions=$PWD/ci/lsan.supp'"), "lsan", "error: nothing expands"),
                (
                    options("suppressions=ci/lsan.supp,ci/more.supp"),
                    "lsan",
                    "error: stops at 'ci/more.supp'",
                ),
                (
                    'D="a b"\n' + options("suppressions=$D/x.supp"),
                    "x",
                    "error: stops at 'b/x.supp'",
                    {"a b/x.supp": "leak:x_y"},
                ),
                (options("'verbosity=0;suppressions=ci/lsan.supp'"), "lsan", "error: semicolon"),
                (options('"suppressions=\'ci/lsan.supp"'), "", "error: not closed"),
                (options("suppression=ci/lsan.supp"), "lsan", "error: no option suppression,"),
                (
                    "export LSAN_OPTIONS=verbosity=0 suppressions=ci/lsan.supp",
                    "lsan",
                    "error: is split from",
                ),
                (
                    options("symbolize=false:suppressions=ci/lsan.supp"),
                    "lsan",
                    "warning: symbolize=false",
                ),
                (
                    "ASAN_OPTIONS=malloc_context_size=1 " + options("suppressions=ci/lsan.supp"),
                    "lsan",
                    "warning: hides every leak",
                ),
                (
                    options("suppressions=ci/lsan.supp\nexport ASAN_OPTIONS=detect_leaks=0\n"),
                    "lsan",
                    "warning: detect_leaks=0",
                ),
                (
                    "TSAN_OPTIONS=exitcode=0:suppressions=ci/tsan.supp ./app",
                    "tsan",
                    "warning: cannot fail",
                ),
                (
                    "TSAN_OPTIONS=report_bugs=0:suppressions=ci/tsan.supp ./app",
                    "tsan",
                    "warning: reports no errors",
                ),
                ("valgrind --suppressions=ci/v.supp ./app", "v", "warning: cannot fail"),
                (
                    "valgrind --error-exitcode=1 --suppressions=ci/v.supp ./app",
                    "v",
                    "warning: no leak can",
                ),
                (
                    f"{VALGRIND} --tool=massif --suppressions=ci/v.supp ./app",
                    "v",
                    "warning: --tool=massif",
                ),
                (f"{VALGRIND} ./app --suppressions=ci/v.supp", "v", "warning: after the program"),
                (f"{VALGRIND} --suppressions ci/v.supp ./app", "v", "error: without an '='"),
                (f"{VALGRIND} --suppressions= ci/v.supp ./app", "v", "error: is split from"),
                (
                    f"{VALGRIND} --tool=drd --suppressions=ci/v.supp ./app",
                    "v",
                    "warning: another of",
                ),
                (f"{VALGRIND} --suppressions= ./app", "", "warning: is empty"),
                (f"{VALGRIND} --suppressions=ci/v.supp,ci/v.supp ./app", "", "error: is not there"),
                (
                    f'D="a b"\n{VALGRIND} --suppressions=$D/x.supp ./app',
                    "x",
                    "error: is split from",
                    {"a b/x.supp": RULES["ci/v.supp"]},
                ),
                (
                    'O="-q --suppressions=ci/v.supp"\nvalgrind "$O" ./app',
                    "v",
                    "error: as one argument",
                ),
                (
                    'CFLAGS="-O1 -fsanitize-blacklist=$PWD/ci/tsan.supp"',
                    "tsan",
                    "error: run-time rules",
                ),
            ],
        )
        self.hold(
            "a b/run.sh",
            [
                (
                    options('suppressions=$(dirname "$0")/x.supp'),
                    "x",
                    "warning: brings a space",
                    {"a b/x.supp": "leak:x_y"},
                ),
            ],
        )


class Make(Checkout):
    def test_by_hand(self):
        self.hold(
            "Makefile",
            [
                (
                    (
                        f"t:\n\t@{VALGRIND} $(FILES:%=--suppressions=%) \\\n\t  ./app\nFILES ="
                        " ci/v.supp"
                    ),
                    "v",
                ),
                (f"t:\n\t$(Q){VALGRIND} $(foreach f,ci/v.supp,--suppressions=$(f)) ./app", "v"),
                (
                    (
                        "D := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))\nexport LSAN_OPTIONS ="
                        " suppressions=$(D)ci/lsan.supp"
                    ),
                    "lsan",
                ),
                ("t: export LSAN_OPTIONS = suppressions=$(shell pwd)/ci/lsan.supp", "lsan"),
                (
                    (
                        'LSAN_OPTIONS = "a=1'
                        ' suppressions=ci/lsan.supp"\nt:\n\tLSAN_OPTIONS=$(LSAN_OPTIONS) ./app'
                    ),
                    "lsan",
                ),
                (
                    (
                        "t:\n\tcd ci\n\tfor t in a b; do"
                        " LSAN_OPTIONS=suppressions=$$PWD/ci/lsan.supp ./$$t; done"
                    ),
                    "lsan",
                ),
                (
                    (
                        "ifdef"
                        " A\nT=L\nF=lsan\nelse\nT=T\nF=tsan\nendif\n"
                        "t:\n\t$(T)SAN_OPTIONS=suppressions=ci/$(F).supp"
                        " ./app"
                    ),
                    "lsan tsan",
                ),
                ("A = $(A) $(B)\nB = $(A) --suppressions=ci/v.supp", "v"),
                (
                    (
                        "all.supp: ci/v.supp\n\tcat $^"
                        f" >$@\nt:\n\t{VALGRIND} --suppressions=all.supp ./app"
                    ),
                    "",
                    "note: worked out",
                ),
                (f"t:\n\t{VALGRIND} --suppressions=v.supp ./app", "", "error: v.supp is not there"),
                (
                    "t:\n\tcd ci && $(VALGRIND) --suppressions=ci/v.supp ./app",
                    "v",
                    "error: runs in ci",
                ),
                (
                    'export LSAN_OPTIONS = "suppressions=ci/lsan.supp"',
                    "lsan",
                    'error: the quotes in "suppressions=ci/lsan.supp" reach the sanitizer',
                ),
            ],
        )

    def test_a_value_keeps_the_space_before_a_comment(self):
        recipe = 't:\n\tLSAN_OPTIONS="suppressions=$(D)/lsan.supp" ./app'
        self.hold("Makefile", [(f"D = ci# rules\n{recipe}", "lsan")])
        self.checkout({"Makefile": f"D = ci # rules\n{recipe}"})
        self.assertIn("stops at '/lsan.supp'", str(self.audit_checkout("Makefile")["findings"]))

    def test_options_that_valgrind_overrules_or_passes_over(self):
        rules = "--suppressions=ci/v.supp ./app"
        self.hold(
            "Makefile",
            [
                (f"t:\n\tvalgrind --xml=yes --xml-file=x --error-exitcode=1 {rules}", "v"),
                (f"t:\n\t{VALGRIND} {rules} || true", "v", "warning: '|| true' this run cannot"),
                (f"t:\n\t{VALGRIND} {rules} 2>log || true\n\t! grep lost log", "v"),
                ("t:\n\tctest --overwrite MemoryCheckSuppressionFile=$(CURDIR)/ci/v.supp", "v"),
                (f"t:\n\t{VALGRIND} --helgrind:error-exitcode=0 {rules}", "v"),
                (
                    f"t:\n\t{VALGRIND} --memcheck:error-exitcode=0 {rules}",
                    "v",
                    "warning: exitcode=0",
                ),
            ],
        )

    def test_automake(self):
        top = {"configure.ac": "AC_INIT"}
        self.hold(
            "ci/Makefile.am",
            [
                ("VALGRIND_SUPPRESSIONS_FILES = $(top_srcdir)/ci/v.supp", "v", top),
                (
                    (
                        "AM_TESTS_ENVIRONMENT = export"
                        " LSAN_OPTIONS=suppressions=$(abs_srcdir)/lsan.supp;"
                    ),
                    "lsan",
                ),
                (f"t:\n\tcd $(srcdir) && {VALGRIND} --suppressions=v.supp ./app", "v"),
                (
                    "VALGRIND_SUPPRESSIONS_FILES = v.supp",
                    "v",
                    {"configure.ac": "AC_CONFIG_LINKS([ci/v.supp:ci/v.supp])"},
                ),
                ("VALGRIND_SUPPRESSIONS_FILES = v.supp", "v", "warning: build folder"),
                (f"LOG_COMPILER = {VALGRIND} --suppressions=$(srcdir)/v.supp", "v"),
                (
                    "T_LOG_COMPILER = valgrind\nAM_T_LOG_FLAGS = --suppressions=v.supp",
                    "v",
                    "warning: build folder",
                ),
                (
                    "TESTS_ENVIRONMENT = LSAN_OPTIONS=suppressions=lsan.supp",
                    "lsan",
                    "warning: build folder",
                ),
                (
                    "VALGRIND_SUPPRESSIONS_FILES = $(top_srcdir)/v.supp",
                    "",
                    "error: is not there",
                    top,
                ),
            ],
        )
