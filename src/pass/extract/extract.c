/* Gives a model a new interface, and lets dead-code removal do the cutting. */
#include "pass/extract/extract.h"

#include "base/escape.h"
#include "infer/infer.h"
#include "ir/annotation.h"
#include "ir/constant.h"
#include "ir/names.h"
#include "ir/walk.h"
#include "pass/declared.h"
#include "pass/edit/edit.h"
#include "pass/extract/cut.h"
#include "pass/prune.h"

/* An entry of the new interface. */
typedef struct port {
    orw_value *value;
    const orw_type *type;
    orw_origin origin; /* of its former declaration, which may have a doc string */
} port;

typedef ORW_VEC(port) ports;

typedef struct extractor {
    orw_arena *arena;
    orw_model *model;
    orw_graph *graph;
    orw_diags *diags;
    ports inputs, outputs;
    bool is_inner;
} extractor;

/* Choosing */

static port port_of(const extractor *extraction, orw_value *value)
{
    const orw_declaration *best = value->declarations;
    for (const orw_declaration *other = best; other; other = other->sibling) {
        if (other->graph == extraction->graph && other->role != ORW_DECLARES_INFO) {
            best = other;
        }
    }
    orw_arena *arena = extraction->model->arena;
    port entry = {.value = value, .type = orw_type_public(arena, value->type)};
    if (best && best->graph == extraction->graph) {
        bool is_interface = best->role != ORW_DECLARES_INFO && orw_type_has_elements(best->type);
        entry.type = is_interface ? best->type : orw_type_merge(arena, best->type, entry.type);
        entry.origin = best->origin;
        entry.origin.edited = true;
    }
    return entry;
}

static orw_status check_type(const extractor *extraction, const port *entry)
{
    const char *name = entry->value->name;
    if (!orw_type_has_elements(entry->type)) {
        orw_diag *diag = orw_error(extraction->diags, "untyped-value", extraction->model->path,
                                   "the type of '%s' is not declared and cannot be inferred", name);
        orw_diag_help(diag, "cut at another value, or declare this one in the model's value_info");
        return ORW_REFUSED;
    }
    if (orw_type_dtype(entry->type) && entry->type->rank < 0) {
        orw_diag *diag = orw_warning(extraction->diags, "unranked-value", extraction->model->path,
                                     "the rank of '%s' cannot be inferred, so it is declared without a shape", name);
        orw_diag_help(diag,
                      "ONNX Runtime accepts that, but the onnx checker does not; give the result a shape with "
                      "`onnxrw edit --shape '%s=?x?'`, with a `?` or a size for each axis",
                      name);
    }
    return ORW_OK;
}

static orw_status choose(extractor *extraction, ports *chosen, const orw_values *values)
{
    bool refused = false;
    for (size_t i = 0; i < values->count; i++) {
        ORW_PUSH(extraction->arena, chosen, port_of(extraction, values->items[i]));
        refused |= check_type(extraction, &chosen->items[i]) != ORW_OK;
    }
    return refused ? ORW_REFUSED : ORW_OK;
}

/* Cutting */

static void remove_all(const orw_declarations *list)
{
    while (list->count > 0) {
        orw_declaration_remove(list->items[list->count - 1]);
    }
}

static void remove_info(orw_value *value)
{
    for (orw_declaration *declaration = value->declarations, *next; declaration; declaration = next) {
        next = declaration->sibling;
        if (declaration->role == ORW_DECLARES_INFO) {
            orw_declaration_remove(declaration);
        }
    }
}

static void set_outputs(const extractor *extraction)
{
    remove_all(&extraction->graph->outputs);
    for (size_t i = 0; i < extraction->outputs.count; i++) {
        const port *output = &extraction->outputs.items[i];
        remove_info(output->value);
        orw_graph_add_output(extraction->graph, output->value, output->type)->origin = output->origin;
    }
}

/* The node may still be needed for another output, and this one may not be optional. */
static void detach_from_producer(orw_value *value)
{
    orw_node *node = value->producer;
    size_t index = 0;
    while (node->outputs[index] != value) {
        index++;
    }
    const char *name = orw_fresh_name(node->graph->model, ORW_VALUE_NAME, value->name);
    orw_node_set_output(node, index, orw_value_new(node->graph, name));
}

/* The model's own inputs follow the chosen ones for now, so that it shows which of them are still read. */
static void set_inputs(const extractor *extraction)
{
    orw_declarations former = orw_graph_declarations(extraction->arena, extraction->graph);
    former.count = extraction->graph->inputs.count;
    remove_all(&extraction->graph->inputs);
    for (size_t i = 0; i < extraction->inputs.count; i++) {
        const port *input = &extraction->inputs.items[i];
        remove_info(input->value);
        orw_graph_add_input(extraction->graph, input->value, input->type)->origin = input->origin;
        if (input->value->producer) {
            detach_from_producer(input->value);
        } else if (input->value->is_initializer) {
            orw_graph_remove_initializer(input->value);
        }
    }
    for (size_t i = 0; i < former.count; i++) {
        const orw_declaration *input = former.items[i];
        if (!input->use.value->is_input) {
            orw_graph_add_input(extraction->graph, input->use.value, input->type)->origin = input->origin;
        }
    }
}

static void remove_unread_inputs(const extractor *extraction)
{
    for (size_t i = extraction->graph->inputs.count; i-- > extraction->inputs.count;) {
        orw_value *value = extraction->graph->inputs.items[i]->use.value;
        if (!orw_value_is_used(value)) {
            orw_declaration_remove(extraction->graph->inputs.items[i]);
            remove_info(value);
        }
        if (!value->is_input && value->is_initializer) {
            orw_graph_remove_initializer(value);
        }
    }
}

