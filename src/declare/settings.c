/* The table of settings. */
#include "declare/settings.h"

#include "declare/spelling.h"

#include <inttypes.h>

typedef struct setting {
    const char *name;
    const char *choices[3]; /* the default, then the one that sets the flag */
    size_t flag;            /* the offset of a bool in plan_settings */
} setting;

static const setting settings[] = {
    {"coordinates", {"RightHanded", "LeftHanded"}, offsetof(plan_settings, left_handed)},
    {"compression", {"Auto", "None"}, offsetof(plan_settings, uncompressed)},
    {"fallback", {"Decoded", "Exact"}, offsetof(plan_settings, exact_fallback)},
};

static const setting *find_setting(checker *check, const token *name)
{
    name_hint hint = {.check = check, .wanted = name->text};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (strcmp(settings[i].name, name->text) == 0) {
            return &settings[i];
        }
        larder_hint_offer(&hint, settings[i].name);
    }
    larder_reject_unknown(&hint, "unknown-setting", "setting", &name->place, NULL);
    return NULL;
}

/* `given` holds the first value of each setting. */
static void apply(checker *check, const syntax_field *field, const token **given)
{
    const setting *rule = find_setting(check, field->name);
    if (!rule) {
        return;
    }
    const token *value = field->values.items[0];
    if (field->values.count > 1 || value->kind != TOKEN_NAME) {
        larder_reject(check, "wrong-value", &value->place,
                      "'%s' takes one word, with no quotes; write %s or %s", rule->name,
                      rule->choices[0], rule->choices[1]);
        return;
    }
    int choice =
        larder_choose(check, rule->choices, value->text, "unknown-value", "value", &value->place);
    if (choice < 0) {
        return;
    }

    const token *first = given[rule - settings];
    if (!first) {
        given[rule - settings] = value;
        bool is_set = choice != 0;
        memcpy((char *)&check->plan->settings + rule->flag, &is_set, sizeof is_set);
    } else if (strcmp(first->text, value->text) != 0) {
        larder_reject(check, "conflicting-setting", &value->place,
                      "'%s' is %s here but %s at %s:%" PRIu32 ":%" PRIu32
                      "; settings hold for the whole project, so keep one",
                      rule->name, value->text, first->text, first->place.file, first->place.line,
                      first->place.column);
    }
}

void larder_settings_collect(checker *check, const declaration_list *declarations)
{
    const token *given[COUNT_OF(settings)] = {0};
    for (size_t i = 0; i < declarations->count; i++) {
        const declaration *block = &declarations->items[i];
        for (size_t j = 0; block->kind == DECLARE_SETTINGS && j < block->fields.count; j++) {
            apply(check, &block->fields.items[j], given);
        }
    }
}
