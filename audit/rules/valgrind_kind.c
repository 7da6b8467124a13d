#include "valgrind.h"

#include "symtab/parallel.h"

#include <string.h>

typedef struct {
    const char *name;
    ValgrindTool tool;
    const char *kinds;
    const char *newer_kinds; /* which 3.19 refuses */
} ToolKinds;

static const ToolKinds tool_kinds[] = {
    {"Memcheck", VALGRIND_MEMCHECK,
     "Cond Value0 Value1 Value2 Value4 Value8 Value16 Value32 Addr1 Addr2 Addr4 Addr8 Addr16 "
     "Addr32 Jump Free Overlap Mempool User CoreMem Param Leak FishyValue",
     "ReallocZero BadAlign BadSize SizeMismatch AlignMismatch UnsafeZeroSize"},
    {"Helgrind", VALGRIND_HELGRIND,
     "Race UnlockUnlocked UnlockForeign UnlockBogus PthAPIerror LockOrder Misc FreeMemLock",
     "Dubious"},
    {"drd", VALGRIND_DRD,
     "ConflictingAccess MutexErr CondErr CondDestrErr CondRaceErr CondWaitErr SemaphoreErr "
     "BarrierErr RwlockErr HoldtimeErr GenericErr InvalidThreadId UnimpHgClReq UnimpDrdClReq",
     ""},
    {"CoreError", VALGRIND_CORE, "FdNotClosed FdBadClose FdBadUse", ""},
};

static const ToolKinds *const tool_kinds_end = tool_kinds + G_N_ELEMENTS(tool_kinds);

const char *valgrind_tool_name(unsigned tool)
{
    const ToolKinds *row = tool_kinds;
    while (row + 1 < tool_kinds_end && row->tool != tool)
        row++;
    return row->name;
}

/* Valgrind tests only the first place where the name occurs. */
static bool list_names(const char *list, const char *name)
{
    const char *at = strstr(list, name);
    size_t length = strlen(name);
    return at && (at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0');
}

static bool knows_kind(const ToolKinds *row, const char *kind)
{
    return words_hold(row->kinds, kind) || words_hold(row->newer_kinds, kind);
}

bool valgrind_is_kind_line(Line line)
{
    g_autofree char *kind = line_copy(line_after(line, ':'));
    for (const ToolKinds *row = tool_kinds; row < tool_kinds_end; row++)
        if (knows_kind(row, kind))
            return true;
    return false;
}

static void refuse_kind(Rule *rule, const ToolKinds *row, Line kind)
{
    if (row->tool == VALGRIND_CORE) {
        rule_add_flaw(rule, FLAW_DEAD, kind.span,
                      "CoreError has no kind '%s': Valgrind 3.19 skips the rule, and 3.23 or "
                      "later refuses the whole file",
                      rule->type);
        return;
    }
    Flaw *flaw =
        rule_add_flaw(rule, FLAW_REFUSED, kind.span, "%s has no kind '%s'", row->name, rule->type);
    g_autofree char *typed = g_strstrip(g_strdup(rule->type));
    g_auto(GStrv) kinds = g_strsplit(row->kinds, " ", -1);
    for (char **known = kinds; *known; known++)
        if (g_ascii_strcasecmp(*known, typed) == 0)
            edits_add(&flaw->edits, kind.span.start, kind.span.end, *known);
    if (strchr(rule->type, '#'))
        flaw->help = "a comment needs a line of its own";
}

static void flaw_unloaded(Rule *rule, const char *list, Line tools)
{
    if (list_names(list, "core")) {
        rule_add_flaw(rule, FLAW_REFUSED, tools.span,
                      "Valgrind 3.19 refuses 'core:' rules, and later versions skip them")
            ->help = "the tool is called CoreError";
        return;
    }
    Flaw *flaw = rule_add_flaw(rule, FLAW_DEAD, tools.span,
                               "no tool is called '%s', so Valgrind skips the rule", list);
    for (const ToolKinds *row = tool_kinds; row < tool_kinds_end; row++)
        if (strcasestr(list, row->name) && knows_kind(row, rule->type) && !flaw->edits) {
            flaw->help = "tool names are case-sensitive, and separated by a comma alone";
            edits_add(&flaw->edits, tools.span.start, tools.span.end, row->name);
        }
}

static void flaw_useless_kind(Rule *rule, Line kind)
{
    if (strcmp(rule->type, "CoreMem") == 0)
        rule_add_flaw(rule, FLAW_DEAD, kind.span, "no error is ever of the kind CoreMem");
    if (strcmp(rule->type, "FreeMemLock") == 0)
        rule_add_flaw(
            rule, FLAW_DEAD, kind.span,
            "no error is of the kind FreeMemLock, and Helgrind aborts when it tries the rule");
}

void valgrind_read_kind(Rule *rule, Line line)
{
    Line tools = line_before(line, ':'), kind = line_after(line, ':');
    if (tools.length == line.length) {
        rule_add_flaw(rule, FLAW_REFUSED, line.span, "expected TOOL:KIND, such as Memcheck:Leak");
        return;
    }
    g_autofree char *list = line_copy(tools);
    rule_set_type(rule, kind);

    const ToolKinds *refuser = NULL;
    for (const ToolKinds *row = tool_kinds; row < tool_kinds_end; row++) {
        if (!list_names(list, row->name))
            continue;
        if (knows_kind(row, rule->type))
            rule->valgrind_tools |= row->tool;
        else if (!refuser)
            refuser = row;
        if (words_hold(row->newer_kinds, rule->type))
            rule_add_flaw(rule, FLAW_FRAGILE, kind.span,
                          "Valgrind 3.19 does not know the kind %s, and refuses the whole file",
                          rule->type)
                ->help = "keep the rule in a file that only newer versions are given";
    }
    if (refuser && !rule->valgrind_tools)
        refuse_kind(rule, refuser, kind);
    else if (refuser)
        rule_add_flaw(rule, FLAW_FRAGILE, kind.span,
                      "%s has no kind '%s', and refuses the whole file when it is the tool",
                      refuser->name, rule->type)
            ->help = "write a rule for each tool";
    else if (!rule->valgrind_tools)
        flaw_unloaded(rule, list, tools);
    if (rule->valgrind_tools)
        flaw_useless_kind(rule, kind);
    if (rule->valgrind_tools && rule_is_leak(rule))
        rule->leak_kinds = LEAK_ALL;
}

static const struct {
    const char *name;
    unsigned kinds;
} leak_names[] = {{"definite", LEAK_DEFINITE},
                  {"indirect", LEAK_INDIRECT},
                  {"possible", LEAK_POSSIBLE},
                  {"reachable", LEAK_REACHABLE},
                  {"all", LEAK_ALL},
                  {"none", 0},
                  {"", 0}};

const char *leak_kinds_text(unsigned kinds)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; leak_names[i].kinds != LEAK_ALL; i++)
        if (kinds & leak_names[i].kinds)
            g_string_append_printf(text, "%s%s", text->len ? "," : "", leak_names[i].name);
    return intern_string(text->str);
}

