"""Scripts that hand rule files to tools, and rules that are compiled into programs."""

from .support import Case, checks, functions, valgrind_rule


class Scripts(Case):
    def setUp(self):
        super().setUp()
        self.write("my-repo/.git/HEAD", "")
        self.write("my-repo/ci/leaks.txt", "leak:pool_open\n")
        self.write("my-repo/ci/races.txt", "race:pool_open\n")
        self.write("my-repo/ci/vg.txt", valgrind_rule("fun:malloc", "fun:a_b", "fun:c_d"))

    def wiring(self, name, text, *options):
        self.write(f"my-repo/{name}", text)
        report = self.report(*options, f"my-repo/{name}")
        return (
            [(file["file"].removeprefix("my-repo/ci/"), file["tool"]) for file in report["files"]],
            [(each["line"], each["level"], each["message"]) for each in report["findings"]],
            report,
        )

    def test_each_way_of_naming_a_file(self):
        for name, text in [
            (
                "ci/run.sh",
                (
                    'HERE="$( dirname -- "$0"; )";\nASAN_OPTIONS=detect_leaks=1'
                    " LSAN_OPTIONS=suppressions=$HERE/leaks.txt ./app"
                ),
            ),
            (
                "ci/run",
                (
                    '#!/bin/bash\nD=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)\n'
                    'export LSAN_OPTIONS="print_suppressions=0:\\\n'
                    'suppressions=${D}/ci/leaks.txt:$LSAN_OPTIONS"'
                ),
            ),
            (
                "ci/run.sh",
                (
                    'OPTS=suppressions="${0%/*}"/leaks.txt\n#'
                    " LSAN_OPTIONS=suppressions=old\nLSAN_OPTIONS=$OPTS ./app\n"
                ),
            ),
            (
                "Makefile",
                (
                    "RULES := $(CURDIR)/ci/leaks.txt\ncheck:\n\tLSAN_OPTIONS=suppressions=$(RULES)"
                    " ./app\n"
                ),
            ),
            (
                "ci/CMakeLists.txt",
                (
                    'set(RULES "${CMAKE_SOURCE_DIR}/ci")\nset_tests_properties(t PROPERTIES'
                    " ENVIRONMENT\n "
                    ' "ASAN_OPTIONS=verbosity=0;LSAN_OPTIONS=suppressions=${RULES}/leaks.txt")'
                ),
            ),
            (
                ".github/workflows/ci.yml",
                (
                    "env:\n  DIR: ci\n  LSAN_OPTIONS: suppressions=${{ github.workspace }}/${{"
                    " env.DIR }}/leaks.txt\n"
                ),
            ),
        ]:
            with self.subTest(text):
                self.assertEqual(self.wiring(name, text)[:2], ([("leaks.txt", "lsan")], []))

    def test_lines_of_several_commands_and_commands_of_several_lines(self):
        for name, text in [
            ("ci/a.sh", 'echo "running" && LSAN_OPTIONS=suppressions=leaks.txt ./app>log'),
            (
                "ci/a.sh",
                'D=$(cd "$(dirname "$0")" && pwd); export LSAN_OPTIONS=suppressions=$D/leaks.txt',
            ),
            (
                "ci/a.yml",
                "env:\n  LSAN_OPTIONS: >-\n    verbosity=0\n    suppressions=leaks.txt\n  B: c",
            ),
            ("ci/a.yml", 'run: echo "LSAN_OPTIONS=suppressions=leaks.txt" >>$GITHUB_ENV'),
            (
                "ci/a.mk",
                "t:\n\tLSAN_OPTIONS=$(addprefix suppressions=,$(RULES)) ./app\nRULES = leaks.txt",
            ),
        ]:
            with self.subTest(text):
                self.assertEqual(self.wiring(name, text)[:2], ([("leaks.txt", "lsan")], []))
        for name, text in [
            ("ci/a.ctest", "set(CTEST_MEMORYCHECK_SUPPRESSIONS_FILE\n    vg.txt)"),
            (
                "ci/a.sh",
                "ASAN_OPTIONS=verbosity=0 valgrind $1 --memcheck:suppressions=vg.txt>log ./app",
            ),
        ]:
            with self.subTest(text):
                self.assertEqual(self.wiring(name, text)[:2], ([("vg.txt", "valgrind")], []))

    def test_every_branch_is_followed(self):
        self.write("my-repo/ci/more.txt", "leak:pool_close\n")
        for choice in (
            "if [ $1 ]; then F=leaks.txt; else F=more.txt; fi",
            "F=leaks.txt\nif x; then\n F=more.txt\nfi",
            "case $1 in\na) F=leaks.txt ;;\n*) F=more.txt ;;\nesac",
        ):
            with self.subTest(choice):
                self.assertEqual(
                    self.wiring("ci/a.sh", f"{choice}\nLSAN_OPTIONS=suppressions=$F ./app")[:2],
                    ([("leaks.txt", "lsan"), ("more.txt", "lsan")], []),
                )

    def test_the_lowest_depth_counts(self):
        run = "valgrind --suppressions=vg.txt --num-callers="
        for text in (
            f"{run}30 ./a\n{run}2 ./b",
            f"{run}2 ./a\n{run}30 ./b",
            f"{run}30 --num-callers=2 ./a",
        ):
            (rule,) = self.wiring("ci/a.sh", text, "my-repo/ci/vg.txt")[2]["rules"]
            self.assertIn("after the first 2", rule["findings"][0]["message"])

    def test_a_preload_alone_is_no_scope(self):
        report = self.wiring(
            "ci/a.sh", "LD_PRELOAD=libm.so.6 LSAN_OPTIONS=suppressions=leaks.txt ./app"
        )[2]
        self.assertEqual(report["rules"][0]["verdict"], "unknown")

    def test_valgrindrc_gives_the_depth(self):
        files, _, report = self.wiring(
            ".valgrindrc", "--memcheck:suppressions=ci/vg.txt\n--num-callers=2\n"
        )
        self.assertEqual(
            (files, checks(report["rules"][0])), ([("vg.txt", "valgrind")], ["fragile"])
        )

    def test_faults(self):
        for line, level, message in [
            (
                "LSAN_OPTIONS=suppressions=lost.txt ./app",
                "error",
                "the rule file lost.txt is not there",
            ),
            (
                "LD_PRELOAD=/usr/lib/libasan.so.0 ./app",
                "error",
                "the preloaded library /usr/lib/libasan.so.0 is not there",
            ),
            (
                "ASAN_OPTIONS=suppressions=leaks.txt ./app",
                "error",
                "holds rules for LSan, but is given to ASan",
            ),
            (
                "valgrind --suppressions=races.txt ./app",
                "error",
                "holds rules for TSan, but is given to Valgrind",
            ),
            (
                "LSAN_OPTIONS=suppressions=leaks.txt,suppressions=./leaks.txt ./app",
                "error",
                "overrides the first",
            ),
            (
                "cat a b >all.txt; LSAN_OPTIONS=suppressions=all.txt ./app",
                "note",
                "is only written by a script",
            ),
            ("TSAN_OPTIONS=suppressions=$1/races.txt ./app", "note", "cannot be worked out"),
            (
                "LD_PRELOAD=$(gcc -print-file-name=libasan.so) ./app",
                "note",
                "cannot be worked out",
            ),
        ]:
            with self.subTest(line):
                (fault,) = self.wiring("ci/run.sh", f"#!/bin/sh\n{line}\n")[1]
                self.assertEqual(fault[:2], (2, level))
                self.assertIn(message, fault[2])

    def test_one_file_for_each_command_is_no_fault(self):
        self.write("my-repo/ci/more.txt", "leak:pool_close\n")
        first, second = (
            f"export LSAN_OPTIONS=suppressions={name}.txt\n" for name in ("leaks", "more")
        )
        self.assertEqual(self.wiring("ci/run.sh", f"{first}./app\n{second}./app\n")[1], [])
        self.assertEqual(
            self.wiring("ci/run.sh", f"{first[7:-1]} ./a && {second[7:-1]} ./b")[1], []
        )
        self.assertEqual(len(self.wiring("ci/run.sh", f"{first}{second}./app\n")[1]), 1)

    def test_a_preloaded_runtime_joins_the_scope(self):
        self.library("my-repo/lib/libshim.so", functions("pool_open"))
        report = self.wiring(
            "ci/run.sh",
            (
                'LD_PRELOAD="libm.so.6:$(dirname $0)/../lib/libshim.so:$LD_PRELOAD" \\\n'
                "  LSAN_OPTIONS=suppressions=leaks.txt ./app\n"
            ),
            "--bin",
            "/bin/sh",
        )[2]
        self.assertEqual((report["rules"][0]["verdict"], report["findings"]), ("live", []))


