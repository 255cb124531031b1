/* Checks a node's inputs, outputs and attributes against the operator table, or against the function that it calls. */
#include "check/checker.h"

#include "base/escape.h"
#include "base/suggest.h"

#include <inttypes.h>
#include <string.h>

static const orw_problem arity = {"wrong-arity", ORW_INVALID, "list the values that the operator has at this opset"};
static const orw_problem omitted = {"omitted-value", ORW_INVALID, "name a value; only optional ones may be empty"};
static const orw_problem unknown = {"unknown-attribute", ORW_INVALID, "remove it"};
static const orw_problem wrong_type = {"wrong-attribute-type", ORW_INVALID, NULL};
static const orw_problem missing = {"missing-attribute", ORW_INVALID, "add it; it has no default"};
static const orw_problem call_arity = {"wrong-call-arity", ORW_UNSOUND,
                                       "remove the extra ones, or add them to the function"};
static const orw_problem ignored = {"ignored-attribute", ORW_TOLERATED, "remove it; it has no effect"};

const char *orw_describe_range(orw_arena *arena, uint32_t least, uint32_t most)
{
    if (least == most || most >= INT32_MAX) {
        return orw_format(arena, "%s%" PRIu32, least == most ? "" : "at least ", least);
    }
    return orw_format(arena, "%" PRIu32 " to %" PRIu32, least, most);
}

static bool check_count(orw_checker *checker, const orw_node *node, const char *side, uint32_t count, uint32_t least,
                        uint32_t most)
{
    if (count >= least && count <= most) {
        return true;
    }
    orw_flag_node(checker, &arity, node, "has %" PRIu32 " %s%s, but %s has %s at opset %" PRId64, count, side,
                  orw_plural(count), node->op_type, orw_describe_range(checker->arena, least, most),
                  orw_node_opset(node));
    return false;
}

static bool check_given(orw_checker *checker, const orw_node *node, const char *side, const orw_formal *formal)
{
    if (formal->arity != ORW_SINGLE && (formal->arity != ORW_VARIADIC || *side == 'o')) {
        return true;
    }
    orw_flag_node(checker, &omitted, node, "leaves %s '%s' of %s empty", side, formal->name, node->op_type);
    return false;
}

static bool check_values(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    bool fine = check_count(checker, node, "input", node->input_count, schema->min_inputs, schema->max_inputs);
    fine &= check_count(checker, node, "output", node->output_count, schema->min_outputs, schema->max_outputs);
    for (size_t i = 0; i < node->input_count && i < schema->max_inputs; i++) {
        fine &= node->inputs[i].value || check_given(checker, node, "input", orw_schema_input(schema, i));
    }
    for (size_t i = 0; i < node->output_count && i < schema->max_outputs; i++) {
        fine &= node->outputs[i] || check_given(checker, node, "output", orw_schema_output(schema, i));
    }
    return fine;
}

static void advise_on_attribute(orw_diag *diag, const orw_schema *schema, const char *name)
{
    orw_nearest nearest = {.typed = name};
    orw_buffer known = {.arena = diag->arena};
    for (size_t i = 0; i < schema->attribute_count; i++) {
        orw_nearest_offer(&nearest, schema->attributes[i].value.name);
        orw_buffer_printf(&known, "%s%s", i ? ", " : "", schema->attributes[i].value.name);
    }
    const orw_schema *later = schema;
    const orw_schema *end = schema->op->versions + schema->op->version_count;
    while (later < end && !orw_schema_attribute(later, name)) {
        later++;
    }
    if (orw_schema_input_named(schema, name) >= 0) {
        orw_advise(diag, "at this opset '%s' is an input", name);
    } else if (later < end) {
        orw_advise(diag, "it needs opset %d", (int)later->since);
    } else if (nearest.best) {
        orw_advise_name(diag, nearest.best);
    } else if (known.size) {
        orw_advise(diag, "remove it; %s has %s", schema->op->name, orw_buffer_text(&known));
    }
}

static bool check_attribute_type(orw_checker *checker, const orw_node *node, const orw_attribute *attribute,
                                 orw_attribute_type wanted)
{
    if (attribute->type == wanted || !wanted || (!attribute->type && !attribute->reference)) {
        return attribute->type == wanted;
    }
    orw_advise(orw_flag_node(checker, &wrong_type, node, "gives attribute '%s' as %s, but %s takes %s", attribute->name,
                             orw_attribute_type_name(attribute->type), orw_operator_of(checker, node),
                             orw_attribute_type_name(wanted)),
               "write it as %s", orw_attribute_type_name(wanted));
    return false;
}

