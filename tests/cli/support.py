"""What the command-line tests share: a scratch folder, compilers, and the program."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUPPAUDIT = os.environ.get("SUPPAUDIT", str(ROOT / "build" / "suppaudit"))


def functions(*names, linkage=""):
    """C source in which each function allocates, and none is like another."""
    return (
        "#include <stdlib.h>\nextern void *volatile sink;\n"
        + "".join(
            f"{linkage} __attribute__((used)) void {name}(void) {{ sink = malloc({size}); sink = 0;"
            " }\n"
            for size, name in enumerate(names, 1)
        )
        + "__attribute__((weak)) void *volatile sink;\n"
    )


def family(prefix):
    """Enough names that sources which define them are taken for the owner of the prefix."""
    return [f"{prefix}_op{number}" for number in range(12)]


def valgrind_rule(*lines, kind="Memcheck:Leak", name="rule"):
    return "{\n" + "".join(f"   {line}\n" for line in (name, kind, *lines)) + "}\n"


def checks(rule):
    return [finding["check"] for finding in rule["findings"]]


def finding(rule, check):
    found = [each for each in rule["findings"] if each["check"] == check]
    if not found:
        raise AssertionError(f"no {check} finding in {json.dumps(rule, indent=1)}")
    return found[0]


class Case(unittest.TestCase):
    """Each test runs in a folder of its own, `self.dir`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="sa")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name).resolve()

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def shell(self, script):
        ran = subprocess.run(["sh", "-ec", script], cwd=self.dir, capture_output=True, text=True)
        self.assertEqual(ran.returncode, 0, f"{script}\n{ran.stderr}")
        return ran.stdout

    def library(self, path, source, flags="-g -O0", compiler="gcc", source_name=None):
        """Build a shared library, whose file name is its soname."""
        name = Path(path).name
        ending = ".cc" if "++" in compiler else ".c"
        source_path = f"src/{source_name or name.split('.')[0].removeprefix('lib') + ending}"
        self.write(source_path, source)
        (self.dir / path).parent.mkdir(parents=True, exist_ok=True)
        self.shell(f"{compiler} -fPIC -shared -Wl,-soname,{name} {source_path} -o '{path}' {flags}")
        return self.dir / path

    def program(self, path, source, flags="-g -O0", compiler="gcc"):
        source_path = f"src/{Path(path).name}{'.cc' if '++' in compiler else '.c'}"
        self.write(source_path, source)
        (self.dir / path).parent.mkdir(parents=True, exist_ok=True)
        self.shell(f"{compiler} {source_path} -o '{path}' {flags}")
        return self.dir / path

    def run_tool(self, *arguments, status=(0, 1), **options):
        """Run suppaudit, and check its exit status: one, or any of a tuple."""
        options.setdefault("cwd", self.dir)
        ran = subprocess.run(
            [SUPPAUDIT, *map(str, arguments)],
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        self.assertIn(
            ran.returncode,
            status if isinstance(status, tuple) else (status,),
            ran.stdout + ran.stderr,
        )
        return ran

    def report(self, *arguments, **options):
        return json.loads(self.run_tool("--format", "json", *arguments, **options).stdout)

    def audit(self, rules, *arguments):
        """The JSON entries for the text of a rule file."""
        self.write("rules.supp", rules)
        return self.report(*arguments, "rules.supp")["rules"]

    def audit_one(self, rule, *arguments):
        (entry,) = self.audit(rule, *arguments)
        return entry

    def expect(self, rule, verdict, check=None, *arguments):
        """Hold one rule to a verdict, and return its finding of `check`."""
        entry = self.audit_one(rule, *arguments)
        self.assertEqual(entry["verdict"], verdict, json.dumps(entry, indent=1))
        return finding(entry, check) if check else entry

    def read(self, name):
        return (self.dir / name).read_bytes().decode()

    def while_paused(self, action, *arguments):
        """Run `action` when the program has read its files and waits on a last one."""
        os.mkfifo(self.dir / "last.supp")
        pipe = os.open(self.dir / "last.supp", os.O_RDWR)
        with subprocess.Popen(
            [SUPPAUDIT, *arguments, "last.supp"],
            cwd=self.dir,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            os.write(pipe, b"#" * (1 << 17))  # more than a pipe holds, so this waits for the reader
            action()
            os.close(pipe)
            return subprocess.CompletedProcess(arguments, process.wait(), *process.communicate())
