/* The code for GPUs that HIP, CUDA and OpenMP embed in a section of a host's object. */
#pragma once

#include "symtab/reader.h"

/*
 * Visits those of its strings that pass `sieve`, which include the names of its symbols and its
 * DWARF. False if there is such code whose names cannot be read so: it is compressed, or is PTX or
 * bitcode.
 */
bool reader_each_device_string(Reader *reader, const Sieve *sieve, StringVisitor visit, void *data);
