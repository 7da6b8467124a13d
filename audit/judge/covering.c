/* Whether one rule matches all that another does. */
#include "audit/judge.h"

/* A frame may have no source line, but always has a function and an object. */
static bool is_any_frame(const Frame *frame)
{
    return frame->kind != FRAME_SRC && frame->kind != FRAME_ELLIPSIS &&
           pattern_matches_everything(frame_pattern(frame));
}

/* Is it one of a row of wildcards that takes any number of further frames, in whichever place? */
static bool is_in_open_row(const Rule *rule, unsigned index)
{
    unsigned first = index, end = index;
    while (first > 0 && is_any_frame(rule_frame(rule, first)))
        first--;
    while (end < rule->depth && is_any_frame(rule_frame(rule, end)))
        end++;
    return end > index && (end == rule->depth || rule_frame(rule, end)->kind == FRAME_ELLIPSIS ||
                           rule_frame(rule, first)->kind == FRAME_ELLIPSIS);
}

static bool frame_covers(const Frame *wide, const Frame *narrow)
{
    if (narrow->kind == FRAME_ELLIPSIS || is_any_frame(wide))
        return narrow->kind != FRAME_ELLIPSIS;
    return wide->kind == narrow->kind &&
           (!wide->source_line || wide->source_line == narrow->source_line) &&
           pattern_covers(frame_pattern(wide), frame_pattern(narrow));
}

/* As a glob is matched, with "..." for the star and one more of them at the end. */
static bool frames_cover(const Rule *wide, const Rule *narrow)
{
    unsigned at = 0, in = 0, after_ellipsis = 0, resume = 0;
    while (at < wide->depth) {
        if (rule_frame(wide, at)->kind == FRAME_ELLIPSIS) {
            after_ellipsis = ++at;
            resume = in;
        } else if (in < narrow->depth &&
                   frame_covers(rule_frame(wide, at), rule_frame(narrow, in))) {
            at++;
            in++;
        } else if (in < narrow->depth && is_in_open_row(wide, at)) {
            in++;
        } else if (after_ellipsis > 0 && resume < narrow->depth) {
            at = after_ellipsis;
            in = ++resume;
        } else {
            return false;
        }
    }
    return true;
}

static bool covers_line_by_line(const Rule *wide, const Rule *narrow)
{
    for (unsigned i = 0; i < wide->frames->len && wide->frames->len == narrow->frames->len; i++) {
        const Frame *frame = rule_frame(wide, i), *other = rule_frame(narrow, i);
        if (frame->kind == FRAME_ELLIPSIS ? other->kind != FRAME_ELLIPSIS
                                          : !frame_covers(frame, other))
            return false;
    }
    return wide->frames->len == narrow->frames->len;
}

bool rule_covers(const Rule *wide, const Rule *narrow)
{
    /* A run with a higher --num-callers reads the rest of a rule that this depth cuts short. */
    return rule_kind_covers(wide, narrow) &&
           (wide->depth == wide->frames->len
                ? frames_cover(wide, narrow)
                : wide->depth > 0 && covers_line_by_line(wide, narrow));
}
