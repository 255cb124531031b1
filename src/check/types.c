/* Checks the types of a node's values against its operator. */
#include "check/checker.h"

#include "infer/infer.h"

#include <inttypes.h>

static const orw_problem wrong_type = {"wrong-type", ORW_INVALID, NULL};
static const orw_problem mismatch = {"type-mismatch", ORW_INVALID, NULL};
static const orw_problem wrong_shape = {"shape-mismatch", ORW_INVALID,
                                        "correct its attributes, or the shapes that reach it"};
static const orw_problem broken_branch = {"branch-cannot-run", ORW_TOLERATED,
                                          "this is harmless if the branch is never taken"};

bool orw_element_types_differ(const orw_type *a, const orw_type *b)
{
    for (; a && b && a != b; a = a->element, b = b->element) {
        if (a->kind != b->kind || (a->dtype && b->dtype && a->dtype != b->dtype)) {
            return true;
        }
    }
    return false;
}

const char *orw_describe_elements(orw_arena *arena, const orw_type *type)
{
    if (type->kind == ORW_TYPE_TENSOR) {
        if (type->dtype) {
            return orw_dtype_name(type->dtype);
        }
        return "a tensor";
    }
    return orw_type_describe(arena, orw_type_public(arena, type));
}

static const char *describe_set(orw_arena *arena, const orw_type_set *set)
{
    orw_buffer out = {.arena = arena};
    for (orw_dtype dtype = 1; dtype < ORW_DTYPE_COUNT; dtype++) {
        if (set->tensors >> dtype & 1) {
            orw_buffer_printf(&out, ", %s", orw_dtype_name(dtype));
        }
    }
    orw_buffer_put(&out, set->sequences ? ", some sequences" : "");
    orw_buffer_put(&out, set->optional_tensors ? ", some optionals" : "");
    orw_buffer_put(&out, set->maps ? ", some maps" : "");
    if (out.size) {
        return orw_buffer_text(&out) + 2;
    }
    return "no type at all";
}

/* Runtimes make a sparse initializer dense before any node sees it. */
static const orw_type *type_seen(const orw_value *value)
{
    if (value && !(value->is_initializer && value->tensor->sparse_values)) {
        return value->type;
    }
    return NULL;
}

bool orw_check_type_allowed(orw_checker *checker, const orw_node *node, const orw_value *value, const char *side,
                            const char *formal, const orw_type_set *set)
{
    if (!set || orw_type_set_allows(set, type_seen(value))) {
        return true;
    }
    const char *where =
        orw_node_callee(node) ? "in its body" : orw_format(checker->arena, "at opset %" PRId64, orw_node_opset(node));
    orw_diag *diag = orw_flag_node(checker, &wrong_type, node, "has %s as %s '%s', which %s does not allow %s",
                                   orw_describe_elements(checker->arena, value->type), side, formal,
                                   orw_operator_of(checker, node), where);
    if (diag) {
        orw_advise(diag, "'%s' must be one of: %s", value->name, describe_set(checker->arena, set));
    }
    return false;
}

bool orw_check_same_type(orw_checker *checker, const orw_node *node, const orw_value *a, const orw_value *b)
{
    if (!orw_element_types_differ(type_seen(a), type_seen(b))) {
        return true;
    }
    orw_diag *diag = orw_flag_node(checker, &mismatch, node, "mixes %s and %s, where %s needs one type",
                                   orw_describe_elements(checker->arena, a->type),
                                   orw_describe_elements(checker->arena, b->type), orw_operator_of(checker, node));
    orw_advise(diag, "give '%s' and '%s' the same type, with a Cast if need be", a->name, b->name);
    return false;
}

/* One node's values so far. */
typedef struct binder {
    orw_checker *checker;
    const orw_node *node;
    const orw_schema *schema;
    const orw_value *bound[UINT8_MAX + 1]; /* by type variable: the first value with a known type */
} binder;

static bool check_value(binder *values, const orw_value *value, const orw_formal *formal, const char *side)
{
    const orw_type *type = type_seen(value);
    if (!type) {
        return true;
    }
    const orw_value **first = &values->bound[formal->variable];
    if (*first && (*first)->type == type) {
        return true;
    }
    if (formal->is_tied && !orw_check_same_type(values->checker, values->node, *first, value)) {
        return false;
    }
    if (formal->is_tied && (!*first || (type->dtype && !(*first)->type->dtype))) {
        *first = value;
    }
    return orw_check_type_allowed(values->checker, values->node, value, side, formal->name,
                                  &values->schema->types[formal->variable]);
}

bool orw_check_types(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    binder values; /* mostly left uninitialised, as this runs once a node */
    values.checker = checker;
    values.node = node;
    values.schema = schema;
    for (size_t i = 0; i < schema->type_count; i++) {
        values.bound[i] = NULL;
    }
    bool fine = true;
    for (size_t i = 0; fine && i < node->input_count; i++) {
        fine = check_value(&values, node->inputs[i].value, orw_schema_input(schema, i), "input");
    }
    for (size_t i = 0; fine && i < node->output_count; i++) {
        fine = check_value(&values, node->outputs[i], orw_schema_output(schema, i), "output");
    }
    return fine;
}

/* Exporters guard code by a test of shapes, and write both branches even where one cannot work. */
static bool is_guarded(const orw_node *node)
{
    for (node = node->graph->parent; node; node = node->graph->parent) {
        const orw_value *condition = NULL;
        if (orw_node_is(node, "If")) {
            condition = orw_node_input(node, 0);
        }
        if (condition && condition->producer && !orw_node_is(condition->producer, "Constant")) {
            return true;
        }
    }
    return false;
}

const orw_problem *orw_shape_problem(const orw_node *node)
{
    if (is_guarded(node)) {
        return &broken_branch;
    }
    return &wrong_shape;
}

void orw_check_shapes(orw_checker *checker, const orw_node *node)
{
    const char *fault = orw_infer_fault(node);
    if (fault) {
        orw_flag_node(checker, orw_shape_problem(node), node, "%s", fault);
    }
}
