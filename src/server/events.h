/* The queue of events that the game polls. */
#pragma once

#include "server/state.h"

/* Copies the event and its message. If memory runs out, it is lost. Locked. */
void larder_event_add(larder_server *server, const larder_event *event);

void larder_events_destroy(larder_server *server);
