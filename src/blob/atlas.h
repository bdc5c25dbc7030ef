/* The blob of an Atlas: tables, and then a texels blob for each page. docs/blob-formats.md gives
 * the layout. */
#pragma once

#include "blob/texels.h"

enum { MAX_ATLAS_PAGES = 2048 };

/* Fails with LIMIT if an atlas, or the pixels that it is made from, would take too many bytes. */
LARDER_NODISCARD bool larder_atlas_check_size(uint64_t size, larder_error *error);

/* The size of everything before the first page. */
uint64_t larder_atlas_tables_size(const larder_atlas_data *atlas);

/* Writes that many bytes. The pages' levels need not be filled in, and `by_key` must be. */
void larder_atlas_write_tables(const larder_atlas_data *atlas, uint8_t *blob);

/* The room that the view needs after its larder_atlas_data, for the pages and sprites. It is 0 for
 * a blob that is too short for the counts that it claims. */
uint64_t larder_atlas_tail_size(byte_span blob);

LARDER_NODISCARD bool larder_atlas_open(byte_span blob, void *view, larder_error *error);
