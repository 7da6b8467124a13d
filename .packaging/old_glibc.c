/* What the program and Debian's static libraries ask of the C library, and glibc 2.17 lacks. */
#undef _FILE_OFFSET_BITS /* or fcntl() below would be fcntl64() */

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(sizeof(off_t) == 8, "a call and its 64 twin are one only where off_t has 64 bits");

/* These were inline before glibc 2.33. On 64-bit systems the kernel's struct stat is glibc's. */
int fstatat(int folder, const char *path, struct stat *status, int flags)
{
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

int stat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstat(int fd, struct stat *status)
{
    return (int)syscall(SYS_fstat, fd, status);
}

__typeof__(fstatat64) fstatat64 __attribute__((alias("fstatat")));
__typeof__(stat64) stat64 __attribute__((alias("stat")));
__typeof__(lstat64) lstat64 __attribute__((alias("lstat")));
__typeof__(fstat64) fstat64 __attribute__((alias("fstat")));

/* As in glibc, the argument is passed on as a pointer whatever it is. */
int fcntl64(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    return fcntl(fd, command, argument);
}

/* Older container runtimes refuse it with EPERM. On ENOSYS, GLib closes the files one by one. */
int close_range(unsigned first, unsigned last, int flags)
{
    if (syscall(SYS_close_range, first, last, flags) == 0)
        return 0;
    errno = ENOSYS;
    return -1;
}

int memfd_create(const char *name, unsigned flags)
{
    return (int)syscall(SYS_memfd_create, name, flags);
}

/* ---- The start ---- */

typedef int Main(int count, char **arguments, char **environment);
typedef void Constructor(int count, char **arguments, char **environment);
typedef int Start(Main *main, int count, char **arguments, Constructor *start, void *end,
                  void *loader_end, void *stack_end);

extern Constructor *__init_array_start[], *__init_array_end[];
Start __libc_start_main, __wrap___libc_start_main;

static void construct(int count, char **arguments, char **environment)
{
    for (Constructor **constructor = __init_array_start; constructor < __init_array_end;)
        (*constructor++)(count, arguments, environment);
}

/* Since 2.34 the start-up code leaves the constructors to glibc. An older one has to be given them. */
int __wrap___libc_start_main(Main *main, int count, char **arguments, Constructor *start, void *end,
                             void *loader_end, void *stack_end)
{
    (void)start;
    return __libc_start_main(main, count, arguments, construct, end, loader_end, stack_end);
}
