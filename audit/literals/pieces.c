/* Joins the runs of one tool into the text of a rule file. */
#include "pieces.h"
#include "audit/words.h"

typedef struct {
    Literals *literals;
    GString *text;
    GPtrArray *warnings;
    LineCounter lines; /* of the host */
    bool is_torn;      /* the line at hand depends on a macro or an #if, and is left out */
} Decoder;

static bool is_inside_line(const Decoder *decoder)
{
    return decoder->text->len > 0 && decoder->text->str[decoder->text->len - 1] != '\n';
}

static Piece *last_piece(const Decoder *decoder)
{
    GArray *pieces = decoder->literals->pieces;
    return &g_array_index(pieces, Piece, pieces->len - 1);
}

/* The byte belongs to the last piece. */
static void append(Decoder *decoder, char byte, size_t at, int kind)
{
    ByteOrigin origin = {decoder->literals->pieces->len - 1, (unsigned)at, kind};
    g_array_append_val(decoder->literals->origins, origin);
    g_string_append_c(decoder->text, byte);
    last_piece(decoder)->text_end = decoder->text->len;
}

static void begin_piece(Decoder *decoder, const Token *token, unsigned run)
{
    const Source *source = decoder->literals->source;
    size_t start = (size_t)(token->text.start - source->text);
    Piece piece = {start,
                   start + token->text.length,
                   decoder->text->len,
                   decoder->text->len,
                   line_at(&decoder->lines, token->text.start),
                   run,
                   token->branch,
                   token->kind == TOKEN_COMMENT,
                   g_array_index(source->runs, LiteralRun, run).is_in_macro};
    g_array_append_val(decoder->literals->pieces, piece);
}

/* Ends the line, and parts what follows from the comments above. */
static void append_gap(Decoder *decoder)
{
    if (decoder->literals->pieces->len == 0)
        return;
    const Piece *piece = last_piece(decoder);
    if (is_inside_line(decoder)) {
        const char *end = word_end(literal_content(piece_text(decoder->literals, piece)));
        append(decoder, '\n', (size_t)(end - decoder->literals->source->text), BYTE_IMPLIED);
    }
    append(decoder, '\n', piece->end, BYTE_FILLER);
}

/* Turns the line at hand into blanks, and so the rest of it as it comes. */
static void tear_line(Decoder *decoder, const Token *cause)
{
    if (decoder->warnings && !decoder->is_torn)
        g_ptr_array_add(decoder->warnings,
                        g_strdup_printf("%s:%u: %s, so it is not audited",
                                        decoder->literals->source->path,
                                        line_at(&decoder->lines, cause->text.start),
                                        cause->kind == TOKEN_WORD
                                            ? "a macro makes a rule or a part of one"
                                            : "a rule does not end in \\n before this directive"));
    for (size_t at = decoder->text->len; at > 0 && decoder->text->str[at - 1] != '\n'; at--)
        decoder->text->str[at - 1] = ' ';
    decoder->is_torn = true;
}

static void append_literal(Decoder *decoder, const Token *token, unsigned run)
{
    begin_piece(decoder, token, run);
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GArray) offsets = ARRAY_OF(unsigned, NULL);
    literal_decode(token->text, bytes, offsets);
    for (size_t i = 0; i < bytes->len; i++) {
        decoder->is_torn &= bytes->str[i] != '\n';
        append(decoder, decoder->is_torn ? ' ' : bytes->str[i],
               last_piece(decoder)->start + g_array_index(offsets, unsigned, i), BYTE_WRITTEN);
    }
}

/* One after a literal on its line is that literal's, and goes with it. */
static void append_comment(Decoder *decoder, const Token *token, unsigned run)
{
    if (is_inside_line(decoder) || decoder->is_torn || !c_begins_line(token->text.start))
        return;
    begin_piece(decoder, token, run);
    size_t start = last_piece(decoder)->start, length = token->text.length;
    const char *text = token->text.start;
    length -= text[1] == '*' && length >= strlen("/**/") ? strlen("*/") : 0;
    append(decoder, '#', start, BYTE_FILLER);
    for (size_t i = strlen("//"); i < length; i++)
        append(decoder, g_ascii_isspace(text[i]) || text[i] == '|' ? ' ' : text[i], start + i,
               BYTE_FILLER);
    append(decoder, '\n', start + token->text.length, BYTE_FILLER);
}

/* Does a string that has something to say begin with other than a newline? */
static bool goes_on_with(const Token *token)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    literal_decode(token->text, bytes, NULL);
    return bytes->len > 0 && bytes->str[0] != '\n';
}

