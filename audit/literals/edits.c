/*
 * Carries edits of the rules' text over to the source. Each literal that they touch is written
 * anew, keeping the spelling of the bytes that stay; one that is left empty goes.
 */
#include "pieces.h"

/* What the edits do to one byte of the rules' text. */
typedef struct {
    bool is_deleted;
    GString *before, *after; /* what is inserted; each may be NULL */
} ByteEdit;

typedef struct {
    const Literals *literals;
    const char *rules; /* the text */
    ByteEdit *changes; /* for each byte of it */
    const char *host;
    const char *newline; /* as the host ends its lines */
} Editor;

static void insert(GString **place, const char *text, size_t length)
{
    *place = g_string_append_len(*place ?: g_string_new(NULL), text, (gssize)length);
}

static bool is_in_literal(const Editor *editor, size_t at)
{
    return at < editor->literals->origins->len &&
           origin_at(editor->literals, at)->kind != BYTE_FILLER;
}

/* What an edit leaves as it was is no change, so that a rule stays split and spelt as it is. */
static void note_edit(const Editor *editor, Edit edit)
{
    const char *text = edit.text, *rules = editor->rules;
    size_t length = strlen(text), first = edit.start;
    bool replaces = edit.end > edit.start;
    for (; length > 0 && edit.start < edit.end && *text == rules[edit.start]; length--)
        text++, edit.start++;
    while (length > 0 && edit.start < edit.end && text[length - 1] == rules[edit.end - 1])
        length--, edit.end--;
    for (size_t at = edit.start; at < edit.end; at++)
        editor->changes[at].is_deleted = true;
    if (length == 0)
        return;
    bool leads = edit.start < edit.end || (replaces && edit.start == first);
    if (!leads && edit.start > 0 && is_in_literal(editor, edit.start - 1))
        insert(&editor->changes[edit.start - 1].after, text, length);
    else if (is_in_literal(editor, edit.start))
        insert(&editor->changes[edit.start].before, text, length);
}

/* ---- Writing a literal ---- */

typedef struct {
    const Editor *editor;
    const Piece *piece;
    bool is_raw;
    char *joint; /* what ends one literal and begins the next; NULL if its rules share one */
    GString *out;
    bool is_at_line_start, is_empty;
} Encoder;

static void begin_byte(Encoder *encoder, char byte)
{
    if (encoder->is_at_line_start && encoder->joint)
        g_string_append(encoder->out, encoder->joint);
    encoder->is_at_line_start = byte == '\n';
    encoder->is_empty = false;
}

static void write_byte(Encoder *encoder, char byte)
{
    begin_byte(encoder, byte);
    GString *out = encoder->out;
    bool needs_escape = byte == '"' || byte == '\\' ||
                        (byte == '?' && out->len > 0 && out->str[out->len - 1] == '?');
    if (byte == '\n')
        g_string_append(out, encoder->is_raw ? encoder->editor->newline : "\\n");
    else if (!encoder->is_raw && needs_escape)
        g_string_append_c(g_string_append_c(out, '\\'), byte);
    else if (!encoder->is_raw && g_ascii_iscntrl(byte))
        g_string_append_printf(out, "\\%03o", (unsigned)byte);
    else
        g_string_append_c(out, byte);
}

static void write_text(Encoder *encoder, const GString *text)
{
    for (size_t i = 0; text && i < text->len; i++)
        write_byte(encoder, text->str[i]);
}

static void write_kept_byte(Encoder *encoder, size_t at, bool was_raw)
{
    const Editor *editor = encoder->editor;
    const Literals *literals = editor->literals;
    size_t start = origin_at(literals, at)->at;
    Word spelling = {editor->host + start, origin_end(literals, at) - start};
    g_autofree char *literal = g_strdup_printf("\n\"%.*s\"", (int)spelling.length, spelling.start);
    g_autoptr(GString) byte = g_string_new(NULL);
    if (!was_raw)
        literal_decode((Word){literal + 1, strlen(literal + 1)}, byte, NULL);
    /* A number's escape would swallow a digit that comes to stand behind it. */
    if (byte->len == 1 && *spelling.start == '\\' &&
        (spelling.start[1] == 'x' || g_ascii_isdigit(spelling.start[1]))) {
        begin_byte(encoder, *byte->str);
        g_string_append_printf(encoder->out, "\\%03o", (uint8_t)*byte->str);
    } else if (was_raw && !encoder->is_raw) {
        write_byte(encoder, word_end(spelling)[-1]);
    } else {
        begin_byte(encoder, editor->rules[at]);
        g_string_append_len(encoder->out, spelling.start, (gssize)spelling.length);
    }
}

