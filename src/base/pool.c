#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

/* GCC and Clang each tell of AddressSanitizer in their own way. */
#if defined(__has_feature)
#define CLANG_SANITIZES_ADDRESSES __has_feature(address_sanitizer)
#else
#define CLANG_SANITIZES_ADDRESSES 0
#endif

#if defined(__SANITIZE_ADDRESS__) || CLANG_SANITIZES_ADDRESSES
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

enum { ALIGNMENT = 64 };

/* Lies just before the memory that is handed out. */
typedef struct sn_block {
    struct sn_block *previous, *next;
    void *allocation;
    size_t bytes;
} sn_block;

static void *system_allocate(void *user, size_t bytes) {
    (void)user;
    return malloc(bytes);
}

static void system_release(void *user, void *memory) {
    (void)user;
    free(memory);
}

static sn_block *block_of(const void *memory) { return (sn_block *)memory - 1; }

static size_t slack_of(const sn_block *block) {
    return ALIGNMENT - (size_t)((const char *)block - (const char *)block->allocation);
}

static void release_block(const sinew_allocator *allocator, sn_block *block) {
    ASAN_UNPOISON_MEMORY_REGION((char *)(block + 1) + block->bytes, slack_of(block));
    allocator->release(allocator->user, block->allocation);
}

static void link_block(sn_pool *pool, sn_block *block) {
    block->previous = NULL;
    block->next = pool->blocks;
    if (pool->blocks)
        pool->blocks->previous = block;
    pool->blocks = block;
}

static void unlink_block(sn_pool *pool, sn_block *block) {
    *(block->previous ? &block->previous->next : &pool->blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
}

sn_pool sn_pool_make(const sinew_allocator *allocator) {
    sinew_allocator system = {system_allocate, system_release, NULL};
    return (sn_pool){allocator && allocator->allocate && allocator->release ? *allocator : system, NULL, false};
}

void sn_pool_release(sn_pool *pool) {
    sn_pool held = *pool;
    pool->blocks = NULL;
    pool->failed = false;
    for (sn_block *block = held.blocks, *next; block; block = next) {
        next = block->next;
        release_block(&held.allocator, block);
    }
}

void *sn_pool_raw(sn_pool *pool, size_t count, size_t item_size) {
    bool fits = item_size == 0 || count <= SIZE_MAX / 2 / item_size;
    size_t bytes = count * item_size;
    char *start = fits ? pool->allocator.allocate(pool->allocator.user, bytes + sizeof(sn_block) + ALIGNMENT) : NULL;
    if (!start) {
        pool->failed = true;
        return NULL;
    }
    char *memory = start + sizeof(sn_block);
    memory += (ALIGNMENT - (uintptr_t)memory % ALIGNMENT) % ALIGNMENT;
    sn_block *block = block_of(memory);
    *block = (sn_block){NULL, NULL, start, bytes};
    link_block(pool, block);
    /* Without this, the slack left by aligning would hide small overruns from AddressSanitizer. */
    ASAN_POISON_MEMORY_REGION(memory + bytes, slack_of(block));
    return memory;
}

void *sn_pool_new(sn_pool *pool, size_t count, size_t item_size) {
    void *memory = sn_pool_raw(pool, count, item_size);
    return memory ? memset(memory, 0, count * item_size) : NULL;
}

void *sn_pool_copy(sn_pool *pool, const void *items, size_t count, size_t item_size) {
    void *memory = items ? sn_pool_raw(pool, count, item_size) : NULL;
    return memory ? memcpy(memory, items, count * item_size) : NULL;
}

char *sn_pool_string(sn_pool *pool, const char *text) {
    return text ? sn_pool_copy(pool, text, strlen(text) + 1, 1) : NULL;
}

void sn_pool_free(sn_pool *pool, const void *memory) {
    if (!memory)
        return;
    unlink_block(pool, block_of(memory));
    release_block(&pool->allocator, block_of(memory));
}

void sn_pool_move(sn_pool *from, sn_pool *to, const void *memory) {
    unlink_block(from, block_of(memory));
    link_block(to, block_of(memory));
}

bool sn_pool_reserve(sn_pool *pool, void *array, size_t count, size_t item_size) {
    void *old;
    memcpy(&old, array, sizeof old);
    size_t old_bytes = old ? block_of(old)->bytes : 0, capacity = old_bytes / item_size;
    if (old && count <= capacity)
        return true;
    capacity = count > 2 * capacity ? count : 2 * capacity;
    char *grown = sn_pool_raw(pool, capacity, item_size);
    if (!grown)
        return false;
    if (old)
        memcpy(grown, old, old_bytes);
    memset(grown + old_bytes, 0, capacity * item_size - old_bytes);
    sn_pool_free(pool, old);
    memcpy(array, &grown, sizeof grown);
    return true;
}
