/* The keeping of products and their results. */
#include "server/products.h"

#include "server/revision.h"
#include "server/slots.h"

void larder_product_init(product *item, provider *maker, larder_handle asset)
{
    *item = (product){.maker = maker, .asset = asset};
    list_init(&item->users);
}

product *larder_product_find(const larder_server *server, const provider *maker,
                             larder_handle asset)
{
    const asset_slot *slot = larder_slot_of(server, asset);
    product *item = slot ? slot->products : NULL;
    while (item && item->maker != maker) {
        item = item->next;
    }
    return item;
}

product *larder_product_make(larder_server *server, provider *maker, larder_handle asset)
{
    product *item = larder_product_find(server, maker, asset);
    if (item) {
        return item;
    }

    item = larder_allocate(allocator_of(server), sizeof *item);
    if (item) {
        asset_slot *slot = larder_slot_of(server, asset);
        larder_product_init(item, maker, asset);
        item->next = slot->products;
        slot->products = item;
    }
    return item;
}

void larder_product_set_status(processor_graph *graph, product *item, product_status status)
{
    if (status == PRODUCT_DIRTY && item->status == status && list_is_linked(&item->link)) {
        return; /* it keeps its turn */
    }

    list_remove(&item->link);
    item->status = status;
    if (status == PRODUCT_DIRTY) {
        list_append(&graph->dirty, &item->link);
    } else if (status == PRODUCT_LATER) {
        list_append(&graph->later, &item->link);
    } else if (status == PRODUCT_WAITING) {
        list_append(&graph->waiting, &item->link);
    }
}

bool larder_product_set_fault(larder_server *server, product *item, larder_error_code code,
                              const char *message)
{
    if (code == item->fault_code && (!code || (item->fault && !strcmp(item->fault, message)))) {
        return false;
    }
    larder_free(allocator_of(server), item->fault);
    item->fault = code ? larder_copy_text(allocator_of(server), message, strlen(message)) : NULL;
    item->fault_code = code;
    return true;
}

/* Destroys a result once nothing holds it, and then whatever only it held. */
static void let_go(larder_server *server, product_result *first)
{
    list_link unheld;
    list_init(&unheld);
    if (--first->holds == 0) {
        list_append(&unheld, &first->link);
    }

    for (list_link *link; (link = list_take(&unheld));) {
        product_result *result = list_item(link, product_result, link);
        const larder_processor_desc *desc = &result->maker->desc;
        if (desc->destroy) {
            desc->destroy(desc->user, result->backend, result->value);
        }

        for (size_t i = 0; i < result->input_count; i++) {
            if (--result->inputs[i]->holds == 0) {
                list_append(&unheld, &result->inputs[i]->link);
            }
        }
        if (result->data) {
            lock_server(server);
            larder_revision_let_go(result->data);
            unlock_server(server);
        }
        larder_free(allocator_of(server), result);
    }
}

static void drop_result(larder_server *server, product *item)
{
    product_result *result = item->result;
    if (result) {
        item->result = NULL;
        result->owner = NULL;
        let_go(server, result);
    }
}

void larder_product_wake_users(processor_graph *graph, const product *item, bool only_waiting)
{
    list_each (link, &item->users) {
        product *user = list_item(link, need_edge, link)->user;
        if (!only_waiting || user->status == PRODUCT_WAITING) {
            larder_product_set_status(graph, user, PRODUCT_DIRTY);
        }
    }
}

bool larder_product_set_result(larder_server *server, product *item, void *value, void *backend)
{
    processor_graph *graph = server->processors;
    size_t count = item->maker->kind == PROVIDER_BACKEND ? 0 : graph->inputs.count;
    product_result *result =
        larder_allocate(allocator_of(server), sizeof *result + count * sizeof(product_result *));
    if (!result) {
        return false;
    }

    const asset_slot *slot = larder_slot_of(server, item->asset);
    *result = (product_result){
        .holds = 1,
        .owner = item,
        .maker = item->maker,
        .value = value,
        .backend = backend,
        .data = slot ? slot->current : NULL,
        .input_count = count,
    };
    for (size_t i = 0; i < count; i++) {
        result->inputs[i] = graph->inputs.items[i];
        result->inputs[i]->holds++;
    }
    if (result->data) {
        lock_server(server);
        result->data->holds++;
        unlock_server(server);
    }
    list_append(&graph->results, &result->link);

    drop_result(server, item);
    item->result = result;
    item->revision++;
    larder_product_set_fault(server, item, LARDER_OK, NULL);
    larder_product_set_status(graph, item, PRODUCT_DONE);
    larder_product_wake_users(graph, item, false);
    return true;
}

void larder_product_lose(larder_server *server, product *backend)
{
    processor_graph *graph = server->processors;
    if (!backend->result) {
        return;
    }

    /* A result comes after its inputs, so one pass finds every one that rests on the backend. */
    list_link doomed;
    list_init(&doomed);
    backend->result->is_doomed = true;
    list_each (link, &graph->results) {
        product_result *result = list_item(link, product_result, link);
        for (size_t i = 0; i < result->input_count; i++) {
            result->is_doomed |= result->inputs[i]->is_doomed;
        }
        if (result->is_doomed && result->owner) {
            list_append(&doomed, &result->owner->link);
        }
    }

    for (list_link *link; (link = list_take(&doomed));) {
        product *item = list_item(link, product, link);
        drop_result(server, item);
        larder_product_set_status(graph, item, item == backend ? PRODUCT_ABSENT : PRODUCT_DIRTY);
    }
}

void larder_product_cut_needs(larder_server *server, need_edge **place)
{
    while (*place) {
        need_edge *edge = *place;
        *place = edge->next;
        list_remove(&edge->link);
        larder_free(allocator_of(server), edge);
    }
}

void larder_product_clear(larder_server *server, product *item)
{
    larder_product_wake_users(server->processors, item, true);
    for (list_link *link; (link = list_take(&item->users));) {
        list_item(link, need_edge, link)->target = NULL;
    }
    larder_product_cut_needs(server, &item->needs);
    larder_product_set_status(server->processors, item, PRODUCT_ABSENT);
    larder_product_set_fault(server, item, LARDER_OK, NULL);
    drop_result(server, item);
}

void larder_products_free(larder_server *server, product *first)
{
    for (product *item = first, *next; item; item = next) {
        next = item->next;
        larder_product_clear(server, item);
        larder_free(allocator_of(server), item);
    }
}
