/* Describes the form of a node as a pattern with a condition. */
#include "base/escape.h"
#include "fit/lessons.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "op/traits.h"
#include "rule/drive/requirements.h"
#include "rule/load/library.h"

#include <inttypes.h>

enum {
    LONGEST_LIST = 8,
    MOST_INPUTS = 8,
    LONGEST_TEXT = 32
};

typedef enum precision {
    WITH_ATTRIBUTES,
    WITH_INPUTS,
    BY_NAME
} precision;

static const char *operator_of(orw_arena *arena, const orw_node *node)
{
    return orw_strdup(arena, orw_operator_label(arena, node->domain, node->op_type, ""));
}

/* Floats are left out, as they tune an operator and seldom select another kernel. */
static const char *attribute_text(orw_arena *arena, const orw_attribute *attribute)
{
    if (attribute->reference) {
        return NULL;
    }
    if (attribute->type == ORW_ATTRIBUTE_INT) {
        return orw_format(arena, "%" PRId64, attribute->i);
    }
    if (attribute->type == ORW_ATTRIBUTE_STRING && attribute->s.size <= LONGEST_TEXT &&
        !strpbrk(attribute->s.data, "\"\\\n")) {
        return orw_format(arena, "\"%s\"", attribute->s.data);
    }
    if (attribute->type != ORW_ATTRIBUTE_INTS || attribute->count > LONGEST_LIST) {
        return NULL;
    }
    orw_buffer list = {.arena = arena};
    for (size_t i = 0; i < attribute->count; i++) {
        orw_buffer_printf(&list, "%s%" PRId64, i ? ", " : "", attribute->ints[i]);
    }
    return orw_format(arena, "[%s]", orw_buffer_text(&list));
}

static void put_attribute(orw_buffer *list, const orw_attribute *attribute)
{
    const char *text = attribute_text(list->arena, attribute);
    if (text) {
        orw_buffer_printf(list, "%s%s = %s", list->size ? ", " : "", attribute->name, text);
    }
}

/* A default is spelled out, since a pattern that does not mention an attribute matches each of its values. */
static const char *attributes_of(orw_arena *arena, const orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    orw_buffer list = {.arena = arena};
    for (size_t i = 0; i < node->attribute_count; i++) {
        put_attribute(&list, &node->attributes[i]);
    }
    for (size_t i = 0; schema && i < schema->attribute_count; i++) {
        if (schema->attributes[i].has_default && !orw_node_attribute(node, schema->attributes[i].value.name)) {
            put_attribute(&list, &schema->attributes[i].value);
        }
    }
    return list.size ? orw_format(arena, "<%s>", orw_buffer_text(&list)) : "";
}

/* Of a list of inputs only the first is described, so that its length is no part of the form. */
static size_t described_inputs(const orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    size_t count = node->input_count < MOST_INPUTS ? node->input_count : MOST_INPUTS;
    if (schema && schema->input_count < count) {
        count = schema->input_count;
    }
    while (count > 0 && !orw_node_input(node, count - 1)) {
        count--;
    }
    return count;
}

static const char *pattern_of(orw_arena *arena, const orw_node *node, precision level)
{
    orw_buffer pattern = {.arena = arena};
    orw_buffer_put(&pattern, operator_of(arena, node));
    if (level == WITH_ATTRIBUTES) {
        orw_buffer_put(&pattern, attributes_of(arena, node));
    }
    orw_buffer_put(&pattern, "(");
    for (size_t i = 0; i < described_inputs(node); i++) {
        orw_buffer_printf(&pattern, "%c%s, ", (char)('A' + i), orw_node_input(node, i) ? "" : "?");
    }
    orw_buffer_put(&pattern, "..._)");
    return orw_buffer_text(&pattern);
}

static void start_clause(orw_buffer *condition)
{
    if (condition->size > 0) {
        orw_buffer_put(condition, " and ");
    }
}

static void put_input_clauses(orw_buffer *condition, orw_value *input, char name)
{
    if (input && orw_type_dtype(input->type)) {
        start_clause(condition);
        orw_buffer_printf(condition, "dtype(%c) == %s", name, orw_dtype_name(input->type->dtype));
    }
    if (input && orw_type_rank(input->type) >= 0) {
        start_clause(condition);
        orw_buffer_printf(condition, "rank(%c) == %d", name, input->type->rank);
    }
    if (input) {
        start_clause(condition);
        orw_buffer_printf(condition, "%sis_const(%c)", orw_value_constant(input) ? "" : "not ", name);
    }
}

