/* How an attempt ends, and what that means for the attempts that wait for it. All locked. */
#pragma once

#include "server/state.h"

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

/* Whether something other than a change to the asset's own file could mend this fault. */
bool larder_is_mendable(larder_error_code code);

bool larder_fail_long_chain(larder_error *error);
