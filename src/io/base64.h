#ifndef SN_IO_BASE64_H
#define SN_IO_BASE64_H

#include <stddef.h>
#include <stdint.h>

/* Decoding gives the byte count, or -1 for a stray character; `bytes` has room for 3/4 of the text. */
ptrdiff_t sn_base64_decode(const char *text, uint8_t *bytes);
void sn_base64_encode(const uint8_t *bytes, size_t size, char *text);

#endif