/* A record that names a value keeps nothing in the part, except the stored scales of a tensor that stays. */
static void pin_scales_only(const extractor *extraction)
{
    orw_values values = orw_graph_values(extraction->arena, extraction->graph);
    for (size_t i = 0; i < values.count; i++) {
        values.items[i]->is_pinned = false;
    }
    for (const orw_annotation *note = extraction->graph->first_annotation; note; note = note->next) {
        for (size_t i = 1; i < note->values.count && orw_annotation_holds(note); i++) {
            orw_value *parameter = note->values.items[i];
            if (parameter && orw_value_constant(parameter)) {
                parameter->is_pinned = true;
            }
        }
    }
}

/* The second round takes the scales of the tensors that the first took. */
static orw_pruned prune(const extractor *extraction)
{
    orw_pruned total = {0};
    for (int round = 0; round < 1 + (extraction->graph->first_annotation != NULL); round++) {
        pin_scales_only(extraction);
        orw_pruned pruned = orw_prune_model(extraction->model);
        remove_unread_inputs(extraction);
        total.nodes += pruned.nodes;
        total.initializers += pruned.initializers;
        total.functions += pruned.functions;
    }
    for (const orw_annotation *note = extraction->graph->first_annotation; note; note = note->next) {
        if (note->values.items[0] && orw_annotation_holds(note)) {
            note->values.items[0]->is_pinned = true;
        }
    }
    return total;
}

/* Judging */

static const char *first_reader(const extractor *extraction, const orw_value *value)
{
    const orw_node *reader = NULL;
    for (const orw_use *use = value->uses; use; use = use->next) {
        if (use->node && (!reader || use->node->index < reader->index)) {
            reader = use->node;
        }
    }
    if (reader) {
        return orw_node_path(extraction->arena, reader);
    }
    return "an output";
}

static orw_status check_inputs(const extractor *extraction)
{
    orw_status status = ORW_OK;
    for (size_t i = 0; extraction->inputs.count > 0 && i < extraction->graph->inputs.count; i++) {
        const orw_value *value = extraction->graph->inputs.items[i]->use.value;
        if (i < extraction->inputs.count && !orw_value_is_used(value)) {
            orw_warning(extraction->diags, "unused-input", extraction->model->path, "the outputs do not depend on '%s'",
                        value->name);
        } else if (i >= extraction->inputs.count && !value->is_initializer) {
            orw_diag *diag = orw_error(extraction->diags, "missing-input", extraction->model->path,
                                       "the chosen inputs do not suffice: %s still needs '%s'",
                                       first_reader(extraction, value), value->name);
            orw_diag_help(diag, "add '%s' to --inputs, or cut every path from it to the outputs", value->name);
            status = ORW_REFUSED;
        }
    }
    return status;
}

static void warn_of_pointless_part(const extractor *extraction)
{
    const char *path = extraction->model->path;
    if (extraction->inputs.count == 0 && extraction->outputs.count == 0) {
        orw_diag_help(
            orw_warning(extraction->diags, "no-cut", path, "nothing was chosen, so the part is the whole model"),
            "choose with --inputs, --outputs or --scope; --output only names the file");
    } else if (extraction->graph->node_count == 0) {
        orw_diag_help(orw_warning(extraction->diags, "no-cut", path, "the part has no nodes"),
                      "every match of a glob becomes an input or an output; --scope cuts out a whole module");
    }
}

static void describe(const extractor *extraction, const char *role, const ports *list)
{
    for (size_t i = 0; i < list->count; i++) {
        orw_note(extraction->diags, "extract", "%s '%s' is %s", role, list->items[i].value->name,
                 orw_type_describe(extraction->arena, list->items[i].type));
    }
}

static orw_status extract(extractor *extraction, orw_strings inputs, orw_strings outputs)
{
    orw_infer_model(extraction->model);
    orw_cut cut;
    ORW_TRY(orw_find_cut(&cut, extraction->arena, extraction->model, inputs, outputs, extraction->diags));
    extraction->is_inner = cut.hoisted.count > 0;
    orw_status inputs_status = choose(extraction, &extraction->inputs, &cut.inputs);
    ORW_TRY(choose(extraction, &extraction->outputs, &cut.outputs));
    ORW_TRY(inputs_status);
    if (extraction->outputs.count > 0) {
        set_outputs(extraction);
    }
    if (extraction->inputs.count > 0) {
        set_inputs(extraction);
    }
    orw_pruned pruned = prune(extraction);
    orw_cut_restore_names(&cut, extraction->arena, extraction->model);
    ORW_TRY(check_inputs(extraction));
    warn_of_pointless_part(extraction);
    describe(extraction, "input", &extraction->inputs);
    describe(extraction, "output", &extraction->outputs);
    orw_note(extraction->diags, "extract", "left out %zu node%s, %zu initializer%s and %zu function%s", pruned.nodes,
             orw_plural(pruned.nodes), pruned.initializers, orw_plural(pruned.initializers), pruned.functions,
             orw_plural(pruned.functions));
    return ORW_OK;
}

orw_status orw_extract(orw_model *model, orw_strings inputs, orw_strings outputs, bool *is_inner, orw_diags *diags)
{
    if (model->has_training_info) {
        orw_error(diags, "pinned-value", model->path, "the model has training_info, which needs the whole graph");
        return ORW_REFUSED;
    }
    extractor extraction = {
        .arena = orw_arena_new(model->arena), .model = model, .graph = model->graph, .diags = diags};
    orw_status status = extract(&extraction, inputs, outputs);
    *is_inner = extraction.is_inner;
    orw_arena_free(extraction.arena);
    return status;
}
