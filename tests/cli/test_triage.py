"""Baselines, waivers and the configuration file."""

import shutil

from .support import ROOT, Case, checks, finding, functions


class Baseline(Case):
    def setUp(self):
        super().setUp()
        self.library("lib/libpool.so", functions("pool_open", "pool_close"))
        self.write("repo/ci/a.supp", "leak:realloc\nleak:pool_drain\n")
        self.libs = ("--libs", self.dir / "lib")
        self.run_tool(*self.libs, "--write-baseline", "base.json", cwd=self.dir / "repo", status=0)

    def test_survives_moves_and_upgrades_but_not_news(self):
        shutil.move(self.dir / "repo", self.dir / "moved")
        self.write("moved/ci/a.supp", "# moved\nleak:pool_drain\n\nleak:realloc\n")
        self.library("lib/libpool.so", functions("pool_open", "pool_close", "pool_more"), "-O2")
        options = (*self.libs, "--baseline", "../base.json", "--fail-on", "note")
        self.assertIn(
            "2 findings in the baseline",
            self.run_tool(*options, cwd=self.dir / "moved/ci", status=0).stdout,
        )
        self.write("moved/ci/a.supp", "leak:pool_drain\nleak:realloc\nleak:strdup\n")
        self.run_tool(*options, cwd=self.dir / "moved/ci", status=1)

    def test_an_idle_entry_is_reported_only_if_it_could_have_been_used(self):
        self.assertEqual(self.report("--baseline", "repo/base.json")["findings"], [])
        self.write("repo/ci/a.supp", "leak:realloc\n")
        (idle,) = self.report(*self.libs, "--baseline", "repo/base.json")["findings"]
        self.assertEqual((idle["check"], idle["line"]), ("unused-waiver", 2))

    def test_writing_for_one_file_keeps_the_entries_of_others(self):
        self.write("repo/b.supp", "leak:strdup\n")
        self.run_tool("--write-baseline", "repo/base.json", "repo/b.supp", status=0)
        self.run_tool(*self.libs, "--baseline", "repo/base.json", status=0)

    def test_only_a_baseline_is_replaced(self):
        self.write("notes.txt", "mine\n")
        for path, message in ("repo/ci/a.supp", "would overwrite"), ("notes.txt", "not replace"):
            self.assertIn(message, self.run_tool("--write-baseline", path, status=2).stderr)
        self.assertEqual(self.read("notes.txt"), "mine\n")
        self.assertEqual(self.read("repo/ci/a.supp"), "leak:realloc\nleak:pool_drain\n")