/* Where each rule has a literal of its own, so does each new one. The caller frees. */
static char *joint_for(const Editor *editor, const Piece *piece)
{
    for (size_t at = piece->text_start; at + 1 < piece->text_end; at++)
        if (editor->rules[at] == '\n' && origin_at(editor->literals, at + 1)->kind == BYTE_WRITTEN)
            return NULL;
    const char *start = editor->host + piece->start;
    GString *joint = g_string_new(piece->is_in_macro ? "\" \\" : "\"");
    g_string_append(joint, editor->newline);
    for (const char *at = c_line_start(start, SIZE_MAX); at < start; at++)
        g_string_append_c(joint, *at == '\t' ? '\t' : ' ');
    return g_string_free(g_string_append_c(joint, '"'), false);
}

/* The literal as the changes leave it; NULL if it is left empty. The caller frees. */
static char *write_literal(const Editor *editor, const Piece *piece, bool may_stay_raw)
{
    const Literals *literals = editor->literals;
    Word old = piece_text(literals, piece), content = literal_content(old);
    bool was_raw = literal_is_raw(old);
    g_autofree char *joint = was_raw ? NULL : joint_for(editor, piece);
    g_autoptr(GString) out = g_string_new(NULL);
    Encoder encoder = {editor, piece, was_raw && may_stay_raw, joint, out, .is_empty = true};
    if (was_raw == encoder.is_raw)
        g_string_append_len(out, old.start,
                            editor->host + origin_at(literals, piece->text_start)->at - old.start);
    else
        g_string_append_c(out, '"');
    size_t opening = out->len;
    for (size_t at = piece->text_start; at < piece->text_end; at++) {
        const ByteEdit *change = &editor->changes[at];
        write_text(&encoder, change->before);
        if (!change->is_deleted && origin_at(literals, at)->kind == BYTE_WRITTEN)
            write_kept_byte(&encoder, at, was_raw);
        else if (!change->is_deleted && change->after)
            write_byte(&encoder, '\n');
        write_text(&encoder, change->after);
    }
    Word closing = encoder.is_raw
                       ? (Word){word_end(content), (size_t)(word_end(old) - word_end(content))}
                       : (Word){"\"", 1};
    if (encoder.is_raw &&
        memmem(out->str + opening, out->len - opening, closing.start, closing.length))
        return write_literal(editor, piece, false);
    g_string_append_len(out, closing.start, (gssize)closing.length);
    return encoder.is_empty ? NULL : g_strdup(out->str);
}

/* ---- Taking literals and comments out ---- */

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* Past the end of the line, if nothing but a comment stands before that; else NULL. */
static const char *past_empty_rest(const char *at, bool is_in_macro)
{
    at = skip_blanks(c_skip_comment(skip_blanks(at)));
    if (is_in_macro && *at != '\\')
        return NULL;
    at += is_in_macro;
    at += *at == '\r';
    return *at == '\n' ? at + 1 : NULL;
}

/* `first` to `last` stand on one line. `kept_end` is where the last literal that stays ends. */
static void remove_pieces(const Editor *editor, const Piece *first, const Piece *last,
                          size_t kept_end, GArray **edits)
{
    const char *host = editor->host, *start = host + first->start, *end = host + last->end;
    const char *past = past_empty_rest(end, last->is_in_macro);
    bool begins_line = c_begins_line(start);
    /* The semicolon moves up to the literal that is now the last. */
    size_t reach = first->start;
    unsigned count = *edits ? (*edits)->len : 0;
    for (; reach > kept_end; reach--) {
        const Edit *removal = count ? &g_array_index(*edits, Edit, count - 1) : NULL;
        if (removal && removal->end == reach && !*removal->text)
            reach = removal->start + 1, count--;
        else if (!g_ascii_isspace(host[reach - 1]) && host[reach - 1] != '\\')
            break;
    }
    if (begins_line && past) {
        edits_add(edits, (size_t)(c_line_start(start, SIZE_MAX) - host), (size_t)(past - host), "");
    } else if (kept_end && reach == kept_end && !last->is_comment) {
        if (*edits)
            g_array_set_size(*edits, count);
        edits_add(edits, kept_end, last->end, "");
    } else if (past) {
        while (start[-1] == ' ' || start[-1] == '\t')
            start--;
        edits_add(edits, (size_t)(start - host), last->end, "");
    } else {
        edits_add(edits, first->start, (size_t)(skip_blanks(end) - host), "");
    }
}

typedef enum {
    PIECE_STAYS,
    PIECE_CHANGES,
    PIECE_GOES,
} Outcome;

static Outcome outcome_of(const Editor *editor, const Piece *piece, char **text)
{
    bool is_touched = false;
    for (size_t at = piece->text_start; at < piece->text_end; at++) {
        const ByteEdit *change = &editor->changes[at];
        is_touched |= change->before || change->after ||
                      (change->is_deleted && origin_at(editor->literals, at)->kind == BYTE_WRITTEN);
    }
    if (piece->is_comment)
        return editor->changes[piece->text_start].is_deleted ? PIECE_GOES : PIECE_STAYS;
    *text = is_touched ? write_literal(editor, piece, true) : NULL;
    return !is_touched ? PIECE_STAYS : *text ? PIECE_CHANGES : PIECE_GOES;
}

