"""The reports for programs and for CI systems."""

import html.parser
import json
import xml.etree.ElementTree as ElementTree

from .support import Case, functions

HOSTILE = b"leak:pool_<script>alert(1)</script>\"'&]]>\x1b[2J\x01\xff\xe2\x80\xae\n"
FORMATS = ("text", "json", "sarif", "junit", "gitlab", "html")


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


class Formats(Case):
    def setUp(self):
        super().setUp()
        self.library("lib/libpool.so", functions("pool_open", "pool_close"))
        self.write(
            "my ci/a.supp",
            b"leak:pool_open\nleak:realloc\n# suppaudit: ignore=too-broad\nleak:strdup\n"
            + HOSTILE * 2,
        )
        self.scan()

    def scan(self):
        self.run_tool(
            "--libs",
            "lib",
            *(f"--output={name}:out.{name}" for name in FORMATS),
            self.dir / "my ci/a.supp",
            status=1,
        )

    def test_users_text_stays_text(self):
        for name in FORMATS:
            with self.subTest(name):
                self.assertNotRegex(self.read(f"out.{name}"), "[\x00-\x08\x0b-\x1f\u202e]")
        self.assertIn(
            "<script>alert(1)</script>\"'&]]>",
            json.loads(self.read("out.json"))["rules"][3]["name"],
        )
        self.assertIn(
            "<script>alert(1)",
            ElementTree.parse(self.dir / "out.junit").findall(".//testcase")[3].get("name"),
        )
        page = Page(self.read("out.html"))
        self.assertEqual([tag for tag, _ in page.tags].count("script"), 1)
        self.assertIn("<script>alert(1)</script>\"'&]]>\\x1b[2J\\x01\\xff\\u202e", page.text)

    def test_sarif_is_as_github_needs_it(self):
        (run,) = json.loads(self.read("out.sarif"))["runs"]
        for rule in run["tool"]["driver"]["rules"]:
            self.assertTrue(
                0
                < len(rule["shortDescription"]["text"])
                <= 1024
                >= len(rule["fullDescription"]["text"])
                > 0
            )
        first = run["results"][0]
        self.assertEqual(
            (first["ruleId"], first["locations"][0]["physicalLocation"]),
            (
                "too-broad",
                {
                    "artifactLocation": {"uri": "my%20ci/a.supp"},
                    "region": {"startLine": 2, "startColumn": 6, "endLine": 2, "endColumn": 13},
                },
            ),
        )
        self.assertEqual([result["ruleId"] for result in run["results"]].count("too-broad"), 1)

    def test_fingerprints_differ_and_survive_moved_lines(self):
        def fingerprints():
            (run,) = json.loads(self.read("out.sarif"))["runs"]
            return (
                [
                    result["partialFingerprints"]["suppaudit/v1"]
                    for result in run["results"]
                ],
                [issue["fingerprint"] for issue in json.loads(self.read("out.gitlab"))],
            )

        before = fingerprints()
        self.assertEqual(len(set(before[1])), len(before[0]))
        self.write("my ci/a.supp", b"\n\n" + (self.dir / "my ci/a.supp").read_bytes())
        self.scan()
        self.assertEqual(fingerprints(), before)

    def test_ci_formats_give_the_advice_of_the_text(self):
        self.write("b.supp", "Leak:pool_open\n")
        for name in ("text", "sarif", "junit", "gitlab"):
            with self.subTest(name):
                self.assertIn("repair: leak", self.run_tool("--format", name, "b.supp").stdout)

    def test_gitlab(self):
        first = json.loads(self.read("out.gitlab"))[0]
        self.assertEqual(
            (first["check_name"], first["severity"], first["location"]),
            ("too-broad", "major", {"path": "my ci/a.supp", "lines": {"begin": 2}}),
        )

    def test_junit_has_a_case_for_each_rule(self):
        (suite,) = ElementTree.parse(self.dir / "out.junit").getroot()
        self.assertEqual(len({case.get("name") for case in suite}), 5)
        self.assertEqual(
            [case.find("failure") is not None for case in suite][:3], [False, True, False]
        )
        self.assertIn("every leak whose block came from realloc", suite[1].find("failure").text)
        (suite,) = ElementTree.fromstring(self.run_tool("--format", "junit", "my ci/a.supp").stdout)
        self.assertIsNotNone(suite[0].find("skipped"))

    def test_the_page_needs_nothing_from_outside(self):
        page = Page(self.read("out.html"))
        for _, attributes in page.tags:
            self.assertRegex(
                attributes.get("href", "#") + attributes.get("src", ""), r"^(#\w*|data:,)$"
            )
        self.assertIn("5 rules: ", page.text)
