#include "io/importer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char program_name[] = "sinew-import";

/* The program limits its own CPU time. This catches one that sleeps, and allows for a busy machine. */
enum { SILENT_MILLISECONDS = 120 * 1000, BYTES_A_MILLISECOND = 100, MOST_LOG_BYTES = 1 << 16 };

typedef struct child {
    int input, log, pipe[2];
    pid_t id;
} child;

static bool find_near(const char *file, char *program) {
    static const char *const ways[] = {".", SINEW_LIB_TO_BIN, "../bin"};
    char real[PATH_MAX];
    if (!file || !realpath(file, real))
        return false;
    *strrchr(real, '/') = '\0';
    for (int i = 0; i < SN_COUNT(ways); i++)
        if (snprintf(program, PATH_MAX, "%s/%s/%s", real, ways[i], program_name) < PATH_MAX &&
            access(program, X_OK) == 0)
            return true;
    return false;
}

/* Near the library, else near the running program, else on the PATH. */
static void find_program(char *program) {
    Dl_info library = {0};
    dladdr(program_name, &library);
    if (!find_near(library.dli_fname, program) && !find_near("/proc/self/exe", program))
        memcpy(program, program_name, sizeof program_name);
}

/* In a process whose standard files are closed, a new descriptor could be one that the child's are about to replace. */
static int above_standard(int file) {
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

/* Returns an errno. */
static int start(child *c, const char *input, size_t size) {
    c->input = above_standard(memfd_create("input", MFD_CLOEXEC));
    c->log = above_standard(memfd_create("log", MFD_CLOEXEC));
    if (c->input < 0 || c->log < 0 || pipe2(c->pipe, O_CLOEXEC) != 0 || (c->pipe[1] = above_standard(c->pipe[1])) < 0)
        return errno;
    for (ssize_t written; size > 0; input += written, size -= (size_t)written)
        if ((written = write(c->input, input, size)) < 0)
            return errno;

    char program[PATH_MAX];
    find_program(program);
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error)
        return error;
    const int standard[] = {c->input, c->pipe[1], c->log};
    for (int i = 0; i < SN_COUNT(standard) && !error; i++)
        error = posix_spawn_file_actions_adddup2(&files, standard[i], i);
    error = error ? error : posix_spawnp(&c->id, program, &files, NULL, (char *[]){program, "draco", NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    close(c->pipe[1]);
    c->pipe[1] = -1;
    return error;
}

static sinew_status collect(const child *c, size_t input_size, sn_pool *pool, sn_bytes *answer, sinew_report *report) {
    enum { STEP = 1 << 16 };
    for (ssize_t got = 1; got != 0;) {
        if (answer->size > SN_MOST_FILE_BYTES)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "decoded, it is over the limit of %zu MiB",
                           SN_MOST_FILE_BYTES >> 20);
        if (!SN_RESERVE(pool, answer->data, answer->size + STEP + 1))
            return SN_NO_MEMORY(report);
        int ready = poll(&(struct pollfd){c->pipe[0], POLLIN, 0}, 1,
                         SILENT_MILLISECONDS + (int)(input_size / BYTES_A_MILLISECOND));
        if (ready == 0)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s did not answer within its limit of time", program_name);
        got = ready < 0 ? -1 : read(c->pipe[0], answer->data + answer->size, STEP);
        if (got < 0 && errno != EINTR)
            return SN_FAIL(report, SINEW_ERROR_FILE, "cannot hear from %s: %s", program_name, sn_system_error(errno));
        answer->size += got > 0 ? (size_t)got : 0;
    }
    return SINEW_OK;
}

/* The log decides, not the exit status, which a host program that reaps its own children would take away. */
static sinew_status read_log(const child *c, int ending, const sn_source *source, sinew_report *report) {
    off_t size = lseek(c->log, 0, SEEK_END);
    char *log = SN_NEW(source->scratch, char, MOST_LOG_BYTES + 1);
    if (!log)
        return SN_NO_MEMORY(report);
    if (pread(c->log, log, MOST_LOG_BYTES, size > MOST_LOG_BYTES ? size - MOST_LOG_BYTES : 0) < 0)
        return SN_FAIL(report, SINEW_ERROR_FILE, "cannot hear from %s: %s", program_name, sn_system_error(errno));
    const char *last = "";
    for (char *line, *rest = log; (line = strsep(&rest, "\n")); last = *line ? line : last) {
        if (strcmp(line, "done") == 0)
            return SINEW_OK;
        if (strncmp(line, "error: ", 7) == 0 || strncmp(line, "limit: ", 7) == 0)
            return SN_FAIL(report, *line == 'e' ? SINEW_ERROR_INPUT : SINEW_ERROR_LIMIT, "%s", line + 7);
    }
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == 127)
        return SN_FAIL(report, SINEW_ERROR_FILE, "cannot start %s: %s", program_name, last);
    return SN_FAIL(report, SINEW_ERROR_INPUT,
                   "it is damaged or cut short, and its decoder gave up without naming the place");
}

sinew_status sn_run_importer(const sn_source *source, const void *input, size_t size, sn_bytes *answer,
                             sinew_report *report) {
    child c = {-1, -1, {-1, -1}, 0};
    *answer = (sn_bytes){0};
    int error = start(&c, input, size), ending = 0;
    sinew_status status =
        error ? SN_FAIL(report, SINEW_ERROR_FILE, "cannot start %s, which comes with Sinew and reads this format: %s",
                        program_name, sn_system_error(error))
              : collect(&c, size, source->scratch, answer, report);
    if (!error && status != SINEW_OK)
        kill(c.id, SIGKILL);
    while (!error && waitpid(c.id, &ending, 0) < 0 && errno == EINTR)
        continue;
    if (status == SINEW_OK)
        status = read_log(&c, ending, source, report);
    const int files[] = {c.input, c.log, c.pipe[0], c.pipe[1]};
    for (int i = 0; i < SN_COUNT(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    return status;
}
