#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED 1
#endif
#endif

enum { FREE_MEMORY = 768 << 20, MEMORY_A_BYTE = 100, FREE_SECONDS = 6, BYTES_A_SECOND = 1 << 20 };

void import_fail(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    fprintf(stderr, "error: %s\n", text);
    _exit(1);
}

void import_out_of_memory(void) {
    fprintf(stderr, "limit: decoding it needs more memory than the limit of %d MiB plus %d times its size\n",
            FREE_MEMORY >> 20, MEMORY_A_BYTE);
    _exit(1);
}

static void out_of_time(int number) {
    static const char message[] = "limit: decoding it takes longer than the limit of 6 seconds plus 1 for each MiB\n";
    _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? number : 1);
}

static void lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && value < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){value, limit.rlim_max});
}

static void confine(size_t size) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGXCPU, out_of_time);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, FREE_SECONDS + size / BYTES_A_SECOND);
#ifndef SANITIZED
    lower_limit(RLIMIT_DATA, FREE_MEMORY + MEMORY_A_BYTE * size);
#endif
}

int main(int argc, char **argv) {
    struct stat input;
    if (argc != 2 || strcmp(argv[1], "draco") != 0 || fstat(STDIN_FILENO, &input) != 0 || input.st_size == 0) {
        fputs("sinew-import is started by Sinew to read Draco. Use: sinew convert FILE -o OUT.glb\n", stderr);
        return 2;
    }
    size_t size = (size_t)input.st_size;
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    if (bytes == MAP_FAILED)
        import_out_of_memory();
    confine(size);
    import_draco(bytes, size);
    if (fflush(stdout) != 0)
        import_fail("cannot write the result");
    fputs("done\n", stderr);
    _exit(0);
}
