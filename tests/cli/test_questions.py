"""What is left to review is asked once for each subject, and one line answers it."""

import json

from .support import Case, checks, finding, functions, valgrind_rule

LIBS = ("--libs", "lib")
POOL = functions(*(f"pool_op{i}" for i in range(12)))


def objects(*patterns):
    return "".join(valgrind_rule(f"obj:{each}", "fun:pool_op1", name=each) for each in patterns)


class Questions(Case):
    def setUp(self):
        super().setUp()
        self.library("lib/libpool.so", POOL, "-O0")

    def asked(self, rules, *arguments):
        """The subject of each rule's question."""
        return [rule["question"] for rule in self.audit(rules, *LIBS, *arguments)]

    def actions(self, rules, *arguments):
        return [rule["action"] for rule in self.audit(rules, *LIBS, *arguments)]

    def idle(self, rules, *arguments):
        self.write("rules.supp", rules)
        found = self.report(*arguments, "rules.supp")["findings"]
        return [(each["file"], each["line"]) for each in found if each["check"] == "unused-waiver"]

    def test_why_offers_the_answer_that_the_report_does(self):
        self.assertEqual(self.asked("leak:tern_dive\n"), ["tern_dive"])
        why = self.run_tool(*LIBS, "--why", "rules.supp:1").stdout
        self.assertIn("retired = tern_dive\n", why)

    def test_the_summary_names_a_needed_library_that_was_not_found(self):
        self.library("far/libfar.so", functions("far_call"))
        self.library("lib/libnear.so", functions("near_call"), "-Wl,--no-as-needed -Lfar -lfar")
        self.write("rules.supp", "leak:pool_op1\n")
        text = self.run_tool(*LIBS, "rules.supp").stdout
        self.assertIn("1 needed library not found: libfar.so\n", text)

    def test_the_spellings_of_a_library_are_one_subject_and_no_two_libraries_are(self):
        rows = {
            "leak:Heron::Wing::": "Heron",
            "leak:libheron.so.2": "Heron",
            "leak:^heron_open$": "Heron",
            "leak:std::vector<std::unique_ptr<Heron::Egg> >": "Heron",
            "leak:libTern-2_5.so": "libTern",
            "leak:libTern-3.Q16.so": "libTern",
            "leak:libopen-tern": "libopen-tern",
            "leak:libopen-skua": "libopen-skua",
            "leak:hipMallocTwice": "hip",
            "leak:hipFreeTwice": "hip",
            "leak:boost::detail::tern": "boost",
            "leak:boost::detail::skua": "boost",
            "leak:boost::skua_list::": "boost::skua_list",
            "leak:mca_tern_open": "mca_tern",
            "leak:mca_tern_close": "mca_tern",
            "leak:mca_skua_*": "mca_skua",
            "leak:COMMENT_OUT_TO_ENABLE": "COMMENT_OUT_TO_ENABLE",
            "leak:Next::step": "Next::step",
            "leak:create_tern_table": "create_tern_table",
            "leak:create_skua_table": "create_skua_table",
            "leak:ibv_reg_nothing": "libibverbs",
            "leak:pool_long_gone": "libpool",
            "leak:pool_op1$": None,
            "leak:realloc": "broad LSan rules",
        }
        self.assertEqual(dict(zip(rows, self.asked("\n".join(rows) + "\n"))), rows)

    def test_the_modules_of_a_suite_that_is_here_are_one_question(self):
        rules = "leak:gst_tern_open\nleak:gst_skua_open\n"
        self.library("lib/libgstreamer.so", functions("gst_init"))
        self.assertEqual(self.asked(rules), ["other gst modules"] * 2)
        self.assertEqual(self.actions(rules, "--elsewhere", "other gst modules"), ["keep"] * 2)
        self.assertEqual(self.actions(rules, "--retired", "gst"), ["review"] * 2)
        self.assertEqual(self.actions(rules, "--retired", "gst_tern*"), ["remove", "review"])
        self.library("lib/libtern.so", functions("gst_tern_open", "gst_skua_open"))
        self.assertEqual(self.idle(rules, *LIBS, "--elsewhere", "other gst modules"), [])

    def test_the_rest_of_a_rule_tells_what_a_name_does_not(self):
        rows = [
            (("fun:pool_op1", "...", "fun:create_table"), "<pool 2.1 tables>", "libpool"),
            (("fun:pool_op1", "...", "fun:create_index"), "<spool index>", "create_index"),
            (("fun:pool_op1", "...", "fun:skua_dive"), "<pool under skua>", "skua_dive"),
            (("...", "fun:__trans_add"), "libtern_trans", "libtern"),
            (("...", "fun:__trans_drop"), "library of terns", "__trans_drop"),
            (("fun:_ZN9tern_wingC1Ev",), "wing", "tern_wing"),
            (("fun:libauk_dive",), "dive", "libauk"),
            (("fun:_wordcopy_old", "fun:__GI_old_move"), "copy", "glibc"),
        ]
        rules = "".join(valgrind_rule(*row[0], kind="Memcheck:Cond", name=row[1]) for row in rows)
        subjects = [each.split(" with debug")[0] for each in self.asked(rules)]
        self.assertEqual(subjects, [row[2] for row in rows])

    def test_a_name_without_a_prefix_may_be_of_a_stripped_caller_or_a_lacking_library(self):
        self.library("away/libmozjs.so.1", functions("far_call"))
        self.library("lib/libpool.so", POOL, "-s -Wl,--no-as-needed away/*")
        rows = [
            (("fun:test_run", "...", "fun:pool_op1"), "run", "libpool with debug symbols"),
            (("fun:write_thread", "...", "fun:pool_op1"), "in_mozjs", "libmozjs"),
            (("fun:_ZN2js4loopEv",), "loop", "libmozjs"),
        ]
        rules = "".join(valgrind_rule(*row[0], kind="Memcheck:Cond", name=row[1]) for row in rows)
        self.assertEqual(self.asked(rules), [row[2] for row in rows])

    def test_an_abbreviation_is_explained_by_the_comment_that_spells_it_out(self):
        self.write("rules.supp", "# false\nleak:tim::graph\n\n# timemory\nleak:tim::parse\n")
        text = self.run_tool(*LIBS, "rules.supp").stdout
        self.assertIn("2 rules are for the tim* functions", text)
        self.assertIn('its comment says "timemory"', text)

    def test_a_question_quotes_the_comment_where_the_name_tells_nothing(self):
        rules = "# PAPI, the counters\n#\n# suppaudit: ignore=fragile x\nleak:pool_op1$\n"
        self.write("rules.supp", rules + "leak:allocate_event\n\nleak:create_table\n")
        text = self.run_tool(*LIBS, "rules.supp").stdout
        self.assertIn('(rules.supp:5)\n   note: its comment says "PAPI, the counters"\n', text)
        self.assertIn("(rules.supp:7)\n   elsewhere = create_table ", text)

    def test_names_that_tell_nothing_are_one_question_under_one_comment(self):
        rules = "# dsdgen statics (old)\nleak:load_dist\nleak:find_dist\nleak:tern_dive\n\n"
        rules += "# Other suppressions\nleak:init_text\nleak:init_params\n"
        subject = "rules under dsdgen statics"
        self.assertEqual(
            self.asked(rules), [subject, subject, "tern_dive", "init_text", "init_params"]
        )
        answer = ("--elsewhere", subject)
        self.assertEqual(self.actions(rules, *answer), ["keep"] * 2 + ["review"] * 3)
        self.assertEqual(self.actions(rules, "--retired", subject), ["review"] * 5)
        self.library("lib/libgen.so", functions("load_dist", "find_dist"))
        self.assertEqual(self.idle(rules, *LIBS, *answer), [])

    def test_each_answer_settles_its_question_and_no_other(self):
        rules = "leak:Heron::\nleak:libheron\nleak:std::map<Tern, Skua>\nleak:skua_*dive\n"
        self.write("rules.supp", rules + "leak:pool_long_gone\nleak:src/a,b.c\n")
        before = self.report(*LIBS, "rules.supp")
        self.assertEqual([each["rules"] for each in before["questions"]], [2, 1, 1, 1, 1])
        for question in before["questions"]:
            for answer, action in ("elsewhere", "keep"), ("retired", "remove"):
                with self.subTest(question["answers"][answer]):
                    self.write(".suppaudit.conf", question["answers"][answer] + "\n")
                    after = self.report(*LIBS, "rules.supp")
                    self.assertEqual(
                        [rule["action"] for rule in after["rules"]],
                        [
                            action if rule["question"] == question["subject"] else rule["action"]
                            for rule in before["rules"]
                        ],
                    )
                    self.assertEqual(after["findings"], [])

    def test_a_glob_meets_the_missing_pattern_too(self):
        rules = valgrind_rule("fun:_ZN5Heron4wingEv") + objects("*/libtern.so.1", "*/libtern.so.2")
        self.assertEqual(
            self.actions(rules, "--retired", "Heron::*", "--retired", "libtern.so.1"),
            ["remove", "remove", "review"],
        )

    def test_what_retired_yields_to(self):
        rules, retired = "leak:^pool_op1$\nleak:heron_open\n", ("--retired", "*")
        self.assertEqual(self.actions(rules, *retired), ["keep", "remove"])
        self.assertEqual(self.actions(rules, *retired, "--elsewhere", "heron"), ["keep", "keep"])
        table = "Suppressions used:\n  count      bytes template\n      1          8 heron_open\n"
        self.write("run.log", f"{'-' * 53}\n{table}{'-' * 53}\n")
        self.assertEqual(self.actions(rules, *retired, "--log", "run.log"), ["keep", "keep"])
        self.library("other/libheron.so", functions("heron_open"))
        self.write("other.json", json.dumps(self.report("--libs", "other", "rules.supp")))
        self.assertEqual(self.actions(rules, *retired, "--with", "other.json"), ["keep", "keep"])
        self.assertEqual(self.actions(rules, *retired, "--source", "src"), ["keep", "keep"])
        self.assertNotIn("remove", [rule["action"] for rule in self.audit(rules, *retired)])

    def test_retired_outweighs_a_baseline_and_not_a_waiver(self):
        rules = "leak:heron_open\n# suppaudit: ignore=absent for the port\nleak:heron_close\n"
        self.audit(rules, *LIBS, "--write-baseline", "accepted.json")
        arguments = ("--baseline", "accepted.json", "--retired", "heron")
        self.assertEqual(self.actions(rules, *arguments), ["remove", "keep"])

    def test_retiring_a_library_spares_what_only_wants_its_debug_symbols(self):
        self.library("lib/libpool.so", POOL, "-s")
        rules = valgrind_rule("fun:pool_static") + objects("/usr/lib/libtern.so")
        self.assertEqual(self.asked(rules), ["libpool with debug symbols", "libtern"])
        self.assertEqual(self.actions(rules, "--retired", "lib*"), ["review", "remove"])
        self.assertEqual(self.actions(rules, "--retired", "pool_static"), ["remove", "review"])
        self.assertEqual(self.actions(rules, "--elsewhere", "libpool"), ["keep", "review"])

    def test_an_answer_in_the_checkout_is_no_source(self):
        self.write(".suppaudit.conf", "retired = create_tern_table\n")
        self.write("rules.supp", "".join(f"leak:create_tern_table{i or ''}$\n" for i in range(10)))
        self.shell("git init -q; git add .")
        self.write("saved-report", self.run_tool("--no-config", *LIBS, "rules.supp").stdout)
        self.assertEqual(self.report(*LIBS, "rules.supp")["rules"][0]["action"], "remove")

    def test_old_files_of_glibc(self):
        old = ("/lib/ld-2.17.so", "/lib/libpthread-2.9.so", "*/libnss_files-2.*.so", "*/libdl.so.2")
        rules = objects(*old, "*/libresolv.so*", "/lib/ld-linux-armhf.so.3")
        self.write("rules.supp", rules)
        report = self.report(*LIBS, "rules.supp")
        self.assertEqual(
            [rule["question"] for rule in report["rules"]],
            ["glibc"] * 4 + ["libresolv", "ld-linux-armhf"],
        )
        self.assertIn("such as 2.*, 2.9 and 2.17", report["questions"][0]["message"])
        self.assertIn("ld-linux", finding(report["rules"][0], "likely-gone")["message"])
        self.assertEqual(self.actions(rules, "--retired", "glibc"), ["remove"] * 4 + ["review"] * 2)

    def test_a_needed_library_that_nobody_has(self):
        self.library("away/libfar.so.1", functions("far_call"))
        self.library("away/libyon.so", functions("yon_call"))
        self.library("lib/libpool.so", POOL, "-g -Wl,--no-as-needed away/*")
        self.assertEqual(self.asked("leak:tern_dive\n", "--complete"), ["libfar.so.1"])
        asked = self.report(*LIBS, "--complete", "rules.supp")["questions"]
        self.assertEqual(
            [each["answers"] for each in asked],
            [{"retired": "retired = libfar.so.1"}, {"retired": "retired = libyon.so"}],
        )
        rule = self.audit_one("leak:tern_dive\n", *LIBS, "--complete", "--retired", "tern")
        self.assertEqual(rule["action"], "review")
        arguments = (*LIBS, "--complete", "--retired", "libfar.so.1", "--retired", "libyon")
        self.expect("leak:tern_dive\n", "stale", None, *arguments)
        self.assertEqual(self.idle("leak:tern_dive\n", *arguments), [])
        missing = self.report(*arguments, "rules.supp")["scope"]["missing"]
        self.assertEqual(missing, ["libfar.so.1", "libyon.so"])

    def test_an_answer_that_fits_nothing(self):
        self.write(".suppaudit.conf", "elsewhere = libpool\nretired = pool_*\nelsewhere = tern\n")
        conf = ".suppaudit.conf"
        self.assertEqual(self.idle("leak:^pool_op1$\n", *LIBS), [(conf, 2), (conf, 3)])
        self.assertEqual(self.idle("leak:^pool_op1$\n"), [])
        for form in "text", "json", "sarif", "junit", "gitlab", "html":
            arguments = (*LIBS, "--retired", "skua", "--fail-on", "warning", "--format", form)
            self.assertIn("retired = skua", self.run_tool(*arguments, "rules.supp").stdout)

    def test_an_answer_may_be_for_a_file_that_is_not_audited(self):
        self.write(".suppaudit.conf", "elsewhere = tern\nelsewhere = skua\n")
        self.write("more/tsan.supp", "race:tern_dive\n")
        self.assertEqual(self.idle("leak:^pool_op1$\n", *LIBS), [])
        whole = self.idle("leak:^pool_op1$\n", *LIBS, "more/tsan.supp")
        self.assertEqual(whole, [(".suppaudit.conf", 2)])
        self.shell("mv more/tsan.supp races")
        self.write(".suppaudit.conf", "elsewhere = tern\nfile = rules.supp, races\n")
        self.assertEqual(self.idle("leak:^pool_op1$\n", *LIBS), [])

    def test_what_was_accepted_as_gone_covers_a_library_that_moved(self):
        rules = objects("/old/libpool.so")
        self.assertEqual(checks(self.audit_one(rules, *LIBS, "--write-baseline=b.json")), ["moved"])
        self.write("b.json", self.read("b.json").replace('"moved"', '"gone"'))
        self.write("waived.supp", "# suppaudit: ignore=gone for the old machine\n" + rules)
        self.run_tool(*LIBS, "rules.supp", status=1)
        for arguments in "--baseline=b.json", "--level=gone=note", "--level=gone=off":
            self.run_tool(*LIBS, "--fail-on=warning", arguments, "rules.supp", status=0)
        self.run_tool(*LIBS, "--fail-on=warning", "waived.supp", status=0)
        patch = self.run_tool(*LIBS, "--diff", "--unsafe-fixes", "--fix-only=gone", "rules.supp")
        self.assertIn("+   obj:*/libpool.so", patch.stdout)

    def test_a_refused_repair_is_no_help(self):
        self.write("rules.supp", objects("/lib/libc-2.17.so"))
        text = self.run_tool(*LIBS, "rules.supp", status=0).stdout.split("\n\n")[0]
        labels = [line.split(":")[0] for line in text.splitlines()[4:]]
        self.assertEqual(labels, ["note", "note", "candidate", "help"])

    def test_a_rule_for_elsewhere_has_not_regressed(self):
        self.library("old/libtern.so", functions("tern_dive"))
        self.write("rules.supp", "leak:tern_dive\n")
        self.write("last.json", json.dumps(self.report("--libs", "old", "rules.supp")))
        rule = self.audit_one("leak:tern_dive\n", *LIBS, "--since=last.json", "--elsewhere=tern")
        self.assertEqual(checks(rule), ["elsewhere"])

    def test_a_long_report_is_folded_and_ends_with_what_failed(self):
        absent = "".join(f"leak:t{i}x_dive\n" for i in range(60))
        self.write("rules.supp", "leak:realloc\n" + absent)
        text = self.run_tool(*LIBS, "rules.supp", status=1).stdout
        self.assertIn("error: 'realloc' hides", text)
        self.assertNotIn("[absent]", text)
        self.assertIn("--verbose shows 60 more findings; the questions below stand for them", text)
        self.assertIn("export LSAN_OPTIONS=fast_unwind_on_malloc=0:", text)
        self.assertEqual(text.count("failed:"), 1)
        self.assertIn("failed: leak:realloc (rules.supp:1)", text.splitlines()[-4])
        self.assertIn("and 11 more, which --verbose asks", text)
        for i in range(49):
            self.assertIn(f"retired = t{i}x", text)
        self.assertEqual(self.run_tool(*LIBS, "-v", "rules.supp").stdout.count("[absent]"), 60)
        self.assertIn("retired = t0x", self.run_tool(*LIBS, "--why", "rules.supp:2").stdout)
        page = self.run_tool(*LIBS, "--format=html", "rules.supp").stdout
        self.assertLess(page.index("Failed:"), page.index("retired = t11x"))
        self.assertLess(page.index("retired = t11x"), page.index("<h2>Files"))
