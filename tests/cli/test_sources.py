"""The project's sources as a witness. tests/unit/test_sources.c has the languages."""

import os

from cli.support import Case, checks, finding, functions

FAMILY = functions(*(f"kelp_frond_op{n}" for n in range(30)))
UNBUILT = "#ifdef WITH_TLS\nvoid kelp_frond_secure(void) {}\n#endif\n"


class Sources(Case):
    def setUp(self):
        super().setUp()
        self.library("lib/libkelp.so", UNBUILT + FAMILY)
        self.shell("git init -q")

    def judge(self, names, *arguments):
        rules = "".join(f"leak:{name}\n" for name in names.split())
        return self.audit(rules, "--libs", "lib", *arguments)

    def actions(self, names, *arguments):
        return [rule["action"] for rule in self.judge(names, *arguments)]

    def test_the_checkout_speaks_unless_it_is_told_not_to(self):
        kept, gone = self.judge("kelp_frond_secure kelp_frond_wither")
        self.assertIn("src/kelp.c:2, under #ifdef WITH_TLS", finding(kept, "in-source")["message"])
        self.assertEqual((kept["action"], gone["action"]), ("keep", "remove"))
        self.assertEqual(checks(self.judge("kelp_frond_secure", "--no-source")[0]), ["gone"])

    def test_a_star_may_stand_for_several_scopes(self):
        self.write(
            "src/tide.cc",
            "namespace tide { void ebb() {} void flow() {} void wave() {}\n"
            "namespace a::b { void nest() {} } }",
        )
        for rule in self.judge("tide::*::nest() tide::*nest"):
            self.assertIn("in-source", checks(rule))

    def test_each_namespace_answers_for_its_own_class_of_a_common_name(self):
        pool = "namespace tide::{} {{ struct Pool {{ void run() {{}} }}; }}\n"
        self.write("src/one.cc", "".join(map(pool.format, ("ebb", "flow", "wave"))))
        self.write("src/two.cc", pool.format("surf"))
        places = {"ebb": "one.cc:1", "flow": "one.cc:2", "wave": "one.cc:3", "surf": "two.cc:1"}
        scopes = [*places, *(f"old{n}" for n in range(20))]
        rules = self.judge(" ".join(f"{scope}::Pool::run" for scope in scopes))
        for rule, place in zip(rules, places.values()):
            self.assertIn(place, finding(rule, "in-source")["message"])
        self.assertNotIn("in-source", checks(rules[-1]))

    def test_a_submodule_has_the_sources_of_its_superproject(self):
        self.shell("mkdir .git/modules && git init -q --separate-git-dir .git/modules/sub sub")
        self.shell("git init -q own")
        for folder, check in ("sub", "in-source"), ("own", "gone"):
            self.write(f"{folder}/lsan.supp", "leak:kelp_frond_secure\n")
            (rule,) = self.report("--libs", "../lib", cwd=self.dir / folder)["rules"]
            self.assertEqual(checks(rule), [check])

    def test_a_submodule_that_is_not_checked_out_may_have_any_name(self):
        self.write(".gitmodules", '[submodule "root"]\n\tpath = root\n')
        (self.dir / "root").mkdir()
        self.assertEqual(self.actions("kelp_root_wither kelp_frond_wither"), ["review", "review"])

    def test_a_name_that_a_macro_could_make_is_not_taken_for_its_sibling(self):
        self.library("lib/libkelp.so", FAMILY + "void kelp_frond_get_size_v2(void) {}")
        self.assertEqual(self.actions("^kelp_frond_get_size$"), ["repair"])
        self.write("src/extra.c", "#define GET(t) void t##_get_size(void) {}\nGET(kelp_frond)\n")
        self.assertEqual(self.actions("^kelp_frond_get_size$"), ["review"])

    def test_a_level_holds_when_the_sources_make_a_finding_graver(self):
        self.shell("strip lib/libkelp.so")
        for levels, level in (["hidden=note"], "note"), (
            ["likely-gone=error", "hidden=note"],
            "error",
        ):
            (rule,) = self.judge("kelp_frond_wither", *(f"--level={each}" for each in levels))
            self.assertEqual(finding(rule, "likely-gone")["level"], level)

    def test_a_source_that_is_not_there_is_an_error(self):
        self.write("rules.supp", "leak:kelp_frond_wither\n")
        ran = self.run_tool("--libs", "lib", "--source", "nowhere", "rules.supp", status=2)
        self.assertIn("nowhere: No such file", ran.stderr)

    def test_odd_files_end_quickly_and_change_nothing(self):
        os.mkfifo(self.dir / "src/pipe.c")
        for name, target in ("up", ".."), ("root", "/"), ("self.c", "self.c"), (".#a.c", "me@host"):
            os.symlink(target, self.dir / "src" / name)
        self.write("src/noise.c", bytes(range(256)) * 999)
        self.write("src/braces.cc", "namespace kelp_frond {" * 20000 + "kelp_frond_a(" * 20000)
        self.write("src/word.c", "kelp_frond_" * 99999)
        self.write("src/wide.c", "void kelp_frond_widen(void) {}".encode("utf-16"))
        self.write("src/nul.c", b"\0\xff void kelp_frond_null(void) {}")
        self.assertEqual(
            self.actions("kelp_frond_widen kelp_frond_null kelp_frond_evaporate"),
            ["keep", "keep", "remove"],
        )

    def test_a_link_leads_to_more_sources(self):
        self.write("elsewhere/more.c", "void kelp_frond_linked(void) {}")
        os.symlink("../elsewhere", self.dir / "src/vendor")
        self.assertEqual(self.actions("kelp_frond_linked", "--source", "src"), ["keep"])

    def test_what_cannot_be_read_is_named_and_condemns_nothing(self):
        self.write("rules.supp", "leak:kelp_frond_wither\n")
        odd = self.dir / "src/odd.c"
        for make in lambda: odd.symlink_to("missing.c"), lambda: os.truncate(
            self.write(odd, ""), 1 << 33
        ):
            make()
            self.assertIn("src/odd.c: ", self.run_tool("--libs", "lib", "rules.supp").stderr)
            self.assertEqual(
                self.actions("kelp_frond_wither kelp_frond_secure"), ["review", "keep"]
            )
            odd.unlink()

    def test_a_rule_file_is_no_witness_whatever_it_is_called(self):
        self.write("rules.inc", "leak:kelp_frond_wither\n")
        self.assertEqual(self.report("--libs", "lib", "rules.inc")["rules"][0]["action"], "remove")

    def test_reports_and_logs_in_the_checkout_are_no_witness(self):
        self.write("rules.supp", "leak:kelp_frond_wither\nleak:kelp_frond_secure\n")
        audit = "--libs", "lib", "rules.supp"
        before = self.report(*audit)["rules"]
        for output in "junit:junit.xml", "json:report.json", "html:report.html", "text:audit.log":
            self.run_tool("--output", output, *audit)
        self.write("fix.patch", self.run_tool("--diff", "--unsafe-fixes", *audit).stdout)
        self.write("run.xml", "testing program kelp\n<frame><fn>kelp_frond_wither</fn></frame>")
        os.symlink("cleaned/run.xml", self.dir / "latest.xml")
        self.assertEqual(self.report(*audit)["rules"], before)
        self.assertEqual([rule["action"] for rule in before], ["remove", "keep"])

    def test_a_schema_makes_a_class_though_the_sources_have_its_namesake(self):
        self.write("src/pool.h", "namespace tide { class Pool { void a() {} void b() {} }; }")
        self.write("src/pool.proto", "package tide.v1;\nmessage Pool {}")
        made, gone = self.judge("tide::v1::Pool::ByteSize tide::Lake::ByteSize")
        self.assertIn("src/pool.proto:2", " ".join(made["findings"][0]["notes"]))
        self.assertNotIn("pool.proto", " ".join(gone["findings"][0]["notes"]))

    def test_no_answer_depends_on_threads_or_on_the_order_of_rules(self):
        for n in range(1100):
            self.write(f"src/{n}.c", f"void kelp_stipe_{n % 40}x(void) {{ kelp_sway_{n % 7}(); }}")
        names = [f"kelp_stipe_{n}{end}" for n in range(0, 40, 3) for end in "xy"] + ["kelp_sway_3"]

        def answers(order, jobs):
            rules = self.judge(" ".join(order), "--jobs", jobs)
            return {r["name"]: [(f["message"], f["notes"]) for f in r["findings"]] for r in rules}

        self.assertEqual(answers(names, 1), answers(reversed(names), 4))
