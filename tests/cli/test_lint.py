"""Breadth, slips, luck and repetition."""

from .support import Case, checks, finding, functions, valgrind_rule

LIBS = ("--libs", "lib")


class Breadth(Case):
    def test_by_the_pattern_alone(self):
        for rule, level in [
            ("leak:", "error"),
            ("race:*", "error"),
            ("leak:strdup", "error"),
            ("leak:libc.so*", "error"),
            ("leak:main", "error"),
            ("leak:operator new", "error"),
            ("leak:asan", "error"),
            ("leak:asan_new_delete.cpp", "error"),
            ("leak:libc-start.c", "error"),
            ("leak:libclang_rt.lsan", "error"),
            (valgrind_rule("src:vg_replace_malloc.c"), "error"),
            (valgrind_rule("fun:__builtin_new"), "error"),
            ("leak:dlopen", "warning"),
            ("race:libgomp", "warning"),
            ("leak:acme_malloc", "warning"),
            (valgrind_rule("fun:malloc"), "error"),
            (valgrind_rule("fun:malloc", "fun:strdup"), "error"),
            (valgrind_rule("fun:malloc", "obj:*/libc.so*"), "error"),
            (valgrind_rule("fun:*alloc", "...", "fun:main"), "error"),
            (valgrind_rule("fun:*", kind="Memcheck:Cond"), "error"),
            (valgrind_rule("...", "fun:dlopen*"), "warning"),
            (valgrind_rule("match-leak-kinds: reachable", "fun:calloc"), "warning"),
            (valgrind_rule("fun:malloc", "fun:UnknownInlinedFun"), "warning"),
        ]:
            with self.subTest(rule):
                self.assertEqual(finding(self.audit_one(rule), "too-broad")["level"], level)

    def test_ordinary_rules_are_quiet(self):
        self.library("lib/libpool.so", functions("pool_open", "pool_open_wide"))
        for rule in (
            "leak:pool_open",
            "race:^pool_*",
            valgrind_rule("fun:malloc", "fun:pool_open"),
            valgrind_rule("fun:pool_open", kind="Memcheck:Cond"),
            valgrind_rule("...", "fun:pool_*"),
        ):
            with self.subTest(rule):
                self.assertEqual(checks(self.expect(rule, "live", None, *LIBS)), [])

    def test_realloc_comes_with_its_reasons(self):
        self.library(
            "lib/libio.so",
            "#include <stdlib.h>\nvoid *io_file_preallocate(void *p) { return realloc(p, 9); }",
        )
        found = self.expect("leak:realloc", "live", "too-broad", *LIBS)
        self.assertIn("every leak whose block came from realloc", found["message"])
        self.assertRegex(
            "\n".join(found["notes"]),
            r"\d+ audited objects? calls? realloc\n.*io_file_preallocate",
        )

    def test_a_library_pattern_that_matches_the_projects_own_source(self):
        self.library("lib/libfetch.so", functions("fetch_url"))
        self.library("lib/libours.so", functions("ours_get"), source_name="http-libfetch.c")
        found = self.expect("leak:*libfetch*", "live", "too-broad", *LIBS)
        self.assertIn("http-libfetch.c", found["notes"][0])
        self.assertEqual(found["suggestion"], "leak:libfetch.so")
        self.assertEqual(checks(self.audit_one("leak:libfetch.so", *LIBS)), ["whole-library"])

    def test_a_piece_of_the_build_path_or_the_programs_name(self):
        self.program(
            "bin/harbor",
            "int main(void) {}",
            f"-g -fdebug-prefix-map={self.dir}=/home/nightly/tree",
        )
        for rule in ("leak:nightly", "leak:harbor"):
            self.assertEqual(
                self.expect(rule, "live", "too-broad", "--bin", "bin/harbor")["level"], "error"
            )

    def test_called_from_lib_that_matches_two_libraries(self):
        self.library("lib/libpool.so", functions("pool_open"))
        self.library("lib/libpool-extra.so", functions("pool_more"))
        self.assertIn(
            "kills", self.expect("called_from_lib:libpool", "live", "too-broad", *LIBS)["message"]
        )
        self.assertEqual(checks(self.audit_one("called_from_lib:libpool.so", *LIBS)), [])


