/* Encodes models, functions, graphs, nodes and attributes, copying each that was not edited. */
#include "io/encoder.h"

#include "io/records.h"

#include <math.h>

/* Fields 2 to 11, 14, 15, 22 and 23: those of orw_attribute_field(). */
#define ATTRIBUTE_VALUES UINT32_C(0xc0cffc)

static void encode_graph(orw_message *outer, uint32_t number, const orw_graph *graph);

static void put_floats(orw_message *message, uint32_t number, const orw_attribute *attribute)
{
    if (orw_message_had(message, number) && message->original[number].wire == ORW_WIRE_BYTES) {
        orw_put_bytes(message, number, attribute->floats, attribute->count * sizeof(float));
        return;
    }
    for (size_t i = 0; i < attribute->count; i++) {
        orw_put_fixed32(message, number, &attribute->floats[i]);
    }
}

static void put_messages(orw_message *message, uint32_t number, const orw_attribute *attribute)
{
    orw_graph *const *graphs;
    for (size_t i = 0, count = orw_attribute_graphs(attribute, &graphs); i < count; i++) {
        encode_graph(message, number, graphs[i]);
    }
    const orw_tensor *const *tensors;
    for (size_t i = 0, count = orw_attribute_tensors(attribute, &tensors); i < count; i++) {
        orw_encode_tensor(message, number, tensors[i], tensors[i]->name);
    }
    orw_wire_reader old = orw_wire_reader_over(message->encoder->pages, attribute->origin);
    for (size_t i = 0; attribute->type == ORW_ATTRIBUTE_TYPES && i < attribute->count; i++) {
        orw_encode_type(message, number, attribute->value_types[i], orw_wire_reader_find(&old, number));
    }
}

static void put_value(orw_message *message, uint32_t number, const orw_attribute *attribute)
{
    switch (attribute->type) {
    case ORW_ATTRIBUTE_FLOAT:
        orw_put_fixed32(message, number, &attribute->f);
        break;
    case ORW_ATTRIBUTE_INT:
        orw_put_int(message, number, attribute->i);
        break;
    case ORW_ATTRIBUTE_STRING:
        orw_put_bytes(message, number, attribute->s.data, attribute->s.size);
        break;
    case ORW_ATTRIBUTE_FLOATS:
        put_floats(message, number, attribute);
        break;
    case ORW_ATTRIBUTE_INTS:
        orw_put_ints(message, number, attribute->ints, attribute->count);
        break;
    case ORW_ATTRIBUTE_STRINGS:
        for (size_t i = 0; i < attribute->count; i++) {
            orw_put_bytes(message, number, attribute->strings[i].data, attribute->strings[i].size);
        }
        break;
    case ORW_ATTRIBUTE_TYPE:
        orw_encode_type(message, number, attribute->value_type, orw_message_origin(message, number));
        break;
    default:
        put_messages(message, number, attribute);
    }
}

/* A writer for proto3 leaves out a value of zero. */
static bool is_implied(const orw_message *message, const orw_attribute *attribute)
{
    bool zero = (attribute->type == ORW_ATTRIBUTE_INT && attribute->i == 0) ||
                (attribute->type == ORW_ATTRIBUTE_STRING && attribute->s.size == 0) ||
                (attribute->type == ORW_ATTRIBUTE_FLOAT && attribute->f == 0 && !signbit(attribute->f));
    return zero && orw_message_had(message, ATTRIBUTE_TYPE) &&
           message->original[ATTRIBUTE_TYPE].value == attribute->type &&
           !(message->present & (ATTRIBUTE_VALUES | ORW_BIT(ATTRIBUTE_REFERENCE)));
}

static void put_attribute_content(orw_message *message, const orw_attribute *attribute)
{
    uint32_t value = attribute->reference || is_implied(message, attribute) ? 0 : orw_attribute_field(attribute->type);
    if (value > 0 && value < ATTRIBUTE_TYPE) {
        put_value(message, value, attribute);
    }
    orw_put_optional_int(message, ATTRIBUTE_TYPE, attribute->type);
    orw_put_optional_text(message, ATTRIBUTE_REFERENCE, attribute->reference ? attribute->reference : "");
    if (value > ATTRIBUTE_TYPE) {
        put_value(message, value, attribute);
    }
}

