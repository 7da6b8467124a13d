"""Each kind of repair: the rule stops working with version 2, and works again after --fix."""

import os
import subprocess

from cli.support import Case, valgrind_rule

APP = """#include <stdlib.h>
void *volatile sink;
void depot_start(void);
__attribute__((noinline)) void unrelated(void) { sink = malloc(77); sink = 0; }
int main(int argc, char **argv) {
    for (int i = 0; i < 8; i++) { depot_start(); if (argc > 1) unrelated(); }
    return 0;
}"""
HEAD = """#include <stdlib.h>
#define KEEP __attribute__((noinline))
extern void *volatile sink;
#ifdef __cplusplus
extern "C"
#endif
void depot_start(void);
"""
LEAK = "{ sink = malloc(8); sink = 0; }"


def calling(name, parameters="void", arguments=""):
    return (
        f"KEEP void {name}({parameters}) {LEAK}\nvoid depot_start(void) {{ {name}({arguments});"
        " sink = 0; }\n"
    )


def frames(*names):
    return valgrind_rule(*(f"fun:{name}" for name in names))


class Repairs(Case):
    def install(self, source, flags="-g -O0", compiler="gcc", path="lib/libdepot.so.1.0"):
        self.shell("rm -rf lib")
        self.library(
            path,
            HEAD + source,
            f"{flags} -fno-omit-frame-pointer -Wl,-soname,libdepot.so.1",
            compiler,
        )
        os.symlink(self.dir / path, self.dir / "lib/libdepot.so.1")

    def reports(self, *arguments, symbolizer=None):
        """What the real tool prints with a.supp, if it is not content."""
        is_valgrind = "Memcheck" in self.read("a.supp") or "memcheck" in self.read("a.supp")
        self.program(
            "app",
            APP,
            f"-g lib/libdepot.so.1 -Wl,-rpath,{self.dir}/lib"
            + ("" if is_valgrind else " -fsanitize=leak"),
            "clang" if symbolizer else "gcc",
        )
        options = "suppressions=a.supp:use_stacks=0:use_registers=0" + (
            f":external_symbolizer_path={symbolizer}" if symbolizer else ""
        )
        tool = [
            os.environ.get("VALGRIND", "valgrind"),
            "-q",
            "--leak-check=full",
            "--error-exitcode=9",
            "--suppressions=a.supp",
        ]
        ran = subprocess.run(
            [*(tool if is_valgrind else ["setarch", "-R"]), "./app", *arguments],
            cwd=self.dir,
            env={**os.environ, "LSAN_OPTIONS": options},
            capture_output=True,
            text=True,
        )
        return ran.stderr if ran.returncode else ""

    def hold_repair(self, options=("--unsafe-fixes",), **how):
        self.assertTrue(self.reports(**how), "the rule has not stopped working")
        self.run_tool("--bin", "app", "--fix", *options, "a.supp", status=0)
        self.assertEqual(self.reports(**how), "", self.read("a.supp"))
        self.assertIn("unrelated", self.reports("leak more", **how))

    def upgrade(self, rule, first, second, needs_log=False, **build):
        self.write("a.supp", rule)
        self.install(first, **build)
        self.assertEqual(self.reports(), "")
        self.install(second, **build)
        if needs_log:
            self.write("red.log", self.reports())
            self.run_tool("--bin", "app", "--fix", "--unsafe-fixes", "a.supp", status=1)
            self.assertEqual(self.read("a.supp"), rule, "only the report shows the same fault")
        self.hold_repair(("--unsafe-fixes", *["--log=red.log"] * needs_log))

    def spoil(self, rule, spoilt, options=("--unsafe-fixes",)):
        self.install(calling("depot_fill"))
        self.write("a.supp", rule)
        self.assertEqual(self.reports(), "")
        self.write("a.supp", spoilt)
        self.hold_repair(options)

    def test_a_byte_order_mark(self):
        self.spoil(frames("malloc", "depot_fill"), "\ufeff" + frames("malloc", "depot_fill"), ())

    def test_an_empty_crlf_line_and_a_duplicate(self):
        self.spoil("leak:depot_fill\r\n", "leak:depot_fill\r\n\r\nleak:depot_fill\r\n", ())
        self.assertEqual(self.read("a.supp").count("leak:"), 1)

    def test_a_trailing_comment(self):
        self.spoil(frames("malloc", "depot_fill"), frames("malloc", "depot_fill # kept for good"))

    def test_a_space_after_the_colon(self):
        self.spoil("leak:depot_fill\n", "leak: depot_fill\n")

    def test_a_renamed_function(self):
        self.upgrade(
            frames("malloc", "depot_fill_shelf"),
            calling("depot_fill_shelf"),
            calling("depot_fill_shelf_v2"),
        )

    def test_a_renamed_family(self):
        tails = "mailbox_reserve_slots", "mailbox_deliver_post", "router_choose_path"
        source = "".join(f"void FAMILY_{tail}(void) {{}}\n" for tail in tails[1:])
        source += calling(f"FAMILY_{tails[0]}")
        self.upgrade(
            "".join(f"leak:orun_{tail}\n" for tail in tails),
            source.replace("FAMILY", "orun"),
            source.replace("FAMILY", "nrun"),
        )

    def test_changed_parameter_types(self):
        self.upgrade(
            frames("malloc", "_Z10depot_filli"),
            calling("depot_fill", "int", "1"),
            calling("depot_fill", "long", "1"),
            needs_log=True,
            compiler="g++",
        )

    def test_changed_parameter_types_of_a_constructor(self):
        source = (
            f"namespace depot {{ struct Bin {{ Bin(TYPE); }}; Bin::Bin(TYPE) {LEAK} }}\n"
            "void depot_start(void) { depot::Bin(1); }\n"
        )
        self.upgrade(
            frames("malloc", "_ZN5depot3BinC1Ej"),
            source.replace("TYPE", "unsigned"),
            source.replace("TYPE", "unsigned long"),
            compiler="g++",
        )

    def test_a_top_frame_whose_namesake_in_the_loader_is_not_called(self):
        self.write("a.supp", frames("strdup", "depot_start"))
        self.install(
            '#include <string.h>\nvoid depot_start(void) { sink = strdup("x"); sink = 0; }'
        )
        self.hold_repair()

    def test_a_pinned_version_and_path(self):
        for moved in ("lib/libdepot.so.1.1", "lib/x86/libdepot.so.1.0"):
            with self.subTest(moved):
                pinned = f"obj:{self.dir}/lib/libdepot.so.1.0"
                self.write("a.supp", valgrind_rule("fun:malloc", pinned, "fun:depot_start"))
                self.install(calling("depot_fill"))
                self.assertEqual(self.reports(), "")
                self.install(calling("depot_fill"), path=moved)
                self.hold_repair()

    def test_a_clone_suffix(self):
        source = (
            "static KEEP void depot_fill(int n) { sink = malloc(n); sink = 0; }\nvoid"
            " depot_start(void) { depot_fill(8); sink = 0; }"
        )
        for rule, before, after in (
            ("depot_fill.constprop.0", "-O3", "-O1"),
            ("depot_fill", "-O1", "-O3"),
        ):
            with self.subTest(rule):
                self.write("a.supp", frames("malloc", rule))
                self.install(source, f"-g {before}")
                self.assertEqual(self.reports(), "")
                self.install(source, f"-g {after}")
                self.hold_repair()

    def test_a_symbolizers_spelling(self):
        self.write("a.supp", "leak:depot_fill(Box<Box<int> >*)\n")
        self.install(
            "template <class T> struct Box;\n" + calling("depot_fill", "Box<Box<int>> *", "0"),
            compiler="g++",
        )
        self.assertEqual(self.reports(), "")
        self.hold_repair(symbolizer="/usr/lib/llvm-19/bin/llvm-symbolizer")

    def test_a_frame_that_is_gone(self):
        wrapped = (
            "KEEP void *depot_get_inner(void) { return malloc(8); }\nKEEP void *depot_get(void) {"
            " return depot_get_inner(); }\n"
        )
        start = "void depot_start(void) { sink = depot_get(); sink = 0; }"
        self.upgrade(
            frames("malloc", "depot_get_inner", "depot_get", "depot_start"),
            wrapped + start,
            "KEEP void *depot_get(void) { return malloc(8); }\n" + start,
        )

    def test_a_call_that_became_a_jump(self):
        source = (
            f"KEEP void depot_fill(void) {LEAK}\nKEEP void depot_pass(void) {{ depot_fill(); %s"
            " }\nvoid depot_start(void) { depot_pass(); sink = 0; }"
        )
        self.upgrade(
            frames("malloc", "depot_fill", "depot_pass", "depot_start"),
            source % "sink = 0;",
            source % "",
            flags="-g -O2",
        )

    def test_a_body_that_moved_behind_a_jump(self):
        self.upgrade(
            frames("malloc", "depot_fill", "depot_start"),
            calling("depot_fill"),
            f"KEEP void depot_work(void) {LEAK}\n"
            + calling("depot_fill").replace(LEAK, "{ depot_work(); }"),
            needs_log=True,
            flags="-g -O2",
        )
        self.assertIn("fun:malloc\n   fun:depot_work\n", self.read("a.supp"))

    def test_a_new_wrapper_with_an_inlined_helper(self):
        self.upgrade(
            frames("malloc", "depot_fill"),
            calling("depot_fill"),
            "static inline void *checked(void *p) { if (!p) abort(); return p; }\n"
            "static inline void *take(void) { return checked(malloc(8)); }\n"
            "KEEP void *depot_get(void) { return take(); }\n"
            + calling("depot_fill").replace("malloc(8)", "depot_get()"),
            flags="-g -O2",
        )
        lines = "fun:malloc", "...", "fun:depot_get", "fun:depot_fill"
        self.assertEqual(
            self.read("a.supp"),
            frames("malloc", "depot_fill") + valgrind_rule(*lines, name="rule (with depot_get)"),
        )
