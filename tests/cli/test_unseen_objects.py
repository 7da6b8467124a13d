"""What no DT_NEEDED entry names: glibc's own modules, and debug files kept elsewhere."""

import os
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .support import Case, functions, valgrind_rule


class LibcModules(Case):
    def test_a_module_is_in_scope_if_the_program_can_lead_to_it(self):
        for call, rule in (
            ("iconv_open", "leak:gconv_init\n"),
            ("iconv_open", valgrind_rule("fun:malloc", "obj:*/gconv/ISO8859-*")),
            ("setlocale", "leak:KOI8-R.so\n"),
            ("getpwnam", "leak:libnss_files.so\n"),
            ("backtrace", "leak:libgcc_s.so\n"),
        ):
            self.program("app", f"int {call}(); int main(void) {{ return {call}(); }}", "-w")
            self.expect(rule, "live", None, "--bin", "app")
        self.program("app", "int main(void) { return 0; }")
        self.assertNotEqual(self.audit_one("leak:gconv_init\n", "--bin", "app")["verdict"], "live")

    def test_the_name_services_are_those_of_the_sysroot(self):
        bare = "-nostdlib"
        self.library("root/lib/libc.so.6", "int getpwnam(void) { return 0; }", bare)
        user = "int getpwnam(void); int pool_open(void) { return getpwnam(); }"
        self.library("root/lib/libpool.so", user, bare + " root/lib/libc.so.6")
        for name in "corp", "idle":
            source = f"void g(void); void {name}_connect(void) {{ g(); }}"
            self.library(f"root/lib/libnss_{name}.so.2", source, bare)
        self.write("root/etc/nsswitch.conf", "passwd: files [NOTFOUND=return] corp # idle\n")
        rules = "leak:corp_connect\nleak:idle_connect\n"
        found = self.audit(rules, "--sysroot", "root", "--libs", "root/lib/libpool.so")
        self.assertEqual([rule["verdict"] for rule in found], ["live", "dormant"])


@unittest.skipIf("SUPPAUDIT_DEBUGINFOD_CLIENT" in os.environ, "a stand-in speaks no HTTP")
class Debuginfod(Case):
    def serve(self, status):
        """A server that gives every request this status; None gives no answer at all."""
        self.asked, done = [], threading.Event()
        asked = self.asked

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                if status is None:
                    done.wait()
                else:
                    self.send_error(status)

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        for cleanup in server.server_close, server.shutdown, done.set:
            self.addCleanup(cleanup)
        return f"http://127.0.0.1:{server.server_port}"

    def setUp(self):
        super().setUp()
        for name in "depot", "pool", "net":
            self.library(f"lib/lib{name}.so", functions(f"{name}_open"), "-s -Wl,--build-id")
        # The system's client, since the elfutils that the program was built with may have a stub.
        self.shell('mkdir client; ln -s "$(gcc -print-file-name=libdebuginfod.so.1)" client/')
        self.write("a.supp", "leak:depot_grow\n")

    def ask(self, *urls):
        env = {
            "LD_LIBRARY_PATH": str(self.dir / "client"),
            "DEBUGINFOD_URLS": " ".join(urls),
            "DEBUGINFOD_CACHE_PATH": str(self.dir / "cache"),
            "DEBUGINFOD_TIMEOUT": "1",
            "no_proxy": "127.0.0.1",
        }
        arguments = "--jobs", "1", "--libs", "lib", "--debuginfod", "a.supp"
        return self.run_tool(*arguments, env={**os.environ, **env})

    def test_a_server_that_fails_is_given_up_once(self):
        # The cache stays between the runs, and calls each refusal a miss.
        for status in 403, 503, None:
            ran = self.ask(self.serve(status))
            self.assertEqual(len(self.asked), 1)
            self.assertEqual(ran.stderr.count("DEBUGINFOD_URLS failed"), 1, ran.stderr)
            self.assertIn("1 unknown", ran.stdout)

    def test_not_found_is_an_answer(self):
        ran = self.ask(self.serve(404))
        self.assertGreaterEqual(len(self.asked), 3)
        self.assertNotIn("failed", ran.stderr)
        self.assertIn("1 dormant", ran.stdout)

    def test_a_server_that_answers_is_still_asked_beside_one_that_refuses(self):
        ran = self.ask(self.serve(503), self.serve(404))
        self.assertGreaterEqual(len(self.asked), 3)
        self.assertIn("1 unknown", ran.stdout)


class SplitDwarf(Case):
    def test_a_file_that_is_there_is_not_called_missing(self):
        def warning():
            self.write("a.supp", "leak:depot_grow\n")
            return self.run_tool("--libs", "lib", "a.supp").stderr

        self.library("lib/libdepot.so", functions("depot_open"), "-g -gsplit-dwarf")
        self.library("other/libpool.so", functions("pool_open"), "-g -gsplit-dwarf")
        (own,), (other,) = self.dir.glob("lib/*.dwo"), self.dir.glob("other/*.dwo")
        other.replace(own)
        self.assertIn(f"{own} is damaged, or from another build", warning())
        own.replace(self.dir / "lib/libdepot.so.dwp")
        self.assertRegex(warning(), r"libdepot\.so\.dwp is (a package|damaged)")
        (self.dir / "lib/libdepot.so.dwp").unlink()
        self.assertIn(".dwo is missing", warning())
