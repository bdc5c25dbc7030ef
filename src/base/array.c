/* Growth and sorting for array.h. */
#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 8 };

bool larder_array_grow(const larder_allocator *allocator, void *items, size_t *capacity,
                       size_t count, size_t wanted, size_t item_size)
{
    size_t larger = max_size(max_size(wanted, *capacity * 2), SMALLEST_CAPACITY);
    if (larger > SIZE_MAX / item_size) {
        return false;
    }
    void *grown = larder_allocate(allocator, (uint64_t)larger * item_size);
    if (!grown) {
        return false;
    }

    void *old = NULL;
    memcpy(&old, items, sizeof old);
    if (count) {
        memcpy(grown, old, count * item_size);
    }
    larder_free(allocator, old);
    memcpy(items, &grown, sizeof grown);
    *capacity = larger;
    return true;
}

void larder_sort(void *items, size_t count, size_t item_size,
                 int (*compare)(const void *, const void *))
{
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}
