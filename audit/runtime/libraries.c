/* The libraries that come with the system or with a tool, by how their files' names begin. */
#include "audit/runtime.h"

static const struct {
    const char *start;
    LibraryKind kind;
} libraries[] = {
    {"ld-", SYSTEM_LOADER},
    {"libc.so", SYSTEM_CODE},
    {"libc.musl", SYSTEM_CODE},
    {"libcrypt.so", SYSTEM_CODE},
    {"libdl.so", SYSTEM_CODE},
    {"libgcc_s.so", SYSTEM_CODE},
    {"libm.so", SYSTEM_CODE},
    {"libpthread.so", SYSTEM_CODE},
    {"libresolv.so", SYSTEM_CODE},
    {"librt.so", SYSTEM_CODE},
    {"libstdc++.so", SYSTEM_CODE},
    {"libtirpc.so", SYSTEM_CODE},
    {"libutil.so", SYSTEM_CODE},
    {"libasan.so", SANITIZER_RUNTIME},
    {"libclang_rt.", SANITIZER_RUNTIME},
    {"libhwasan.so", SANITIZER_RUNTIME},
    {"liblsan.so", SANITIZER_RUNTIME},
    {"libtsan.so", SANITIZER_RUNTIME},
    {"libubsan.so", SANITIZER_RUNTIME},
    {"vgpreload_", VALGRIND_PRELOAD},
};

bool library_is(const char *name, unsigned kinds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if ((libraries[i].kind & kinds) && g_str_has_prefix(name, libraries[i].start))
            return true;
    return false;
}
