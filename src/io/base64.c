#include "io/base64.h"

#include <string.h>

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

ptrdiff_t sn_base64_decode(const char *text, uint8_t *bytes) {
    uint8_t values[256];
    memset(values, 64, sizeof values);
    for (int i = 0; i < 64; i++)
        values[(uint8_t)base64_digits[i]] = (uint8_t)i;
    ptrdiff_t size = 0;
    for (uint32_t bits = 0, held = 0; *text && *text != '='; text++) {
        if (*text == '\n' || *text == '\r' || *text == ' ')
            continue;
        if (values[(uint8_t)*text] == 64)
            return -1;
        bits = (bits & 0xff) << 6 | values[(uint8_t)*text];
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes[size++] = (uint8_t)(bits >> held);
        }
    }
    return size;
}

void sn_base64_encode(const uint8_t *bytes, size_t size, char *text) {
    for (size_t i = 0; i < size; i += 3) {
        size_t left = size - i;
        uint32_t bits = bytes[i] << 16 | (left > 1 ? bytes[i + 1] << 8 : 0) | (left > 2 ? bytes[i + 2] : 0);
        for (size_t digit = 0; digit < 4; digit++)
            *text++ = digit <= left ? base64_digits[bits >> (18 - 6 * digit) & 63] : '=';
    }
    *text = '\0';
}
