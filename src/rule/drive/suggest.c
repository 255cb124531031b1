/* Suggesting a pattern. It is tried before it is offered, and written without its numbers if they keep it from
 * matching. */
#include "rule/drive/suggest.h"

#include "infer/infer.h"
#include "ir/constant.h"
#include "rule/build/versions.h"
#include "rule/match/match.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum {
    LONGEST_LIST = 8
};

typedef struct pattern_writer {
    orw_builder builder;
    orw_buffer text;
    orw_map names;                 /* of values */
    size_t inputs, weights, inner; /* how many names of each kind there are */
    bool is_exact;                 /* it spells out attributes and small constants */
} pattern_writer;

static bool leads_only_to(const orw_map *chosen, const orw_node *node)
{
    bool is_read = false;
    for (size_t i = 0; i < node->output_count; i++) {
        orw_value *output = node->outputs[i];
        if (!output) {
            continue;
        }
        if (output->is_pinned || orw_value_constant(output)) {
            return false;
        }
        for (const orw_use *use = output->uses; use; use = use->next) {
            if (!use->node || !orw_map_get_pointer(chosen, use->node)) {
                return false;
            }
            is_read = true;
        }
    }
    return is_read;
}

/* The root first. */
static orw_nodes choose_nodes(orw_arena *arena, orw_node *root, size_t most)
{
    orw_nodes nodes = {0};
    orw_map chosen = {0};
    for (orw_node *node = root; node && nodes.count < most; node = node->prev) {
        if (node == root || leads_only_to(&chosen, node)) {
            *orw_map_slot_pointer(arena, &chosen, node) = node;
            ORW_PUSH(arena, &nodes, node);
        }
    }
    return nodes;
}

static bool is_word(const char *text, size_t size, const char *also)
{
    for (size_t i = 0; i < size; i++) {
        if (!text[i] || (!isalnum((unsigned char)text[i]) && !strchr(also, text[i]))) {
            return false;
        }
    }
    return size > 0;
}

/* NULL unless it is a number, a plain text, or a short list of those. */
static const char *literal_of(const pattern_writer *writer, const orw_term *term)
{
    orw_arena *arena = writer->builder.arena;
    const orw_tensor *tensor = orw_term_tensor(term);
    if (!writer->is_exact || !tensor || tensor->rank > 1 || orw_tensor_count(tensor) > LONGEST_LIST) {
        return NULL;
    }
    tensor = orw_tensor_load(arena, tensor);
    if (!tensor || tensor->dtype == ORW_BOOL ||
        (tensor->dtype != ORW_STRING && !orw_dtype_of(tensor->dtype)->ordinary)) {
        return NULL;
    }
    const orw_bytes *texts = tensor->data;
    for (int64_t i = 0; tensor->dtype == ORW_STRING && i < orw_tensor_count(tensor); i++) {
        if (!is_word(texts[i].data, texts[i].size, "_-.,> ")) {
            return NULL;
        }
    }
    return orw_term_describe(arena, term);
}

static const char *name_of(pattern_writer *writer, const orw_value *value, const char *letter, size_t *count)
{
    void **slot = orw_map_slot_pointer(writer->builder.arena, &writer->names, value);
    if (!*slot) {
        *slot = ++*count == 1 ? orw_strdup(writer->builder.arena, letter)
                              : orw_format(writer->builder.arena, "%s%zu", letter, *count);
    }
    return *slot;
}

static const char *input_text(pattern_writer *writer, const orw_term *input)
{
    const char *literal = literal_of(writer, input);
    if (literal) {
        return literal;
    }
    if (input->kind == ORW_TERM_ABSENT) {
        return "none";
    }
    if (!input->value || orw_graph_is_draft(input->value->graph)) {
        return "_";
    }
    if (orw_term_tensor(input)) {
        return name_of(writer, input->value, "W", &writer->weights);
    }
    return name_of(writer, input->value, "X", &writer->inputs);
}

static void put_quoted(orw_buffer *out, const char *text)
{
    orw_buffer_put(out, "\"");
    for (; *text; text++) {
        if (strchr("\"\\", *text)) {
            orw_buffer_put(out, "\\");
        }
        orw_buffer_add(out, text, 1);
    }
    orw_buffer_put(out, "\"");
}