static bool check_attribute(orw_checker *checker, const orw_node *node, const orw_schema *schema,
                            const orw_attribute *attribute)
{
    const orw_attribute_spec *spec = orw_schema_attribute(schema, attribute->name);
    if (spec) {
        return check_attribute_type(checker, node, attribute, spec->value.type) && !orw_attribute_flaw(attribute);
    }
    /* The specification leaves these names to tools. */
    if (strncmp(attribute->name, "__", 2) == 0 || !*attribute->name) {
        return true;
    }
    orw_diag *diag = orw_flag_node(checker, orw_operator_is(schema->op, ORW_TAKES_ANY_ATTRIBUTE) ? &ignored : &unknown,
                                   node, "has attribute '%s', which %s does not have at opset %" PRId64,
                                   attribute->name, node->op_type, orw_node_opset(node));
    if (diag) {
        advise_on_attribute(diag, schema, attribute->name);
    }
    return false;
}

static bool check_present(orw_checker *checker, const orw_node *node, const char *name)
{
    if (orw_node_attribute(node, name)) {
        return true;
    }
    orw_flag_node(checker, &missing, node, "lacks attribute '%s', which %s requires", name,
                  orw_operator_of(checker, node));
    return false;
}

bool orw_check_signature(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    bool fine = check_values(checker, node, schema);
    for (size_t i = 0; i < node->attribute_count; i++) {
        fine &= check_attribute(checker, node, schema, &node->attributes[i]);
    }
    for (size_t i = 0; i < schema->attribute_count; i++) {
        fine &= !schema->attributes[i].is_required || check_present(checker, node, schema->attributes[i].value.name);
    }
    return fine;
}

void orw_check_not_empty(orw_checker *checker, const orw_node *node)
{
    if (node->input_count == 0 && node->output_count == 0) {
        orw_advise(orw_flag_node(checker, &arity, node, "has neither inputs nor outputs"), "remove the node");
    }
}

static void check_call_count(orw_checker *checker, const orw_node *node, const char *side, size_t count, size_t most)
{
    if (count > most) {
        orw_flag_node(checker, &call_arity, node, "has %zu %s%s, but function %s has %zu", count, side,
                      orw_plural(count), orw_operator_of(checker, node), most);
    }
}

void orw_check_call_arity(orw_checker *checker, const orw_node *node, const orw_function *callee)
{
    check_call_count(checker, node, "input", node->input_count, callee->body->inputs.count);
    check_call_count(checker, node, "output", node->output_count, callee->body->outputs.count);
}

static void check_call_attribute(orw_checker *checker, const orw_node *node, const orw_function *callee,
                                 const orw_attribute *attribute)
{
    const orw_attribute *formal = orw_function_attribute(callee, attribute->name);
    if (formal) {
        check_attribute_type(checker, node, attribute, orw_need_of(checker, formal)->attribute_type);
    } else {
        orw_flag_node(checker, &ignored, node, "has attribute '%s', which function %s does not declare",
                      attribute->name, orw_operator_of(checker, node));
    }
}

void orw_check_call(orw_checker *checker, const orw_node *node, const orw_function *callee)
{
    for (size_t i = 0; i < callee->body->inputs.count; i++) {
        const orw_value *formal = callee->body->inputs.items[i]->use.value;
        const orw_need *need = orw_need_of(checker, formal);
        if (orw_node_input(node, i)) {
            orw_check_type_allowed(checker, node, node->inputs[i].value, "input", formal->name, need->types);
            orw_check_same_type(checker, node, need->twin ? orw_node_input(node, need->twin->index) : NULL,
                                node->inputs[i].value);
        } else if (need->is_required) {
            orw_flag_node(checker, &omitted, node, "omits input '%s', which the body of %s cannot do without",
                          formal->name, orw_operator_of(checker, node));
        }
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        check_call_attribute(checker, node, callee, &node->attributes[i]);
    }
    for (size_t i = 0; i < callee->attributes.count; i++) {
        if (orw_need_of(checker, &callee->attributes.items[i])->is_required) {
            check_present(checker, node, callee->attributes.items[i].name);
        }
    }
}

void orw_check_reference_type(orw_checker *checker, const orw_node *node, const orw_attribute *attribute,
                              const orw_attribute *formal)
{
    if (formal->type && attribute->type && formal->type != attribute->type) {
        orw_advise(orw_flag_node(checker, &wrong_type, node, "reads @%s as %s, but its default is %s", formal->name,
                                 orw_attribute_type_name(attribute->type), orw_attribute_type_name(formal->type)),
                   "write the default as %s", orw_attribute_type_name(attribute->type));
    }
}
