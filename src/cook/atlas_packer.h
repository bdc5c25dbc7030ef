/* Placing rectangles on square pages. */
#pragma once

#include "base/parallel.h"

typedef struct packed_box {
    uint32_t width; /* given, from 1 to the page's side */
    uint32_t height;
    uint32_t page; /* found */
    uint32_t x;
    uint32_t y;
} packed_box;

typedef struct packed_pages {
    uint32_t count;
    uint32_t last_width; /* how far the boxes of the last page reach */
    uint32_t last_height;
} packed_pages;

/* Places the boxes, unturned and without overlap, on the fewest pages that it can find, and keeps
 * the last page small. Every position is a sum of boxes' sides, so boxes of whole blocks stay on
 * the grid of blocks. Fails with LIMIT past `max_pages`. `pool` may be NULL and changes nothing. */
LARDER_NODISCARD bool larder_pack_boxes(const larder_allocator *allocator, thread_pool *pool,
                                        uint32_t side, uint32_t max_pages, packed_box *boxes,
                                        size_t count, packed_pages *out, larder_error *error);
