/* The queue of attempts, the workers that take from it, and waiting. */
#pragma once

#include "server/state.h"

LARDER_NODISCARD bool larder_workers_start(larder_server *server, int32_t count,
                                           larder_error *error);
void larder_workers_stop(larder_server *server);

/* The rest are all locked. These move an attempt from IDLE to QUEUED, and back. */
void larder_queue_add(larder_server *server, asset_revision *revision);
void larder_queue_remove(larder_server *server, asset_revision *revision);

/* Runs the most urgent attempt that something still wants. Returns false if there was none. */
bool larder_queue_run_next(larder_server *server);

/* Sets the slot's priority, and raises that of everything it waits for. */
void larder_queue_set_priority(larder_server *server, asset_slot *slot, int32_t priority);

/* Returns once the asset has no pending attempt. */
void larder_queue_wait(larder_server *server, larder_handle asset);

/* Tells waiting threads that an attempt has moved on. */
void larder_queue_wake_waiters(larder_server *server);
