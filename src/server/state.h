/* The server's structures, shared by the files of this folder.
 *
 * A slot is an asset's identity: what a handle names. A revision is one attempt to load it, and
 * then the data that the attempt made. One mutex guards nearly everything, and no callback but the
 * allocator runs under it. A function here whose comment says "Locked" is called holding it. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/list.h"
#include "blob/blob.h"
#include "server/source.h"

#include <larder/server.h>

/* ---- Types and loaders. Neither is freed before the server. ---- */

typedef struct type_record {
    struct type_record *next;
    uint64_t memory;
    bool has_processors;
    char name[];
} type_record;

/* Never changes once it is in the list, so it is read without the lock. */
typedef struct loader_record {
    struct loader_record *next;
    larder_loader_desc desc;
    type_record *type;
    const blob_type *blob; /* for a built-in loader that views one */
    bool is_builtin;
    bool streams;          /* it takes a file to read from where there is one, as well as bytes */
    bool takes_file_bytes; /* so it can open a Bytes entry, or a file of a plain folder */
    char text[];
} loader_record;

/* ---- Mounts ---- */

/* What is served at one place in the order: a mount's source, with any patches to it. */
typedef struct mount_level {
    larder_mount id;
    asset_source *source;
} mount_level;

typedef struct mount_record {
    larder_mount id;
    asset_source *source;
    asset_source *patched; /* what a patch made of its base */
    mount_level *level;    /* NULL for a patch that has lost its base */
} mount_record;

/* The mounts at one moment, earliest first. It never changes, so it is searched without the lock.
 */
typedef struct mount_stack {
    shared_u32 references;
    size_t mount_count;
    mount_record *mounts; /* these hold the references */
    size_t count;
    mount_level levels[];
} mount_stack;

typedef struct mount_watcher {
    larder_mount id;
    void (*stop)(void *watcher);
    void *watcher;
    asset_source *posted; /* for the next update to swap in */
} mount_watcher;

/* ---- Slots and revisions ---- */

/* Variants that no declaration can have. */
#define VARIANT_UNPLACED "?" /* a name or member that led to no entry */
#define VARIANT_MADE "+"     /* made in code; the path is its name */

/* Absent strings are "". */
typedef struct asset_key {
    const char *type; /* these three tell one asset from another, across all mounts */
    const char *path;
    const char *variant;
    const char *name; /* these two say how it was asked for, so that it follows its declaration */
    const char *member;
    uint64_t layout; /* the vertex layout that it must have, or 0 for any */
    bool is_part;    /* `member` names a part of a Model, and so tells it from the other parts */
} asset_key;

typedef struct asset_revision asset_revision;

typedef struct asset_slot {
    larder_handle handle;
    asset_key key;
    struct key_text *key_text;
    struct asset_slot *next; /* of the same hash, or among the free slots */
    uint32_t hash;

    uint32_t game_references;
    uint32_t kept_references; /* by groups and pins, which a stray release must not take */
    uint32_t dependent_references;
    int32_t priority;
    uint32_t height; /* the longest chain of dependencies below it */

    asset_revision *current; /* what larder_get gives */
    asset_revision *staged;  /* newer data, for the next update to swap in */
    asset_revision *pending; /* the attempt in progress; a newer one supersedes it */
    asset_revision *failed;  /* the last attempt, if a dependency failed it: that stays held */
    digest stamp;            /* of the newest data; zero makes the next attempt open it anew */
    uint64_t source_serial;  /* of the source that the last attempt used */
    uint64_t size;           /* of its entry, for progress */

    larder_error_code fault_code;
    bool is_touched; /* its file is said to have changed */
    bool is_retry;   /* it is to be refreshed only in case its fault has been mended */
    char *fault;

    list_link dependents; /* of dependency_edge */
    list_link in_unheld;
    list_link in_refresh; /* in server->troubled, cyclic or to_refresh */
    list_link in_fresh;   /* in server->shown, and then perhaps in server->fresh */

    /* For walks over the dependents. */
    uint64_t mark;
    struct asset_slot *walk_next;
    struct asset_slot *walk_from;

    struct product *products; /* owner thread only */
} asset_slot;

/* Owns a reference to its target. */
typedef struct dependency_edge {
    list_link link;
    asset_slot *target;
    asset_revision *owner;
    bool is_waited; /* the target has a pending attempt and no data */
} dependency_edge;

typedef enum revision_phase {
    PHASE_IDLE, /* not in the queue: a blocking load is about to run it, or nothing holds it */
    PHASE_QUEUED,
    PHASE_RUNNING,
    PHASE_WAITING, /* open, but not all its dependencies are */
    PHASE_DONE,
    PHASE_FAILED
} revision_phase;

struct asset_revision {
    larder_server *server;
    asset_slot *slot;
    bool is_dropped; /* no longer its slot's, which may even have been freed */
    bool is_asked;   /* so a failure is an event even if it is the same as the last */
    revision_phase phase;
    uint32_t holds; /* by its slot, a running thread, pins and processors' results */
    uint32_t pins;
    list_link link; /* in server->staged, retired or garbage */

