"""No file is lost to an output, and none is left behind."""

import json
import os
import resource
import subprocess
import unittest

from .support import SUPPAUDIT, Case, functions

STOP = """#include <signal.h>
#include <unistd.h>
int fsync(int fd) { return kill(getpid(), SIGTERM); }"""
TWICE = "leak:pool_open\nleak:pool_open\n"
is_sanitized = "SUPPAUDIT_SANITIZED" in os.environ


class Writing(Case):
    def test_a_report_leaves_a_snapshot_of_the_last_one_alone(self):
        self.write("a.supp", "leak:pool_open\n")
        os.link(self.write("report.json", "yesterday"), self.dir / "snapshot.json")
        self.run_tool("--output=json:report.json", "a.supp")
        self.assertEqual(self.read("snapshot.json"), "yesterday")
        self.assertIn("leak:pool_open", self.read("report.json"))

    def test_no_output_replaces_an_input(self):
        self.library("lib/libpool.so", functions("pool_open"))
        self.shell("objcopy --only-keep-debug lib/libpool.so pool.debug; ln -s run.log link")
        self.write("a.supp", "leak:pool_open\n")
        self.write("empty.supp", "")
        self.write("run.log", "all passed\n")
        for name in ("old", "other"):
            self.run_tool("--output", f"json:{name}.json", "a.supp")
        reads = "--libs lib --log run.log --since old.json --with other.json a.supp empty.supp"
        for option, path in (
            ("--output=html:", "lib/libpool.so"),
            ("--output=json:", "pool.debug"),
            ("--output=json:", "src/pool.c"),
            ("--output=json:", "link"),
            ("--output=json:", "other.json"),
            ("--output=html:", "old.json"),
            ("--write-baseline=", "empty.supp"),
            ("--write-rules=", "empty.supp"),
        ):
            with self.subTest(option + path):
                before = (self.dir / path).read_bytes()
                ran = self.run_tool(option + path, *reads.split(), status=2)
                self.assertIn(f"would overwrite {path}", ran.stderr)
                self.assertEqual((self.dir / path).read_bytes(), before)
        self.run_tool("--output=json:old.json", *reads.split(), status=0)

    def test_no_output_replaces_what_a_search_reads(self):
        files = {
            "run.sh": "LSAN_OPTIONS=include=options ./app\n",
            "options": "suppressions=a.supp\n",
            "a.supp": "leak:pool_open\n",
            "typo.supp": "leek:pool_open\n",
            "other.supp": "LEAK\nlibpool.so!pool_open\n",
            ".valgrindrc": "--leak-check=full\n",
        }
        for name, text in files.items():
            self.write(name, text)
        for name, text in files.items():
            with self.subTest(name):
                self.run_tool(f"--output=html:{name}", status=2)
                self.assertEqual(self.read(name), text)

    def test_an_open_descriptor_is_added_to(self):
        self.write("a.supp", "")
        self.shell(f"echo first >out; {SUPPAUDIT} --output=json:/dev/fd/3 a.supp 3>>out")
        self.assertTrue(self.read("out").startswith('first\n{"schema"'))

    def test_an_output_goes_through_a_link_and_keeps_its_mode(self):
        self.write("a.supp", "")
        os.symlink("made.json", self.dir / "link")
        for option in ("--output=json:link", "--write-baseline=link"):
            self.run_tool(option, "a.supp", status=0)
            (self.dir / "made.json").chmod(0o666)
            self.run_tool(option, "a.supp", status=0, umask=0o077)
            self.assertEqual((self.dir / "made.json").stat().st_mode & 0o777, 0o666)
            os.remove(self.dir / "made.json")

    @unittest.skipIf(is_sanitized, "a sanitizer's runtime must be loaded first")
    def test_a_signal_leaves_no_litter(self):
        env = {**os.environ, "LD_PRELOAD": str(self.library("stop.so", STOP))}
        # With libraries to read there are workers, which must not take the signal.
        workers = ("--libs", self.library("lib/libpool.so", functions("pool_open")), "--jobs=3")
        for option in ("--fix", "--output=json:rules/made", "--write-baseline=rules/made"):
            with self.subTest(option):
                self.shell("rm -rf rules")
                files = [self.write(f"rules/{name}.supp", TWICE) for name in "ab"]
                self.run_tool(option, *workers, *files, env=env, status=-15)
                self.assertLessEqual(
                    set(os.listdir(self.dir / "rules")), {"a.supp", "b.supp", "made"}
                )
                self.assertEqual(files[0].read_text(), files[1].read_text())

    def test_runs_that_share_a_baseline_lose_no_entries(self):
        names = [f"{name}.supp" for name in "abcd"]
        for name in names:
            self.write(name, "".join(f"leak:x{i}_open\n" * 2 for i in range(300)))
        command = [SUPPAUDIT, "-q", "--write-baseline", "baseline.json"]
        runs = [subprocess.Popen([*command, name], cwd=self.dir) for name in names]
        self.assertEqual([run.wait() for run in runs], [0] * len(names))
        accepted = json.loads(self.read("baseline.json"))["accepted"]
        self.assertEqual({entry["file"] for entry in accepted}, set(names))

    @unittest.skipIf(is_sanitized, "a sanitizer needs the address space")
    def test_out_of_memory(self):
        self.write("a.supp", "".join(f"leak:^pool_{i}_open$\n" for i in range(400_000)))
        for mebibytes in (80, 120, 170):
            size = mebibytes << 20
            ran = self.run_tool(
                "--output=json:made",
                "a.supp",
                status=2,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size)),
            )
            self.assertIn("suppaudit: out of memory", ran.stderr)
            self.assertEqual(os.listdir(self.dir), ["a.supp"])

    def test_ci_formats_give_paths_from_the_top_of_the_checkout(self):
        self.write("ci/rules/a.supp", "leak:realloc\n")
        self.shell("git init -q")
        for name in ("sarif", "gitlab"):
            top = self.run_tool("--format", name, "ci/rules/a.supp").stdout
            below = self.run_tool("--format", name, "rules/a.supp", cwd=self.dir / "ci").stdout
            self.assertIn('"ci/rules/a.supp"', top)
            self.assertEqual(below, top)

    def test_sarif_has_githubs_own_line_hashes(self):
        def hashes(text):
            self.write("a.supp", text)
            results = self.report("--format=sarif", "--tool=lsan", "a.supp")["runs"][0]["results"]
            return [each["partialFingerprints"]["primaryLocationLineHash"] for each in results]

        # The values are those that GitHub's upload action gives for these texts.
        self.assertEqual(hashes(" a\r\nb\n  \t\tc\n d")[0], "271789c17abda88f:1")
        self.assertEqual(hashes("Lorem ipsum dolor sit amet.\n" * 10)[0], "a7f2ff13bc495cf2:1")
        first, second = hashes("leak:pool_open\n" * 20)[:2]
        self.assertEqual(second, first.replace(":2", ":3"))
        self.assertNotEqual(second, first)