/* Passes copy and change attributes as plain structs, so an origin does not prove that the value is the file's. */
static void encode_attribute(orw_message *outer, uint32_t number, const orw_attribute *attribute)
{
    orw_graph *const *graphs;
    bool stays_malformed = attribute->fault && attribute->origin.file && orw_attribute_graphs(attribute, &graphs) == 0;
    uint32_t content = stays_malformed ? 0 : ATTRIBUTE_VALUES | ORW_BIT(ATTRIBUTE_TYPE) | ORW_BIT(ATTRIBUTE_REFERENCE);
    orw_message message;
    orw_message_open(&message, outer, number, attribute->origin,
                     (orw_layout){ORW_BIT(ATTRIBUTE_NAME) | content, ORW_BIT(ATTRIBUTE_DOC)});
    orw_put_text(&message, ATTRIBUTE_NAME, attribute->name);
    if (content) {
        put_attribute_content(&message, attribute);
    }
    orw_message_close(&message);
}

static const char *name_of(const orw_value *value)
{
    return value ? value->name : "";
}

static void put_optional_name(orw_message *message, uint32_t number, const char *name)
{
    if (*name) {
        orw_put_interned(message, number, name);
    } else {
        orw_put_optional_text(message, number, name);
    }
}

static void encode_node(orw_message *outer, uint32_t number, const orw_node *node)
{
    static const orw_layout layout = {ORW_BIT(NODE_INPUT) | ORW_BIT(NODE_OUTPUT) | ORW_BIT(NODE_NAME) |
                                          ORW_BIT(NODE_OP_TYPE) | ORW_BIT(NODE_ATTRIBUTE) | ORW_BIT(NODE_DOMAIN) |
                                          ORW_BIT(NODE_OVERLOAD) | ORW_BIT(NODE_DEVICES),
                                      ORW_BIT(NODE_DOC) | ORW_BIT(NODE_METADATA)};
    orw_message message;
    orw_message_open(&message, outer, number, node->origin, layout);
    for (size_t i = 0; i < node->input_count; i++) {
        orw_put_interned(&message, NODE_INPUT, name_of(node->inputs[i].value));
    }
    for (size_t i = 0; i < node->output_count; i++) {
        orw_put_interned(&message, NODE_OUTPUT, name_of(node->outputs[i]));
    }
    put_optional_name(&message, NODE_NAME, node->name);
    put_optional_name(&message, NODE_OP_TYPE, node->op_type);
    for (size_t i = 0; i < node->attribute_count; i++) {
        encode_attribute(&message, NODE_ATTRIBUTE, &node->attributes[i]);
    }
    orw_put_spelled_domain(&message, NODE_DOMAIN, node->domain);
    orw_put_optional_text(&message, NODE_OVERLOAD, node->overload);
    orw_put_devices(&message, node);
    orw_message_close(&message);
}

static void put_nodes(orw_message *message, uint32_t number, const orw_graph *graph)
{
    for (const orw_node *node = graph->first; node; node = orw_node_step(node)) {
        if (!orw_message_copy(message, number, node->origin)) {
            encode_node(message, number, node);
        }
    }
}

static void encode_declaration(orw_message *outer, uint32_t number, const orw_declaration *declaration)
{
    static const orw_layout layout = {ORW_BIT(INFO_NAME) | ORW_BIT(INFO_TYPE),
                                      ORW_BIT(INFO_DOC) | ORW_BIT(INFO_METADATA)};
    if (orw_message_copy(outer, number, declaration->origin)) {
        return;
    }
    orw_message message;
    orw_message_open(&message, outer, number, declaration->origin, layout);
    orw_put_text(&message, INFO_NAME, name_of(declaration->use.value));
    if (declaration->type || orw_message_had(&message, INFO_TYPE)) {
        orw_encode_type(&message, INFO_TYPE, declaration->type, orw_message_origin(&message, INFO_TYPE));
    }
    orw_message_close(&message);
}

