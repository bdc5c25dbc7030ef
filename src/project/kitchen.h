/* A kitchen is all that cooking a project's entries needs: its root, its cache and threads. The
 * build, the checker and the project mount get every blob from larder_kitchen_serve. Any thread. */
#pragma once

#include "declare/plan.h"
#include "project/cache.h"
#include "project/importers.h"
#include "project/trace.h"
#include "project/watcher.h"

typedef struct kitchen_desc {
    const char *root;
    const char *cache;      /* NULL for the default */
    const char *outputs[4]; /* pack, header, C array and page, or NULL; they are never inputs */
    const char *base;       /* the pack that the output is a patch to, or NULL; nor is that */
    const char *trace;      /* where the owner will write one, or NULL; nor that */
    const char *products;   /* a folder of build products, or NULL; nor what that holds */
    bool finds_unused;
    bool is_offline;
    bool skips_memo;       /* for an owner that may never cook */
    uint32_t thread_count; /* 0 for one each processor */
    importer_list importers;

    /* Without this, an entry that has a command fails, with the remedy if there is one. */
    bool runs_commands;
    const char *command_remedy;
} kitchen_desc;

/* Must not be moved. */
typedef struct project_kitchen {
    const larder_allocator *allocator;
    char *root; /* absolute, with no links */
    cook_cache cache;
    const char *excluded[12]; /* the cache, outputs and base, as absolute as the root */
    size_t excluded_count;
    char *staged_pack; /* a place in the cache, if only an array or a page was asked for */
    thread_pool *pool;
    codec_contexts *codec;
    struct build_depfile *depfile; /* or NULL; with one, plans keep their trees */
    struct remote_cache *remote;   /* NULL unless the owner sets one */
    build_trace *trace;            /* likewise */
    simd_level simd;
    bool finds_unused;       /* plans keep their trees, and builds warn of what nothing reaches */
    folder_watcher *watcher; /* NULL unless the owner sets one; it hears of each plan */
    bool runs_commands;
    const char *command_remedy;
    int64_t opened_at;

    memory_arena arena; /* for these */
    const asset_type *importers;
    size_t importer_count;

    bool is_offline;          /* URLs come only from the cache */
    uint32_t silence_timeout; /* as in larder_fetch_desc */

    /* The URLs whose servers need not be asked again. It is `own_asked`, unless the owner points it
     * at that of a kitchen that lasts longer. */
    digest_memo *asked;
    digest_memo own_asked;
} project_kitchen;

typedef enum order_kind {
    ORDER_SURVEY, /* only what it names */
    ORDER_CHECK,  /* only whether it would cook */
    ORDER_FACTS,
    ORDER_BYTES
} order_kind;

/* The stamps by which the memo is asked for the hashes of an entry's files. */
typedef enum stamp_trust {
    STAMPS_PLANNED,
    STAMPS_CURRENT,
    STAMPS_DOUBTED /* none: the files are read */
} stamp_trust;

typedef struct kitchen_order {
    order_kind kind;
    const plan_entry *entry;
    const project_plan *plan;
    stamp_trust stamps;
    digest known; /* a key whose blob the asker has; zero for none */

    /* For a survey: the embedded file whose bytes are wanted in the record, or zero. */
    digest embedded;

    /* Told of each file besides the entry's own that the result depends on. May be NULL. */
    void (*reads)(void *user, const plan_file *file);

    /* Told after a failure that any other file might mend. May be NULL. */
    void (*reads_unknown)(void *user);

    /* Given the findings of a type that explores, after a success. May be NULL. */
    void (*take_findings)(void *user, const cook_findings *findings);

    /* Told of each warning with those findings, and of all that a failed cook reported. May be
     * NULL. */
    void (*take_remark)(void *user, const cook_remark *remark);

    /* Told of each file at fault after the first, which is the error. May be NULL. */
    void (*more_faults)(void *user, const char *path, const larder_error *fault);
    void *user;

    bool cooks_nothing; /* it fails unless a cache has the result */
} kitchen_order;

typedef struct served_entry {
    const char *culprit; /* after a failure, the path or pattern that the error is about */
    digest key;          /* stands for everything that went into the blob */
    bool was_cooked;
    bool is_reported; /* the error is the first of the cook's remarks, and names its file */

    /* Its files no longer name what the plan says. That fails the order only if the links differ.
     */
    bool is_outdated;
    cache_record record; /* unset for a survey or check, and when `key` is the known one */
} served_entry;

/* Its errors name the folder at fault. On failure there is nothing to close. */
LARDER_NODISCARD bool larder_kitchen_open(const larder_allocator *allocator,
                                          const kitchen_desc *desc, project_kitchen *out,
                                          larder_error *error);
void larder_kitchen_close(project_kitchen *kitchen);

/* For a kitchen that was opened without them, before it plans. */
LARDER_NODISCARD bool larder_kitchen_set_importers(project_kitchen *kitchen,
                                                   const importer_list *importers,
                                                   larder_error *error);

/* Keeps one more file or folder out of the project. Its error names it. */
LARDER_NODISCARD bool larder_kitchen_exclude(project_kitchen *kitchen, const char *path,
                                             larder_error *error);

/* game.pack and "level2" give game.level2.pack. NULL if memory runs out. */
char *larder_further_pack_path(const larder_allocator *allocator, const char *main,
                               const char *name);

/* Fails, naming the file, if it is of another kind. */
LARDER_NODISCARD bool larder_may_replace_pack(const char *path, larder_error *error);

/* Plans the project as it is now. Free the plan either way. */
LARDER_NODISCARD bool larder_kitchen_plan(project_kitchen *kitchen, project_plan *out,
                                          diagnostic_list *diagnostics, larder_error *error);

/* The same by the caller's own description, for one that surveys files in its own time. */
LARDER_NODISCARD bool larder_kitchen_plan_as(project_kitchen *kitchen, const plan_desc *desc,
                                             project_plan *out, diagnostic_list *diagnostics,
                                             larder_error *error);

/* For plan_desc's `recall`. `user` is the kitchen. */
bool larder_kitchen_recall_content(void *user, const char *path, uint64_t *size, digest *content);

/* The order's key, if the memo knows its files as they are stamped. Reads none of them. */
bool larder_kitchen_recall(project_kitchen *kitchen, const kitchen_order *order, digest *key);

/* For ORDER_BYTES the caller frees `out->record.stored.owned`. Errors don't name the file. */
LARDER_NODISCARD bool larder_kitchen_serve(project_kitchen *kitchen, const kitchen_order *order,
                                           served_entry *out, larder_error *error);

/* Turns what was served for ORDER_BYTES into the blob, which the caller then frees instead. */
LARDER_NODISCARD bool larder_kitchen_unpack(project_kitchen *kitchen, const served_entry *served,
                                            pack_blob *out, larder_error *error);
