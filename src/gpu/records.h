/* Records: making them, finding them by handle, and letting them go. */
#pragma once

#include "gpu/state.h"

/* NULL unless the game holds that handle. */
static inline texture_record *held_record(const larder_gpu *gpu, larder_handle handle)
{
    texture_record *record =
        handle.index < gpu->slots.count ? gpu->slots.items[handle.index].record : NULL;
    return record && record->references > 0 && record->handle.generation == handle.generation
               ? record
               : NULL;
}

/* A record with one reference, which holds its members or else its asset. The recipe of an asset
 * gives the record that the game already holds for it, if any. NULL means out of memory. */
texture_record *larder_gpu_record_make(larder_gpu *gpu, const texture_recipe *recipe,
                                       texture_record *const *members, size_t member_count);

/* Drops every reference that the game has. */
void larder_gpu_record_drop_all(texture_record *record);

/* As larder_gpu_state_of. */
larder_state larder_gpu_record_state(const texture_record *record);
