/* The dependency graph. An edge is linked once its owner is open, and only if it closes no cycle,
 * so the graph that is walked here has none. Every walk is a loop over links in the slots
 * themselves: none can overflow the stack or run out of memory. */
#include "server/settle.h"

#include "base/bounds.h"
#include "base/error.h"
#include "server/events.h"
#include "server/queue.h"
#include "server/revision.h"
#include "server/slots.h"

/* Slots in the order that they were reached. */
typedef struct slot_walk {
    asset_slot *first;
    asset_slot *last;
    uint64_t mark;
} slot_walk;

static slot_walk begin_walk(larder_server *server)
{
    return (slot_walk){.mark = ++server->last_mark};
}

static void reach(slot_walk *walk, asset_slot *slot, asset_slot *from)
{
    if (slot->mark != walk->mark) {
        slot->mark = walk->mark;
        slot->walk_from = from;
        slot->walk_next = NULL;
        *(walk->last ? &walk->last->walk_next : &walk->first) = slot;
        walk->last = slot;
    }
}

bool larder_fail_long_chain(larder_error *error)
{
    return larder_fail(error, LARDER_ERROR_LIMIT,
                       "its chain of dependencies is past the limit of %d; load part on demand",
                       MAX_NESTING);
}

bool larder_is_mendable(larder_error_code code)
{
    return code != LARDER_OK && code != LARDER_ERROR_DAMAGED && code != LARDER_ERROR_UNSUPPORTED &&
           code != LARDER_ERROR_LIMIT;
}

static void fail_slot(larder_server *server, asset_slot *slot, const larder_error *fault,
                      bool is_asked)
{
    assert(!slot->pending);
    if (larder_slot_set_fault(server, slot, fault->code, fault->message) || is_asked) {
        larder_event_kind kind =
            slot->current ? LARDER_EVENT_RELOAD_FAILED : LARDER_EVENT_LOAD_FAILED;
        larder_event_add(server,
                         &(larder_event){kind, slot->handle, 0, fault->code, fault->message});
    }
    if (!slot->current) {
        larder_slot_show_state(server, slot, LARDER_FAILED);
    }
    if (larder_is_mendable(fault->code) && !list_is_linked(&slot->in_refresh)) {
        list_append(&server->troubled, &slot->in_refresh);
    }
}

static void fail_attempt(asset_revision *revision, const larder_error *fault)
{
    /* The change that would have mended it may have passed while it ran. */
    larder_server *server = revision->server;
    server->should_retry |= revision->epoch != server->epoch;
    larder_drop_pending(server, revision->slot);
    fail_slot(server, revision->slot, fault, revision->is_asked);
}

static void fail_for_dependency(asset_revision *revision, const asset_slot *target)
{
    larder_error fault;
    larder_set_error(&fault,
                     target->fault_code == LARDER_ERROR_CYCLE ? LARDER_ERROR_CYCLE
                                                              : LARDER_ERROR_DEPENDENCY,
                     "%s needs %s", larder_slot_label(revision->slot), larder_slot_fault(target));
    fail_attempt(revision, &fault);
}

/* A slot with no data shows it at once, since no pointer is replaced. Others wait for an update. */
static void give_data(asset_revision *revision)
{
    larder_server *server = revision->server;
    asset_slot *slot = revision->slot;
    revision->phase = PHASE_DONE;
    revision->type->memory += revision->made.memory;
    larder_slot_set_fault(server, slot, LARDER_OK, NULL);
    if (slot->current) {
        larder_revision_drop(&slot->staged);
        slot->staged = revision;
        list_append(&server->staged, &slot->in_staged);
        return;
    }

    if (larder_state_of(server, slot->handle) == LARDER_FAILED) {
        larder_event_add(server, &(larder_event){LARDER_EVENT_RELOADED, slot->handle, 0, 0, ""});
        server->should_retry = true;
    }
    slot->current = revision;
    larder_slot_show_data(server, slot);
}

/* For an attempt whose dependencies all have data. */
static void complete_attempt(asset_revision *revision)
{
    asset_slot *slot = revision->slot;
    uint32_t height = 0;
    for (size_t i = 0; i < revision->dependencies.count; i++) {
        uint32_t through = revision->dependencies.items[i].target->height + 1;
        height = through > height ? through : height;
    }
    if (height > MAX_NESTING) {
        larder_error fault;
        larder_fail_long_chain(&fault);
        larder_prefix_error(&fault, larder_slot_label(slot));
        fail_attempt(revision, &fault);
        return;
    }

    slot->height = height;
    slot->stamp = revision->blob.stamp;
    slot->pending = NULL;
    revision->server->pending_count--;
    give_data(revision);
}

