/* Keeps quantization annotations and sharding specs in step with the values that they name. */
#include "io/records.h"

#include "io/configurations.h"
#include "ir/annotation.h"

#include <string.h>

enum {
    RECORD_NAME = 1, /* of an annotation, a sharding spec and a configuration */
    ANNOTATION_PARAMETER = 2,
    DEVICES_SPEC = 2
};

typedef ORW_VEC(orw_origin) places;

static places fields_of(orw_arena *arena, orw_pages *pages, orw_origin message, uint32_t number)
{
    places found = {0};
    orw_wire_reader cursor = orw_wire_reader_over(pages, message);
    for (orw_field field; orw_wire_reader_next(&cursor, &field);) {
        if (field.number == number && field.wire == ORW_WIRE_BYTES) {
            ORW_PUSH(arena, &found, field.place);
        }
    }
    return found;
}

static const char *text_at(orw_arena *arena, orw_pages *pages, orw_origin place)
{
    orw_buffer text = {.arena = arena};
    orw_pages_copy(pages, orw_content_span(place), &text);
    if (orw_needs_escapes(&text, 0)) {
        orw_escape_nuls(&text, 0);
    }
    return orw_buffer_text(&text);
}

/* The last such field, or "". */
static const char *text_of(orw_arena *arena, orw_pages *pages, orw_origin message, uint32_t number)
{
    places found = fields_of(arena, pages, message, number);
    return found.count > 0 ? text_at(arena, pages, found.items[found.count - 1]) : "";
}

/* Annotations */

static void note_value(orw_arena *arena, orw_map *values, orw_value *value)
{
    if (value && value->is_pinned && !orw_map_get(values, value->name)) {
        *orw_map_slot(arena, values, value->name) = value;
    }
}

static orw_map pinned_values_seen_by(orw_arena *arena, const orw_graph *graph)
{
    orw_map values = {0};
    for (; graph; graph = graph->parent ? graph->parent->graph : NULL) {
        for (size_t i = 0; i < graph->inputs.count; i++) {
            note_value(arena, &values, graph->inputs.items[i]->use.value);
        }
        for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
            note_value(arena, &values, value);
        }
        for (const orw_node *node = graph->first; node; node = node->next) {
            for (size_t i = 0; i < node->output_count; i++) {
                note_value(arena, &values, node->outputs[i]);
            }
        }
    }
    return values;
}

void orw_read_annotations(orw_arena *scratch, orw_pages *pages, orw_graph *graph)
{
    bool is_function = graph->function && !graph->parent;
    places found = is_function ? (places){0} : fields_of(scratch, pages, graph->origin, GRAPH_QUANTIZATION);
    if (found.count == 0) {
        return;
    }
    orw_map values = pinned_values_seen_by(scratch, graph);
    for (size_t i = 0; i < found.count; i++) {
        orw_annotation annotation = {.origin = found.items[i]};
        ORW_PUSH(graph->arena, &annotation.values,
                 orw_map_get(&values, text_of(scratch, pages, annotation.origin, RECORD_NAME)));
        places parameters = fields_of(scratch, pages, annotation.origin, ANNOTATION_PARAMETER);
        for (size_t k = 0; k < parameters.count; k++) {
            ORW_PUSH(graph->arena, &annotation.values,
                     orw_map_get(&values, text_of(scratch, pages, parameters.items[k], PAIR_SECOND)));
        }
        orw_graph_add_annotation(graph, annotation);
    }
}

/* Writes the message at `origin` with another text in one field, or as it is if `value` is NULL or has that name. */
static void put_naming(orw_message *outer, uint32_t number, orw_origin origin, uint32_t field, const orw_value *value)
{
    orw_encoder *encoder = outer->encoder;
    if (!value || strcmp(value->name, text_of(encoder->arena, encoder->pages, origin, field)) == 0) {
        orw_put_span(outer, number, orw_content_span(origin));
        return;
    }
    orw_message message;
    orw_message_open(&message, outer, number, origin, (orw_layout){ORW_BIT(field), 0});
    orw_put_text(&message, field, value->name);
    orw_message_close(&message);
}

static void put_annotation(orw_message *outer, const orw_annotation *annotation)
{
    orw_encoder *encoder = outer->encoder;
    orw_value *const *values = annotation->values.items;
    uint32_t encoded = ORW_BIT(ANNOTATION_PARAMETER) | (values[0] ? ORW_BIT(RECORD_NAME) : 0);
    orw_message message;
    orw_message_open(&message, outer, GRAPH_QUANTIZATION, annotation->origin, (orw_layout){encoded, 0});
    if (values[0]) {
        orw_put_text(&message, RECORD_NAME, values[0]->name);
    }
    places parameters = fields_of(encoder->arena, encoder->pages, annotation->origin, ANNOTATION_PARAMETER);
    for (size_t i = 0; i < parameters.count && i + 1 < annotation->values.count; i++) {
        put_naming(&message, ANNOTATION_PARAMETER, parameters.items[i], PAIR_SECOND, values[i + 1]);
    }
    orw_message_close(&message);
}

