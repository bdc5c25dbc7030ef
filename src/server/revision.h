/* The life of a revision, from its making to its destruction by an update. */
#pragma once

#include "server/state.h"

/* All but the last are locked. The slot's hold is the first. NULL means out of memory. */
asset_revision *larder_revision_create(larder_server *server, asset_slot *slot, type_record *type,
                                       size_t path_size);

void larder_revision_let_go(asset_revision *revision);

/* Takes the revision in `place`, if any, from its slot. */
void larder_revision_drop(asset_revision **place);

/* Abandons the slot's attempt, if any. One that is running finishes, and is then thrown away. */
void larder_drop_pending(larder_server *server, asset_slot *slot);

/* Frees every slot that nothing holds and every revision that nothing uses, until freeing them
 * frees no more. Not locked. Owner thread. */
void larder_collect_garbage(larder_server *server);
