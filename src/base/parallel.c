/* The pool behind larder_parallel_for. */
#include "base/parallel.h"

#include "base/error.h"
#include "base/list.h"
#include "base/thread.h"

typedef struct parallel_loop {
    list_link link; /* in the pool while it has turns to start */
    void (*turn)(void *user, size_t index);
    void *user;
    size_t count;
    size_t started;
    size_t ended;
    uint64_t serial;
} parallel_loop;

struct thread_pool {
    const larder_allocator *allocator;
    os_mutex mutex;
    os_condition changed;
    list_link loops; /* oldest first */
    uint64_t loops_begun;
    bool stopping;
    uint32_t helper_count;
    os_thread helpers[];
};

/* Takes a turn of the oldest loop numbered `earliest` or later, or else sleeps until something
 * changes. Outer loops come first because their turns need no sharing of caches. */
static void work_or_sleep(thread_pool *pool, uint64_t earliest)
{
    list_each (link, &pool->loops) {
        parallel_loop *loop = list_item(link, parallel_loop, link);
        if (loop->serial < earliest) {
            continue;
        }

        size_t index = loop->started++;
        if (loop->started == loop->count) {
            list_remove(link);
        }
        larder_mutex_unlock(&pool->mutex);
        loop->turn(loop->user, index);
        larder_mutex_lock(&pool->mutex);

        if (++loop->ended == loop->count) {
            larder_condition_wake_all(&pool->changed);
        }
        return;
    }
    larder_condition_wait(&pool->changed, &pool->mutex);
}

static void run_helper(void *user)
{
    thread_pool *pool = user;
    larder_mutex_lock(&pool->mutex);
    while (!pool->stopping) {
        work_or_sleep(pool, 0);
    }
    larder_mutex_unlock(&pool->mutex);
}

thread_pool *larder_pool_create(const larder_allocator *allocator, uint32_t thread_count,
                                larder_error *error)
{
    uint32_t helper_count = (thread_count ? thread_count : larder_processor_count()) - 1;
    thread_pool *pool =
        larder_allocate(allocator, sizeof *pool + (uint64_t)helper_count * sizeof(os_thread));
    if (!pool) {
        larder_set_memory_error(error);
        return NULL;
    }

    *pool = (thread_pool){.allocator = allocator};
    larder_mutex_init(&pool->mutex);
    larder_condition_init(&pool->changed);
    list_init(&pool->loops);
    for (; pool->helper_count < helper_count; pool->helper_count++) {
        if (!larder_thread_start(&pool->helpers[pool->helper_count], run_helper, pool, error)) {
            larder_pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void larder_pool_destroy(thread_pool *pool)
{
    if (!pool) {
        return;
    }

    larder_mutex_lock(&pool->mutex);
    pool->stopping = true;
    larder_condition_wake_all(&pool->changed);
    larder_mutex_unlock(&pool->mutex);
    for (uint32_t i = 0; i < pool->helper_count; i++) {
        larder_thread_join(&pool->helpers[i]);
    }

    larder_condition_destroy(&pool->changed);
    larder_mutex_destroy(&pool->mutex);
    larder_free(pool->allocator, pool);
}

void larder_parallel_for(thread_pool *pool, size_t count, void (*turn)(void *user, size_t index),
                         void *user)
{
    if (!pool || pool->helper_count == 0 || count < 2) {
        for (size_t i = 0; i < count; i++) {
            turn(user, i);
        }
        return;
    }

    larder_mutex_lock(&pool->mutex);
    parallel_loop loop = {.turn = turn, .user = user, .count = count};
    loop.serial = pool->loops_begun++;
    list_append(&pool->loops, &loop.link);
    larder_condition_wake_all(&pool->changed);

    /* Joining an older loop from here would hold this one's memory for a whole outer turn. */
    while (loop.ended < count) {
        work_or_sleep(pool, loop.serial);
    }
    larder_mutex_unlock(&pool->mutex);
}
