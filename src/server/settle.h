/* How an attempt ends, and what that means for the attempts that wait for it. All locked. */
#pragma once

#include "server/state.h"

/* Abandons the slot's attempt, if any, for something newer. */
void larder_supersede(larder_server *server, asset_slot *slot);

/* For an attempt whose loader has returned. `fault` is NULL if it succeeded. */
void larder_settle_attempt(asset_revision *revision, const larder_error *fault);

/* For a slot with no attempt. It keeps any data that it has. */
void larder_settle_failure(larder_server *server, asset_slot *slot, const larder_error *fault,
                           bool is_asked);

/* For a slot with no attempt: gives it data that the game made. */
void larder_settle_made(asset_revision *revision);

/* For a slot whose source turned out to hold what it already has. */
void larder_settle_unchanged(larder_server *server, asset_slot *slot);

/* Swaps in all staged data, and raises the revision of whatever depends on it. Owner thread. */
void larder_swap_staged(larder_server *server);

/* Has the next update try again whatever this slot's failure has failed. */
void larder_retry_dependents(larder_server *server, const asset_slot *slot);

/* The slot and all that it depends on, chained by `walk_from` with the deepest first. */
asset_slot *larder_walk_dependencies(larder_server *server, asset_slot *top);

bool larder_fail_long_chain(larder_error *error);
