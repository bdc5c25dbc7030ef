/* Doubly linked lists whose links live inside their items, so that joining one cannot fail. */
#pragma once

#include "base/compiler.h"

/* A list is a link that stands for both ends. A zeroed link is in no list. */
typedef struct list_link {
    struct list_link *next;
    struct list_link *previous;
} list_link;

#define list_item(link, type, field) ((type *)(void *)((char *)(link)-offsetof(type, field)))

/* The body must not remove `at`. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `at` is the name being declared. */
#define list_each(at, list) for (list_link *at = (list)->next; at != (list); at = at->next)

static inline void list_init(list_link *list)
{
    list->next = list;
    list->previous = list;
}

static inline bool list_is_empty(const list_link *list)
{
    return list->next == list;
}

static inline bool list_is_linked(const list_link *link)
{
    return link->next != NULL;
}

/* Does nothing to a link that is in no list. */
static inline void list_remove(list_link *link)
{
    if (link->next) {
        link->next->previous = link->previous;
        link->previous->next = link->next;
        *link = (list_link){0};
    }
}

/* Moves the link from whatever list it is in to the end of this one. */
static inline void list_append(list_link *list, list_link *link)
{
    list_remove(link);
    link->next = list;
    link->previous = list->previous;
    list->previous->next = link;
    list->previous = link;
}

/* Removes and returns the first link, or NULL. */
static inline list_link *list_take(list_link *list)
{
    list_link *first = list->next;
    if (first == list) {
        return NULL;
    }
    list->next = first->next;
    first->next->previous = list;
    *first = (list_link){0};
    return first;
}

/* Moves every link of `from` to the end of `list`. */
static inline void list_append_all(list_link *list, list_link *from)
{
    if (!list_is_empty(from)) {
        from->next->previous = list->previous;
        list->previous->next = from->next;
        from->previous->next = list;
        list->previous = from->previous;
        list_init(from);
    }
}