static void put_infos(orw_message *message, uint32_t number, const orw_graph *graph)
{
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        encode_declaration(message, number, info);
    }
}

static void put_initializers(orw_message *message, uint32_t number, const orw_graph *graph)
{
    for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (number == (value->tensor->sparse_values ? GRAPH_SPARSE_INITIALIZER : GRAPH_INITIALIZER)) {
            orw_encode_tensor(message, number, value->tensor, value->name);
        }
    }
}

static void encode_graph(orw_message *outer, uint32_t number, const orw_graph *graph)
{
    static const orw_layout layout = {ORW_BIT(GRAPH_NODE) | ORW_BIT(GRAPH_NAME) | ORW_BIT(GRAPH_INITIALIZER) |
                                          ORW_BIT(GRAPH_INPUT) | ORW_BIT(GRAPH_OUTPUT) | ORW_BIT(GRAPH_INFO) |
                                          ORW_BIT(GRAPH_SPARSE_INITIALIZER),
                                      ORW_BIT(GRAPH_DOC) | ORW_BIT(GRAPH_METADATA)};
    if (orw_message_copy(outer, number, graph->origin)) {
        return;
    }
    orw_layout fields = layout;
    if (graph->first_annotation) {
        fields.encoded |= ORW_BIT(GRAPH_QUANTIZATION);
    }
    orw_message message;
    orw_message_open(&message, outer, number, graph->origin, fields);
    put_nodes(&message, GRAPH_NODE, graph);
    orw_put_text(&message, GRAPH_NAME, *graph->name ? graph->name : "graph"); /* ONNX requires a name */
    put_initializers(&message, GRAPH_INITIALIZER, graph);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        encode_declaration(&message, GRAPH_INPUT, graph->inputs.items[i]);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        encode_declaration(&message, GRAPH_OUTPUT, graph->outputs.items[i]);
    }
    put_infos(&message, GRAPH_INFO, graph);
    orw_put_annotations(&message, graph);
    put_initializers(&message, GRAPH_SPARSE_INITIALIZER, graph);
    orw_message_close(&message);
}

static void put_imports(orw_message *outer, uint32_t number, const orw_imports *imports)
{
    for (size_t i = 0; i < imports->count; i++) {
        const orw_import *import = &imports->items[i];
        if (orw_message_copy(outer, number, import->origin)) {
            continue;
        }
        orw_message message;
        orw_message_open(&message, outer, number, import->origin, (orw_layout){PAIR_FIELDS, 0});
        if (message.has_original) {
            orw_put_spelled_domain(&message, PAIR_FIRST, import->domain);
        } else {
            orw_put_text(&message, PAIR_FIRST, import->domain);
        }
        orw_put_int(&message, PAIR_SECOND, import->version);
        orw_message_close(&message);
    }
}

static void put_names(orw_message *message, uint32_t number, const orw_declarations *declarations)
{
    for (size_t i = 0; i < declarations->count; i++) {
        orw_put_text(message, number, name_of(declarations->items[i]->use.value));
    }
}

static void put_parameters(orw_message *message, uint32_t number, const orw_function *function)
{
    for (size_t i = 0; i < function->attributes.count; i++) {
        const orw_attribute *attribute = &function->attributes.items[i];
        bool has_default = attribute->type != ORW_ATTRIBUTE_UNDEFINED || attribute->fault;
        if (has_default && number == FUNCTION_DEFAULT) {
            encode_attribute(message, number, attribute);
        } else if (!has_default && number == FUNCTION_ATTRIBUTE) {
            orw_put_text(message, number, attribute->name);
        }
    }
}

static void put_doc(orw_message *message, uint32_t number, const char *doc_string)
{
    orw_put_present_text(message, number, message->encoder->model->strip_docs ? NULL : doc_string);
}

