/* The `settings` blocks of a project. */
#pragma once

#include "declare/syntax.h"

/* Checks every block, and fills in the plan's settings. */
void larder_settings_collect(checker *check, const declaration_list *declarations);
