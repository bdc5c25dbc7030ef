/* Every allocation goes through a larder_allocator and may fail. A NULL or zeroed allocator is
 * malloc. */
#pragma once

#include "base/compiler.h"

enum { MEMORY_ALIGNMENT = 16 };

/* Sizes are 64-bit so that a size a file claims cannot wrap on a 32-bit target. */
LARDER_NODISCARD void *larder_allocate(const larder_allocator *allocator, uint64_t size);
LARDER_NODISCARD void *larder_allocate_zeroed(const larder_allocator *allocator, size_t count,
                                              size_t size);
LARDER_NODISCARD char *larder_copy_text(const larder_allocator *allocator, const char *text,
                                        size_t size);
void larder_free(const larder_allocator *allocator, const void *block);

/* Memory that is freed all at once, for one thread. Whatever takes an allocator takes
 * `&arena->allocator`, through which freeing does nothing. An arena must not be moved. */
typedef struct memory_arena {
    larder_allocator allocator;
    const larder_allocator *backing;
    struct arena_block *blocks;
    uint8_t *next;
    size_t left;
} memory_arena;

void larder_arena_init(memory_arena *arena, const larder_allocator *backing);

/* Frees everything, and leaves the arena ready for use. */
void larder_arena_free(memory_arena *arena);
