/* Events are bounded in number, since a game need not poll them. */
#include "server/events.h"

enum { MAX_EVENTS = 65536 };

typedef struct event_record {
    list_link link;
    larder_event event;
    char message[];
} event_record;

static event_record *take_oldest(larder_server *server)
{
    list_link *link = list_take(&server->events);
    server->event_count -= link != NULL;
    return link ? list_item(link, event_record, link) : NULL;
}

void larder_event_add(larder_server *server, const larder_event *event)
{
    if (server->event_count == MAX_EVENTS) {
        larder_free(allocator_of(server), take_oldest(server));
    }

    size_t size = strlen(event->message) + 1;
    event_record *record = larder_allocate(allocator_of(server), sizeof *record + size);
    if (record) {
        *record = (event_record){.event = *event};
        record->event.message = memcpy(record->message, event->message, size);
        list_append(&server->events, &record->link);
        server->event_count++;
    }
}

const larder_event *larder_poll_event(larder_server *server)
{
    larder_free(allocator_of(server), server->polled_event);
    lock_server(server);
    server->polled_event = take_oldest(server);
    unlock_server(server);
    return server->polled_event ? &server->polled_event->event : NULL;
}

void larder_events_destroy(larder_server *server)
{
    while (larder_poll_event(server)) {
    }
}
