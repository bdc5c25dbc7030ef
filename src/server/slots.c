/* The pages that slots live in, and the table that finds one by its key. */
#include "server/slots.h"

#include "server/queue.h"

enum { SMALLEST_CELL_COUNT = 64 };

/* The table is open-addressed and at most half full. A cell leads to the chain of slots that have
 * its hash, so a search reads no slot but those, and growing reads none. */
typedef struct slot_cell {
    uint32_t hash; /* 0 if it is empty */
    uint32_t first;
} slot_cell;

typedef struct key_text {
    struct key_text *next;
    char text[];
} key_text;

static slot_page *page_of(const larder_server *server, uint32_t index)
{
    return shared_load(&server->pages[(index >> PAGE_BITS) % PAGE_COUNT]);
}

static asset_slot *slot_at(const larder_server *server, uint32_t index)
{
    return &page_of(server, index)->slots[index % PAGE_SLOTS];
}

static slot_view *view_of(const larder_server *server, const asset_slot *slot)
{
    return &page_of(server, slot->handle.index)->views[slot->handle.index % PAGE_SLOTS];
}

const void *(larder_get)(const larder_server *server, larder_handle asset)
{
    slot_page *page = page_of(server, asset.index);
    if (!page) {
        return NULL;
    }
    slot_view *view = &page->views[asset.index % PAGE_SLOTS];
    return shared_load(&view->generation) == asset.generation ? shared_load(&view->data) : NULL;
}

/* The generation is read second, so a value that belongs to a later asset is never returned. */
static uint32_t read_if_current(slot_page *page, larder_handle asset, shared_u32 *place)
{
    uint32_t value = shared_load(place);
    slot_view *view = &page->views[asset.index % PAGE_SLOTS];
    return shared_load(&view->generation) == asset.generation ? value : 0;
}

larder_state larder_state_of(const larder_server *server, larder_handle asset)
{
    slot_page *page = page_of(server, asset.index);
    return page ? read_if_current(page, asset, &page->views[asset.index % PAGE_SLOTS].state)
                : LARDER_STALE;
}

uint32_t larder_revision(const larder_server *server, larder_handle asset)
{
    slot_page *page = page_of(server, asset.index);
    return page ? read_if_current(page, asset, &page->revisions[asset.index % PAGE_SLOTS]) : 0;
}

asset_slot *larder_slot_of(const larder_server *server, larder_handle asset)
{
    return larder_state_of(server, asset) == LARDER_STALE ? NULL : slot_at(server, asset.index);
}

asset_slot *larder_slot_at(const larder_server *server, uint32_t index)
{
    slot_page *page = page_of(server, index);
    index %= PAGE_SLOTS;
    return shared_load(&page->views[index].state) == LARDER_STALE ? NULL : &page->slots[index];
}

/* Never 0. */
static uint32_t hash_place(const char *place)
{
    return (uint32_t)larder_hash(place, strlen(place)) | UINT32_C(1) << 31;
}

static bool is_nameless(const asset_key *key)
{
    return key_is_made(key) && !key->path[0];
}

/* The cell that has the hash, or the empty one where it belongs. */
static slot_cell *cell_of(const larder_server *server, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        slot_cell *cell = &server->cells[at & (server->cell_count - 1)];
        if (cell->hash == hash || cell->hash == 0) {
            return cell;
        }
    }
}

void larder_slot_expect(const larder_server *server, uint32_t hash)
{
    if (server->cells) {
        prefetch(&server->cells[hash & (server->cell_count - 1)]);
    }
}

asset_slot *larder_slot_bucket(const larder_server *server, const char *path)
{
    const slot_cell *cell = server->cells ? cell_of(server, hash_place(path)) : NULL;
    return cell && cell->hash ? slot_at(server, cell->first) : NULL;
}

bool larder_key_equals(const asset_key *a, const asset_key *b)
{
    bool is_unplaced = a->variant[0] == VARIANT_UNPLACED[0];
    return strcmp(a->path, b->path) == 0 && strcmp(a->type, b->type) == 0 &&
           strcmp(a->variant, b->variant) == 0 && a->is_part == b->is_part &&
           (!(is_unplaced || a->is_part) || strcmp(a->member, b->member) == 0) &&
           (!is_unplaced || a->layout == b->layout);
}

asset_slot *larder_slot_find(const larder_server *server, const asset_key *key)
{
    asset_slot *found = NULL;
    for (asset_slot *slot = larder_slot_bucket(server, key_place(key)); slot; slot = slot->next) {
        if (larder_key_equals(&slot->key, key) &&
            (!found || strcmp(slot->key.name, key->name) == 0)) {
            found = slot;
        }
    }
    return found;
}

asset_slot *larder_slot_find_made(const larder_server *server, const char *name)
{
    asset_slot *slot = server->made_count ? larder_slot_bucket(server, name) : NULL;
    while (slot && !(key_is_made(&slot->key) && strcmp(slot->key.path, name) == 0)) {
        slot = slot->next;
    }
    return slot;
}

