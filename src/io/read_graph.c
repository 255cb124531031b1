/* Splits models, functions and graphs into items, and builds each. Building marks things as edited, so each gets its
 * origin last. */
#include "io/reader.h"
#include "io/records.h"
#include "ir/link.h"
#include "ir/names.h"
#include "ir/walk.h"

static void read_node(orw_walk *walk, orw_graph *graph)
{
    const Onnx__NodeProto *proto = orw_read_plain_nodes(walk, graph) ? NULL : orw_walk_unpack(walk);
    if (!proto) {
        return;
    }
    orw_prefetch_name(graph->model, proto->name);
    orw_prefetch_name(graph->model, proto->n_output ? proto->output[0] : NULL);
    orw_node *node = orw_graph_add_node(graph, NULL, orw_or_empty(proto->domain), orw_or_empty(proto->op_type),
                                        proto->n_input, proto->n_output);
    if (proto->overload) {
        orw_node_set_operator(node, node->domain, node->op_type, proto->overload);
    }
    if (proto->name) {
        orw_node_set_name(node, proto->name);
    }
    for (size_t i = 0; i < proto->n_input; i++) {
        orw_use_name(graph->model, &node->inputs[i], proto->input[i]);
    }
    for (size_t i = 0; i < proto->n_output; i++) {
        orw_node_set_output(node, i, *proto->output[i] ? orw_value_new(graph, proto->output[i]) : NULL);
    }
    if (proto->n_attribute > 0) {
        orw_attribute *attributes = ORW_ARRAY(walk->reader->scratch, orw_attribute, proto->n_attribute);
        for (size_t i = 0; i < proto->n_attribute; i++) {
            attributes[i] = orw_read_attribute(walk->reader, graph, proto->attribute[i]);
        }
        orw_node_set_attributes(node, attributes, proto->n_attribute);
    }
    node->origin = walk->field.place;
}

/* `role` is the field of a graph that such a declaration lies in. */
static orw_declaration *declare(orw_graph *graph, uint32_t role, const char *name, const orw_type *type)
{
    if (role == GRAPH_INPUT) {
        return orw_graph_add_input(graph, orw_value_new(graph, name), type);
    }
    orw_declaration *declaration =
        role == GRAPH_OUTPUT ? orw_graph_add_output(graph, NULL, type) : orw_graph_add_info(graph, NULL, type);
    orw_use_name(graph->model, &declaration->use, name);
    return declaration;
}

static void read_declaration(orw_walk *walk, orw_graph *graph, uint32_t role)
{
    const Onnx__ValueInfoProto *proto = orw_walk_unpack(walk);
    if (proto) {
        declare(graph, role, orw_or_empty(proto->name), orw_read_type(graph->model, proto->type))->origin =
            walk->field.place;
    }
}

static void read_initializer(orw_walk *walk, orw_graph *graph)
{
    const Onnx__TensorProto *proto = orw_walk_unpack(walk);
    if (proto) {
        orw_graph_set_initializer(graph, orw_value_new(graph, orw_or_empty(proto->name)),
                                  orw_read_tensor(graph->model, proto, true));
    }
}

static void read_sparse_initializer(orw_walk *walk, orw_graph *graph)
{
    const Onnx__SparseTensorProto *proto = orw_walk_unpack(walk);
    if (proto) {
        const char *name = orw_or_empty(proto->values ? proto->values->name : NULL);
        orw_graph_set_initializer(graph, orw_value_new(graph, name), orw_read_sparse(graph->model, proto, true));
    }
}

static const char *kept_text(orw_walk *walk)
{
    return orw_strdup(walk->reader->model->arena, orw_walk_text(walk));
}

static void read_graph_field(orw_walk *walk, orw_graph *graph)
{
    switch (walk->field.number) {
    case GRAPH_NODE:
        read_node(walk, graph);
        break;
    case GRAPH_NAME:
        graph->name = kept_text(walk);
        break;
    case GRAPH_INITIALIZER:
        read_initializer(walk, graph);
        break;
    case GRAPH_SPARSE_INITIALIZER:
        read_sparse_initializer(walk, graph);
        break;
    case GRAPH_INPUT:
    case GRAPH_OUTPUT:
    case GRAPH_INFO:
        read_declaration(walk, graph, walk->field.number);
        break;
    default:
        break;
    }
}

void orw_read_graph(orw_reader *reader, orw_graph *graph, orw_origin place)
{
    orw_arena *outer = reader->scratch; /* still holds the node around a subgraph */
    reader->scratch = orw_arena_new(reader->arena);
    if (orw_reader_descend(reader, &reader->graph_depth, place, "subgraphs")) {
        for (orw_walk walk = orw_walk_over(reader, &onnx__graph_proto__descriptor, place); orw_walk_next(&walk);) {
            read_graph_field(&walk, graph);
        }
    }
    reader->graph_depth--;
    orw_arena_free(reader->scratch);
    reader->scratch = outer;
    graph->origin = place;
}

static void read_import(orw_walk *walk, orw_imports *imports)
{
    orw_arena *arena = walk->reader->model->arena;
    const Onnx__OperatorSetIdProto *proto = orw_walk_unpack(walk);
    if (proto) {
        const char *domain = orw_strdup(arena, orw_canonical_domain(orw_or_empty(proto->domain)));
        ORW_PUSH(arena, imports, (orw_import){domain, proto->version, walk->field.place});
    }
}