class Slips(Case):
    def test_dead_without_binaries(self):
        for rule in (
            "leak:pool_open # why",
            'leak:"pool_open"',
            "vptr_check:a::b",
            "undefined:pool.c",
            valgrind_rule("fun:malloc", "fun: pool_open"),
            valgrind_rule("fun:x", kind="memcheck:Leak"),
        ):
            with self.subTest(rule):
                self.expect(rule, "stale", "dead-pattern")

    def test_a_space_after_the_colon_is_dead_only_once_resolved(self):
        self.expect("race: pool_open", "unknown", "fragile")
        self.library("lib/libpool.so", functions("pool_open"))
        self.assertEqual(
            self.expect("race: pool_open", "stale", "dead-pattern", *LIBS)["suggestion"],
            "race:pool_open",
        )


class Luck(Case):
    def test_pins(self):
        for frame, suggestion in [
            ("obj:*/libpool.so.1.3.56.0", "obj:*/libpool.so.1*"),
            ("obj:/usr/lib/x86_64-linux-gnu/libpool.so*", "obj:*/libpool.so*"),
            ("obj:/lib64/libpool-2.17.so", "obj:*/libpool-*.so*"),
            ("fun:pool_open.part.4", "fun:pool_open*"),
            ("fun:pool_open.lto_priv.0", "fun:pool_open*"),
            ("fun:_ZN4pool4open17h0123456789abcdefE", "fun:_ZN4pool4open17h*"),
        ]:
            with self.subTest(frame):
                self.assertEqual(
                    finding(self.audit_one(valgrind_rule("...", frame)), "fragile")["suggestion"],
                    suggestion,
                )

    def test_a_star_is_not_added_where_nothing_shows_what_it_fits(self):
        rule = valgrind_rule("fun:malloc", "fun:pool_open.part.4")
        self.assertEqual(self.audit_one(rule)["repaired"], None)

    def test_names_that_only_look_pinned(self):
        for rule in (
            "leak:libglib-2.0.so",
            "leak:libMagickCore-7.Q16.so",
            "leak:libpool.so.1",
            valgrind_rule("...", "fun:pool_open.cold"),
            valgrind_rule("...", "obj:/lib*/libpool-2.*so*"),
            valgrind_rule("...", "obj:*/libpool.so.1.*"),
        ):
            with self.subTest(rule):
                self.assertNotIn("fragile", checks(self.audit_one(rule)))

    def test_one_symbolizers_spelling(self):
        self.library(
            "lib/libx.so",
            "template <class T> struct Box {}; void hold(Box<Box<int>>) {}",
            compiler="g++",
        )
        for rule in ("leak:hold(Box<Box<int> >)", "leak:hold(Box<Box<int>>)"):
            self.assertEqual(
                self.expect(rule, "live", "fragile", *LIBS)["suggestion"],
                "leak:hold(Box<Box<int>*>)",
            )

    def test_frames_past_num_callers(self):
        rule = valgrind_rule("fun:malloc", *(f"fun:step_{n}" for n in range(12)))
        self.assertEqual(finding(self.audit_one(rule), "fragile")["line"], 16)
        self.assertEqual(checks(self.audit_one(rule, "--num-callers", 20)), [])

    def test_a_frame_that_needs_a_debug_package(self):
        self.library("lib/libpool.so", functions("pool_refill", linkage="static"))
        self.shell("cd lib; eu-strip -f libpool.debug libpool.so")
        found = self.expect(
            valgrind_rule("fun:malloc", "fun:pool_refill"), "live", "fragile", *LIBS
        )
        self.assertIn("debug file of libpool.so", found["message"])


class Repetition(Case):
    def test_duplicates_and_covered_rules(self):
        rules = self.audit(
            "race:pool_open\nrace_top:pool_open_wide\nrace:pool_open\nrace:open$\nrace:^reopen$\n"
            "called_from_lib:libpool\ncalled_from_lib:libpool.so\n"
        )
        self.assertEqual([rule["line"] for rule in rules if "redundant" in checks(rule)], [2, 3])

    def test_valgrind(self):
        rules = self.audit(
            valgrind_rule("match-leak-kinds: definite", "...", "fun:pool_*")
            + valgrind_rule("match-leak-kinds: definite", "fun:malloc", "fun:pool_open", "fun:run")
            + valgrind_rule("fun:malloc", "fun:pool_close")
        )
        self.assertEqual(["redundant" in checks(rule) for rule in rules], [False, True, False])