static bool certainly_broadcasts(const orw_node *node)
{
    if (!orw_operator_is(orw_node_operator(node), ORW_ELEMENTWISE) || described_inputs(node) < 2 ||
        !node->inputs[0].value || !node->inputs[1].value) {
        return false;
    }
    return orw_type_sizes_differ(node->inputs[0].value->type, node->inputs[1].value->type);
}

static const char *condition_of(orw_arena *arena, orw_node *node)
{
    orw_buffer condition = {.arena = arena};
    for (size_t i = 0; i < described_inputs(node); i++) {
        put_input_clauses(&condition, orw_node_input(node, i), (char)('A' + i));
    }
    if (certainly_broadcasts(node)) {
        orw_buffer_put(&condition, " and known(dims(A) != dims(B)) and dims(A) != dims(B)");
    }
    return condition.size ? orw_buffer_text(&condition) : NULL;
}

const char *orw_denial_text(orw_arena *arena, const orw_denial *denial)
{
    if (denial->where) {
        return orw_format(arena, "%s where %s", denial->match, denial->where);
    }
    return denial->match ? denial->match : denial->op;
}

const char *orw_form_of(orw_arena *arena, orw_node *node)
{
    orw_denial form = {.match = pattern_of(arena, node, WITH_ATTRIBUTES), .where = condition_of(arena, node)};
    return orw_denial_text(arena, &form);
}

/* YAML reads JSON's strings. */
void orw_put_yaml_string(orw_buffer *out, const char *text)
{
    orw_put_json(out, text);
}

static void put_entry(orw_buffer *out, const char *indent, const char *key, const char *text)
{
    if (text) {
        orw_buffer_printf(out, "%s%s: ", indent, key);
        orw_put_yaml_string(out, text);
        orw_buffer_put(out, "\n");
    }
}

void orw_put_denial(orw_buffer *out, const orw_denial *denial)
{
    if (!denial->match) {
        orw_buffer_put(out, "    - ");
        orw_put_yaml_string(out, denial->op);
        orw_buffer_put(out, "\n");
        return;
    }
    put_entry(out, "    - ", "match", denial->match);
    put_entry(out, "      ", "where", denial->where);
    put_entry(out, "      ", "doc", denial->doc);
}

/* An old version of an operator may have what no pattern can say, so the pattern is tried on its own node. */
static bool denies_its_node(orw_denial *denial, orw_context *context, orw_node *node)
{
    orw_buffer text = {.arena = context->arena};
    orw_rule_file *file;
    orw_buffer_put(&text, "require:\n  deny:\n");
    orw_put_denial(&text, denial);
    orw_bytes content = {orw_buffer_text(&text), text.size};
    if (orw_rule_file_parse(&file, context->library, "denial", content, &(orw_diags){.arena = context->arena})) {
        return false;
    }
    denial->alone = file->require;
    orw_arena *scratch = orw_arena_new(context->arena);
    bool denies =
        orw_node_obstacle(scratch, &(orw_context){scratch, context->diags, context->library}, denial->alone, node);
    orw_arena_free(scratch);
    return denies;
}

orw_denial *orw_denial_of(orw_context *context, orw_node *node)
{
    orw_arena *arena = context->arena;
    orw_denial *denial = ORW_NEW(arena, orw_denial);
    for (precision level = WITH_ATTRIBUTES; level <= BY_NAME; level++) {
        *denial = (orw_denial){.op = operator_of(arena, node), .holds_graphs = orw_node_subgraph(node, 0)};
        if (level != BY_NAME && !orw_node_callee(node)) {
            denial->match = pattern_of(arena, node, level);
            denial->where = condition_of(arena, node);
        }
        if (denies_its_node(denial, context, node)) {
            return denial;
        }
    }
    return NULL;
}

orw_node *orw_denial_find(orw_context *context, const orw_denial *denial, orw_model *model)
{
    orw_arena *arena = orw_arena_new(context->arena);
    orw_arena *scratch = orw_arena_new(arena);
    orw_context own = {arena, context->diags, context->library};
    orw_infer_model(model);
    orw_node *node = orw_model_first(model);
    while (node && !orw_node_obstacle(scratch, &own, denial->alone, node)) {
        orw_arena_reset(scratch);
        node = orw_model_next(node);
    }
    orw_arena_free(arena);
    return node;
}
