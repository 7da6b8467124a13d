"""Follows the manual as a reader would: runs its commands, and holds them to the output shown.

A `console` block has commands after "$ ", each with all that it prints. There "..." stands for any
text within a line, and alone for any lines.
"""

import os
import re
from pathlib import Path

from .support import ROOT, SUPPAUDIT, Case

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
JOB_COMMAND = re.compile(r"(?:\brun: |script: |entry: |\* \* \* )(.*)")
PLACES = {"/opt/rocm/lib": "rocm", "/usr/local": "local", "/srv/project": "."}


def output_pattern(shown):
    return "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )


class Reader(Case):
    def page(self, name):
        """Its text, with the machine's folders moved into the test's own."""
        text = (ROOT / name).read_text()
        for path, ours in PLACES.items():
            text = text.replace(path, str(self.dir / ours))
        return text

    def sections(self, name):
        parts = re.split(r"^## (.*)\n", self.page(name), flags=re.M)
        return dict(zip(parts[1::2], parts[2::2]))

    def type_in(self, script):
        path = f"{Path(SUPPAUDIT).parent}:{os.environ['PATH']}"
        return self.shell(f"HOME=$PWD/local PATH='{path}' BUILD_NAME=gcc-release\n{script}")

    def check_output(self, text):
        """Runs only the `console` blocks, of which there must be one."""
        blocks = [block for language, block in BLOCK.findall(text) if language == "console"]
        self.assertTrue(blocks)
        for block in blocks:
            parts = re.split(r"^\$ (.*)\n", block, flags=re.M)
            self.assertEqual(parts[0], "", "output without a command")
            for command, shown in zip(parts[1::2], parts[2::2]):
                printed = self.type_in(f"{{ {command}; }} 2>&1 || [ $? = 1 ]")
                if not re.fullmatch(output_pattern(shown), printed):
                    self.fail(f"$ {command}\nThe manual shows:\n{shown}\nIt prints:\n{printed}")

    def follow(self, text):
        """Takes every block in turn. Returns what the `sh` blocks printed."""
        printed = ""
        for found in BLOCK.finditer(text):
            language, block = found.groups()
            if language == "console":
                self.check_output(found[0])
            elif language == "ini":
                self.write(".suppaudit.conf", block)
            elif language == "supp":
                self.write("ci/shown.supp", block)
                self.run_tool("--no-config", "--fail-on=warning", "ci/shown.supp", status=0)
                (self.dir / "ci/shown.supp").unlink()
            elif block.startswith("#!"):
                self.write("ci/audit-nightly", block)
            elif language == "sh":
                printed += self.type_in(block)
            else:
                commands = JOB_COMMAND.findall(block)
                self.assertTrue(commands, block)
                self.type_in("\n".join(commands))
        return printed
