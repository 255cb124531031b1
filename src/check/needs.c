/* Works out what a function's body needs of each input and attribute, so that a call can be checked by itself. */
#include "check/checker.h"

const orw_need *orw_need_of(const orw_checker *checker, const void *formal)
{
    static const orw_need nothing = {0};
    const orw_need *need = orw_map_get_pointer(&checker->needs, formal);
    return need ? need : &nothing;
}

static const orw_type_set *intersect(orw_arena *arena, const orw_type_set *a, const orw_type_set *b)
{
    if (!a || !b || a == b) {
        return a ? a : b;
    }
    orw_type_set both = {a->tensors & b->tensors, a->sequences & b->sequences,
                         a->optional_tensors & b->optional_tensors, a->optional_sequences & b->optional_sequences,
                         a->maps && b->maps};
    return orw_copy(arena, &both, sizeof both);
}

static void add_need(orw_checker *checker, const void *formal, orw_need more)
{
    void **slot = orw_map_slot_pointer(checker->arena, &checker->needs, formal);
    orw_need *need = *slot ? *slot : ORW_NEW(checker->arena, orw_need);
    need->is_required |= more.is_required;
    need->attribute_type = need->attribute_type ? need->attribute_type : more.attribute_type;
    need->types = intersect(checker->arena, need->types, more.types);
    *slot = need;
}

static orw_need input_need(const orw_checker *checker, const orw_node *node, size_t index)
{
    const orw_function *callee = orw_node_callee(node);
    if (callee && index < callee->body->inputs.count) {
        return *orw_need_of(checker, callee->body->inputs.items[index]->use.value);
    }
    const orw_schema *schema = orw_node_schema(node);
    const orw_formal *formal = schema ? orw_schema_input(schema, index) : NULL;
    return formal ? (orw_need){.is_required = formal->arity != ORW_OPTIONAL, .types = &schema->types[formal->variable]}
                  : (orw_need){0};
}

static bool attribute_is_required(const orw_checker *checker, const orw_node *node, const char *name)
{
    const orw_function *callee = orw_node_callee(node);
    const orw_attribute *formal = callee ? orw_function_attribute(callee, name) : NULL;
    if (formal) {
        return orw_need_of(checker, formal)->is_required;
    }
    const orw_schema *schema = orw_node_schema(node);
    const orw_attribute_spec *spec = schema ? orw_schema_attribute(schema, name) : NULL;
    return spec && (spec->is_required || (orw_node_is(node, "Constant") && node->attribute_count == 1));
}

static void gather_from_node(orw_checker *checker, const orw_function *function, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        const orw_value *value = node->inputs[i].value;
        if (value && value->is_input && value->graph == function->body) {
            add_need(checker, value, input_need(checker, node, i));
        }
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        const orw_attribute *formal =
            attribute->reference ? orw_function_attribute(function, attribute->reference) : NULL;
        if (formal) {
            bool is_required = !formal->type && attribute_is_required(checker, node, attribute->name);
            add_need(checker, formal, (orw_need){.is_required = is_required, .attribute_type = attribute->type});
            orw_check_reference_type(checker, node, attribute, formal);
        }
    }
}

void orw_gather_needs(orw_checker *checker)
{
    for (size_t i = 0; i < checker->functions.count; i++) {
        const orw_function *function = checker->functions.items[i];
        for (const orw_node *node = function->body->first; node; node = orw_graph_next(function->body, node)) {
            gather_from_node(checker, function, node);
        }
    }
}
