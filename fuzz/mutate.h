/* Changes that keep a file well formed, so that they reach past its syntax. libFuzzer's own break it most times. */
#ifndef SINEW_FUZZ_MUTATE_H
#define SINEW_FUZZ_MUTATE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* From 0 to under `count`. */
size_t fuzz_pick(uint64_t *state, size_t count);
/* A number near `old`, or at some type's edge. */
double fuzz_number(uint64_t *state, double old);
/* Changes one value of the tree; with `focus`, mostly one that lies under a member of that name. */
void fuzz_mutate_json(uint64_t *state, json_t *root, const char *focus);

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

#endif