/* Could the compiler join more to the line at hand, from behind this directive? */
static bool line_goes_on(const Token *directive, const Token *end)
{
    unsigned depth = 0;
    bool skipping = false; /* an #else that is not taken along with this line */
    for (const Token *token = directive; token < end; token = run_next(token)) {
        DirectiveKind kind =
            token->kind == TOKEN_DIRECTIVE ? c_directive_kind(token->text.start) : DIRECTIVE_OTHER;
        if (kind == DIRECTIVE_ELSE && depth == 0)
            skipping = true;
        if (kind == DIRECTIVE_ENDIF && depth == 0)
            skipping = false;
        depth += (kind == DIRECTIVE_IF) - (kind == DIRECTIVE_ENDIF && depth > 0);
        if (!skipping &&
            (token->kind == TOKEN_WORD || (token->kind == TOKEN_STRING && goes_on_with(token))))
            return true;
        if (!skipping && token->kind == TOKEN_STRING && literal_content(token->text).length > 0)
            return false;
    }
    return false;
}

static bool begins_rule(const Token *token, Tool tool)
{
    return token->kind == TOKEN_STRING && literal_begins_rule(token->text, tool);
}

static bool follows_blank_line(const Token *token)
{
    return line_at(&(LineCounter){word_end(token[-1].text)}, token->text.start) > 1;
}

static void decode_run(Decoder *decoder, unsigned index)
{
    const Source *source = decoder->literals->source;
    const LiteralRun *run = &g_array_index(source->runs, LiteralRun, index);
    g_autoptr(GByteArray) torn_at_if = g_byte_array_new();
    decoder->is_torn = false;
    for (const Token *token = run->first; token < run->end; token = run_next(token)) {
        bool is_between = !is_inside_line(decoder) && !decoder->is_torn;
        if (token > run->first && is_between && follows_blank_line(token))
            append_gap(decoder);
        if (token->kind == TOKEN_STRING) {
            append_literal(decoder, token, index);
        } else if (token->kind == TOKEN_COMMENT) {
            append_comment(decoder, token, index);
        } else if (token->kind == TOKEN_WORD &&
                   !(is_between && source_has_lines_for(source, token->text))) {
            tear_line(decoder, token);
            /* One that stands between two rules is taken for whole lines. */
            decoder->is_torn =
                !is_between || !begins_rule(token_next(run_next(token) - 1), run->tool);
        } else if (token->kind == TOKEN_DIRECTIVE) {
            DirectiveKind kind = c_directive_kind(token->text.start);
            if (is_inside_line(decoder) && line_goes_on(token, run->end))
                tear_line(decoder, token);
            append_gap(decoder);
            /* Each branch takes up the line where the #if left it. */
            if (kind == DIRECTIVE_IF)
                g_byte_array_append(torn_at_if, (uint8_t[]){decoder->is_torn}, 1);
            else if (kind == DIRECTIVE_ELSE && torn_at_if->len > 0)
                decoder->is_torn |= torn_at_if->data[torn_at_if->len - 1];
            else if (kind == DIRECTIVE_ENDIF && torn_at_if->len > 0)
                g_byte_array_set_size(torn_at_if, torn_at_if->len - 1);
        } else {
            append_gap(decoder);
        }
    }
    append_gap(decoder);
}

void pieces_decode(Literals *literals, Tool tool, GString *text, GPtrArray *warnings)
{
    const Source *source = literals->source;
    Decoder decoder = {literals, text, warnings, {source->text, 1}};
    for (unsigned i = 0; i < source->runs->len; i++)
        if (g_array_index(source->runs, LiteralRun, i).tool == tool)
            decode_run(&decoder, i);
}

bool literal_begins_rule(Word literal, Tool tool)
{
    Word content = literal_content(literal);
    g_autofree char *type =
        g_strndup(content.start, MIN(strcspn(content.start, ":\""), content.length));
    return content.start[strlen(type)] == ':' && tool_has_type(tool, type);
}

size_t origin_end(const Literals *literals, size_t offset)
{
    const ByteOrigin *origin = origin_at(literals, offset);
    const Piece *piece = piece_at(literals, origin->piece);
    if (origin->kind != BYTE_WRITTEN)
        return MIN(origin->at + (origin->kind == BYTE_FILLER), piece->end);
    if (offset + 1 < piece->text_end && origin[1].kind == BYTE_WRITTEN)
        return origin[1].at;
    return (size_t)(word_end(literal_content(piece_text(literals, piece))) -
                    literals->source->text);
}