static void read_default(orw_walk *walk, orw_function *function)
{
    const Onnx__AttributeProto *proto = orw_walk_unpack(walk);
    if (proto) {
        ORW_PUSH(function->body->arena, &function->attributes, orw_read_attribute(walk->reader, function->body, proto));
    }
}

static void read_function_field(orw_walk *walk, orw_function *function)
{
    orw_graph *body = function->body;
    switch (walk->field.number) {
    case FUNCTION_NODE:
        read_node(walk, body);
        break;
    case FUNCTION_INPUT:
    case FUNCTION_OUTPUT:
        declare(body, walk->field.number == FUNCTION_INPUT ? GRAPH_INPUT : GRAPH_OUTPUT, orw_walk_text(walk), NULL);
        break;
    case FUNCTION_INFO:
        read_declaration(walk, body, GRAPH_INFO);
        break;
    case FUNCTION_ATTRIBUTE:
        ORW_PUSH(body->arena, &function->attributes, (orw_attribute){.name = kept_text(walk)});
        break;
    case FUNCTION_DEFAULT:
        read_default(walk, function);
        break;
    case FUNCTION_IMPORT:
        read_import(walk, &function->imports);
        break;
    case FUNCTION_DOC:
        function->doc_string = kept_text(walk);
        break;
    default:
        break;
    }
}

static void read_function(orw_reader *reader, orw_origin place)
{
    const char *texts[ORW_FIELD_LIMIT] = {[FUNCTION_DOMAIN] = "", [FUNCTION_NAME] = "", [FUNCTION_OVERLOAD] = ""};
    orw_walk walk = orw_walk_over(reader, &onnx__function_proto__descriptor, place);
    for (orw_walk ahead = walk; orw_walk_next(&ahead);) {
        if (texts[ahead.field.number]) {
            texts[ahead.field.number] = orw_strdup(reader->scratch, orw_walk_text(&ahead));
        }
    }
    orw_function *function =
        orw_model_add_function(reader->model, texts[FUNCTION_DOMAIN], texts[FUNCTION_NAME], texts[FUNCTION_OVERLOAD]);
    reader->graph_depth++;
    while (orw_walk_next(&walk)) {
        read_function_field(&walk, function);
    }
    reader->graph_depth--;
    function->body->origin.edited = false;
    function->origin = place;
}

static void read_property(orw_walk *walk, orw_model *model)
{
    const Onnx__StringStringEntryProto *proto = orw_walk_unpack(walk);
    if (proto) {
        const char *key = orw_strdup(model->arena, orw_or_empty(proto->key));
        const char *value = orw_strdup(model->arena, orw_or_empty(proto->value));
        ORW_PUSH(model->arena, &model->metadata, (orw_property){key, value, walk->field.place});
    }
}

static void read_model_field(orw_walk *walk, orw_model *model)
{
    switch (walk->field.number) {
    case MODEL_IR_VERSION:
        model->ir_version = (int64_t)walk->field.value;
        break;
    case MODEL_VERSION:
        model->model_version = (int64_t)walk->field.value;
        break;
    case MODEL_PRODUCER_NAME:
        model->producer_name = kept_text(walk);
        break;
    case MODEL_PRODUCER_VERSION:
        model->producer_version = kept_text(walk);
        break;
    case MODEL_DOMAIN:
        model->domain = kept_text(walk);
        break;
    case MODEL_DOC:
        model->doc_string = kept_text(walk);
        break;
    case MODEL_GRAPH:
        orw_read_graph(walk->reader, model->graph, walk->field.place);
        break;
    case MODEL_IMPORT:
        read_import(walk, &model->imports);
        break;
    case MODEL_METADATA:
        read_property(walk, model);
        break;
    case MODEL_FUNCTION:
        read_function(walk->reader, walk->field.place);
        break;
    default:
        break;
    }
}

static void pin(const orw_reader *reader, orw_value *value)
{
    if (value && orw_map_get_pointer(&reader->pins, value->name)) {
        value->is_pinned = true;
    }
}

static void pin_graph(const orw_reader *reader, const orw_graph *graph)
{
    for (size_t i = 0; i < graph->inputs.count; i++) {
        pin(reader, graph->inputs.items[i]->use.value);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        pin(reader, value);
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            pin(reader, node->outputs[i]);
        }
    }
}

void orw_read_model(orw_reader *reader, orw_origin place)
{
    orw_model *model = reader->model;
    for (orw_walk walk = orw_walk_over(reader, &onnx__model_proto__descriptor, place); orw_walk_next(&walk);) {
        read_model_field(&walk, model);
    }
    if (reader->problem) {
        return;
    }
    orw_model_link(model);
    model->origin = place;
    orw_graphs graphs = reader->pins.count > 0 ? orw_model_graphs(reader->arena, model) : (orw_graphs){0};
    for (size_t i = 0; i < graphs.count; i++) {
        pin_graph(reader, graphs.items[i]);
        orw_read_annotations(reader->arena, reader->pages, graphs.items[i]);
    }
}
