/* What the HTML report carries with it. The page reads as well without the script. */
#pragma once

/* clang-format off */
static const char html_style[] =
    ":root{color-scheme:light dark;--ink:#1d2430;--dim:#59636e;--page:#fff;--panel:#f5f6f8;--rule:#d9dde3;"
    "--live:#1a7f37;--stale:#cf222e;--dormant:#9a6700;--unknown:#0969da;--invalid:#8250df}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e2e6ec;--dim:#9aa4b0;--page:#12161c;--panel:#1c222b;"
    "--rule:#333c48;--live:#3fb950;--stale:#f4716a;--dormant:#d9a32b;--unknown:#58a6ff;--invalid:#bc8cff}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--page);max-width:68rem;"
    "margin:2rem auto;padding:0 1rem}\n"
    "h1{font-size:1.5rem;margin:0}h2{font-size:1.15rem;margin:2rem 0 .5rem}h3{font-size:1rem;margin:1.5rem 0 .4rem}\n"
    "p,ul{margin:.3rem 0}a{color:inherit}.dim{color:var(--dim)}[hidden]{display:none!important}\n"
    "code,pre{font:13px/1.45 ui-monospace,monospace}code,li,p,td{overflow-wrap:anywhere}\n"
    "pre{background:var(--panel);padding:.5rem .75rem;margin:.4rem 0;overflow-x:auto;border-radius:4px}\n"
    "table{border-collapse:collapse;width:100%}td{padding:.3rem .75rem .3rem 0;border-top:1px solid var(--rule)}\n"
    "#tasks td{vertical-align:top}#tasks td:nth-child(2){width:30%}\n"
    ".live,.keep{--tone:var(--live)}.stale,.error,.remove{--tone:var(--stale)}.dormant,.warning,.review{--tone:var(--dormant)}\n"
    ".unknown,.note,.repair{--tone:var(--unknown)}.invalid{--tone:var(--invalid)}\n"
    ".bar{display:flex;gap:1px;height:.9rem;min-width:10rem}.bar span{background:var(--tone)}\n"
    ".tag{color:var(--tone);border:1px solid;border-radius:1rem;padding:0 .5rem;font-size:.8rem;"
    "font-weight:600;white-space:nowrap}\n"
    "details{border-top:1px solid var(--rule);padding:.35rem 0}summary{cursor:pointer}\n"
    "details>div{margin:.4rem 0 .6rem 1.1rem}\n"
    ".finding{border-left:3px solid var(--tone);padding-left:.75rem;margin:.6rem 0}\n"
    ".question{border-top:1px solid var(--rule);padding:.4rem 0}.question details{border:0;padding:0}\n"
    ".question>p,.question>pre{margin-left:1.1rem}.answer{background:var(--panel);padding:.15rem .4rem;"
    "border-radius:4px;user-select:all}\n"
    "form{display:flex;flex-wrap:wrap;gap:1rem;align-items:center;margin:.5rem 0}select,input{font:inherit}\n";

static const char html_script[] =
    "const form = document.getElementById('filters');\n"
    "const rules = [...document.querySelectorAll('details.rule')];\n"
    "function filter() {\n"
    "  const {task, verdict, check, text} = form.elements;\n"
    "  for (const rule of rules)\n"
    "    rule.hidden = (verdict.value && rule.dataset.verdict !== verdict.value) ||\n"
    "      (task.value && rule.dataset.action !== task.value) ||\n"
    "      (check.value && !rule.dataset.checks.split(' ').includes(check.value)) ||\n"
    "      !rule.textContent.toLowerCase().includes(text.value.toLowerCase());\n"
    "  for (const file of document.querySelectorAll('section'))\n"
    "    file.hidden = !file.querySelector('details.rule:not([hidden])');\n"
    "  form.elements.shown.value = `${rules.filter(rule => !rule.hidden).length} of ${rules.length} rules`;\n"
    "}\n"
    "form.hidden = false;\n"
    "form.addEventListener('input', filter);\n"
    "form.addEventListener('change', filter);\n"
    "form.addEventListener('submit', event => event.preventDefault());\n"
    "filter();\n";
/* clang-format on */
