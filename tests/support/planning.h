/* Plans of the project in a test's working folder, described as text. */
#pragma once

#include "declare/plan.h"
#include "support/support.h"

typedef struct planned {
    project_plan plan;
    diagnostic_list diagnostics; /* sorted */
} planned;

/* Makes empty files, from paths with `|` between them. */
void make_files(const char *paths);

/* These fail the test unless a plan is made. The last first writes game.larder. */
const planned *plan_with(const plan_desc *desc);
const planned *plan_here(void);
const planned *plan_of(const char *declarations);

/* Each diagnostic as "line:column code", with ", " between them. */
const char *codes_of(const planned *result);

/* Each diagnostic as the command prints it, a line for each. */
const char *messages_of(const planned *result);

/* These fail the test if the plan has no such asset. Keys have a space between them. */
const plan_asset *asset_named(const planned *result, const char *name);
const plan_entry *entry_of(const planned *result, const char *name, size_t member);
const char *keys_of(const planned *result, const char *name);
