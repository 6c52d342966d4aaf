/* What program.h does alike on every system. */
#include "os/program.h"

#include "base/strings.h"

bool sn_os_same_word(const char *a, const char *b) { return sn_same_word(a, b); }

const char *sn_os_find_word(const char *text, const char *word) { return sn_find_word(text, word); }
