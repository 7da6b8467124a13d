#include "inquiry.h"

bool sighting_beats(const Sighting *new, const Sighting *old)
{
    if (new->rank != old->rank)
        return new->rank > old->rank;
    return new->file != old->file ? new->file < old->file : new->line < old->line;
}

void sighting_note(Sighting *sighting, const ProjectFile *file, unsigned line)
{
    Sighting new = {RANK_MENTION, file, line};
    if (sighting_beats(&new, sighting))
        *sighting = new;
}

void maker_note(Maker *maker, const ProjectFile *file, unsigned line)
{
    sighting_note(&maker->place, file, line);
    maker->has_ending = true;
}

void visit_note_maker(Visit *visit, Maker *maker, const char *at)
{
    unsigned line = visit_line(visit, at);
    pthread_mutex_lock(visit->lock);
    maker_note(maker, visit->source->file, line);
    pthread_mutex_unlock(visit->lock);
}

static bool is_fortran_comment(const char *at)
{
    const char *from = c_line_start(at, LONGEST_LINE);
    for (char quote = '\0'; from < at; from++)
        if (*from == '!' && !quote)
            return true;
        else if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote = quote ? '\0' : *from;
    return false;
}

bool visit_is_comment(Visit *visit, const char *at)
{
    if (!language_has_braces(visit->kind.language))
        return visit->kind.language == LANGUAGE_FORTRAN && is_fortran_comment(at);
    if (!visit->token || at < visit->asked)
        visit->token = visit->token_end = visit->source->text;
    visit->asked = at;
    while (visit->token_end <= at && *visit->token_end) {
        visit->token = visit->token_end + strcspn(visit->token_end, "/\"'");
        visit->token_end = c_step(visit->token);
    }
    return at > visit->token && *visit->token == '/';
}

const Reading *inquiry_reading(const Inquiry *inquiry)
{
    /* A Fortran module's procedure looks like a C name too, but is none. */
    for (unsigned i = inquiry->readings->len; i-- > 0;) {
        const Reading *reading = &g_array_index(inquiry->readings, Reading, i);
        if (i == 0 || (reading->language == LANGUAGE_FORTRAN && reading->words->len > 1 &&
                       !strstr(inquiry->pattern.text, "_mp_")))
            return reading;
    }
    return NULL;
}

static void name_parts(Inquiry *inquiry, const GPtrArray *words)
{
    GString *stem = g_string_new(NULL);
    for (unsigned i = 0; i < words->len; i++) {
        g_free(inquiry->owner);
        inquiry->owner = inquiry->name;
        inquiry->name = glob_core(words->pdata[i]);
        g_string_append(g_string_append(stem, i ? "::" : ""), inquiry->name);
    }
    inquiry->stem = g_string_free(stem, false);
}

Inquiry *inquiry_new(Pattern pattern, unsigned sees)
{
    enum {
        SEES_CODE = SEES_FUNCTION | SEES_FUN | SEES_GLOBAL | SEES_ODR_NAME | SEES_TYPE_NAME
    };
    Inquiry *inquiry = g_new0(Inquiry, 1);
    const char *text = pattern.text;
    inquiry->pattern = (Pattern){pattern.syntax, g_strdup(text)};
    inquiry->sees = sees;
    inquiry->names_file = (sees & SEES_SRC) || ((sees & SEES_SOURCE) && name_is_source_file(text));
    bool names_code = (sees & SEES_CODE) && !inquiry->names_file && !strstr(text, ".so") &&
                      (!strchr(text, '/') || strstr(text, "operator/")) &&
                      (!strchr(text, '-') || strpbrk(text, " ["));
    inquiry->readings = pattern_readings(names_code ? pattern : (Pattern){PATTERN_GLOB, ""});
    if (inquiry_reading(inquiry))
        name_parts(inquiry, inquiry_reading(inquiry)->words);
    return inquiry;
}

void inquiry_free(Inquiry *inquiry)
{
    g_free(inquiry->answer.near.name);
    g_free(inquiry->answer.family);
    g_free(inquiry->sure.name);
    g_free(inquiry->sure.condition);
    g_free(inquiry->unscoped.name);
    g_free(inquiry->unscoped.condition);
    g_free(inquiry->name);
    g_free(inquiry->owner);
    g_free(inquiry->stem);
    g_array_unref(inquiry->readings);
    g_free((char *)inquiry->pattern.text);
    g_free(inquiry);
}

static SourcePlace place_of(const Sighting *sighting)
{
    return (SourcePlace){sighting->file ? sighting->file->path : NULL, sighting->line};
}

const Maker *inquiry_maker(const Inquiry *inquiry)
{
    const Maker *own = &inquiry->maker, *owners = &inquiry->owner_maker;
    if (inquiry->has_owner || maker_is_likely(own))
        return own;
    return own->place.file && !maker_is_likely(owners) ? own : owners;
}

void inquiry_conclude(Inquiry *inquiry)
{
    SourceAnswer *answer = &inquiry->answer;
    /* A class lists its members, so a name that was not seen in it is another's. */
    const Sighting *best = inquiry->sure.rank <= RANK_PATH && !inquiry->owner_is_class &&
                                   inquiry->unscoped.rank != RANK_NONE
                               ? &inquiry->unscoped
                               : &inquiry->sure;
    if (best->rank == RANK_NONE) {
        answer->maker = place_of(&inquiry_maker(inquiry)->place);
        return;
    }
    g_free(answer->near.name);
    g_free(answer->family);
    *answer = (SourceAnswer){SOURCE_FOUND,
                             place_of(best),
                             best->name,
                             best->condition,
                             best->rank >= RANK_LONGER_DEFINITION || best->rank == RANK_PATH,
                             best->file->is_vendored,
                             best->is_generic};
}