static void enter_table(larder_server *server, asset_slot *slot)
{
    if (!is_nameless(&slot->key)) {
        slot_cell *cell = cell_of(server, slot->hash);
        slot->next = cell->hash ? slot_at(server, cell->first) : NULL;
        *cell = (slot_cell){slot->hash, slot->handle.index};
    }
}

/* The cells after it may have been passed over because of it, so each is placed again. */
static void empty_cell(larder_server *server, slot_cell *cell)
{
    cell->hash = 0;
    for (size_t at = (size_t)(cell - server->cells) + 1;; at++) {
        cell = &server->cells[at & (server->cell_count - 1)];
        slot_cell moved = *cell;
        if (!moved.hash) {
            return;
        }
        cell->hash = 0;
        *cell_of(server, moved.hash) = moved;
    }
}

static void leave_table(larder_server *server, asset_slot *slot)
{
    if (!is_nameless(&slot->key)) {
        slot_cell *cell = cell_of(server, slot->hash);
        asset_slot *first = slot_at(server, cell->first);
        asset_slot **place = &first;
        while (*place != slot) {
            place = &(*place)->next;
        }
        *place = slot->next;
        if (first) {
            cell->first = first->handle.index;
        } else {
            empty_cell(server, cell);
        }
        server->made_count -= key_is_made(&slot->key);
    }

    slot->key_text->next = server->old_key_text;
    server->old_key_text = slot->key_text;
}

static bool grow_table(larder_server *server)
{
    slot_cell *old = server->cells;
    size_t old_count = server->cell_count;
    size_t count = max_size(old_count * 4, SMALLEST_CELL_COUNT);
    slot_cell *cells = larder_allocate_zeroed(allocator_of(server), count, sizeof *cells);
    if (!cells) {
        return false;
    }

    server->cells = cells;
    server->cell_count = count;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].hash) {
            *cell_of(server, old[i].hash) = old[i];
        }
    }
    larder_free(allocator_of(server), old);
    return true;
}

/* Copies a key's strings into one block. */
static key_text *copy_key(larder_server *server, const asset_key *key, asset_key *out)
{
    *out = *key;
    const char **strings[] = {&out->type, &out->path, &out->variant, &out->name, &out->member};
    size_t sizes[COUNT_OF(strings)];
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        sizes[i] = (*strings[i])[0] ? strlen(*strings[i]) + 1 : 0;
        total += sizes[i];
    }

    key_text *block = larder_allocate(allocator_of(server), sizeof *block + total);
    for (size_t i = 0, at = 0; block && i < COUNT_OF(strings); at += sizes[i++]) {
        *strings[i] = sizes[i] ? memcpy(block->text + at, *strings[i], sizes[i]) : "";
    }
    return block;
}

static void set_key(larder_server *server, asset_slot *slot, const asset_key *key, key_text *text)
{
    slot->key = *key;
    slot->key_text = text;
    slot->hash = hash_place(key_place(key));
    server->made_count += key_is_made(key) && !is_nameless(key);
    enter_table(server, slot);
}

bool larder_slot_rekey(larder_server *server, asset_slot *slot, const asset_key *key)
{
    asset_key copy;
    key_text *text = copy_key(server, key, &copy);
    if (text) {
        leave_table(server, slot);
        set_key(server, slot, &copy, text);
    }
    return text != NULL;
}

/* A slot with nothing set but its handle. */
static asset_slot *take_free_slot(larder_server *server)
{
    asset_slot *slot = server->free_slots;
    if (slot) {
        server->free_slots = slot->next;
        return slot;
    }

    uint32_t index = server->slot_count;
    if (index == PAGE_COUNT * PAGE_SLOTS) {
        return NULL;
    }
    if (index % PAGE_SLOTS == 0) {
        slot_page *page = larder_allocate(allocator_of(server), sizeof *page);
        if (!page) {
            return NULL;
        }
        memset(page, 0, offsetof(slot_page, slots));
        shared_store(&server->pages[index >> PAGE_BITS], page);
    }
    server->slot_count++;
    slot = slot_at(server, index);
    slot->handle = (larder_handle){.index = index, .generation = 1};
    return slot;
}

asset_slot *larder_slot_create(larder_server *server, const asset_key *key)
{
    if (server->live_count >= server->cell_count / 2 && !grow_table(server)) {
        return NULL;
    }
    asset_key copy;
    key_text *text = copy_key(server, key, &copy);
    asset_slot *slot = text ? take_free_slot(server) : NULL;
    if (!slot) {
        larder_free(allocator_of(server), text);
        return NULL;
    }

    *slot = (asset_slot){.handle = slot->handle};
    list_init(&slot->dependents);
    set_key(server, slot, &copy, text);
    server->live_count++;
    shared_store(&view_of(server, slot)->generation, slot->handle.generation);
    larder_slot_show_state(server, slot, LARDER_LOADING);
    return slot;
}

