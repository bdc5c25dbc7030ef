/* Turns `asset` declarations into the plan's assets and entries. */
#pragma once

#include "declare/tree.h"
#include "declare/types.h"

void larder_assets_collect(file_tree *tree, const constant_table *constants,
                           const type_table *types, const declaration_list *declarations);
