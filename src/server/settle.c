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

/* Where a slot with this fault waits for another try. A faulty file needs no list, since only its
 * own change can mend it. Nor does a failed dependency, which tells its dependents when it heals.
 */
static list_link *list_for_fault(larder_server *server, const asset_slot *slot)
{
    larder_error_code code = slot->fault_code;
    if (slot->failed || code == LARDER_ERROR_DAMAGED || code == LARDER_ERROR_UNSUPPORTED ||
        code == LARDER_ERROR_LIMIT) {
        return NULL;
    }
    return code == LARDER_ERROR_CYCLE ? &server->cyclic : &server->troubled;
}

/* Lets go of a revision whose edges may be what made another asset's look like a cycle. */
static void drop_edges(larder_server *server, asset_revision **place)
{
    if (*place && (*place)->dependencies.count > 0) {
        retry_cycles(server);
    }
    larder_revision_drop(place);
}

void larder_supersede(larder_server *server, asset_slot *slot)
{
    if (slot->pending && slot->pending->phase == PHASE_WAITING) {
        retry_cycles(server);
    }
    larder_drop_pending(server, slot);
}

static void fail_slot(larder_server *server, asset_slot *slot, const larder_error *fault,
                      bool is_asked)
{
    assert(!slot->pending);
    bool had_fault = slot->fault_code != LARDER_OK;
    bool is_news = larder_slot_set_fault(server, slot, fault->code, fault->message);
    if (is_news && had_fault && !slot->current) {
        larder_retry_dependents(server, slot); /* their faults quote this one */
    }
    if (is_news || is_asked) {
        larder_event_kind kind =
            slot->current ? LARDER_EVENT_RELOAD_FAILED : LARDER_EVENT_LOAD_FAILED;
        larder_event_add(server,
                         &(larder_event){kind, slot->handle, 0, fault->code, fault->message});
    }
    if (!slot->current) {
        larder_slot_show_state(server, slot, LARDER_FAILED);
    }

    list_link *list = list_for_fault(server, slot);
    slot->source_serial = list ? 0 : slot->source_serial;
    if (list && !list_is_linked(&slot->in_refresh)) {
        slot->is_retry = true;
        list_append(list, &slot->in_refresh);
    }
}

static void fail_attempt(asset_revision *revision, const larder_error *fault)
{
    drop_edges(revision->server, &revision->slot->failed);
    larder_drop_pending(revision->server, revision->slot);
    fail_slot(revision->server, revision->slot, fault, revision->is_asked);
}

/* The attempt is kept, so that its other dependencies need not be loaded again, and so that the one
 * that failed is still followed. */
static void fail_for_dependency(asset_revision *revision, const asset_slot *target)
{
    larder_error fault;
    larder_set_error(&fault,
                     target->fault_code == LARDER_ERROR_CYCLE ? LARDER_ERROR_CYCLE
                                                              : LARDER_ERROR_DEPENDENCY,
                     "%s needs %s", larder_slot_label(revision->slot), larder_slot_fault(target));

    asset_slot *slot = revision->slot;
    if (slot->failed && !digest_equals(slot->failed->stamp, revision->stamp)) {
        drop_edges(revision->server, &slot->failed);
    }
    larder_revision_drop(&slot->failed);
    revision->phase = PHASE_FAILED;
    slot->failed = revision;
    slot->pending = NULL;
    revision->server->pending_count--;
    fail_slot(revision->server, slot, &fault, revision->is_asked);
}

void larder_retry_dependents(larder_server *server, const asset_slot *slot)
{
    list_each (link, &slot->dependents) {
        const asset_revision *owner = list_item(link, dependency_edge, link)->owner;
        if (!owner->is_dropped && owner->phase == PHASE_FAILED && !owner->slot->pending) {
            owner->slot->source_serial = 0;
            list_append(&server->to_refresh, &owner->slot->in_refresh);
        }
    }
}

/* A slot with no data shows it at once, since no pointer is replaced. Others wait for an update. */
static void give_data(asset_revision *revision)
{
    larder_server *server = revision->server;
    asset_slot *slot = revision->slot;
    revision->phase = PHASE_DONE;
    revision->type->memory += revision->made.memory;
    larder_slot_set_fault(server, slot, LARDER_OK, NULL);
    drop_edges(server, &slot->failed);
    if (slot->current) {
        drop_edges(server, &slot->staged);
        slot->staged = revision;
        list_append(&server->staged, &revision->link);
        return;
    }

    if (larder_state_of(server, slot->handle) == LARDER_FAILED) {
        larder_event_add(server, &(larder_event){LARDER_EVENT_RELOADED, slot->handle, 0, 0, ""});
        larder_retry_dependents(server, slot);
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
    slot->stamp = revision->stamp;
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
            if (!edge->is_waited || owner->is_dropped || owner->phase != PHASE_WAITING) {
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

    const asset_slot *failed = NULL;
    for (size_t i = 0; i < revision->dependencies.count; i++) {
        dependency_edge *edge = &revision->dependencies.items[i];
        list_append(&edge->target->dependents, &edge->link);
        edge->is_waited = !edge->target->current && edge->target->pending;
        revision->waited_count += edge->is_waited;
        if (!failed && !edge->target->current && !edge->target->pending) {
            failed = edge->target;
        }
    }

    if (failed) {
        fail_for_dependency(revision, failed);
    } else if (revision->waited_count == 0) {
        complete_attempt(revision);
    } else {
        revision->phase = PHASE_WAITING;
        larder_queue_set_priority(revision->server, revision->slot, revision->slot->priority);
    }
}

/* The game's structs, pipelines and poses were made for the data that it has. */
static void fail_for_shape(asset_revision *revision)
{
    larder_error fault;
    larder_set_error(
        &fault, LARDER_ERROR_TYPE_MISMATCH,
        "%s: its vertex layout or skeleton has changed, so the old data stays; load it "
        "afresh, or start the game again",
        larder_slot_label(revision->slot));
    fail_attempt(revision, &fault);
}

void larder_settle_unchanged(larder_server *server, asset_slot *slot)
{
    assert(slot->current);
    larder_supersede(server, slot);
    drop_edges(server, &slot->failed);
    larder_slot_set_fault(server, slot, LARDER_OK, NULL);
}

void larder_settle_attempt(asset_revision *revision, const larder_error *fault)
{
    asset_slot *slot = revision->slot;
    if (fault) {
        fail_attempt(revision, fault);
    } else if (revision->is_unchanged) {
        larder_settle_unchanged(revision->server, slot);
    } else if (slot->current && slot->current->shape && slot->current->shape != revision->shape) {
        fail_for_shape(revision);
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
    drop_edges(server, &slot->failed);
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
        asset_slot *slot = list_item(link, asset_revision, link)->slot;
        drop_edges(server, &slot->current);
        slot->current = slot->staged;
        slot->staged = NULL;
        reach(&walk, slot, NULL);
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

asset_slot *larder_walk_dependencies(larder_server *server, asset_slot *top)
{
    slot_walk walk = begin_walk(server);
    reach(&walk, top, NULL);
    asset_slot *before = NULL;
    for (asset_slot *slot = top; slot; slot = slot->walk_next) {
        const asset_revision *revisions[] = {slot->current, slot->failed};
        for (size_t r = 0; r < COUNT_OF(revisions); r++) {
            for (size_t i = 0; revisions[r] && i < revisions[r]->dependencies.count; i++) {
                reach(&walk, revisions[r]->dependencies.items[i].target, NULL);
            }
        }
        slot->walk_from = before;
        before = slot;
    }
    return before;
}