class Embedded(Case):
    def test_rules_in_a_program(self):
        text = r'"leak:pool_open\nleak:pool_drain\n"'
        for compiler, flags, hook in [
            ("gcc", "-O0 -fsanitize=address", f"{{ return {text}; }}"),
            ("gcc", "-O2 -no-pie -fno-pie", f"{{ return {text}; }}"),
            (
                "clang",
                "-O1 -fsanitize=address",
                f"{{ static const char rules[] = {text}; return rules; }}",
            ),
            (
                "clang",
                "-O0 -fuse-ld=lld",
                f"{{ static const char *volatile rules = {text}; return rules; }}",
            ),
        ]:
            with self.subTest(f"{compiler} {flags}"):
                self.program(
                    "app",
                    functions("pool_open", "pool_close")
                    + f"int main(void) {{}}\nconst char *__lsan_default_suppressions(void) {hook}",
                    f"-g {flags}",
                    compiler,
                )
                rules = self.report("--bin=app", "--complete", "--exclude=src", status=1)["rules"]
                self.assertEqual(
                    [(rule["file"], rule["line"], rule["verdict"]) for rule in rules],
                    [
                        ("app(__lsan_default_suppressions)", 1, "live"),
                        ("app(__lsan_default_suppressions)", 2, "stale"),
                    ],
                )
        before = (self.dir / "app").read_bytes()
        self.run_tool("--bin", "app", "--complete", "--fix", "--unsafe-fixes")
        self.assertEqual((self.dir / "app").read_bytes(), before)

    def test_a_baseline_for_the_program_holds_for_its_source(self):
        hook = 'const char *__lsan_default_suppressions(void) { return "leak:realloc"; }'
        self.program("app", "int main(void) {}\n" + hook)
        self.run_tool("--bin=app", "--exclude=src", "--write-baseline=base.json", status=0)
        report = self.report("--bin=app", "--baseline=base.json", "--fail-on=note", status=0)
        self.assertIn("src/app.c", [rule["file"] for rule in report["rules"]])

    def test_rules_that_are_computed(self):
        self.program(
            "app",
            (
                "#include <stdlib.h>\nint main(void) {}\n"
                'const char *__tsan_default_suppressions(void) { return getenv("RULES"); }'
            ),
        )
        self.write("a.supp", "")
        self.assertIn(
            "cannot tell what __tsan_default_suppressions() returns",
            self.run_tool("--bin", "app", "a.supp").stderr,
        )
