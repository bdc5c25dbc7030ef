/* Growable arrays of any type. A zeroed one is empty. Growing returns false when memory runs out,
 * and leaves the array as it was. The macros evaluate `array` more than once. */
#pragma once

#include "base/memory.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* NOLINTNEXTLINE(bugprone-sizeof-expression): an item may well be a pointer. */
#define array_item_size(array) (sizeof *(array)->items)

#define array_reserve(allocator, array, wanted)                                                    \
    ((wanted) <= (array)->capacity ||                                                              \
     larder_array_grow(allocator, &(array)->items, &(array)->capacity, (array)->count, wanted,     \
                       array_item_size(array)))

#define array_push(allocator, array, value)                                                        \
    (array_reserve(allocator, array, (array)->count + 1) &&                                        \
     ((array)->items[(array)->count] = (value), (array)->count++, true))

#define array_free(allocator, array)                                                               \
    (larder_free(allocator, (array)->items), (array)->items = NULL, (array)->count = 0,            \
     (array)->capacity = 0)

#define array_sort(array, compare)                                                                 \
    larder_sort((array)->items, (array)->count, array_item_size(array), compare)

/* `items` is the address of the array's pointer. */
LARDER_NODISCARD bool larder_array_grow(const larder_allocator *allocator, void *items,
                                        size_t *capacity, size_t count, size_t wanted,
                                        size_t item_size);

/* qsort that takes an empty array. It is not stable, so `compare` must break every tie. */
void larder_sort(void *items, size_t count, size_t item_size,
                 int (*compare)(const void *, const void *));
