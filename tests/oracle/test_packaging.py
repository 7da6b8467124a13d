"""The release archive builds, installs and packs, and the result needs nothing from it."""

import shutil

from cli.support import ROOT, Case

INSTALLED = [
    "bin/suppaudit",
    "share/bash-completion/completions/suppaudit",
    "share/doc/suppaudit/recipes.md",
    "share/man/man1/suppaudit.1",
    "share/man/man7/suppaudit-checks.7",
]


class Packaging(Case):
    def make(self, *words):
        self.shell(f"env -u MAKEFLAGS -u MAKELEVEL make -s -j2 {' '.join(words)}")

    def test_from_the_archive_to_an_audit(self):
        self.make(f"-C {ROOT} dist BUILD={self.dir}")
        self.shell("mkdir source; tar -xf suppaudit-*.tar.gz -C source --strip-components=1")
        places = [
            f"-C source CFLAGS=-O0 prefix=/opt/tools 'DESTDIR={self.dir}/{stage}'"
            for stage in ("a stage", "undone")
        ]
        self.make(places[0], "install")
        self.make(places[1], "install")
        self.make(places[1], "uninstall")
        self.assertEqual(self.shell("find undone -type f"), "")
        self.make("-C source deb")
        depends = self.shell(
            "dpkg-deb -x source/build/suppaudit_*.deb unpacked; dpkg-deb -f source/build/*.deb"
            " Depends"
        )
        for library in ("libcapstone", "libdw1", "libelf1", "libglib2.0", "libjansson4", ", git"):
            self.assertIn(library, depends)
        shutil.rmtree(self.dir / "source")

        self.write("a.supp", "leak:^qsort$\n")
        for prefix in ("a stage/opt/tools", "unpacked/usr"):
            for path in INSTALLED:
                self.assertTrue(list((self.dir / prefix).glob(f"{path}*")), path)
            self.assertIn("1 rule: 1 live", self.shell(f"'{prefix}/bin/suppaudit' --bin /bin/sh"))
