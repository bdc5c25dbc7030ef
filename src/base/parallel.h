/* Loops whose turns are shared among threads. Loops nest: a thread with no turn left in an outer
 * loop joins an inner one, so the last large image of a build still uses every core. */
#pragma once

#include "base/memory.h"

typedef struct thread_pool thread_pool;

/* `thread_count` includes the caller of each loop; 0 means one for each processor. */
LARDER_NODISCARD thread_pool *larder_pool_create(const larder_allocator *allocator,
                                                 uint32_t thread_count, larder_error *error);
void larder_pool_destroy(thread_pool *pool);

/* Calls `turn` for each index below `count`, starting them in order, and returns when all have
 * ended. A turn takes a lock to start, so make it worth some microseconds. With a NULL pool the
 * caller takes every turn. Any thread. */
void larder_parallel_for(thread_pool *pool, size_t count, void (*turn)(void *user, size_t index),
                         void *user);
