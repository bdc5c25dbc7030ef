/* Merges what the declarations ask for into the plan's entries. */
#pragma once

#include "declare/checker.h"

/* One declaration's wish for one file, or for the one entry that it gathers. */
typedef struct claim {
    plan_entry entry; /* as it would be if no other declaration had the file */
    const char *asset_name;
    uint64_t rank;       /* from claim_rank */
    plan_member *member; /* to be given the entry's place */
    struct claim *owner; /* the claim whose entry it shares, once merged */
} claim;

/* The lower rank is the stronger: one file, then a glob, then a folder, and among equals the one
 * declared first. `asset` is the declaration's place in the plan. */
static inline uint64_t claim_rank(plan_shape shape, size_t asset)
{
    uint64_t breadth = shape == SHAPE_SINGLE ? 0 : shape == SHAPE_FOLDER ? 2 : 1;
    return breadth << 32 | asset;
}

typedef ARRAY(claim *) claim_list;

/* Reorders and changes the claims. */
void larder_entries_make(checker *check, claim_list *claims);