class StoredFormats(Case):
    """fixtures/stored holds the files that each release wrote. None of them may ever be changed."""

    def test_each_still_opens_whole(self):
        shutil.copytree(ROOT / "fixtures/stored", self.dir, dirs_exist_ok=True)
        self.library("lib/libpool.so", functions("pool_open", "pool_close"), "-g -nostdlib")
        report = self.report("--config", "config-1.conf", status=0)
        self.assertEqual(
            [
                (
                    rule["previous"],
                    [(each["check"], each["acceptance"]) for each in rule["findings"]],
                )
                for rule in report["rules"]
            ],
            [
                ("live", [("too-broad", "baseline")]),
                ("live", [("gone", "baseline"), ("regressed", "baseline")]),
                ("live", []),
            ],
        )

    def test_those_with_causes_questions_and_answers_open_whole(self):
        shutil.copytree(ROOT / "fixtures/stored", self.dir, dirs_exist_ok=True)
        self.library("lib/libpool.so", functions("pool_open", "pool_close"), "-g -nostdlib")
        report = self.report("--config", "config-0.2.0.conf", status=0)
        self.assertEqual(report["summary"]["baseline"], 1)
        self.assertEqual(
            [(rule["name"], rule["previous"], rule["action"]) for rule in report["rules"]],
            [
                ("leak:realloc", "live", "keep"),
                ("leak:pool_open", "live", "keep"),
                ("leak:libkite.so", "dormant", "keep"),
                ("leak:libreef.so", "dormant", "remove"),
                ("leak:libtide.so", "unknown", "keep"),  # retired, but the report's log used it
            ],
        )

    def test_damaged_or_newer_ones_are_refused(self):
        self.write("a.supp", "")
        for option, sample in (
            ("--since", "report-1.json"),
            ("--with", "report-1.json"),
            ("--baseline", "baseline-1.json"),
        ):
            text = (ROOT / "fixtures/stored" / sample).read_text()
            for content, cause in [
                (text[: len(text) // 2], "damaged"),
                ("", "damaged"),
                ("[]", 'no "schema"'),
                (text.replace('"schema": 1', '"schema": 2'), "upgrade suppaudit"),
                (text.replace('"id"', '"x"').replace('"rule"', '"x"'), "damaged"),
                (text.encode("utf-16"), "UTF-16"),
            ]:
                with self.subTest(option=option, cause=cause):
                    self.write("stored.json", content)
                    self.assertRegex(
                        self.run_tool(option, "stored.json", "a.supp", status=2).stderr,
                        f"stored.json: .*{cause}",
                    )


class Waivers(Case):
    def outcome(self, text):
        self.write("a.supp", text)
        report = self.report("a.supp")
        return (
            [each["acceptance"] for rule in report["rules"] for each in rule["findings"]],
            [(each["line"], each["message"]) for each in report["findings"]],
        )

    def test_for_one_rule_and_for_the_file(self):
        self.assertEqual(
            self.outcome(
                "# suppaudit: ignore=too-broad, gone meant\n# more\nleak:realloc\nleak:strdup\n"
            ),
            (["waived", "new"], []),
        )
        self.assertEqual(
            self.outcome(
                "leak:realloc\r\n#suppaudit: ignore-file=too-broad"
                " until=2999-01-01\r\nleak:strdup\r\n"
            ),
            (["waived", "waived"], []),
        )

    def test_those_that_do_nothing_are_reported(self):
        for waiver, message in [
            ("ignore=too-broad until=2001-02-03 soon", "the waiver expired on 2001-02-03"),
            (
                "ignore=too-broad until=Friday",
                "the waiver does nothing: 'Friday' is no date such as 2030-12-31",
            ),
            ("ignore=too-broad until 2001-02-03", "the waiver expired on 2001-02-03"),
            ("ignore=redundant", "the waiver for redundant covers nothing"),
            ("ignore=to-broad", "the waiver names 'to-broad', which is not a check"),
            (
                "skip this",
                "the waiver does nothing: write '# suppaudit: ignore=CHECK[,CHECK] reason'",
            ),
        ]:
            with self.subTest(waiver):
                self.assertEqual(
                    self.outcome(f"\n# suppaudit: {waiver}\nleak:realloc\n"),
                    (["new"], [(2, message)]),
                )


class Configuration(Case):
    def test_is_found_upwards_and_the_command_line_wins(self):
        self.library("lib/libpool.so", functions("pool_open", "pool_get", "pool_each"))
        self.write("ci/a.supp", "leak:pool_get\nleak:pool_each\nleak:pool_drain\n")
        self.write("ci/third_party/b.supp", "nonsense:x\nleak:x\n")
        self.write(
            ".suppaudit.conf",
            (
                "\ufeff# nightly\r\nlibs = lib\r\nexclude = third_party\r\nallocators = pool_get,"
                " x\r\ndispatcher = 'pool_each' # runs callbacks\r\nfail_on ="
                " never\r\n[levels]\r\ngone =\u00a0'note'\r\n"
            ),
        )
        rules = self.report(cwd=self.dir / "ci", status=0)["rules"]
        self.assertEqual(
            [(checks(rule), rule["findings"][0]["level"]) for rule in rules],
            [(["too-broad"], "error"), (["too-broad"], "warning"), (["gone"], "note")],
        )
        rules = self.report("--fail-on", "error", "--level", "gone=warning", status=1)["rules"]
        self.assertEqual(finding(rules[2], "gone")["level"], "warning")
        self.assertEqual(self.report("--no-config")["scope"]["objects"], 0)

    def test_errors_name_the_line(self):
        for line, cause in [
            ("lib = x", "unknown key 'lib'"),
            ("jobs = many", "jobs: 'many' is not a number"),
            ("fix = true", "'fix' is for the command line only"),
            ("complete = maybe", "complete: 'maybe' is neither"),
            ("level = gone=fatal", "level: 'fatal' is not one of"),
            ("[other]", "unknown section"),
            ("libs", "expected 'libs = PATH'"),
        ]:
            with self.subTest(line):
                self.write(".suppaudit.conf", f"[suppaudit]\n\n{line}\n")
                self.assertIn(f".suppaudit.conf:3: {cause}", self.run_tool(status=2).stderr)
