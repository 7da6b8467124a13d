/* libiberty's demangler, made safe against names that would take it for ever. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    DEMANGLE_NOT_MANGLED,
    DEMANGLE_FAILED, /* another demangler may manage */
    DEMANGLE_PLAIN,
    DEMANGLE_EXOTIC,  /* holds expressions or rare types, which each demangler spells its own way */
    DEMANGLE_PARTIAL, /* another demangler shows words that this one leaves out */
} Demangled;

/* Replaces the contents of `out` with the name as gcc's tools show it. */
Demangled demangle(const char *name, GString *out);

/* Likewise for Rust's v0 mangling, which gcc's runtimes leave as it is. False if it fails. */
bool demangle_rust_v0(const char *name, GString *out);

bool name_is_mangled(const char *name);
