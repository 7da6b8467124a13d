"""Nothing of a user's files is lost: by a merge, a link, a kill or a write that fails."""

import json
import os
import subprocess

from .support import SUPPAUDIT, Case, checks, finding, valgrind_rule

A, B = "leak:pool_open\n", "leak:gpu_open\n"
STACK = valgrind_rule("fun:malloc", "fun:pool_open")


class Branches(Case):
    def fixed(self, name, text):
        self.write(name, text)
        self.run_tool("--fix", "--unsafe-fixes", name)
        return self.read(name)

    def test_a_rule_in_two_branches_stays_in_both(self):
        for name, first, second, end in (
            ("a.supp.in", "#ifdef GPU", "#else", "#endif"),
            ("a.supp", "# if GPU", "# elif CPU", "# endif"),
            ("a.supp.in", "#if GPU", "#endif\n#if CPU", "#endif"),
            ("a.supp.j2", "{% if gpu %}", "{%- else %}", "{% endif %}"),
            ("a.supp.j2", "# {% if gpu %}", "# {% else %}", "# {% endif %}"),
            ("a.supp.tmpl", "{{- if .Gpu }}", "{{ else }}", "{{ end }}"),
            ("a.supp.erb", "<% if gpu %>", "<% else %>", "<% end %>"),
            ("a.supp.in", "@IF_GPU@", "@ELSE@", "@END@"),
            ("a.supp", "#:if GPU", "#:else", "#:endif"),
            ("a.supp", "ifdef GPU", "else", "endif"),
        ):
            for one, other in (A, A), ("leak:pool_\n", A), (STACK, STACK):
                text = f"{first}\n{one}{second}\n{other}{end}\n"
                with self.subTest(text):
                    self.assertEqual(self.fixed(name, text), text)

    def test_a_rule_outside_a_branch_does_not_repeat_one_inside(self):
        text = f"#if GPU\n{A}#endif\n{A}"
        self.assertEqual(self.fixed("a.supp.in", text), text)

    def test_a_true_repeat_goes_and_the_directives_stay(self):
        for text, kept in (
            (f"#if GPU\n{A}{A}#endif\n", f"#if GPU\n{A}#endif\n"),
            (f"#if X\n{A}#if X\n{A}#endif\n#endif\n", f"#if X\n{A}#if X\n#endif\n#endif\n"),
            (f"{A}#if GPU\n{B}#endif\n{A}", f"{A}#if GPU\n{B}#endif\n"),
            (f"# if it leaks\n{A}# else\n{A}", f"# if it leaks\n{A}"),
        ):
            self.assertEqual(self.fixed("a.supp.in", text), kept)

    def test_rules_whose_frames_the_build_chooses_are_no_repeats(self):
        text = "".join(
            valgrind_rule("fun:malloc", f"#if {name}", "fun:wrap", "#endif", "fun:pool_open")
            for name in ("GPU", "CPU")
        )
        self.assertEqual(self.fixed("a.supp.in", text), text)


class Baselines(Case):
    def setUp(self):
        super().setUp()
        for side in "abcdef":
            self.write(f"{side}.supp", A + A)
        self.shell("mkdir -p ci deep/er; ln -s ../base.json ci/; ln -s ../.. deep/er/up")
        self.ways = ["base.json", "ci/base.json", "deep/er/up/base.json"]

    def files(self):
        return sorted(entry["file"] for entry in json.loads(self.read("base.json"))["accepted"])

    def test_runs_at_once_through_any_links_keep_all_entries(self):
        names = [f"{side}.supp" for side in "abcdef"]
        runs = [
            subprocess.Popen([SUPPAUDIT, "-q", "--write-baseline", way, name], cwd=self.dir)
            for way, name in zip(self.ways * 2, names)
        ]
        self.assertEqual([run.wait() for run in runs], [0] * len(runs))
        self.assertEqual(self.files(), names)
        self.assertEqual(list(self.dir.glob(".suppaudit*")), [])
        for way in self.ways:
            self.run_tool("--baseline", way, "--fail-on", "note", *names, status=0)

    def test_entries_from_the_folder_of_a_link_still_hold(self):
        self.run_tool("--write-baseline", "base.json", "a.supp")
        self.write("base.json", self.read("base.json").replace("a.supp", "../a.supp"))
        self.run_tool("--baseline", "ci/base.json", "--fail-on", "note", "a.supp", status=0)

    def preloading(self, source):
        self.library("libfault.so", source)
        return {
            **os.environ,
            "LD_PRELOAD": str(self.dir / "libfault.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def test_a_killed_first_write_leaves_none_and_stops_no_later_one(self):
        env = self.preloading("int raise(int); int fsync(int fd) { return raise(9); }")
        self.run_tool("--write-baseline", "base.json", "a.supp", env=env, status=-9)
        self.assertFalse((self.dir / "base.json").exists())
        self.run_tool("--write-baseline", "base.json", "a.supp", status=0)
        self.assertEqual(self.files(), ["a.supp"])

    def test_a_fix_that_cannot_replace_one_file_changes_none(self):
        env = self.preloading(
            "#include <errno.h>\n#include <fcntl.h>\n#include <stdio.h>\n#include <string.h>\n"
            "int rename(const char *from, const char *to) { errno = EPERM;"
            ' return strstr(to, "/c.supp") ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to); }'
        )
        names = "a.supp", "b.supp", "c.supp", "d.supp"
        self.assertIn("c.supp", self.run_tool("--fix", *names, env=env, status=2).stderr)
        self.assertEqual([self.read(name) for name in names], [A + A] * 4)
        self.assertEqual(list(self.dir.glob(".suppaudit*")), [])


class Grammars(Case):
    def test_inspector_files_are_left_to_inspector(self):
        for start in "Suppression = {", "suppression={", "# ours\nSUPPRESSION =\n{":
            self.write("a.sup", start + "\n  Type = { memory_leak }\n}\n")
            self.assertIn("Intel Inspector", self.run_tool("a.sup", status=2).stderr)

    def test_a_dot_slash_is_fragile_from_the_third_version_of_ignore_lists(self):
        for version, expected in (2, []), (3, ["fragile"]), (4, ["fragile"]):
            rule = self.audit_one(f"#!special-case-list-v{version}\nsrc:./tally.c\n")
            self.assertEqual(checks(rule), expected)

    def test_a_rule_for_builtins_is_fragile(self):
        found = finding(self.audit_one("invalid-builtin-use:low_bit\n"), "fragile")
        self.assertIn("all the same", found["message"])

    def test_a_sentence_for_a_last_frame_switches_a_rule_off(self):
        self.program("app", "int main(void) { return 0; }")
        for last, verdict in (
            ("COMMENT_THIS_LINE_TO_DISABLE_THE_WARNING", "unknown"),
            ("MPI_TYPE_CREATE_HINDEXED_BLOCK", "dormant"),
        ):
            self.expect(valgrind_rule("fun:malloc", f"fun:{last}"), verdict, None, "--bin", "app")

    def test_an_example_is_explained_on_its_own_lines(self):
        self.assertRegex(self.run_tool("--explain", "redundant").stdout, r"cache_\n +leak:")
