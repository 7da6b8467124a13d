/* Whether one function of the sources still calls another. It takes a pass of its own over them. */
#pragma once

#include "audit/sources.h"

typedef struct CallSearch CallSearch;

CallSearch *call_search_new(void);
void call_search_free(CallSearch *search);

/* As sources_ask_call(). */
const SourceCall *call_search_ask(CallSearch *search, Pattern caller, Pattern callee);

bool call_search_is_due(const CallSearch *search);

/* Answers what is queued, from these ProjectFiles. */
void call_search_run(CallSearch *search, const GArray *files, unsigned jobs);
