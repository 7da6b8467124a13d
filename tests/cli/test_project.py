"""What the project is, whether the whole of it is there, and what git may and may not do."""

import os
import shutil
from unittest import mock

from cli.support import Case, functions

FAMILY = functions(*(f"kelp_frond_op{n}" for n in range(30)))
GONE = "kelp_frond_wither"
UNBUILT = f"void {GONE}(void) {{}}\n"
GIT = "git -c user.name=t -c user.email=t@example.org -c protocol.file.allow=always"


class Project(Case):
    def setUp(self):
        super().setUp()
        self.library("lib/libkelp.so", FAMILY)
        self.write("lsan.supp", f"leak:{GONE}\n")

    def commit(self, folder="."):
        self.shell(f"cd {folder} && git init -q && git add -A && {GIT} commit -qm t")

    def action(self, *arguments):
        (rule,) = self.report("--libs", "lib", *arguments)["rules"]
        return rule["action"]

    def warnings(self):
        said = self.run_tool("--libs", "lib", "--fail-on", "never").stderr
        return [line for line in said.splitlines() if "warning:" in line]

    def assert_not_whole(self, cause):
        (warning,) = self.warnings()
        self.assertIn(cause, warning)
        self.assertEqual(self.action(), "review")

    def test_a_searched_folder_is_a_source_without_git(self):
        self.assertEqual(self.action(), "remove")
        self.write("src/more.c", UNBUILT)
        self.assertEqual(self.action(), "keep")

    def test_a_link_leads_to_sources_elsewhere(self):
        self.write("outside/more.c", UNBUILT)
        self.write("top/lsan.supp", f"leak:{GONE}\n")
        for target, name in (("outside", "src"), ("outside/more.c", "more.c")):
            self.shell(f"ln -s ../{target} top/{name}")
            self.assertEqual(self.action("top"), "keep")
            self.shell(f"rm top/{name}")

    def test_large_sources_are_read_and_large_logs_are_not(self):
        self.write("run.txt", f"==7== at 0x1: {GONE} (a.c:1)\n" * 40000)
        self.write("small.txt", f"==7== at 0x1: {GONE} (a.c:1)\n" * 4000)
        self.assertEqual(self.action(), "remove")
        self.write("src/more.c", " " * (9 << 20) + UNBUILT)
        self.assertEqual(self.action(), "keep")

    def test_a_named_rule_file_has_the_release_around_it(self):
        self.write("kelp-1.0/tests/lsan.supp", f"leak:{GONE}\n")
        self.write("kelp-1.0/src/more.c", UNBUILT)
        self.assertEqual(self.action("kelp-1.0/tests/lsan.supp"), "review")
        self.write("kelp-1.0/meson.build", "")
        self.assertEqual(self.action("kelp-1.0/tests/lsan.supp"), "keep")

    def test_source_adds_to_the_checkout_of_the_rules(self):
        self.write("a/lsan.supp", f"leak:{GONE}\n")
        self.write("a/more.c", UNBUILT)
        self.commit("a")
        self.assertEqual(self.action("--source", "src", "a/lsan.supp"), "keep")

    def test_what_git_ignores_is_a_witness(self):
        self.write(".gitignore", "build\n")
        self.commit()
        self.write("build/made.c", UNBUILT)
        self.assertEqual(self.action(), "keep")

    def test_a_sparse_checkout_is_whole_only_if_it_lacks_no_witness(self):
        for name in "docs/a.md", "tests/a.c", "tests/b.c":
            self.write(name, "")
        self.commit()
        self.shell("git sparse-checkout set src lib tests")
        self.assertEqual((self.action(), self.warnings()), ("remove", []))
        self.shell("git sparse-checkout set --sparse-index src lib")
        self.assert_not_whole("tests/a.c: left out by a sparse checkout (and 1 more)")

    def test_an_archive_is_whole_only_if_no_code_was_left_out_of_it(self):
        marked = "".join(f"{n} export-ignore\n" for n in (".github", "docs/", "a.md", "/src"))
        self.write(".gitattributes", marked)
        self.assertEqual((self.action(), self.warnings()), ("remove", []))
        self.write(".gitattributes", marked + "/tests/ -text export-ignore\n")
        self.assert_not_whole("tests: left out of this archive")
        self.commit()
        self.assertEqual(self.action(), "remove")

    def test_a_baseline_keeps_the_entries_of_files_that_other_checkouts_have(self):
        for name in "sparse", "made", "deleted":
            self.write(f"{name}/a.supp", "leak:kelp_frond_op1\n" * 2)
        self.write(".gitignore", "made\n")
        self.commit()
        self.run_tool("--write-baseline", "b.json", "sparse", "made/a.supp", "deleted")
        self.shell("rm -r made && git rm -qr deleted && git sparse-checkout set src lib")
        self.run_tool("--write-baseline", "b.json", "lsan.supp")
        kept = [n for n in ("sparse", "made", "deleted") if f"{n}/a.supp" in self.read("b.json")]
        self.assertEqual(kept, ["sparse", "made"])

    def test_a_tracked_file_is_missing_until_its_removal_is_staged(self):
        self.write("tests/a.c", UNBUILT)
        self.commit()
        shutil.rmtree(self.dir / "tests")
        self.assert_not_whole("tests/a.c: git tracks it")
        self.shell("git add -A")
        self.assertEqual(self.action(), "remove")

    def test_a_checkout_that_broke_off_is_not_whole(self):
        self.write("tests/a.c", UNBUILT)
        self.commit()
        self.shell("rm -r tests .git/index")
        self.assert_not_whole("never checked out in full")

    def test_a_submodule_counts_once_it_is_checked_out(self):
        self.write("origin/more.c", UNBUILT)
        self.commit("origin")
        self.shell(f"git init -q && {GIT} submodule -q add ./origin part && rm -rf origin")
        self.commit()
        self.assertEqual(self.action(), "keep")
        self.shell("git submodule -q deinit part")
        self.assert_not_whole("part: a submodule that is not checked out; ")
        self.shell("git rm -q .gitmodules")
        self.assert_not_whole("part: a submodule that is not checked out; ")

    def test_another_worktree_is_no_part_unless_it_is_named(self):
        self.write("src/more.c", UNBUILT)
        self.commit()
        self.shell("git worktree add -q -b old other && git rm -q src/more.c")
        self.assertEqual(self.action(), "remove")
        self.assertEqual(self.action("--source", "other"), "keep")

    def test_a_git_that_is_missing_or_refuses_is_named_once(self):
        self.write("part/a.c", "")
        self.commit("part")
        self.commit()
        with mock.patch.dict(os.environ, PATH=str(self.dir / "lib")):
            self.assert_not_whole("git could not be run: it is not installed")
        self.shell("git config core.repositoryformatversion 99")
        self.assert_not_whole("git failed: Expected git repo version")

    def test_the_variables_of_a_hook_do_not_mislead_git(self):
        self.commit()
        with mock.patch.dict(os.environ, GIT_DIR="nowhere", GIT_TRACE=str(self.dir / "trace")):
            self.assertEqual((self.action(), self.warnings()), ("remove", []))
        self.assertFalse((self.dir / "trace").exists())

    def test_git_runs_nothing_of_the_checkout_and_writes_nothing(self):
        self.write(".gitattributes", "* filter=x\n")
        self.commit()
        self.write("program", f'#!/bin/sh\ntouch "{self.dir}/ran"\ncat\n').chmod(0o755)
        for key in "core.fsmonitor", "core.pager", "filter.x.clean":
            self.shell(f"git config {key} $PWD/program && touch src/kelp.c")

        def state():
            return {path: path.stat().st_mtime_ns for path in (self.dir / ".git").rglob("*")}

        before = state()
        self.assertEqual(self.action(), "remove")
        self.assertEqual(state(), before)
        self.assertFalse((self.dir / "ran").exists())

    def test_any_file_is_a_witness_unless_it_is_known_to_be_none(self):
        frame = f"==7==    at 0x4841: {GONE} (kelp.c:3)\n"
        for name, text, action in (
            ("api.yaml", f"- {GONE}\n", "review"),
            ("api.txt", "frond_wither\n", "review"),
            ("ops.list", f"OP({GONE})\n", "review"),
            ("registry.xml", f"<name>{GONE}</name>\n", "review"),
            ("large.csv", "a,b\n" * 30000 + f"{GONE},1\n", "review"),
            ("generate", '#!/bin/sh\necho "void kelp_frond_$1(void);"\n', "review"),
            ("api.yaml", f"# once {GONE}\n", "remove"),
            ("more.d", f"extern(C) void {GONE}() {{}}\n", "review"),
            ("kelp.d", f"kelp.o: kelp.c {GONE}.h\n", "remove"),
            ("more.zig", f'export fn {GONE}() void {{ say("a.c:1: error: x"); }}\n', "review"),
            ("NEWS", f"Dropped {GONE}.\n", "remove"),
            ("doc/api.txt", f"{GONE}\n", "remove"),
            ("vg.7", frame, "remove"),
            ("vg.8", frame * 9000, "remove"),
            ("undo", f"@@ -1 +1 @@\n-{UNBUILT}", "remove"),
            ("old-program", f"\x7fELF\0 {GONE}\0", "remove"),
            ("theirs", f"{{\n{GONE}\nMemcheck:Cond\nfun:{GONE}\n}}\n", "remove"),
        ):
            with self.subTest(name):
                path = self.write(name, text)
                self.assertEqual(self.action("--source", ".", "lsan.supp"), action)
                path.unlink()

    def test_a_rule_for_a_file_is_not_taken_for_a_misspelt_function(self):
        for name in "kelp_frond_op1.cuh", "kelp_frond_op1.zig":
            self.write("lsan.supp", f"leak:{name}\n")
            self.write(f"src/{name}", "")
            self.assertEqual(self.action(), "keep")

    def test_a_source_that_git_lfs_has_not_fetched_may_have_the_name(self):
        self.write("src/table.c", "version https://git-lfs.github.com/spec/v1\n")
        self.assertEqual(self.action("--source", ".", "lsan.supp"), "review")

    def test_so_may_one_that_git_crypt_has_locked(self):
        self.write("src/table.c", "\0GITCRYPT\0abc")
        self.assertEqual(self.action("--source", ".", "lsan.supp"), "review")

    def test_rules_for_one_method_are_each_found_in_their_class(self):
        for n in range(6):
            self.write(
                f"src/{n}.cc",
                f"namespace tide {{ struct Pool{n} {{ void run(); }};\n"
                f"struct Lake{n} {{ void run(); }};\n"
                f"void Lake{n}::run() {{ next.run(); }}\nvoid Pool{n}::run() {{}} }}\n",
            )
        classes = [f"{kind}{n}" for kind in ("Pool", "Lake") for n in range(6)]
        self.write("lsan.supp", "".join(f"leak:tide::{name}::run\n" for name in classes))
        for name, rule in zip(classes, self.report("--libs", "lib")["rules"], strict=True):
            place = f"src/{name[-1]}.cc:{4 if 'Pool' in name else 3}"
            self.assertIn(place, rule["findings"][0]["message"])
