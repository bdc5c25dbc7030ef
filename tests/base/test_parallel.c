/* Loops that threads share. */
#include "support/serving.h"

#include "base/parallel.h"

enum { OUTER = 20, INNER = 50 };

typedef struct grid {
    thread_pool *pool;
    shared_u32 visits[OUTER][INNER];
} grid;

static void visit_cell(void *row, size_t index)
{
    ((shared_u32 *)row)[index]++;
}

static void visit_row(void *user, size_t index)
{
    grid *cells = user;
    larder_parallel_for(cells->pool, INNER, visit_cell, (void *)cells->visits[index]);
}

TEST(nested_loops_take_each_turn_once)
{
    for (uint32_t threads = 0; threads < 5; threads++) {
        grid cells = {.pool = threads ? larder_pool_create(NULL, threads, NULL) : NULL};
        larder_parallel_for(cells.pool, OUTER, visit_row, &cells);
        larder_pool_destroy(cells.pool);
        for (size_t i = 0; i < (size_t)OUTER * INNER; i++) {
            assert_int_equal(cells.visits[i / INNER][i % INNER], 1);
        }
    }
}

/* Ends only once three threads are inside it together. */
static void meet(void *user, size_t index)
{
    if (index == 2) {
        gate_await(0, 2);
        gate_open(0);
    }
    gate_pass(0);
    ++*(shared_u32 *)user;
}

static void run_one_large_turn(void *user, size_t index)
{
    grid *cells = user;
    if (index == 1) {
        larder_parallel_for(cells->pool, 3, meet, (void *)&cells->visits[0][0]);
    }
}

TEST(threads_with_no_outer_turn_left_all_join_an_inner_loop)
{
    grid cells = {.pool = larder_pool_create(NULL, 3, NULL)};
    larder_parallel_for(cells.pool, 2, run_one_large_turn, &cells);
    larder_pool_destroy(cells.pool);
    assert_int_equal(cells.visits[0][0], 3);
}
