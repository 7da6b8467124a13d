"""What --fix writes, and what it leaves. tests/oracle holds the repairs to the real tools."""

import os

from .support import Case, family, functions, valgrind_rule

TAILS = ("daemon_mailbox_poll", "init", "finalize")
UNSAFE = ("--fix", "--unsafe-fixes", "--libs", "lib")


class Fix(Case):
    def setUp(self):
        super().setUp()
        self.library(
            "lib/libkelp.so",
            functions("kelp_open", "kelp_close_handle_v2", *family("kelp"))
            + functions(*(f"nrun_{tail}" for tail in TAILS)),
        )
        self.shell("git init -q")

    def fixed(self, text, *options):
        self.write("a.supp", text)
        self.run_tool(*options, "a.supp")
        once = self.read("a.supp")
        self.run_tool(*options, "a.supp")
        self.assertEqual(self.read("a.supp"), once, "a second run changed the file")
        return once

    def test_safe_repairs_touch_nothing_else(self):
        self.assertEqual(
            self.fixed(
                (
                    "\ufeff# top\r\nleak:kelp_open\r\n\r\nleak: x_y"
                    " \r\nleak:kelp_open\r\nleak:kelp_gone"
                ),
                "--fix",
            ),
            "# top\r\nleak:kelp_open\r\n\nleak: x_y \r\nleak:kelp_gone",
        )

    def test_a_rule_that_is_gone_goes_with_its_own_comment(self):
        text = "# shared\nleak:kelp_drain\nleak:kelp_open\n\n# its own\nleak:kelp_flush\n"
        self.assertEqual(self.fixed(text, "--fix", "--libs", "lib"), text)
        self.assertEqual(self.fixed(text, *UNSAFE).strip(), "# shared\nleak:kelp_open")

    def test_three_likely_twins_are_added_beside_their_rules(self):
        rules = [f"leak:orun_{tail}\r\n" for tail in TAILS]
        self.assertEqual(
            self.fixed("".join(rules), *UNSAFE),
            "".join(rule + rule.replace("orun", "nrun") for rule in rules),
        )
        self.assertEqual(self.fixed("".join(rules[:2]), *UNSAFE), "".join(rules[:2]))

    def test_a_comment_moves_to_its_own_line(self):
        self.assertEqual(
            self.fixed("  leak:kelp_open # kept\n", *UNSAFE), "  # kept\n  leak:kelp_open\n"
        )

    def test_doubt_is_no_ground_for_a_change(self):
        self.library("lib/libdim.so", functions("dim_open", "dim_close"), "-s")
        text = "leak:Kite::\nleak:dim_refill\nleak:libother.so.1.2.3\n"
        self.assertEqual(self.fixed(text, *UNSAFE, "--complete"), text)

    def test_a_repair_that_would_be_too_broad_is_not_made(self):
        self.assertNotIn("leak:malloc\n", self.fixed("leak:malloc # all\n", *UNSAFE))

    def test_waived_and_vouched_for_rules_stay(self):
        text = "# suppaudit: ignore=gone for old releases\nleak:kelp_drain\nleak:kelp_flush\n"
        self.write("a.supp", text)
        self.library("old/libkelp.so", functions("kelp_flush"))
        self.run_tool("--libs", "old", "--output", "json:old.json", "a.supp")
        self.assertEqual(self.fixed(text, *UNSAFE, "--with", "old.json"), text)

    def test_git_applies_the_patch(self):
        text = (
            valgrind_rule("fun:malloc", "fun:kelp_close_handle")
            + valgrind_rule("fun:malloc", "fun:kelp_drain").strip()
        )
        expected = self.fixed(text, *UNSAFE)
        self.assertEqual(expected, valgrind_rule("fun:malloc", "fun:kelp_close_handle_v2"))
        self.write("my rules/a.supp", text)
        self.write(
            "patch", self.run_tool("--diff", *UNSAFE[1:], "my rules/a.supp", status=1).stdout
        )
        self.assertEqual(self.read("my rules/a.supp"), text)
        self.shell("git init -q; git apply patch")
        self.assertEqual(self.read("my rules/a.supp"), expected)

    def test_the_write_keeps_the_mode_and_follows_a_link(self):
        real = self.write("real/a.supp", "leak:kelp_open\nleak:kelp_open\n")
        real.chmod(0o640)
        os.symlink("real/a.supp", self.dir / "link.supp")
        self.run_tool("--fix", "link.supp", status=0)
        self.assertTrue((self.dir / "link.supp").is_symlink())
        self.assertEqual(
            (real.read_text(), real.stat().st_mode & 0o777), ("leak:kelp_open\n", 0o640)
        )
        self.assertEqual(os.listdir(real.parent), ["a.supp"])

    def test_a_hard_linked_snapshot_is_left_alone(self):
        self.write("a.supp", "leak:kelp_open\nleak:kelp_open\n")
        os.link(self.dir / "a.supp", self.dir / "b.supp")
        self.run_tool("--fix", "a.supp", status=0)
        self.assertEqual(self.read("a.supp"), "leak:kelp_open\n")
        self.assertEqual(self.read("b.supp"), "leak:kelp_open\nleak:kelp_open\n")
        self.assertEqual(list(self.dir.glob(".suppaudit*")), [])

    def test_another_repositorys_file_is_changed_only_if_it_is_named(self):
        once = "leak:kelp_open\n"
        self.shell("rm -rf .git")
        for arguments, changed in (
            (["app"], "app"),
            (["app", "app/dep"], "app app/dep"),
            (["app/sub/lsan.supp"], "app/sub"),
            (["."], "app app/dep other"),
        ):
            folders = "app", "app/dep", "app/sub", "other"
            for folder in folders:
                self.write(f"{folder}/lsan.supp", once * 2)
            self.shell(
                "for each in app app/dep other; do git init -q $each; done\n"
                "mkdir -p app/.git/modules\n"
                "git init -q --separate-git-dir app/.git/modules/sub app/sub"
            )
            said = self.run_tool("--fix", *arguments).stderr
            mended = [each for each in folders if self.read(f"{each}/lsan.supp") == once]
            self.assertEqual(mended, changed.split(), arguments)
            self.assertEqual("sub/lsan.supp: left as it is" in said, "app/sub" not in mended)

    def test_a_file_that_cannot_be_written_stops_all(self):
        text = "leak:kelp_open\nleak:kelp_open\n"
        self.write("a.supp", text)
        self.write("b.supp", text).chmod(0o444)
        self.assertIn(
            "b.supp: cannot be repaired",
            self.run_tool("--fix", "a.supp", "b.supp", status=2).stderr,
        )
        self.assertEqual(self.read("a.supp"), text)

    def test_a_file_that_changed_meanwhile_is_left(self):
        self.write("a.supp", "leak:kelp_open\nleak:kelp_open\n")
        ran = self.while_paused(lambda: self.write("a.supp", "leak:edited\n"), "--fix", "a.supp")
        self.assertEqual(ran.returncode, 2)
        self.assertIn("changed during the audit", ran.stderr)
        self.assertEqual(self.read("a.supp"), "leak:edited\n")