static void encode_function(orw_message *outer, const orw_function *function)
{
    static const orw_layout layout = {
        ORW_BIT(FUNCTION_NAME) | ORW_BIT(FUNCTION_INPUT) | ORW_BIT(FUNCTION_OUTPUT) | ORW_BIT(FUNCTION_ATTRIBUTE) |
            ORW_BIT(FUNCTION_NODE) | ORW_BIT(FUNCTION_DOC) | ORW_BIT(FUNCTION_IMPORT) | ORW_BIT(FUNCTION_DOMAIN) |
            ORW_BIT(FUNCTION_DEFAULT) | ORW_BIT(FUNCTION_INFO) | ORW_BIT(FUNCTION_OVERLOAD),
        ORW_BIT(FUNCTION_METADATA)};
    if (orw_message_copy(outer, MODEL_FUNCTION, function->origin)) {
        return;
    }
    orw_message message;
    orw_message_open(&message, outer, MODEL_FUNCTION, function->origin, layout);
    orw_put_text(&message, FUNCTION_NAME, function->name);
    put_names(&message, FUNCTION_INPUT, &function->body->inputs);
    put_names(&message, FUNCTION_OUTPUT, &function->body->outputs);
    put_parameters(&message, FUNCTION_ATTRIBUTE, function);
    put_nodes(&message, FUNCTION_NODE, function->body);
    put_doc(&message, FUNCTION_DOC, function->doc_string);
    put_imports(&message, FUNCTION_IMPORT, &function->imports);
    orw_put_spelled_domain(&message, FUNCTION_DOMAIN, function->domain);
    put_parameters(&message, FUNCTION_DEFAULT, function);
    put_infos(&message, FUNCTION_INFO, function->body);
    orw_put_optional_text(&message, FUNCTION_OVERLOAD, function->overload);
    orw_message_close(&message);
}

static void put_model_content(orw_message *message, const orw_model *model)
{
    orw_put_optional_int(message, MODEL_IR_VERSION, model->ir_version);
    orw_put_present_text(message, MODEL_PRODUCER_NAME, model->producer_name);
    orw_put_present_text(message, MODEL_PRODUCER_VERSION, model->producer_version);
    orw_put_present_text(message, MODEL_DOMAIN, model->domain);
    orw_put_optional_int(message, MODEL_VERSION, model->model_version);
    put_doc(message, MODEL_DOC, model->doc_string);
    encode_graph(message, MODEL_GRAPH, model->graph);
    put_imports(message, MODEL_IMPORT, &model->imports);
    for (size_t i = 0; i < model->metadata.count; i++) {
        const orw_property *property = &model->metadata.items[i];
        if (!orw_message_copy(message, MODEL_METADATA, property->origin)) {
            orw_put_pair(message, MODEL_METADATA, property->origin, property->key, property->value);
        }
    }
    for (const orw_function *function = model->first_function; function; function = function->next) {
        encode_function(message, function);
    }
    for (size_t i = 0; i < model->adopted_configurations.count; i++) {
        orw_put_span(message, MODEL_CONFIGURATION, orw_content_span(model->adopted_configurations.items[i]));
    }
}

void orw_encode_model(orw_encoder *encoder)
{
    const uint32_t fields = ORW_BIT(MODEL_IR_VERSION) | ORW_BIT(MODEL_PRODUCER_NAME) | ORW_BIT(MODEL_PRODUCER_VERSION) |
                            ORW_BIT(MODEL_DOMAIN) | ORW_BIT(MODEL_VERSION) | ORW_BIT(MODEL_DOC) | ORW_BIT(MODEL_GRAPH) |
                            ORW_BIT(MODEL_IMPORT) | ORW_BIT(MODEL_METADATA) | ORW_BIT(MODEL_FUNCTION);
    const orw_model *model = encoder->model;
    bool untouched = model->origin.file && !model->origin.edited && !model->strip_docs;
    orw_message message;
    orw_message_begin(&message, encoder, model->origin, (orw_layout){untouched ? 0 : fields, 0});
    if (!untouched) {
        put_model_content(&message, model);
    }
    orw_message_close(&message);
}