    /* The attempt. While it is RUNNING, only the thread that runs it touches these. */
    const loader_record *loader;
    asset_source *source; /* kept afterwards only if the blob lies in it */
    void *owned_blob;     /* if the data points into one that does not */
    digest stamp;         /* the slot's when it started, and once it has run, its blob's */
    uint32_t entry;       /* in the source's tables */
    uint32_t depth;
    ARRAY(dependency_edge) dependencies;
    bool is_part;      /* only the part of a Model that `text` names is wanted */
    bool is_surveyed;  /* as ENTRY_SURVEYED */
    bool has_links;    /* its entry names other files, and is no collection */
    bool is_unchanged; /* the slot's data is the best there is */
    bool is_left_out;  /* what it last asked to depend on is */

    uint32_t queue_place;
    uint32_t waited_count;
    uint32_t first_waited;
    uint32_t next_to_help;

    type_record *type;
    larder_data_desc made; /* the data, whether a loader or the game made it */
    uint64_t shape;        /* what a reload of a built-in type must keep */
    union {
        larder_text_data text;
        larder_bytes_data bytes;
    } span;      /* the data of a Text or Bytes, which is not worth a block of its own */
    char text[]; /* a part's name, or the path for a source with no tables */
};

/* What an attempt needs only while it runs. It lies on that thread's stack, so that a live asset
 * does not carry it. */
typedef struct running_attempt {
    larder_opening opening; /* first, so that the loader's pointer is also this */
    asset_revision *revision;
    pack_entry entry;
    source_blob blob;
    bool keeps_file; /* the data goes on reading the blob's file, which is the source's */
    larder_error_code depend_fault;
    ARRAY(larder_handle) linked; /* for the entry's first links, in order */
} running_attempt;

enum { PAGE_BITS = 10, PAGE_SLOTS = 1 << PAGE_BITS, PAGE_COUNT = 8192 };

/* What is read without the lock. */
typedef struct slot_view {
    shared_u32 generation;
    shared_u32 state;
    shared_pointer data;
} slot_view;

typedef struct slot_page {
    slot_view views[PAGE_SLOTS];
    shared_u32 revisions[PAGE_SLOTS];
    asset_slot slots[PAGE_SLOTS];
} slot_page;

typedef struct queue_item {
    int32_t priority;
    uint64_t serial;
    asset_revision *revision;
} queue_item;

struct larder_server {
    larder_shortcuts shortcuts;       /* first, where programs look for it; owner thread only */
    shared_pointer pages[PAGE_COUNT]; /* of slot_page; they never move */
    server_services services;
    os_mutex mutex;

    shared_pointer loaders; /* newest first */
    type_record *types;
    mount_stack *stack;
    ARRAY(mount_watcher) watchers;
    larder_mount last_mount;
    uint64_t last_serial;
    uint64_t epoch; /* rises whenever a name might come to mean something else */

    uint32_t slot_count;
    size_t live_count;
    size_t made_count; /* that have names */
    asset_slot *free_slots;
    struct slot_cell *cells;
    size_t cell_count;
    uint64_t last_mark;

    ARRAY(queue_item) queue; /* a heap, with room for every pending attempt */
    size_t pending_count;
    uint64_t last_queued;
    os_condition work_arrived;
    os_condition load_moved;
    uint32_t waiter_count;
    ARRAY(os_thread) workers;
    uint32_t idle_worker_count;
    bool is_worker_called; /* one has been woken, and has yet to look at the queue */
    bool is_stopping;

    /* For the next update. */
    list_link unheld;     /* slots with no reference */
    list_link staged;     /* revisions that are newer than their slots' data */
    list_link troubled;   /* slots whose fault a change elsewhere could mend */
    list_link cyclic;     /* those that would have closed a cycle */
    list_link to_refresh; /* slots to look up again */
    list_link shown;      /* slots whose data the shortcuts lack */
    list_link fresh;      /* slots whose data the processors have not seen */
    list_link retired;    /* dropped revisions that are still held */
    list_link garbage;    /* revisions that nothing holds */
    struct key_text *old_key_text;
    byte_buffer changed_paths; /* each followed by a zero */
    bool has_posted_source;
    bool has_posted_rescan;

    bool is_updating;
    bool has_taken_pins; /* at shutdown, so a destructor's own pin may be of freed data */

    list_link events;
    size_t event_count;
    struct event_record *polled_event;

    list_link groups;
    struct processor_graph *processors; /* owner thread only; NULL until it is needed */
};

static inline void lock_server(larder_server *server)
{
    larder_mutex_lock(&server->mutex);
}

static inline void unlock_server(larder_server *server)
{
    larder_mutex_unlock(&server->mutex);
}

static inline const larder_allocator *allocator_of(const larder_server *server)
{
    return &server->services.allocator;
}

/* Has the next refresh try again each asset that would have closed a cycle. Locked. */
static inline void retry_cycles(larder_server *server)
{
    list_append_all(&server->to_refresh, &server->cyclic);
}

/* A deadline that never comes. */
#define NO_DEADLINE INT64_MAX

static inline bool has_passed(int64_t deadline)
{
    return deadline != NO_DEADLINE && larder_steady_time() >= deadline;
}
