"""What real installs hold: every kind of debug information, and other machines' objects."""

import os

from .support import Case, checks, valgrind_rule

SOURCE = """
void *volatile sink;
void *malloc(__SIZE_TYPE__);
static inline __attribute__((always_inline)) void depot_inlined_take(void) { sink = malloc(3); }
static __attribute__((noinline, used))
void depot_private_fill(void) { depot_inlined_take(); sink = 0; }
void depot_open(void) { depot_private_fill(); sink = 0; }
void depot_close(void) { sink = 0; }
"""
RULES = """leak:^depot_open$
leak:^depot_private_fill
leak:^depot_inlined_take$
leak:src/depot.c
leak:^depot_shut$
"""
WHOLE = ["live"] * 4 + ["stale"]
STRIPPED = ["live"] + ["dormant"] * 4


class Objects(Case):
    def build(self, flags="-g -O1", compiler="gcc", path="lib/libdepot.so"):
        self.library(path, SOURCE, flags, compiler)

    def verdicts(self, *arguments):
        return [rule["verdict"] for rule in self.audit(RULES, "--libs", "lib", *arguments)]

    def test_compilers_and_their_dwarf(self):
        for compiler, flags in [
            ("gcc", "-gdwarf-4"),
            ("gcc", "-gdwarf-5"),
            ("gcc", "-g1"),
            ("gcc", "-g -gz"),
            ("gcc", "-g -gz=zlib-gnu"),
            ("gcc", "-g -flto"),
            ("gcc", "-g -gsplit-dwarf"),
            ("gcc", "-g -m32 -nostdlib"),
            ("clang", "-gdwarf-4"),
            ("clang", "-gdwarf-5"),
            ("clang", "-gline-tables-only"),
            ("clang", "-g -gsplit-dwarf"),
            ("aarch64-linux-gnu-gcc", "-g -nostdlib"),
            ("clang", "-g --target=powerpc64-linux-gnu -nostdlib -fuse-ld=lld"),
        ]:
            with self.subTest(f"{compiler} {flags}"):
                self.build(f"-O1 {flags}", compiler)
                self.assertEqual(self.verdicts(), WHOLE)

    def test_zstd(self):
        self.build()
        self.shell("objcopy --compress-debug-sections=zstd lib/libdepot.so")
        self.assertEqual(self.verdicts(), WHOLE)

    def test_a_missing_dwo_file_affects_only_what_it_could_hold(self):
        self.build("-g -O1 -gsplit-dwarf")
        self.shell("find . -name '*.dwo' -delete")
        self.assertEqual(self.verdicts(), ["live", "live", "unknown", "live", "unknown"])
        self.expect("leak:libother.so", "dormant", "absent", "--libs", "lib")
        self.expect(valgrind_rule("...", "fun:other_open"), "dormant", "absent", "--libs", "lib")

    def test_dwz(self):
        self.build()
        self.shell(
            f"cp lib/libdepot.so twin.so; dwz -m {self.dir}/common.debug lib/libdepot.so twin.so"
        )
        self.assertEqual(self.verdicts(), WHOLE)
        os.remove(self.dir / "common.debug")
        self.assertEqual(self.verdicts()[2::2], ["unknown", "unknown"])

    def split_by_build_id(self, library, debug_dir):
        self.shell(
            f"id=$(eu-readelf -n {library} | sed -n 's/.*Build ID: //p');"
            f" dir={debug_dir}/.build-id/${{id%${{id#??}}}};mkdir -p $dir; objcopy"
            f" --only-keep-debug {library} $dir/${{id#??}}.debug; strip {library}"
        )

    def test_debug_dir(self):
        self.build("-g -O1 -Wl,--build-id")
        self.split_by_build_id("lib/libdepot.so", "debug")
        self.assertEqual(self.verdicts(), STRIPPED)
        self.assertEqual(self.verdicts("--debug-dir", "debug"), WHOLE)

    def test_a_debug_link_to_another_build_is_not_taken(self):
        self.build()
        self.shell("cd lib; eu-strip -f depot.debug libdepot.so")
        self.assertEqual(self.verdicts(), WHOLE)
        self.build("-g -O2", path="other/libdepot.so")
        self.shell("eu-strip -f lib/depot.debug other/libdepot.so")
        self.assertEqual(self.verdicts(), STRIPPED)

    def test_mini_debug_info_is_seen_by_the_sanitizers_alone(self):
        self.build()
        self.shell(
            "objcopy --only-keep-debug lib/libdepot.so mini; objcopy -g mini; xz mini; strip"
            " lib/libdepot.so;objcopy --add-section .gnu_debugdata=mini.xz lib/libdepot.so"
        )
        self.assertEqual(self.verdicts()[:2], ["live", "live"])
        self.expect(
            valgrind_rule("...", "fun:depot_private_fill"), "dormant", "hidden", "--libs", "lib"
        )

    def test_no_section_headers(self):
        self.build()
        self.shell("llvm-objcopy --strip-sections lib/libdepot.so")
        self.assertEqual(self.verdicts(), STRIPPED)

    def test_a_sysroot_keeps_its_absolute_links_inside(self):
        self.build("-g -O1 -Wl,--build-id -nostdlib", path="image/opt/real/libdepot.so.1.2")
        self.split_by_build_id("image/opt/real/libdepot.so.1.2", "image/usr/lib/debug")
        self.shell("mkdir image/lib; ln -s /opt/real/libdepot.so.1.2 image/lib/libdepot.so.1")
        self.assertEqual(self.verdicts("--sysroot", "image"), WHOLE)
        self.expect(
            valgrind_rule("...", "obj:/opt/real/libdepot.so.*"),
            "live",
            None,
            "--sysroot",
            "image",
            "--libs",
            "/lib",
        )

    def test_programs_are_found_among_many_other_files_and_links(self):
        self.program("tool", "int main(void) { return 0; }")
        self.shell(
            "mkdir -p top/deep/er away; for n in $(seq 70); do echo text > top/deep/${n}a;"
            " ln -s ${n}a top/deep/${n}b; cp tool top/deep/${n}c; cp tool away/$n;"
            " ln -s ../../../away/$n top/deep/er/$n; done"
        )
        rules = "".join(
            valgrind_rule("...", f"obj:*/{name}")
            for index in range(1, 71)
            for name in (f"deep/{index}c", f"away/{index}", f"deep/{index}a", f"deep/{index}b")
        )
        for jobs in ("1", "4"):
            entries = self.audit(rules, "--libs", "top", "--jobs", jobs)
            self.assertEqual(
                [entry["verdict"] == "live" for entry in entries], [True, True, False, False] * 70
            )

    def test_what_is_no_module_is_passed_over(self):
        self.build("-g -O1 -nostdlib")
        self.write("lib/libscript.so", "GROUP ( libdepot.so )\n")
        self.shell("cd lib; gcc -c ../src/depot.c; ar rc libdepot.a depot.o")
        gpu = bytearray((self.dir / "lib/libdepot.so").read_bytes())
        gpu[18:20] = (224).to_bytes(2, "little")
        self.write("lib/kernels.hsaco", bytes(gpu))
        self.write("lib/libcut-kernels.so", bytes(gpu[:900]))
        self.write("lib/cut.ko", (self.dir / "lib/depot.o").read_bytes()[:900])
        for name, magic in (
            ("macos", b"\xcf\xfa\xed\xfe"),
            ("universal", b"\xca\xfe\xba\xbe"),
            ("windows", b"MZ"),
            ("wasm", b"\0asm"),
            ("._libdepot", b"\0\5\26\7"),
        ):
            self.write(f"lib/{name}.so", magic + bytes(400))
        self.write("a.supp", "")
        scope = self.report("--libs", "lib", "a.supp")["scope"]
        self.assertEqual((scope["objects"], scope["unreadable"]), (1, []))

    def test_calls_on_other_machines(self):
        backwards = valgrind_rule("fun:depot_open", "fun:depot_private_fill", kind="Memcheck:Cond")
        forwards = valgrind_rule("fun:depot_private_fill", "fun:depot_open", kind="Memcheck:Cond")
        self.library(
            "lib/libheap.so",
            "void *malloc(unsigned long n) { return 0; }",
            "-O2 -nostdlib",
            "aarch64-linux-gnu-gcc",
        )
        self.build("-g -O1 -nostdlib", "aarch64-linux-gnu-gcc")
        self.assertEqual(
            [checks(rule) for rule in self.audit(forwards + backwards, "--libs", "lib")],
            [[], ["impossible-stack"]],
        )
        self.build("-g -O1 -m32 -nostdlib")
        self.expect(backwards, "live", None, "--libs", "lib")

    def test_debuginfod_is_asked_only_when_told(self):
        self.build("-g -O1 -Wl,--build-id")
        build_id = self.shell("eu-readelf -n lib/libdepot.so").split("Build ID: ")[1].split()[0]
        self.shell(
            f"mkdir -p served/buildid/{build_id}; objcopy --only-keep-debug lib/libdepot.so"
            f" served/buildid/{build_id}/debuginfo; strip lib/libdepot.so"
        )
        # The system's client, since the elfutils that the program was built with may have a stub.
        # An old glibc cannot load it, and tests/portable/run names another.
        client = "${SUPPAUDIT_DEBUGINFOD_CLIENT:-$(gcc -print-file-name=libdebuginfod.so.1)}"
        self.shell(f'mkdir client; ln -s "{client}" client/')
        env = {
            **os.environ,
            "LD_LIBRARY_PATH": str(self.dir / "client"),
            "DEBUGINFOD_URLS": (self.dir / "served").as_uri(),
            "DEBUGINFOD_CACHE_PATH": str(self.dir / "cache"),
        }
        self.write("a.supp", RULES)
        # The runtimes fetch debug files unasked, so what is hidden here may have a name there.
        unfetched = ["live"] + ["unknown"] * 4
        for options, verdicts in (([], unfetched), (["--debuginfod"], WHOLE)):
            self.assertFalse((self.dir / "cache").exists())
            rules = self.report("--libs", "lib", *options, "a.supp", env=env)["rules"]
            self.assertEqual([rule["verdict"] for rule in rules], verdicts)

    def test_a_debuginfod_client_that_is_a_stub_is_named(self):
        self.build("-O1")
        self.library(
            "client/libdebuginfod.so.1",
            "void *debuginfod_begin(void) { return 0; } void debuginfod_end(void *client) {}",
        )
        env = {
            **os.environ,
            "LD_LIBRARY_PATH": str(self.dir / "client"),
            "DEBUGINFOD_URLS": (self.dir / "served").as_uri(),
        }
        self.write("a.supp", RULES)
        ran = self.run_tool("--libs", "lib", "--debuginfod", "a.supp", env=env, status=2)
        self.assertIn("stub, which cannot fetch", ran.stderr)
