#include "audit/pattern.h"

#include <string.h>

/* A sanitizer pattern without its anchors. */
typedef struct {
    const char *start, *end;
    bool at_start, at_end;
} AnchoredText;

static AnchoredText body_of(const char *text)
{
    AnchoredText body = {.at_start = text[0] == '^'};
    body.start = text + body.at_start;
    body.end = body.start + strcspn(body.start, "$");
    body.at_end = *body.end == '$' && !(body.end > body.start && body.end[-1] == '*');
    body.at_start &= *body.start != '*';
    return body;
}

/* Puts each piece at its leftmost place after the last, and never tries another. */
static bool place_pieces(AnchoredText body, const char *name, size_t length, Extent *extent)
{
    const char *at = name, *first = NULL;
    for (const char *piece = body.start; piece < body.end;) {
        const char *star = memchr(piece, '*', (size_t)(body.end - piece)) ?: body.end;
        size_t size = (size_t)(star - piece);
        const char *found = memmem(at, length - (size_t)(at - name), piece, size);
        if (!found || (piece == body.start && body.at_start && found != name))
            return false;
        first = first || size == 0 ? first : found;
        at = found + size;
        piece = star + 1;
    }
    *extent = (Extent){first ? (size_t)(first - name) : 0, (size_t)(at - name)};
    return !body.at_end || extent->end == length;
}

/* With `name` a glob itself, a star in it is matched only by a star. */
static bool glob_matches(const char *glob, const char *name, bool name_is_glob)
{
    /* Going back to the last star alone is enough, so the time is never exponential. */
    const char *after_star = NULL, *resume = NULL;
    while (*name) {
        if (*glob == '*') {
            after_star = ++glob;
            resume = name;
        } else if (*glob == *name || (*glob == '?' && !(name_is_glob && *name == '*'))) {
            glob++;
            name++;
        } else if (after_star) {
            glob = after_star;
            name = ++resume;
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

bool pattern_matches(Pattern pattern, const char *name, Extent *extent)
{
    Extent unused;
    extent = extent ?: &unused;
    *extent = (Extent){0, strlen(name)};
    if (!*name)
        return false;
    if (pattern.syntax == PATTERN_GLOB)
        return glob_matches(pattern.text, name, false);
    return place_pieces(body_of(pattern.text), name, extent->end, extent);
}

bool pattern_matches_everything(Pattern pattern)
{
    if (pattern.syntax == PATTERN_GLOB) {
        const char *question = strchr(pattern.text, '?');
        return strchr(pattern.text, '*') && !pattern.text[strspn(pattern.text, "*?")] &&
               !(question && strchr(question + 1, '?'));
    }
    AnchoredText body = body_of(pattern.text);
    return !body.at_end && body.start + strspn(body.start, "*") >= body.end;
}

bool pattern_covers(Pattern wide, Pattern narrow)
{
    if (pattern_matches_everything(wide))
        return true;
    if (wide.syntax == PATTERN_GLOB)
        return glob_matches(wide.text, narrow.text, true);

    AnchoredText outer = body_of(wide.text), inner = body_of(narrow.text);
    size_t length = (size_t)(inner.end - inner.start);
    if (outer.at_start && !inner.at_start)
        return false;
    /* Without backtracking, even `b$` misses the `bab` that `^bab$` matches. */
    if (outer.at_end)
        return inner.at_end && outer.at_start == inner.at_start &&
               (size_t)(outer.end - outer.start) == length &&
               memcmp(outer.start, inner.start, length) == 0;
    /* No piece holds a star, so none can reach across two of the narrow pattern's. */
    Extent unused;
    return place_pieces(outer, inner.start, length, &unused);
}

char **pattern_pieces(Pattern pattern)
{
    bool is_glob = pattern.syntax == PATTERN_GLOB;
    AnchoredText body =
        is_glob ? (AnchoredText){pattern.text, strchr(pattern.text, '\0')} : body_of(pattern.text);
    GPtrArray *pieces = g_ptr_array_new();
    for (const char *piece = body.start; piece < body.end;) {
        size_t length = strcspn(piece, is_glob ? "*?" : "*$");
        if (length > 0)
            g_ptr_array_add(pieces, g_strndup(piece, length));
        piece += length + 1;
    }
    g_ptr_array_add(pieces, NULL);
    return (char **)g_ptr_array_free(pieces, false);
}
