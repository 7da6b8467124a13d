/* Makes rule files of a source's literals, and answers for where their rules stand. */
#include "audit/words.h"
#include "pieces.h"
#include "symtab/parallel.h"

static void literals_free(void *data)
{
    Literals *literals = data;
    rule_file_free(literals->host);
    source_release(literals->source);
    g_array_unref(literals->pieces);
    g_array_unref(literals->origins);
    g_free(literals);
}

/* The file was named, or a hook elsewhere returns one of its arrays, whatever that is called. */
static Source *read_any_runs(const char *path, const char *text, size_t length)
{
    Source *source = source_read(path, text, length);
    if (source->runs->len == 0)
        source_add_arrays(source, NULL);
    return source;
}

static const Piece *piece_of(const Rule *rule)
{
    const Literals *literals = rule->file->literals;
    return piece_at(literals, origin_at(literals, rule_head(rule).start)->piece);
}

/* An #if around all of them, as around a hook, says nothing of one rule. */
static void name_conditions(const RuleFile *file)
{
    const Literals *literals = file->literals;
    Tool tool = file->reading.tool;
    const GArray *branches = literals->source->branches, *runs = literals->source->runs;
    unsigned common = G_MAXUINT;
    FOR_EACH (const LiteralRun, run, runs) {
        common = run->tool == tool && common == G_MAXUINT ? run->branch : common;
        while (run->tool == tool && !branch_holds(branches, common, run->branch))
            common = g_array_index(branches, IfBranch, common).parent;
    }
    FOR_EACH (Rule, rule, file->rules) {
        unsigned branch = piece_of(rule)->branch;
        g_autofree char *text =
            branch == common ? NULL
                             : condition_text(g_array_index(branches, IfBranch, branch).condition);
        rule->condition = intern_string(text);
    }
}

/* Two literals are joined without anything between them, however they are laid out. */
static void find_missing_newline(const Literals *literals, Rule *rule)
{
    for (size_t at = rule->span.start + 1; at < rule->span.end && rule->frames->len > 0; at++) {
        const Piece *piece = piece_at(literals, origin_at(literals, at)->piece);
        if (piece->text_start != at || at <= rule_frame(rule, 0)->span.start ||
            !literal_begins_rule(piece_text(literals, piece), rule->file->reading.tool) ||
            rule->file->text[at + strcspn(rule->file->text + at, ":") + 1] == ':')
            continue;
        Span span = rule_frame(rule, 0)->span;
        span.end = at;
        Flaw *flaw =
            rule_add_flaw(rule, FLAW_DEAD, span,
                          "the literal does not end in \\n, so the compiler joins the next "
                          "rule to this one");
        flaw->help = "end each rule with \\n";
        flaw->is_mendable = true;
        edits_add(&flaw->edits, at, at, "\n");
    }
}

static void move_to_host_lines(const RuleFile *file, Rule *rule)
{
    rule->name_line = rule->span.line = literals_locate(file, rule_head(rule)).line;
    FOR_EACH (Frame, frame, rule->frames)
        frame->span.line = frame->line.line = rule->span.line;
    FOR_EACH (Flaw, flaw, rule->flaws) {
        Span *span = &flaw->span;
        span->line = literals_locate(file, *span).line;
    }
}

RuleFile *literals_host_new(const char *path, const char *text, size_t length, RuleReading reading)
{
    RuleFile *host = rule_file_parse(path, "", 0, reading);
    g_free(host->text);
    host->text = g_string_free(g_string_new_len(text, (gssize)length), false);
    host->length = length;
    return host;
}

/* Takes `source`. `text` is its text as it was given. */
static RuleFile *make_file(Source *source, const char *text, Tool tool, GPtrArray *warnings)
{
    RuleFile *host = literals_host_new(source->path, text, source->length, (RuleReading){tool});
    Literals *literals = g_new(Literals, 1);
    *literals = (Literals){host, source, ARRAY_OF(Piece, NULL), ARRAY_OF(ByteOrigin, NULL)};

    g_autoptr(GString) rules = g_string_new(NULL);
    pieces_decode(literals, tool, rules, warnings);
    RuleFile *file = rule_file_parse(host->path, rules->str, rules->len, host->reading);
    file->literals = literals;
    file->free_literals = literals_free;
    name_conditions(file);
    FOR_EACH (Rule, rule, file->rules) {
        find_missing_newline(literals, rule);
        move_to_host_lines(file, rule);
    }
    return file;
}

void literals_parse(const char *path, const char *text, size_t length, GPtrArray *files,
                    GPtrArray *warnings)
{
    g_autoptr(Source) source = read_any_runs(path, text, length);
    bool is_made[TOOL_COUNT] = {0};
    FOR_EACH (const LiteralRun, run, source->runs) {
        Tool tool = run->tool;
        if (!is_made[tool])
            g_ptr_array_add(files, make_file(g_rc_box_acquire(source), text, tool, warnings));
        is_made[tool] = true;
    }
    FOR_EACH (const Token, hook, warnings ? source->unclear : NULL)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s: %.*s() returns what is no string literal, so "
                                        "those rules are not audited",
                                        path, (int)hook->text.length, hook->text.start));
}

RuleFile *literals_parse_again(const RuleFile *file, const char *text, size_t length)
{
    return make_file(read_any_runs(file->path, text, length), text, file->reading.tool, NULL);
}

const RuleFile *literals_host(const RuleFile *file)
{
    return file->literals ? file->literals->host : file;
}

Span literals_locate(const RuleFile *file, Span span)
{
    const Literals *literals = file->literals;
    if (!literals)
        return span;
    if (file->length == 0)
        return (Span){.line = 1};
    size_t first = MIN(span.start, file->length - 1);
    const ByteOrigin *origin = origin_at(literals, first);
    const Piece *piece = piece_at(literals, origin->piece);
    Span located = {origin->at, origin->at, piece->line};
    if (span.end > first)
        located.end = origin_end(literals, MIN(span.end, file->length) - 1);
    const char *text = literals->source->text;
    located.line = line_at(&(LineCounter){text + piece->start, piece->line}, text + located.start);
    return located;
}

unsigned rule_last_line(const Rule *rule)
{
    Span span = literals_locate(rule->file, rule->span);
    const char *text = literals_host(rule->file)->text;
    return line_at(&(LineCounter){text + span.start, span.line},
                   text + MAX(span.start + 1, span.end) - 1);
}

bool rule_implies(const Rule *rule, const Rule *other)
{
    const Literals *literals = rule->file->literals;
    if (!literals)
        return other->branch.start <= rule->span.start && rule->span.start < other->branch.end;
    return piece_of(rule)->run == piece_of(other)->run &&
           branch_holds(literals->source->branches, piece_of(other)->branch,
                        piece_of(rule)->branch);
}
