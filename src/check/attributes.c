/* Checks what holds for the attributes of any node, whatever its operator. */
#include "check/checker.h"

#include "base/suggest.h"

static const orw_problem malformed = {"malformed-attribute", ORW_UNSOUND,
                                      "give it a name, a type, and one value of that type"};
static const orw_problem repeated = {"duplicate-attribute", ORW_UNSOUND, "keep one of them"};
static const orw_problem stray = {"reference-outside-function", ORW_UNSOUND, "give the attribute a value"};
static const orw_problem unknown = {"unknown-reference", ORW_INVALID, "add it to the function's attributes"};

static bool lacks_value(const orw_attribute *attribute)
{
    switch (attribute->type) {
    case ORW_ATTRIBUTE_TENSOR:
    case ORW_ATTRIBUTE_SPARSE_TENSOR:
        return !attribute->tensor;
    case ORW_ATTRIBUTE_GRAPH:
        return !attribute->graph;
    case ORW_ATTRIBUTE_TYPE:
        return !attribute->value_type;
    default:
        return false;
    }
}

const char *orw_attribute_flaw(const orw_attribute *attribute)
{
    if (attribute->fault) {
        return attribute->fault;
    }
    if (!*attribute->name) {
        return "has no name";
    }
    if (!attribute->reference && lacks_value(attribute)) {
        return "has no value";
    }
    return NULL;
}

bool orw_attribute_repeats(orw_checker *checker, const void *holder, const char *name)
{
    void **last = orw_map_slot(checker->arena, &checker->attribute_holders, name);
    bool repeats = *last == holder;
    *last = (void *)holder;
    return repeats;
}

static void check_reference(orw_checker *checker, const orw_node *node, const orw_attribute *attribute)
{
    const orw_function *function = node->graph->function;
    if (!function) {
        orw_flag_node(checker, &stray, node, "takes attribute '%s' from @%s, but is not in a function", attribute->name,
                      attribute->reference);
    } else if (!orw_function_attribute(function, attribute->reference)) {
        orw_diag *diag =
            orw_flag_node(checker, &unknown, node, "takes attribute '%s' from @%s, which the function does not declare",
                          attribute->name, attribute->reference);
        orw_nearest nearest = {.typed = attribute->reference};
        for (size_t i = 0; diag && i < function->attributes.count; i++) {
            orw_nearest_offer(&nearest, function->attributes.items[i].name);
        }
        orw_advise_name(diag, nearest.best);
    }
}

void orw_check_attribute_forms(orw_checker *checker, const orw_node *node)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        const char *flaw = orw_attribute_flaw(attribute);
        if (flaw || (!attribute->type && !attribute->reference)) {
            orw_flag_node(checker, &malformed, node, "has attribute '%s', which %s", attribute->name,
                          flaw ? flaw : "has no type");
        }
        if (node->attribute_count > 1 && orw_attribute_repeats(checker, node, attribute->name)) {
            orw_flag_node(checker, &repeated, node, "has attribute '%s' more than once", attribute->name);
        }
        if (attribute->reference) {
            check_reference(checker, node, attribute);
        }
    }
}
