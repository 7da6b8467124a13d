"""The HTML report in a real browser."""

import os
import re
import subprocess

from cli.support import Case, functions

DRIVER = """<script>
const seen = [];
const steps = [['verdict', 'stale'], ['verdict', ''], ['check', 'too-broad'], ['text', 'STRDUP']];
for (const [name, value] of steps) {
  form.elements[name].value = value;
  form.dispatchEvent(new Event('change'));
  seen.push(rules.filter(rule => rule.offsetHeight > 0).map(rule => rule.id).join(' '));
}
const fits = document.documentElement.scrollWidth <= innerWidth;
document.title = `${seen.join('|')}|${window.injected}|${fits}`;
</script>"""


class Page(Case):
    def browse(self, text):
        self.write("page.html", text)
        return subprocess.run(
            [
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                f"--user-data-dir={self.dir}/profile",
                *(["--no-sandbox"] if os.getuid() == 0 else []),
                "--dump-dom",
                f"file://{self.dir}/page.html",
            ],
            capture_output=True,
            text=True,
            timeout=120,
            check=True,
        ).stdout

    def test_filters_work_and_users_text_does_not_run(self):
        self.library("lib/libpool.so", functions("pool_open", "pool_close"))
        self.write(
            "a.supp",
            (
                "leak:pool_open\nleak:pool_drain\nleak:realloc\nleak:strdup\n"
                f"leak:</pre><script>window.injected=1</script>{'x' * 300}\n"
            ),
        )
        page = self.run_tool("--libs", "lib", "--format", "html", "a.supp").stdout
        self.assertEqual(
            re.search("<title>(.*)</title>", self.browse(page + DRIVER))[1],
            "r1|r0 r1 r2 r3 r4|r2 r3|r3|undefined|true",
        )
        # Without the script every rule shows, and the form that needs it does not.
        bare = self.browse(page[: page.rindex("<script>")])
        self.assertEqual(re.findall(r'<(\w+)[^>]* hidden=""', bare), ["form"])
        self.assertEqual(bare.count('<details class="rule"'), 5)
