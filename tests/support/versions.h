/* Versions of a small project in p/, for the tests of patches and of larder diff. */
#pragma once

#include "support/support.h"

/* Writes the project, and 1.pack. */
void build_first_version(void);

/* Writes TO.pack, and the patch to it from FROM.pack as TO.patch. */
void build_version(const char *from, const char *to);

/* Version 2 changes one file, adds one, removes one and moves one. */
void build_two_versions(void);

/* One member of an answer as text; for a list, each item's path and a space. */
const char *member_of(run_result answer, const char *key);