/* Tells the attempts that wait for a slot that it has settled, and so on up. */
static void tell_dependents(larder_server *server, asset_slot *settled)
{
    slot_walk walk = begin_walk(server);
    reach(&walk, settled, NULL);
    for (asset_slot *slot = settled; slot; slot = slot->walk_next) {
        list_each (link, &slot->dependents) {
            dependency_edge *edge = list_item(link, dependency_edge, link);
            asset_revision *owner = edge->owner;
            if (!edge->is_waited || owner->is_dropped) {
                continue;
            }

            edge->is_waited = false;
            if (!slot->current) {
                fail_for_dependency(owner, slot);
            } else if (--owner->waited_count == 0) {
                complete_attempt(owner);
            } else {
                continue;
            }
            reach(&walk, owner->slot, slot);
        }
    }
    larder_queue_wake_waiters(server);
}

/* The dependency of `revision` that itself needs the revision's slot, or NULL. Its `walk_from`
 * leads back down to that slot. Few assets need any one, so searching upwards is short. */
static const asset_slot *find_cycle(const asset_revision *revision)
{
    slot_walk walk = begin_walk(revision->server);
    reach(&walk, revision->slot, NULL);
    for (asset_slot *slot = revision->slot; slot; slot = slot->walk_next) {
        list_each (link, &slot->dependents) {
            const asset_revision *owner = list_item(link, dependency_edge, link)->owner;
            if (!owner->is_dropped) {
                reach(&walk, owner->slot, slot);
            }
        }
    }

    for (size_t i = 0; i < revision->dependencies.count; i++) {
        if (revision->dependencies.items[i].target->mark == walk.mark) {
            return revision->dependencies.items[i].target;
        }
    }
    return NULL;
}

static void fail_for_cycle(asset_revision *revision, const asset_slot *first)
{
    const char *label = larder_slot_label(revision->slot);
    larder_error fault;
    larder_set_error(&fault, LARDER_ERROR_CYCLE, "%s: it needs itself: %s", label, label);
    for (const asset_slot *slot = first; slot; slot = slot->walk_from) {
        larder_set_error(&fault, fault.code, "%s -> %s", fault.message, larder_slot_label(slot));
    }
    larder_set_error(&fault, fault.code, "%s; load one of these on demand instead", fault.message);
    fail_attempt(revision, &fault);
}

static void await_dependencies(asset_revision *revision)
{
    const asset_slot *cycle = revision->dependencies.count ? find_cycle(revision) : NULL;
    if (cycle) {
        fail_for_cycle(revision, cycle);
        return;
    }

    for (size_t i = 0; i < revision->dependencies.count; i++) {
        dependency_edge *edge = &revision->dependencies.items[i];
        if (!edge->target->current && !edge->target->pending) {
            fail_for_dependency(revision, edge->target);
            return;
        }
        list_append(&edge->target->dependents, &edge->link);
        edge->is_waited = !edge->target->current;
        revision->waited_count += edge->is_waited;
    }

    if (revision->waited_count == 0) {
        complete_attempt(revision);
    } else {
        revision->phase = PHASE_WAITING;
        larder_queue_set_priority(revision->server, revision->slot, revision->slot->priority);
    }
}

void larder_settle_unchanged(larder_server *server, asset_slot *slot)
{
    assert(slot->current);
    larder_drop_pending(server, slot);
    larder_slot_set_fault(server, slot, LARDER_OK, NULL);
}

void larder_settle_attempt(asset_revision *revision, const larder_error *fault)
{
    asset_slot *slot = revision->slot;
    if (fault) {
        fail_attempt(revision, fault);
    } else if (revision->blob.is_unchanged) {
        larder_settle_unchanged(revision->server, slot);
    } else {
        await_dependencies(revision);
    }

    if (slot->pending) {
        larder_queue_wake_waiters(revision->server);
    } else {
        tell_dependents(revision->server, slot);
    }
}

void larder_settle_failure(larder_server *server, asset_slot *slot, const larder_error *fault,
                           bool is_asked)
{
    fail_slot(server, slot, fault, is_asked);
    tell_dependents(server, slot);
}

void larder_settle_made(asset_revision *revision)
{
    give_data(revision);
    tell_dependents(revision->server, revision->slot);
}

void larder_swap_staged(larder_server *server)
{
    slot_walk walk = begin_walk(server);
    for (list_link *link; (link = list_take(&server->staged));) {
        asset_slot *slot = list_item(link, asset_slot, in_staged);
        larder_revision_drop(&slot->current);
        slot->current = slot->staged;
        slot->staged = NULL;
        reach(&walk, slot, NULL);

        /* The old data's edges may be what made another asset's look like a cycle. */
        server->should_retry = true;
    }

    for (asset_slot *slot = walk.first; slot; slot = slot->walk_next) {
        larder_slot_show_data(server, slot);
        larder_event_add(server, &(larder_event){LARDER_EVENT_RELOADED, slot->handle, 0, 0, ""});
        list_each (link, &slot->dependents) {
            const asset_revision *owner = list_item(link, dependency_edge, link)->owner;
            if (!owner->is_dropped && owner == owner->slot->current) {
                reach(&walk, owner->slot, slot);
            }
        }
    }
}
