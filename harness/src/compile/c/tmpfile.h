/* glibc's tmpfile ignores TMPDIR and writes in /tmp, which a confined program may not. This one replaces it.
   Only the linker's names are those of the library, so the source's own declarations are not affected. */
#ifdef __linux__
char *__tmpfile_getenv(const char *) __asm__("getenv");
int __tmpfile_mkstemp(char *) __asm__("mkstemp");
int __tmpfile_unlink(const char *) __asm__("unlink");
void *__tmpfile_fdopen(int, const char *) __asm__("fdopen");
__attribute__((used, weak)) void *__tmpfile_in_tmpdir(void) __asm__("tmpfile");

void *__tmpfile_in_tmpdir(void) {
    const char *folder = __tmpfile_getenv("TMPDIR");
    char path[4096];
    int file;
    __builtin_snprintf(path, sizeof path, "%s/tmpfile-XXXXXX", folder ? folder : "/tmp");
    file = __tmpfile_mkstemp(path);
    if (file < 0) return 0;
    __tmpfile_unlink(path);
    return __tmpfile_fdopen(file, "w+b");
}
#endif