static void set_shortcut(larder_server *server, const asset_slot *slot, const void *data)
{
    if (slot->handle.index < server->shortcuts.count) {
        server->shortcuts.rows[slot->handle.index] =
            (struct larder_shortcut){data, data ? slot->handle.generation : 0};
    }
}

void larder_slot_free(larder_server *server, asset_slot *slot)
{
    assert(!slot_is_held(slot) && list_is_empty(&slot->dependents));
    assert(!slot->current && !slot->staged && !slot->pending && !slot->failed);

    /* Zero is the null handle's. */
    uint32_t index = slot->handle.index;
    slot->handle.generation += slot->handle.generation == UINT32_MAX ? 2 : 1;
    shared_store(&view_of(server, slot)->generation, slot->handle.generation);
    shared_store(&view_of(server, slot)->data, NULL);
    shared_store(&page_of(server, index)->revisions[index % PAGE_SLOTS], 0);
    larder_slot_show_state(server, slot, LARDER_STALE);
    set_shortcut(server, slot, NULL);

    leave_table(server, slot);
    larder_slot_set_fault(server, slot, LARDER_OK, NULL);
    list_remove(&slot->in_unheld);
    list_remove(&slot->in_refresh);
    list_remove(&slot->in_fresh);
    slot->next = server->free_slots;
    server->free_slots = slot;
    server->live_count--;
}

void larder_slot_hold(larder_server *server, asset_slot *slot, uint32_t *count)
{
    if (!slot_is_held(slot)) {
        list_remove(&slot->in_unheld);
        if (slot->pending && slot->pending->phase == PHASE_IDLE) {
            larder_queue_add(server, slot->pending);
        }
    }
    ++*count;
}

void larder_slot_let_go(larder_server *server, asset_slot *slot, uint32_t *count)
{
    if (*count > 0 && --*count == 0 && !slot_is_held(slot)) {
        list_append(&server->unheld, &slot->in_unheld);
    }
}

void larder_slot_show_state(larder_server *server, const asset_slot *slot, larder_state state)
{
    shared_store(&view_of(server, slot)->state, state);
}

void larder_slot_show_data(larder_server *server, asset_slot *slot)
{
    uint32_t index = slot->handle.index;
    shared_u32 *revision = &page_of(server, index)->revisions[index % PAGE_SLOTS];
    shared_store(&view_of(server, slot)->data, slot->current->made.data);
    shared_store(revision, shared_load(revision) + 1);
    larder_slot_show_state(server, slot, LARDER_READY);
    list_append(&server->shown, &slot->in_fresh);
}

/* Without the memory, larder_get only takes the longer way. */
static void grow_shortcuts(larder_server *server)
{
    larder_shortcuts *table = &server->shortcuts;
    size_t count = table->count;
    if (server->slot_count > count &&
        larder_array_grow(allocator_of(server), &table->rows, &count, table->count,
                          server->slot_count, sizeof *table->rows)) {
        memset(table->rows + table->count, 0, (count - table->count) * sizeof *table->rows);
        table->count = (uint32_t)count;
    }
}

void larder_slots_take_shown(larder_server *server)
{
    grow_shortcuts(server);
    for (list_link *link; (link = list_take(&server->shown));) {
        const asset_slot *slot = list_item(link, asset_slot, in_fresh);
        set_shortcut(server, slot, slot->current->made.data);
        if (slot->current->type->has_processors) {
            list_append(&server->fresh, link);
        }
    }
}

bool larder_slot_set_fault(larder_server *server, asset_slot *slot, larder_error_code code,
                           const char *message)
{
    if (code == slot->fault_code && (!code || strcmp(message, larder_slot_fault(slot)) == 0)) {
        return false;
    }
    larder_free(allocator_of(server), slot->fault);
    slot->fault = code ? larder_copy_text(allocator_of(server), message, strlen(message)) : NULL;
    slot->fault_code = code;
    return true;
}

const char *larder_slot_fault(const asset_slot *slot)
{
    return slot->fault ? slot->fault : "out of memory, even for the reason; free some memory";
}

const char *larder_slot_label(const asset_slot *slot)
{
    return is_nameless(&slot->key) ? "an asset made in code" : key_place(&slot->key);
}

void larder_slots_free_old_keys(larder_server *server)
{
    while (server->old_key_text) {
        key_text *text = server->old_key_text;
        server->old_key_text = text->next;
        larder_free(allocator_of(server), text);
    }
}

void larder_slots_destroy(larder_server *server)
{
    assert(server->live_count == 0);
    larder_slots_free_old_keys(server);
    larder_free(allocator_of(server), server->cells);
    larder_free(allocator_of(server), server->shortcuts.rows);
    for (uint32_t index = 0; index < server->slot_count; index += PAGE_SLOTS) {
        larder_free(allocator_of(server), page_of(server, index));
    }
}