/* Empty items are passed over, and "all" or "none" must stand alone. */
static bool parse_leak_kinds(const char *list, unsigned *kinds)
{
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    unsigned count = 0;
    bool must_be_alone = false;
    *kinds = 0;
    for (char **word = words; *word; word++) {
        size_t row = 0;
        while (row < G_N_ELEMENTS(leak_names) && strcmp(*word, leak_names[row].name) != 0)
            row++;
        if (row == G_N_ELEMENTS(leak_names))
            return false;
        *kinds |= leak_names[row].kinds;
        must_be_alone |= words_hold("all none", *word);
        count += **word != '\0';
    }
    return must_be_alone ? count == 1 : count > 0;
}

static void read_leak_kinds(Rule *rule, Line list)
{
    g_autofree char *text = line_copy(list);
    if (!parse_leak_kinds(text, &rule->leak_kinds)) {
        Flaw *flaw =
            rule_add_flaw(rule, FLAW_REFUSED, list.span, "'%s' is no list of leak kinds", text);
        flaw->help =
            "write all, none, or some of definite,indirect,possible,reachable with no spaces";
        g_autoptr(GString) closed_up = g_string_new(text);
        g_string_replace(closed_up, " ", "", 0);
        if (parse_leak_kinds(closed_up->str, &rule->leak_kinds))
            edits_add(&flaw->edits, list.span.start, list.span.end, closed_up->str);
    } else if (!rule->leak_kinds) {
        rule_add_flaw(rule, FLAW_DEAD, list.span, "no leak is of the kind 'none'");
    }
}

bool valgrind_read_extra(Rule *rule, Line line)
{
    static const char kinds_prefix[] = "match-leak-kinds:";
    /* This test of Valgrind's is older than src:, which it takes for an extra line. */
    bool is_frame = line_starts(line, "fun:") || line_starts(line, "obj:") || line_is(line, "...");
    if (!(rule->valgrind_tools & VALGRIND_MEMCHECK))
        return false;

    if (rule_is_leak(rule) && line_starts(line, kinds_prefix)) {
        read_leak_kinds(rule, line_trim_start(line_from(line, strlen(kinds_prefix)), BLANKS));
        return true;
    }
    if (rule_is_leak(rule) && line_starts(line, "src:"))
        rule_add_flaw(rule, FLAW_REFUSED, line.span,
                      "Valgrind takes a src: line straight after Leak for a bad list of leak kinds")
            ->help = "put 'match-leak-kinds: all' before it";
    if (!words_hold("Param FishyValue", rule->type))
        return false;

    bool is_param = strcmp(rule->type, "Param") == 0;
    if (is_frame && is_param)
        rule_add_flaw(
            rule, FLAW_REFUSED, line.span,
            "Param needs a line that names the system call's argument, such as write(buf)");
    else if (is_frame)
        rule_add_flaw(rule, FLAW_DEAD, line.span,
                      "FishyValue needs a line such as malloc(size); "
                      "without one Memcheck crashes when it tries the rule")
            ->is_mendable = true;
    if (is_frame)
        return false;
    rule->extra = line_copy(line);
    rule->extra_line = line.span;
    (is_param ? valgrind_check_param : valgrind_check_fishy_value)(rule, line);
    return true;
}
