#pragma once

#include "inputs.h"

/* Marks the configuration's answers if it is also for rule files that are not among the inputs. */
void mark_answers_for_other_files(const Inputs *inputs, const Options *options);
