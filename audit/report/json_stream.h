/* JSON that is written an element at a time, so that a large report is never held in memory. */
#pragma once

#include "view.h"

#include <jansson.h>

/* A string of any bytes: those that are not UTF-8 are spelt out, as \xff. NULL gives null. */
json_t *json_text(const char *text);

/* An array of json_text(); `texts` (char *) may be NULL. */
json_t *json_texts(const GPtrArray *texts);

/* Writes `before` and then `value`, which it frees. */
void json_put(FILE *out, const char *before, json_t *value);

/* Writes the element at `index` of an array, on a line of its own, and frees it. */
void json_put_element(FILE *out, unsigned index, json_t *element);
