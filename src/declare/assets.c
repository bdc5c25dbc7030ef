/* Checks each asset declaration, and records it with a claim on each of its files. */
#include "declare/assets.h"

#include "declare/entries.h"
#include "declare/selection.h"

typedef struct collector {
    checker *check;
    file_tree *tree;
    const constant_table *constants;
    const type_table *types;
    const declaration_list *declarations;
    hash_map names; /* places in `declarations` */
    claim_list claims;
} collector;

static const char *keep_text(checker *check, const char *text)
{
    return larder_checker_copy(check, check->lasting, text, strlen(text));
}

static void *keep(checker *check, size_t count, size_t size)
{
    void *block = larder_allocate_zeroed(check->lasting, count, size);
    checker_has_memory(check, block != NULL);
    return block;
}

/* NULL for the implied declaration, which is in no file. */
static const source_place *keep_place(checker *check, const token *item)
{
    source_place *place = item->place.file ? keep(check, 1, sizeof *place) : NULL;
    if (place) {
        *place = item->place;
    }
    return place;
}

static bool is_spelt_as_on_disk(const char *path, const tree_node *node)
{
    const char *name = larder_path_within(node->parent->disk_path, path);
    return name && strcmp(name, node->disk_name) == 0;
}

static const plan_file *keep_file(collector *state, const found_file *found)
{
    tree_node *node = found->node;
    if (node->file && strcmp(node->file->path, found->path) == 0) {
        return node->file;
    }

    checker *check = state->check;
    plan_file *file = keep(check, 1, sizeof *file);
    if (file) {
        file->path = keep_text(check, found->path);
        file->disk_path = is_spelt_as_on_disk(found->path, node)
                              ? file->path
                              : larder_tree_disk_path(state->tree, check->lasting, node);
        file->stamp = node->stamp;
        node->file = file;
    }
    return file;
}

/* The selected files with their keys, or NULL. */
static const plan_input *keep_inputs(collector *state, const selection *chosen)
{
    checker *check = state->check;
    size_t count = chosen->search.found.count;
    plan_input *inputs = keep(check, count, sizeof *inputs);
    for (size_t i = 0; inputs && i < count; i++) {
        const plan_file *file = keep_file(state, &chosen->search.found.items[i]);
        if (check->has_stopped) {
            return NULL;
        }
        inputs[i] = (plan_input){
            file, larder_path_from(check, check->lasting, chosen->source->folder, file->path)};
    }
    return inputs;
}

static void add_members(collector *state, const selection *chosen, plan_asset *asset)
{
    checker *check = state->check;
    size_t file_count = chosen->search.found.count;
    bool is_gathered = type_gathers(chosen->type) && chosen->pattern.is_glob && file_count > 0;
    size_t count = is_gathered ? 1 : file_count;
    const source_place *place = keep_place(check, chosen->string);
    const plan_input *inputs = keep_inputs(state, chosen);
    plan_member *members = keep(check, count, sizeof *members);
    claim *claims = larder_checker_allocate(check, count, sizeof *claims);
    if (!inputs || !members || !claims) {
        return;
    }

    for (size_t i = 0; i < count; i++) {
        if (check->has_stopped || !checker_push(check, &state->claims, &claims[i])) {
            return;
        }

        plan_entry entry = {.file = is_gathered ? NULL : inputs[i].file,
                            .pattern = is_gathered ? asset->pattern : "",
                            .inputs = &inputs[i],
                            .input_count = is_gathered ? file_count : 1,
                            .place = place};
        file_type type = chosen->type->member;
        if (asset->shape == SHAPE_FOLDER) {
            type = larder_type_for_file(state->types, larder_path_name(inputs[i].file->path),
                                        &entry.is_untyped);
        }
        entry.type = type.name;
        entry.cooker = type.cooker;
        entry.options =
            larder_attributes_for(chosen->attributes, &check->plan->settings, type.name);
        entry.name = asset->shape == SHAPE_SINGLE ? asset->name : "";

        members[i].key = is_gathered ? "" : inputs[i].key;
        claims[i] = (claim){.entry = entry,
                            .asset_name = asset->name,
                            .rank = claim_rank(asset->shape, check->plan->assets.count),
                            .member = &members[i]};
    }
    asset->members = members;
    asset->member_count = count;
}

static const char *name_type(checker *check, const declared_type *type)
{
    if (type->shape == SHAPE_SINGLE || type->shape == SHAPE_FOLDER) {
        return type->shape == SHAPE_FOLDER ? "Folder" : type->member.name;
    }
    return larder_checker_print(check, check->lasting, "%s<%s>",
                                type->shape == SHAPE_LIST ? "List" : "Map", type->member.name);
}

static void add_asset(collector *state, const selection *chosen)
{
    checker *check = state->check;
    const path_pattern *pattern = &chosen->pattern;
    bool names_a_file = !pattern->is_glob && chosen->type->shape != SHAPE_FOLDER;
    size_t base_size =
        names_a_file ? larder_path_folder_size(pattern->path.text) : pattern->fixed_size;

    plan_asset asset = {
        .name = keep_text(check, chosen->source->name->text),
        .shape = chosen->type->shape,
        .type = name_type(check, chosen->type),
        .member_type = chosen->type->member.name,
        .pattern =
            keep_text(check, chosen->is_resolved ? pattern->path.text : chosen->string->text),
        .name_place = keep_place(check, chosen->source->name),
        .fault = chosen->fault,
        .base_size = base_size ? base_size + 1 : 0,
    };
    add_members(state, chosen, &asset);
    checker_has_memory(check, array_push(check->lasting, &check->plan->assets, asset));
}

static bool claim_name(collector *state, size_t index)
{
    const token *name = state->declarations->items[index].name;
    if (!name) {
        return false;
    }
    uint32_t first = larder_checker_claim(state->check, &state->names, name->text, index);
    if (first != index) {
        larder_reject_duplicate(state->check, "asset", name->text, &name->place,
                                &state->declarations->items[first].name->place);
    }
    return first == index;
}

/* Each part is checked whatever is wrong with the others, so that one run finds every error. */
static void check_asset(collector *state, size_t index)
{
    const declaration *source = &state->declarations->items[index];
    bool has_name = claim_name(state, index);
    declared_type type = larder_type_resolve(state->types, &source->type);
    attribute_set attributes =
        larder_attributes_check(state->constants, &source->attributes, &type);
    const token *string =
        source->value ? larder_evaluate(state->constants, source->value, VALUE_STRING, "a path")
                      : NULL;
    if (!string) {
        return;
    }

    memory_arena arena;
    larder_arena_init(&arena, state->check->plan->arena.backing);
    selection chosen = {
        .source = source,
        .string = string,
        .type = &type,
        .attributes = &attributes,
        .search = {.tree = state->tree,
                   .arena = &arena.allocator,
                   .place = string->place.file ? &string->place : NULL},
    };
    larder_select_files(&chosen);
    if (has_name && type.is_known) {
        add_asset(state, &chosen);
    }
    larder_arena_free(&arena);
}

void larder_assets_collect(file_tree *tree, const constant_table *constants,
                           const type_table *types, const declaration_list *declarations)
{
    checker *check = tree->check;
    collector state = {check, tree, constants, types, .declarations = declarations};
    for (size_t i = 0; i < declarations->count && !check->has_stopped; i++) {
        if (declarations->items[i].kind == DECLARE_ASSET) {
            check_asset(&state, i);
        }
    }
    if (!check->has_stopped) {
        larder_entries_make(check, &state.claims);
    }
}