void orw_put_annotations(orw_message *message, const orw_graph *graph)
{
    for (const orw_annotation *annotation = graph->first_annotation; annotation; annotation = annotation->next) {
        if (orw_annotation_holds(annotation)) {
            put_annotation(message, annotation);
        }
    }
}

/* Sharding specs */

/* The names of a node's inputs and then its outputs, as its origin has them. */
typedef struct former_node {
    orw_strings names;
    bool has_same_form; /* as the node has now, so that a position means the same */
} former_node;

static former_node read_former(const orw_encoder *encoder, const orw_node *node)
{
    orw_arena *arena = encoder->arena;
    places sides[] = {fields_of(arena, encoder->pages, node->origin, NODE_INPUT),
                      fields_of(arena, encoder->pages, node->origin, NODE_OUTPUT)};
    former_node former = {0};
    for (size_t side = 0; side < ORW_COUNT(sides); side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            ORW_PUSH(arena, &former.names, text_at(arena, encoder->pages, sides[side].items[i]));
        }
    }
    former.has_same_form = sides[0].count == node->input_count && sides[1].count == node->output_count &&
                           strcmp(text_of(arena, encoder->pages, node->origin, NODE_OP_TYPE), node->op_type) == 0;
    return former;
}

/* The input or output that has taken the place of the one that had this name, or NULL. */
static const orw_value *successor(const orw_node *node, const former_node *former, const char *name)
{
    for (size_t i = 0; i < (size_t)node->input_count + node->output_count; i++) {
        const orw_value *value = i < node->input_count ? node->inputs[i].value : node->outputs[i - node->input_count];
        if (value && strcmp(former->has_same_form ? former->names.items[i] : value->name, name) == 0) {
            return value;
        }
    }
    return NULL;
}

static void put_configuration(orw_message *outer, orw_origin origin, const orw_node *node, const former_node *former)
{
    orw_encoder *encoder = outer->encoder;
    orw_message message;
    orw_message_open(&message, outer, NODE_DEVICES, origin, (orw_layout){ORW_BIT(DEVICES_SPEC), 0});
    places specs = fields_of(encoder->arena, encoder->pages, origin, DEVICES_SPEC);
    for (size_t i = 0; i < specs.count; i++) {
        const char *name = text_of(encoder->arena, encoder->pages, specs.items[i], RECORD_NAME);
        const orw_value *value = successor(node, former, name);
        bool was_dangling = !orw_strings_have(&former->names, name);
        if (value || was_dangling) {
            put_naming(&message, DEVICES_SPEC, specs.items[i], RECORD_NAME, value);
        }
    }
    orw_message_close(&message);
}

void orw_put_devices(orw_message *message, const orw_node *node)
{
    orw_encoder *encoder = message->encoder;
    if (!orw_message_had(message, NODE_DEVICES)) {
        return;
    }
    former_node former = read_former(encoder, node);
    places configurations = fields_of(encoder->arena, encoder->pages, node->origin, NODE_DEVICES);
    for (size_t i = 0; i < configurations.count; i++) {
        put_configuration(message, configurations.items[i], node, &former);
    }
}

/* Device configurations */

static bool has_same_bytes(orw_arena *arena, orw_pages *pages, orw_origin first, orw_origin second)
{
    return strcmp(text_at(arena, pages, first), text_at(arena, pages, second)) == 0;
}

const char *orw_adopt_configurations(orw_arena *scratch, orw_model *host, const orw_model *model)
{
    orw_pages *pages = orw_pages_new(scratch);
    places offered = fields_of(scratch, pages, model->origin, MODEL_CONFIGURATION);
    places held = offered.count > 0 ? fields_of(scratch, pages, host->origin, MODEL_CONFIGURATION) : (places){0};
    for (size_t i = 0; i < host->adopted_configurations.count; i++) {
        ORW_PUSH(scratch, &held, host->adopted_configurations.items[i]);
    }
    for (size_t i = 0; i < offered.count; i++) {
        const char *name = text_of(scratch, pages, offered.items[i], RECORD_NAME);
        size_t k = 0;
        while (k < held.count && strcmp(text_of(scratch, pages, held.items[k], RECORD_NAME), name) != 0) {
            k++;
        }
        if (k == held.count) {
            ORW_PUSH(host->arena, &host->adopted_configurations, offered.items[i]);
        } else if (!has_same_bytes(scratch, pages, held.items[k], offered.items[i])) {
            return name;
        }
    }
    return NULL;
}
