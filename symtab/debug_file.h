/* Finds the files that hold an object's symbols and DWARF when it does not hold them itself. */
#pragma once

#include "elf_file.h"

/* Looks by build id, then by debug link, and fills in the object's debug fields or a gap. */
void debug_file_attach(const Scope *scope, Object *object, const ElfFile *file);

/* Opens the dwz common file that `file` refers to. `*common` stays NULL if it refers to none. */
bool debug_file_open_common(const Scope *scope, const ElfFile *file, ElfFile **common,
                            GError **error);

/* Unpacks MiniDebugInfo. `*mini` stays NULL if `file` has none. */
bool debug_file_open_mini(const ElfFile *file, ElfFile **mini, GError **error);