/* Every build must be left with a literal, if only an empty one. */
static void keep_last_literals(const Literals *literals, Outcome *outcomes, char **texts)
{
    const GArray *branches = literals->source->branches;
    g_autofree unsigned *kept_in = g_new0(unsigned, branches->len); /* by branch: a run, from 1 */
    for (unsigned end = literals->pieces->len, first = end; end > 0; end = first) {
        unsigned run = piece_at(literals, end - 1)->run + 1;
        for (; first > 0 && piece_at(literals, first - 1)->run + 1 == run; first--)
            if (!piece_at(literals, first - 1)->is_comment && outcomes[first - 1] != PIECE_GOES)
                kept_in[piece_at(literals, first - 1)->branch] = run;
        for (unsigned i = end; i-- > first;) {
            const Piece *piece = piece_at(literals, i);
            unsigned branch = piece->branch;
            while (branch > 0 && kept_in[branch] != run)
                branch = g_array_index(branches, IfBranch, branch).parent;
            if (piece->is_comment || outcomes[i] != PIECE_GOES || kept_in[branch] == run)
                continue;
            outcomes[i] = PIECE_CHANGES;
            texts[i] = g_strdup("\"\"");
            kept_in[piece->branch] = run;
        }
    }
}

/* The pieces of the editor's literals, one after the other. */
static void write_edits(const Editor *editor, const Outcome *outcomes, char *const *texts,
                        GArray **edits)
{
    const Literals *literals = editor->literals;
    size_t kept_end = 0;
    for (unsigned i = 0; i < literals->pieces->len; i++) {
        const Piece *piece = piece_at(literals, i), *last = piece;
        if (outcomes[i] == PIECE_CHANGES)
            edits_add(edits, piece->start, piece->end, texts[i]);
        if (outcomes[i] != PIECE_GOES) {
            kept_end = piece->is_comment ? 0 : piece->end;
            continue;
        }
        for (; i + 1 < literals->pieces->len && outcomes[i + 1] == PIECE_GOES &&
               skip_blanks(editor->host + last->end) == editor->host + last[1].start;
             i++)
            last++;
        remove_pieces(editor, piece, last, kept_end, edits);
    }
}

static void translate(const RuleFile *file, const GArray *edits, GArray **host_edits)
{
    const Literals *literals = file->literals;
    const char *host = literals->source->text;
    g_autofree ByteEdit *changes = g_new0(ByteEdit, file->length + 1);
    Editor editor = {literals, file->text, changes, host,
                     strchrnul(host, '\n')[-1] == '\r' ? "\r\n" : "\n"};
    FOR_EACH (const Edit, edit, edits)
        note_edit(&editor, *edit);

    unsigned count = literals->pieces->len;
    g_autofree Outcome *outcomes = g_new0(Outcome, count + 1);
    g_autofree char **texts = g_new0(char *, count + 1);
    for (unsigned i = 0; i < count; i++)
        outcomes[i] = outcome_of(&editor, piece_at(literals, i), &texts[i]);
    keep_last_literals(literals, outcomes, texts);
    write_edits(&editor, outcomes, texts, host_edits);

    for (unsigned i = 0; i < count; i++)
        g_free(texts[i]);
    for (size_t at = 0; at < file->length; at++) {
        if (changes[at].before)
            g_string_free(changes[at].before, true);
        if (changes[at].after)
            g_string_free(changes[at].after, true);
    }
}

/* The caller frees. */
static GString *edited_text(const RuleFile *file, const GArray *edits)
{
    GString *text = g_string_new(NULL);
    edits_apply((const Edit *)edits->data, edits->len, file->text, (Span){0, file->length}, text);
    return text;
}

static bool have_same_rules(const RuleFile *a, const RuleFile *b)
{
    bool is_same = a->rules->len == b->rules->len;
    for (unsigned i = 0; is_same && i < a->rules->len; i++)
        is_same = strcmp(((const Rule *)a->rules->pdata[i])->name,
                         ((const Rule *)b->rules->pdata[i])->name) == 0;
    return is_same;
}

bool literals_translate(const RuleFile *file, const GArray *edits, GArray **host_edits)
{
    g_autoptr(GArray) translated = NULL;
    translate(file, edits, &translated);
    if (!translated)
        return false;
    g_autoptr(GString) rules = edited_text(file, edits),
                       source = edited_text(literals_host(file), translated);
    g_autoptr(RuleFile) meant = rule_file_parse(file->path, rules->str, rules->len, file->reading);
    g_autoptr(RuleFile) made = literals_parse_again(file, source->str, source->len);
    if (!have_same_rules(meant, made))
        return false;
    edits_add_all(host_edits, translated);
    return true;
}
