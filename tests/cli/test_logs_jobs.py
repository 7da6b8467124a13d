"""Logs in the files that CI hands out, and what several of them say of one rule."""

import base64
import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
import zlib

from . import made_logs as made
from .made_logs import block, leak, lsan, memcheck, valgrind
from .support import Case, checks

OPEN = "malloc pool_open main"
RULES = block("malloc pool_open", name="pool") + block("malloc pool_close", name="spare")
SUPPRESSED = "ERROR SUMMARY: 0 errors from 0 contexts (suppressed: {0} from 1)\n"


def using(count=3, row="pool rules.supp:2"):
    """A run with -s that used a rule."""
    start = valgrind(made.BANNER, made.LEAKS_CHECKED, SUPPRESSED.format(count))
    return start + f"--7-- used_suppression: {count:6} {row} suppressed: 8 bytes in 1 blocks\n"


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class Packed(Case):
    def test_a_packed_log_says_what_the_plain_one_does(self):
        log = using().encode()
        for name, content, member in (
            ("a.gz", gzip.compress(log[:90]) + gzip.compress(log[90:]), ""),
            ("b.log", lzma.compress(log), ""),
            ("c.bz2", bz2.compress(log), ""),
            ("d.zip", zipped({"prüfung.txt": log, "app": b"\177ELF"}), "/prüfung.txt"),
            ("e.tgz", gzip.compress(tarred({"./x/r.log": log})), "/x/r.log"),
            ("f.zip", zipped({"l.tar": tarred({"r.gz": gzip.compress(log)})}), "/l.tar/r.gz"),
            ("g.txt", using().replace("\n", "\r\n").encode("utf-16"), ""),
            ("h.json", json.dumps({"name": "t", "stderr": using()}), ""),
            ("i.json", "\n".join(json.dumps({"log": x}) for x in using().splitlines(True)), ""),
        ):
            with self.subTest(name):
                self.write(name, content)
                used, _ = self.audit(RULES, "--log", name)
                self.assertEqual((used["uses"], used["used_in"]), (3, [name + member]))

    def test_github_s_steps_repeat_their_job(self):
        members = {"gcc/3_Test.txt": using(), "0_gcc.txt": using(), "clang/3_Test.txt": using()}
        self.write("logs.zip", zipped(members))
        for name, content in members.items():
            self.write(f"logs/{name}", content)
        self.write("logs.tgz", gzip.compress(tarred({n: c.encode() for n, c in members.items()})))
        for path in ("logs.zip", "logs.tgz", "logs"):
            used, _ = self.audit(RULES, "--log", path)
            self.assertEqual(used["used_in"], [f"{path}/0_gcc.txt", f"{path}/clang/3_Test.txt"])

    def test_what_inflates_too_far_or_is_damaged_is_refused(self):
        self.write("rules.supp", RULES)
        nested = b"log"
        for _ in range(5):
            nested = zipped({"z": nested})
        for content, cause in (
            (gzip.compress(b"x" * (8 << 20)) * 1000, "inflates to more than 500 times"),
            (zipped({"a": using()})[:60], "ZIP"),
            (nested, "nested more than 4 deep"),
        ):
            self.write("run.log", content)
            self.assertIn(cause, self.run_tool("--log", "run.log", "rules.supp", status=2).stderr)

    def test_what_ctest_leaves(self):
        log = valgrind(leak(OPEN))
        encoded = base64.b64encode(zlib.compress(log.encode())).decode()
        dashboard = "Testing/20260102-0304/DynamicAnalysis.xml"
        self.write("Testing/Temporary/MemoryChecker.1.log", log)
        self.write(
            dashboard,
            f'<Site BuildName="x">\n<Log compression="gzip" encoding="base64">{encoded}</Log>\n',
        )
        for path in ("Testing", dashboard):
            self.assertEqual(self.audit(RULES, "--log", path)[0]["reports"], 1)
        self.write("ci.log", "12:00:01 /b/Testing/Temporary/MemoryChecker.<#>.log\n")
        warning = self.run_tool("--log", "ci.log", "rules.supp").stderr
        self.assertIn("keeps the reports in /b/Testing/Temporary/MemoryChecker.<#>.log", warning)


class Jobs(Case):
    def test_rules_by_jobs(self):
        self.write("logs/<gcc>.log", using())
        self.write("logs/clang.log", memcheck())
        self.write("logs/leaks.log", lsan(OPEN))
        used, spare = self.audit(RULES, "--log", "logs")
        self.assertEqual((used["used_in"], used["logs_that_tell"]), (["logs/<gcc>.log"], 2))
        self.assertEqual((spare["used_in"], "unused" in checks(spare)), ([], True))
        text = self.run_tool("--log", "logs", "rules.supp").stdout
        self.assertRegex(text, r"3 +- +\? +rules.supp:1: pool \(used in 1 of 2 logs that could")
        page = self.run_tool("--log", "logs", "--format=html", "rules.supp").stdout
        self.assertIn("<th>logs/&lt;gcc&gt;.log</th>", page)
        self.assertIn("<td>3</td><td>-</td><td>?</td>", page)

        for rank in range(9):
            self.write(f"logs/rank{rank}.log", memcheck())
        text = self.run_tool("--log", "logs", "rules.supp").stdout
        self.assertIn("pool (used in 1 of 11 logs that could tell: logs/<gcc>.log)", text)

    def test_no_rule_is_unused_while_a_log_hides_its_uses(self):
        self.write("logs/whole.log", memcheck())
        for hiding in (
            valgrind(made.BANNER, "rerun with: -s\n", SUPPRESSED.format(1)),
            using(3).replace("     3 pool", "     2 pool"),
            valgrind(made.BANNER, made.LEAKS_CHECKED, "  suppressed: 8 bytes in 1 blocks\n"),
        ):
            self.write("logs/other.log", hiding)
            self.assertNotIn("unused", checks(self.audit(RULES, "--log", "logs")[1]))
            warnings = self.run_tool("--log", "logs", "rules.supp").stderr
            self.assertIn("logs/other.log: Valgrind used rules that are not listed", warnings)

    def test_a_name_and_a_path_may_both_hold_spaces(self):
        rules = block("a", name="pool") + block("b", name="pool tls")
        for row, uses in (
            ("pool /ci/nightly job/rules.supp:2", [3, 0]),
            ("pool tls nightly job/rules.supp:7", [0, 3]),
            ("pool nightly job/rules.supp:99", [3, 0]),
            ("pool other /usr/lib/rules.supp:2", [0, 0]),
            ("pool other default.supp:2", [0, 0]),
        ):
            with self.subTest(row):
                self.write("run.log", using(row=row))
                self.assertEqual([r["uses"] for r in self.audit(rules, "--log", "run.log")], uses)

    def test_a_log_of_another_build_gets_a_warning(self):
        self.program("app", "int main(void) {}", "-Wl,--build-id=0x" + "ab" * 20)
        self.write("rules.supp", "leak:main\n")
        for build_id, is_other in (("ab" * 20, False), ("12" * 20, True)):
            self.write("run.log", lsan(OPEN).replace("x120)", f"x120) (BuildId: {build_id})"))
            warnings = self.run_tool("--bin", "app", "--log", "run.log", "rules.supp").stderr
            self.assertEqual("run.log: the log is of another build of app" in warnings, is_other)
