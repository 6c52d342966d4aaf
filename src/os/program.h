/* What a program with a main() needs of the system. The library calls none of it. */
#ifndef SN_OS_PROGRAM_H
#define SN_OS_PROGRAM_H

#include <stdbool.h>

/* The first call of main(). Returns its arguments in UTF-8, with wildcards expanded where no shell has done so. */
char **sn_os_enter(int *count, char **arguments);
/* Flushes the streams and ends at once, with no check for leaks. */
_Noreturn void sn_os_leave(int exit_code);
/* Becomes the program words[0]. It returns only on failure, with an errno. */
int sn_os_become(char *const *words);

/* What strcasecmp and strcasestr do, which not every system has. Letter case is ASCII's, in any locale. */
bool sn_os_same_word(const char *a, const char *b);
const char *sn_os_find_word(const char *text, const char *word);

/* Whether standard error is a terminal that obeys escape sequences. */
bool sn_os_errors_reach_terminal(void);
/* A steady clock, in seconds from some start. */
double sn_os_seconds(void);

#endif