static void put_operator(pattern_writer *writer, const orw_node *node)
{
    orw_buffer *out = &writer->text;
    const char *domain = orw_domain_label(node->domain);
    bool is_standard = orw_node_operator(node) && !*node->domain;
    if (!is_standard && writer->is_exact && is_word(domain, strlen(domain), "._") &&
        is_word(node->op_type, strlen(node->op_type), "_")) {
        orw_buffer_printf(out, "%s.%s", domain, node->op_type);
    } else if (!is_standard) {
        put_quoted(out, domain);
        orw_buffer_put(out, ".");
        put_quoted(out, node->op_type);
    } else {
        orw_buffer_put(out, node->op_type);
    }
}

static void put_attributes(pattern_writer *writer, const orw_call *call, bool is_spelt_out)
{
    if (call->attributes.count == 0) {
        return;
    }
    if (!is_spelt_out) {
        orw_buffer_put(&writer->text, "<..._>");
        return;
    }
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_argument attribute = call->attributes.items[i];
        const char *literal = literal_of(writer, attribute.term);
        orw_buffer_printf(&writer->text, "%s%s = %s", i ? ", " : "<", attribute.name, literal ? literal : "_");
    }
    orw_buffer_put(&writer->text, ">");
}

static void put_outputs(pattern_writer *writer, const orw_node *node, bool is_root)
{
    size_t results = 0;
    for (size_t i = 0; i < node->output_count; i++) {
        const char *name = "_";
        if (node->outputs[i] && is_root) {
            name = name_of(writer, node->outputs[i], "Y", &results);
        } else if (node->outputs[i]) {
            name = name_of(writer, node->outputs[i], "T", &writer->inner);
        }
        orw_buffer_printf(&writer->text, "%s%s", name, i + 1 < node->output_count ? ", " : " = ");
    }
}

/* A pattern means the newest version of each operator, and takes a node with an older meaning as it stands. */
static void put_statement(pattern_writer *writer, const orw_node *node, bool is_root)
{
    orw_call call = orw_call_of_node(writer->builder.arena, node);
    orw_call newest = call;
    bool is_newest = !call.schema || !orw_call_translate(&writer->builder, &newest, orw_schema_newest(call.schema->op));
    if (is_newest) {
        call = newest;
    }
    put_outputs(writer, node, is_root);
    put_operator(writer, node);
    put_attributes(writer, &call, is_newest && writer->is_exact);
    orw_buffer_put(&writer->text, "(");
    for (size_t i = 0; i < call.inputs.count; i++) {
        orw_buffer_printf(&writer->text, "%s%s", i ? ", " : "", input_text(writer, call.inputs.items[i]));
    }
    orw_buffer_put(&writer->text, is_root ? ")" : ")\n");
}

static const char *write_pattern(orw_context *context, const orw_nodes *nodes, bool is_exact)
{
    pattern_writer writer = {.builder = orw_builder_start(context->arena, context, nodes->items[0]->graph),
                             .text.arena = context->arena,
                             .is_exact = is_exact};
    for (size_t i = nodes->count; i-- > 0;) {
        put_statement(&writer, nodes->items[i], i == 0);
    }
    return orw_buffer_text(&writer.text);
}

static bool matches_at(orw_context *context, const char *pattern, orw_node *root)
{
    orw_bound_rule bound = {0};
    if (orw_rule_parse_line(&bound.rule, context->library, "pattern", pattern, false,
                            &(orw_diags){.arena = context->arena}) != ORW_OK) {
        return false;
    }
    orw_match match = orw_match_start(context->arena, context, &bound, root);
    return orw_match_run(&match, NULL, NULL);
}

const char *orw_suggest_pattern(orw_context *context, orw_node *root, size_t most)
{
    assert(most > 0 && most <= ORW_MOST_SUGGESTED);
    orw_infer_model(root->graph->model);
    orw_nodes nodes = choose_nodes(context->arena, root, most);
    /* Fewer nodes also keep it within the limit of a pattern's parts. */
    for (; nodes.count > 0; nodes.count /= 2) {
        const char *pattern = write_pattern(context, &nodes, true);
        if (matches_at(context, pattern, root)) {
            return pattern;
        }
        pattern = write_pattern(context, &nodes, false);
        if (matches_at(context, pattern, root)) {
            return pattern;
        }
    }
    return "@_<..._>(..._)";
}
