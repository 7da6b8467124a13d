/* The conditional parts of a rule file that goes through cpp or a template engine. */
#include "dialect.h"

#include "symtab/parallel.h"

#include <string.h>

typedef enum {
    MARK_NONE,
    MARK_OPENS,
    MARK_TURNS,
    MARK_CLOSES,
    MARK_UNKNOWN, /* to be safe, it parts what is above it from what is below */
    MARKS
} BranchMark;

/* Of Jinja, Go and ERB. */
#define TAG "(?:\\{%|\\{\\{|<%)"
#define TAG_OF(words) "^[#\\s]*" TAG "[-+\\s]*(?:" words ")\\b(?!.*" TAG ")"
/* And of its imitators, as fypp's #:if. */
#define CPP(words) "^\\s*#[:@%]?\\s*(?:" words ")\\b"

static BranchMark mark_of(const RuleFile *file, Line line)
{
    static const char *const patterns[MARKS] = {
        [MARK_OPENS] = CPP("if|ifn?def") "|" TAG_OF("if|for|range|with|unless"),
        [MARK_TURNS] = CPP("else|elif|elifn?def") "|" TAG_OF("else|elif|elsif"),
        [MARK_CLOSES] = CPP("endif") "|" TAG_OF("end|endif|endfor|endwith"),
        [MARK_UNKNOWN] = "^\\s*#(?:define|undef|include|cmakedefine)\\b|\\{%|<%",
    };
    bool is_for_cpp = file->has_conditionals && line_starts(line_trim_start(line, " \t"), "#");
    bool has_tag = line_holds(line, "{%") || line_holds(line, "{{") || line_holds(line, "<%");
    for (unsigned mark = MARK_OPENS; (is_for_cpp || has_tag) && mark < MARKS; mark++)
        if (line_matches(line, patterns[mark]))
            return (BranchMark)mark;
    return MARK_NONE;
}

bool line_is_directive(const RuleFile *file, const char *line)
{
    return mark_of(file, (Line){line, strlen(line)}) != MARK_NONE;
}

typedef struct {
    size_t start;
    const char *condition;
    unsigned first; /* its first rule's place among those that wait */
} OpenBranch;

/* Gives the rules that wait in the branch at `level`, or below it, their stretch of the text. */
static void end_branches(GArray *open, unsigned level, GPtrArray *waiting, Span line)
{
    for (unsigned i = open->len; i-- > level;) {
        OpenBranch *branch = &g_array_index(open, OpenBranch, i);
        while (waiting->len > branch->first) {
            Rule *rule = g_ptr_array_steal_index(waiting, waiting->len - 1);
            rule->branch = (Span){branch->start, line.start};
            rule->condition = branch->condition;
        }
        branch->start = line.end;
        branch->first = g_array_index(open, OpenBranch, level).first;
    }
}

static void follow_mark(GArray *open, GPtrArray *waiting, BranchMark mark, Line line)
{
    if (mark != MARK_OPENS)
        end_branches(open, mark == MARK_UNKNOWN ? 0 : open->len - 1, waiting, line.span);
    if ((mark == MARK_TURNS || mark == MARK_CLOSES) && open->len > 1)
        g_array_set_size(open, open->len - 1);
    if (mark == MARK_OPENS || mark == MARK_TURNS) {
        g_autofree char *text = g_strstrip(line_copy(line));
        g_array_append_val(open, ((OpenBranch){line.span.end, intern_string(text), waiting->len}));
    }
}

void rules_find_branches(RuleFile *file)
{
    /* Without an #endif, "# if" and "# else" begin comments. */
    file->has_conditionals =
        strstr(file->text, "endif") && text_matches("(?m)" CPP("endif"), file->text);
    g_autoptr(GArray) open = g_array_new(false, true, sizeof(OpenBranch));
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_array_set_size(open, 1);
    Rule *rule = NULL;
    unsigned next = 0;
    for (Line line = {0}; line_next(file->text, file->length, &line);) {
        BranchMark mark = mark_of(file, line);
        while (next < file->rules->len &&
               ((Rule *)file->rules->pdata[next])->span.start <= line.span.end) {
            g_ptr_array_add(waiting, rule = file->rules->pdata[next++]);
            /* What is no rule may be a directive of m4, or of a script of the project's own. */
            const char *start = file->text + line.span.start;
            if (!mark && rule->frames->len == 0 && !strchr("\r\n", start[strspn(start, " \t")]))
                mark = MARK_UNKNOWN;
        }
        if (mark && rule && line.span.start < rule->span.end && rule->depth > 0) {
            rule->depth = 0;
            rule->unchecked = "the build chooses among its lines";
        }
        if (mark)
            follow_mark(open, waiting, mark, line);
    }
    end_branches(open, 0, waiting, (Span){file->length, file->length});
}
