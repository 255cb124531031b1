/* Works out what a function's body needs of each input and attribute, so that a call can be checked by itself.
 *
 * A value of the body is "like" an input if operators' signatures give it that input's type. */
#include "check/checker.h"

static const orw_need nothing = {0};

typedef struct gatherer {
    orw_checker *checker;
    const orw_function *function;
    orw_map likeness; /* a value to the need of the input that it is like, in every function so far */
} gatherer;

const orw_need *orw_need_of(const orw_checker *checker, const void *formal)
{
    const orw_need *need = orw_map_get_pointer(&checker->needs, formal);
    return need ? need : &nothing;
}

static orw_need *need_to_edit(orw_checker *checker, const void *formal)
{
    void **slot = orw_map_slot_pointer(checker->arena, &checker->needs, formal);
    if (!*slot) {
        *slot = ORW_NEW(checker->arena, orw_need);
    }
    return *slot;
}

static orw_need *likeness_of(const gatherer *gathering, const orw_value *value)
{
    if (!value) {
        return NULL;
    }
    return orw_map_get_pointer(&gathering->likeness, value);
}

static void set_likeness(gatherer *gathering, const orw_value *value, orw_need *need)
{
    if (value && need) {
        *orw_map_slot_pointer(gathering->checker->arena, &gathering->likeness, value) = need;
    }
}

static void restrict_types(orw_arena *arena, orw_need *need, const orw_type_set *b)
{
    const orw_type_set *a = need->types ? need->types : b;
    if (b) {
        orw_type_set both = {a->tensors & b->tensors, a->sequences & b->sequences,
                             a->optional_tensors & b->optional_tensors, a->optional_sequences & b->optional_sequences,
                             a->maps && b->maps};
        need->types = orw_copy(arena, &both, sizeof both);
    }
}

static void use_input(gatherer *gathering, const orw_value *value, bool is_required, const orw_type_set *types)
{
    orw_need *need = likeness_of(gathering, value);
    if (need) {
        need->is_required |= is_required && value->is_input;
        restrict_types(gathering->checker->arena, need, types);
    }
}

static void tie_to_fixed(gatherer *gathering, orw_need *need, const orw_value *value)
{
    orw_dtype dtype = orw_type_dtype(value->type);
    if (dtype > ORW_UNDEFINED && dtype < ORW_DTYPE_COUNT) {
        restrict_types(gathering->checker->arena, need, &(orw_type_set){.tensors = (uint64_t)1 << dtype});
    }
}

/* Records that two values must have one type. An input remembers one twin, which finds most mismatches. */
static void tie(gatherer *gathering, const orw_value *a, const orw_value *b)
{
    orw_need *left = likeness_of(gathering, a);
    orw_need *right = likeness_of(gathering, b);
    if (!a || !b || left == right) {
        return;
    }
    if (!left) {
        tie_to_fixed(gathering, right, a);
    } else if (!right) {
        tie_to_fixed(gathering, left, b);
    } else if (!right->twin && left->twin != right) {
        right->twin = left;
    } else if (!left->twin && right->twin != left) {
        left->twin = right;
    }
}

static void gather_from_operator(gatherer *gathering, const orw_node *node, const orw_schema *schema)
{
    const orw_value *first[UINT8_MAX + 1] = {0}; /* by type variable */
    for (size_t i = 0; i < node->input_count && i < schema->max_inputs; i++) {
        const orw_formal *formal = orw_schema_input(schema, i);
        const orw_value *value = node->inputs[i].value;
        use_input(gathering, value, formal->arity != ORW_OPTIONAL, &schema->types[formal->variable]);
        if (formal->is_tied) {
            tie(gathering, first[formal->variable], value);
            if (!first[formal->variable]) {
                first[formal->variable] = value;
            }
        }
    }
    for (size_t i = 0; i < node->output_count && i < schema->max_outputs; i++) {
        const orw_formal *formal = orw_schema_output(schema, i);
        set_likeness(gathering, node->outputs[i],
                     formal->is_tied ? likeness_of(gathering, first[formal->variable]) : NULL);
    }
}

static void gather_from_call(gatherer *gathering, const orw_node *node, const orw_graph *body)
{
    for (size_t i = 0; i < node->input_count && i < body->inputs.count; i++) {
        orw_need need = *orw_need_of(gathering->checker, body->inputs.items[i]->use.value);
        use_input(gathering, node->inputs[i].value, need.is_required, need.types);
        tie(gathering, need.twin ? orw_node_input(node, need.twin->index) : NULL, node->inputs[i].value);
    }
    for (size_t i = 0; i < node->output_count && i < body->outputs.count; i++) {
        const orw_need *source = likeness_of(gathering, body->outputs.items[i]->use.value);
        set_likeness(gathering, node->outputs[i],
                     source ? likeness_of(gathering, orw_node_input(node, source->index)) : NULL);
    }
}

static bool attribute_is_required(const orw_checker *checker, const orw_node *node, const char *name)
{
    const orw_function *callee = orw_node_callee(node);
    const orw_attribute *formal = NULL;
    if (callee) {
        formal = orw_function_attribute(callee, name);
    }
    if (formal) {
        return orw_need_of(checker, formal)->is_required;
    }
    const orw_schema *schema = orw_node_schema(node);
    const orw_attribute_spec *spec = NULL;
    if (schema) {
        spec = orw_schema_attribute(schema, name);
    }
    return spec && (spec->is_required || (orw_node_is(node, "Constant") && node->attribute_count == 1));
}

static void gather_from_attribute(gatherer *gathering, const orw_node *node, const orw_attribute *attribute)
{
    const orw_attribute *formal = NULL;
    if (attribute->reference) {
        formal = orw_function_attribute(gathering->function, attribute->reference);
    }
    if (formal) {
        orw_need *need = need_to_edit(gathering->checker, formal);
        need->is_required |= !formal->type && attribute_is_required(gathering->checker, node, attribute->name);
        if (!need->attribute_type) {
            need->attribute_type = attribute->type;
        }
        orw_check_reference_type(gathering->checker, node, attribute, formal);
    }
}

static void gather_from_function(gatherer *gathering)
{
    const orw_graph *body = gathering->function->body;
    for (size_t i = 0; i < body->inputs.count; i++) {
        orw_need *need = need_to_edit(gathering->checker, body->inputs.items[i]->use.value);
        need->index = i;
        set_likeness(gathering, body->inputs.items[i]->use.value, need);
    }
    for (const orw_node *node = body->first; node; node = orw_graph_next(body, node)) {
        const orw_function *callee = orw_node_callee(node);
        const orw_schema *schema = orw_node_schema(node);
        if (callee) {
            gather_from_call(gathering, node, callee->body);
        } else if (schema) {
            gather_from_operator(gathering, node, schema);
        }
        for (size_t i = 0; i < node->attribute_count; i++) {
            gather_from_attribute(gathering, node, &node->attributes[i]);
        }
    }
}

void orw_gather_needs(orw_checker *checker)
{
    gatherer gathering = {.checker = checker};
    for (size_t i = 0; i < checker->functions.count; i++) {
        gathering.function = checker->functions.items[i];
        gather_from_function(&gathering);
    }
}
