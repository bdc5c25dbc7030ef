/* What the attributes in brackets before an asset ask for. */
#pragma once

#include "declare/types.h"

typedef enum member_order { ORDER_BYTES, ORDER_NATURAL } member_order;

typedef struct attribute_set {
    uint32_t given; /* a bit for each row of the table of attributes */
    cook_options options;
    uint32_t order;        /* member_order */
    token_list exceptions; /* the strings of Except */
} attribute_set;

/* Reports each faulty attribute and leaves it out. */
attribute_set larder_attributes_check(const constant_table *constants, const field_list *written,
                                      const declared_type *type);

/* The options from those attributes and settings that a type takes. */
cook_options larder_attributes_for(const attribute_set *set, const plan_settings *settings,
                                   const char *type);
