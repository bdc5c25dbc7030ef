/* From a plan to a pack's tables. The build and the project mount share this, so a project serves
 * exactly what its pack would. */
#pragma once

#include "declare/plan.h"
#include "pack/writer.h"

/* `blobs` has the facts of each of the plan's entries. Where it is NULL, each is given its source's
 * size and no content. The tables lie in `out`, which starts empty. */
LARDER_NODISCARD bool larder_plan_tables(const project_plan *plan, const blob_facts *blobs,
                                         byte_buffer *out, pack_tables *tables,
                                         larder_error *error);

/* How many entries come before the plan's own in its tables. */
uint32_t larder_plan_collection_count(const project_plan *plan);

/* The plan's entries are the last of the tables', in the same order. */
static inline uint32_t first_plan_entry(const project_plan *plan, const pack_tables *tables)
{
    return tables->entry_count - (uint32_t)plan->entries.count;
}

/* A digest of all that larder_plan_tables takes from the plan. */
digest larder_plan_digest(const project_plan *plan);
