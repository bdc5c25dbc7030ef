/* The processors that turn records into plans, and the checks that they share with the calls which
 * make records. */
#pragma once

#include "gpu/state.h"

typedef struct texture_extent {
    uint32_t width;
    uint32_t height;
    uint32_t layer_count;
    bool premultiplied;
} texture_extent;

/* Registers the processors, unless an earlier context of this server has. Fails if that context is
 * still alive. */
LARDER_NODISCARD bool larder_gpu_join_server(larder_gpu *gpu, larder_error *error);
void larder_gpu_leave_server(larder_gpu *gpu);

/* The loader's name for an origin that is an asset. */
const char *larder_gpu_origin_type(texture_origin origin);

/* What to call a record in a message. */
const char *larder_gpu_label(const texture_record *record);

/* The extent of a 2D record, once its asset has loaded, which this waits for. */
LARDER_NODISCARD bool larder_gpu_measure(const texture_record *record, texture_extent *extent,
                                         larder_error *error);

/* How many tiles a sheet has, or 0 with the error set. */
size_t larder_gpu_count_tiles(const texture_record *sheet, texture_extent extent,
                              const larder_gpu_grid *grid, larder_error *error);

/* The size of an array of those members, whose own sizes `extents` gives. Fails if they
 * differ in size, or in being premultiplied. */
LARDER_NODISCARD bool larder_gpu_stack_members(texture_record *const *members,
                                               const texture_extent *extents, size_t count,
                                               texture_extent *array, larder_error *error);
