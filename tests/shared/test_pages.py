"""The pages whose output comes from real projects."""

import os
import shutil
from pathlib import Path

from cli.pages import Reader

SHARED = Path(os.environ["SUPPAUDIT_SHARED"]).resolve()


class Pages(Reader):
    def installed(self, folder):
        return Path(self.shell(f"{SHARED}/{folder}/install").strip())

    def test_the_readme(self):
        (self.dir / "rocm").symlink_to(self.installed("trees") / "new/lib")
        shutil.copyfile(SHARED / "corpus/rocprofiler-systems-lsan.supp", self.dir / "lsan.supp")
        self.check_output(self.page("README.md"))

    def test_the_first_patch(self):
        vips = self.installed("projects") / "vips"
        shutil.copytree(vips / "src", self.dir, symlinks=True, dirs_exist_ok=True)
        self.follow(self.page("docs/first-patch.md").replace("$LIBS", str(vips / "bin")))
