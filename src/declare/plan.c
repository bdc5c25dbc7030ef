/* The steps of making a plan: find the declaration files, parse them, then check each kind. */
#include "declare/plan.h"

#include "base/file.h"
#include "declare/assets.h"
#include "declare/selection.h"
#include "declare/settings.h"

enum { HINT_BUDGET = 100000000 }; /* roughly in pairs of letters compared */

static void read_declarations(file_tree *tree, const found_file *found, declaration_list *out)
{
    checker *check = tree->check;
    const char *file = larder_checker_copy(check, check->lasting, found->path, strlen(found->path));
    byte_span text;
    larder_error error;
    if (larder_file_read(check->lasting, larder_tree_full_path(tree, found->node), &text, NULL,
                         &error)) {
        larder_parse_declarations(check, file, text, out);
    } else if (checker_has_memory(check, error.code != LARDER_ERROR_OUT_OF_MEMORY)) {
        check->lacks_a_file = true;
        larder_reject(check, larder_error_name(error.code), &(source_place){.file = file}, "%s",
                      error.message);
    }
}

/* asset Folder all = "."; */
static void imply_declaration(checker *check, declaration_list *out)
{
    static const token type = {.kind = TOKEN_NAME, .text = "Folder"};
    static const token name = {.kind = TOKEN_NAME, .text = "all"};
    static const token path = {.kind = TOKEN_STRING, .text = "."};

    declaration all = {.kind = DECLARE_ASSET, .folder = "", .name = &name, .value = &path};
    if (checker_push(check, &all.type, &type)) {
        checker_push(check, out, all);
    }
}

static void check_project(checker *check, const plan_desc *desc)
{
    file_tree tree;
    if (!larder_tree_open(check, desc, &tree)) {
        return;
    }

    file_search search = {.tree = &tree, .arena = check->scratch};
    larder_search_declarations(&search);
    larder_sort_found(&search, ORDER_BYTES);

    declaration_list declarations = {0};
    for (size_t i = 0; i < search.found.count && !check->has_stopped; i++) {
        read_declarations(&tree, &search.found.items[i], &declarations);
    }
    if (search.found.count == 0 && !check->lacks_a_file) {
        imply_declaration(check, &declarations);
    }
    if (check->has_stopped) {
        return;
    }

    constant_table constants;
    type_table types;
    larder_settings_collect(check, &declarations);
    larder_constants_collect(check, &declarations, &constants);
    larder_types_collect(&constants, &declarations, &types);
    larder_assets_collect(&tree, &constants, &types, &declarations);
}

bool larder_plan_project(const larder_allocator *allocator, const plan_desc *desc,
                         project_plan *out, diagnostic_list *diagnostics, larder_error *error)
{
    *out = (project_plan){0};
    larder_arena_init(&out->arena, allocator);
    out->root = larder_os_real_path(&out->arena.allocator, desc->root ? desc->root : ".", error);
    if (!out->root) {
        return false;
    }
    if (larder_os_examine(out->root).kind != FILE_FOLDER) {
        return larder_fail(error, LARDER_ERROR_INVALID,
                           "it is not a folder; name the folder that holds the project");
    }

    memory_arena scratch;
    larder_arena_init(&scratch, allocator);
    checker check = {
        .plan = out,
        .diagnostics = diagnostics,
        .lasting = &out->arena.allocator,
        .scratch = &scratch.allocator,
        .error = error,
        .hint_budget = HINT_BUDGET,
    };
    out->is_understood = true;
    check_project(&check, desc);
    larder_arena_free(&scratch);

    out->is_understood &= !check.has_stopped;
    return !check.has_stopped;
}

void larder_plan_free(project_plan *plan)
{
    larder_arena_free(&plan->arena);
    *plan = (project_plan){0};
}

uint64_t larder_plan_source_size(const plan_entry *entry)
{
    uint64_t size = 0;
    for (size_t i = 0; i < entry->input_count; i++) {
        size += entry->inputs[i].file->stamp.size;
    }
    return size;
}
