/* Moves models into one graph, and gives it the interface that their links leave open. */
#include "pass/compose/compose.h"

#include "io/configurations.h"
#include "ir/annotation.h"
#include "ir/identity.h"
#include "ir/link.h"
#include "ir/names.h"
#include "pass/compose/composer.h"
#include "pass/edit/edit.h"

#include <string.h>

/* An input or output of the result, with the name that it had. */
typedef struct port {
    const orw_stage *stage;
    const orw_declaration *declaration;
    const char *name;
    orw_value *value;
} port;

typedef ORW_VEC(port) ports;

static orw_origin edited(orw_origin origin)
{
    origin.edited = true;
    return origin;
}

static port port_of(const orw_stage *stage, const orw_declaration *declaration)
{
    return (port){stage, declaration, declaration->use.value->name, NULL};
}

/* Inputs come first, since a caller's feeds are named more often than its results. */
static ports open_ports(const orw_composer *composer)
{
    ports open = {0};
    for (const orw_stage *stage = composer->stages; stage < composer->stages + composer->count; stage++) {
        const orw_declarations *inputs = &stage->model->graph->inputs;
        for (size_t i = 0; i < inputs->count; i++) {
            if (!orw_map_get_pointer(&stage->feeds, inputs->items[i]->use.value)) {
                ORW_PUSH(composer->arena, &open, port_of(stage, inputs->items[i]));
            }
        }
    }
    for (const orw_stage *stage = composer->stages; stage < composer->stages + composer->count; stage++) {
        const orw_declarations *outputs = &stage->model->graph->outputs;
        for (size_t i = 0; i < outputs->count; i++) {
            if (!orw_map_get_pointer(&stage->consumed, outputs->items[i])) {
                ORW_PUSH(composer->arena, &open, port_of(stage, outputs->items[i]));
            }
        }
    }
    return open;
}

/* Moving */

static orw_value *source_of(const orw_link *link)
{
    return orw_clone_lookup(&link->source->cloner, link->output->use.value);
}

static orw_value *copy_source(orw_composer *composer, orw_stage *stage, orw_value *value)
{
    orw_value *copy = orw_clone_lookup(&stage->cloner, value);
    if (copy == value) {
        copy = orw_value_new(composer->host->graph, orw_fresh_name(composer->host, ORW_VALUE_NAME, value->name));
        copy->is_renamed = true;
        orw_clone_map(&stage->cloner, value, copy);
    }
    return copy;
}

static void copy_header(orw_model *host, const orw_model *model)
{
    for (size_t i = 0; i < model->imports.count; i++) {
        const char *domain = model->imports.items[i].domain;
        orw_graph_set_opset(host->graph, domain, orw_graph_opset(model->graph, domain));
    }
    if (model->unmodelled_ir_version > host->unmodelled_ir_version) {
        host->unmodelled_ir_version = model->unmodelled_ir_version;
        host->unmodelled_feature = model->unmodelled_feature;
    }
    for (size_t i = 0; i < model->metadata.count; i++) {
        const orw_property *entry = &model->metadata.items[i];
        if (!orw_model_property(host, entry->key)) {
            orw_model_set_property(host, entry->key, entry->value);
        }
    }
}

static void copy_stage(orw_composer *composer, orw_stage *stage, orw_node *before)
{
    const orw_graph *graph = stage->model->graph;
    orw_graph *into = composer->host->graph;
    copy_header(composer->host, stage->model);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        copy_source(composer, stage, graph->inputs.items[i]->use.value);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        orw_graph_set_initializer(into, copy_source(composer, stage, value), value->tensor);
    }
    orw_clone_nodes(&stage->cloner, graph, into, before);
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        orw_value *value = orw_clone_lookup(&stage->cloner, info->use.value);
        if (value->graph == into && !value->declarations && !orw_map_get_pointer(&stage->feeds, info->use.value)) {
            orw_graph_add_info(into, value, info->type)->origin = edited(info->origin);
        }
    }
    orw_clone_annotations(&stage->cloner, graph, into);
}

static void remove_interface(const orw_graph *graph)
{
    while (graph->inputs.count > 0) {
        orw_declaration_remove(graph->inputs.items[graph->inputs.count - 1]);
    }
    while (graph->outputs.count > 0) {
        orw_declaration_remove(graph->outputs.items[graph->outputs.count - 1]);
    }
}

static void connect(orw_composer *composer, orw_stage *stage, const orw_link *link)
{
    orw_value *input = link->input->use.value;
    orw_value *source = source_of(link);
    orw_note(composer->context->diags, "compose", "'%s' of %s feeds '%s' of %s", link->output->use.value->name,
             link->source->model->path, input->name, stage->model->path);
    orw_clone_map(&stage->cloner, input, source);
    if (stage->model == composer->host) {
        while (input->uses) {
            orw_use_set(input->uses, source);
        }
        orw_annotations_redirect(composer->host->graph, input, source);
        orw_value_retire(input);
    }
}

static void move_stages(orw_composer *composer)
{
    orw_node *before = composer->host->graph->first;
    remove_interface(composer->host->graph);
    for (orw_stage *stage = composer->stages; stage < composer->stages + composer->count; stage++) {
        for (size_t i = 0; i < stage->links.count; i++) {
            connect(composer, stage, stage->links.items[i]);
        }
        if (stage->model == composer->host) {
            before = NULL;
        } else {
            copy_stage(composer, stage, before);
        }
    }
}

/* The interface */

typedef struct interface {
    orw_composer *composer;
    orw_map values; /* the main graph's, by name */
    orw_map public; /* the names that ports have taken */
} interface;

static void set_name(interface *face, orw_value *value, const char *name)
{
    orw_arena *arena = face->composer->arena;
    *orw_map_slot(arena, &face->values, value->name) = NULL;
    orw_value_rename(value, name);
    *orw_map_slot(arena, &face->values, value->name) = value;
}

/* One value cannot have the names of two ports. */
static orw_value *through_identity(orw_graph *graph, orw_value *source, const char *name)
{
    orw_value *copy = orw_value_new(graph, orw_fresh_name(graph->model, ORW_VALUE_NAME, name));
    orw_graph_add_identity(graph, NULL, source, copy);
    return copy;
}

/* The port's own name, unless an earlier port has it. An inner value makes way. */
static const char *available_name(const interface *face, const port *entry)
{
    const char *name = entry->name;
    const orw_value *holder = orw_map_get(&face->values, name);
    if (!holder || !orw_map_get(&face->public, name)) {
        return name;
    }
    for (unsigned suffix = 2; holder && holder != entry->value; suffix++) {
        name = orw_format(face->composer->arena, "%s_%u", entry->name, suffix);
        holder = orw_map_get(&face->values, name);
    }
    return name;
}

static void restore_name(interface *face, port *entry)
{
    orw_model *host = face->composer->host;
    if (orw_map_get(&face->public, entry->value->name) && strcmp(entry->value->name, entry->name) != 0) {
        entry->value = through_identity(host->graph, entry->value, entry->name);
    }
    const char *name = available_name(face, entry);
    orw_value *holder = orw_map_get(&face->values, name);
    if (holder && holder != entry->value) {
        set_name(face, holder, orw_fresh_name(host, ORW_VALUE_NAME, holder->name));
    }
    if (holder != entry->value) {
        set_name(face, entry->value, name);
    }
    *orw_map_slot(face->composer->arena, &face->public, name) = entry->value;
}

static void declare(const orw_composer *composer, const port *entry)
{
    const orw_declaration *former = entry->declaration;
    if (former->role == ORW_DECLARES_INPUT) {
        orw_graph_add_input(composer->host->graph, entry->value, former->type)->origin = edited(former->origin);
    } else {
        orw_graph_add_output(composer->host->graph, entry->value, former->type)->origin = edited(former->origin);
    }
}

static void describe(const orw_composer *composer, const port *entry)
{
    bool is_input = entry->declaration->role == ORW_DECLARES_INPUT;
    bool is_renamed = strcmp(entry->value->name, entry->name) != 0;
    bool is_expected =
        entry->stage == &composer->stages[is_input ? 0 : composer->count - 1] || entry->value->is_initializer;
    if (is_renamed || !is_expected) {
        orw_note(composer->context->diags, "compose", "'%s' of %s stays an %s%s", entry->name,
                 entry->stage->model->path, is_input ? "input" : "output",
                 is_renamed ? orw_format(composer->arena, ", now named '%s'", entry->value->name) : "");
    }
}

static void build_interface(orw_composer *composer, ports open)
{
    interface face = {.composer = composer, .values = orw_main_values(composer->arena, composer->host)};
    for (size_t i = 0; i < open.count; i++) {
        port *entry = &open.items[i];
        entry->value = orw_clone_lookup(&entry->stage->cloner, entry->declaration->use.value);
        *orw_map_slot(composer->arena, &face.values, entry->value->name) = entry->value;
    }
    for (size_t i = 0; i < open.count; i++) {
        port *entry = &open.items[i];
        restore_name(&face, entry);
        declare(composer, entry);
        describe(composer, entry);
    }
}

/* Inference may not get past a custom operator without the type that the interface used to state. */
static void keep_link_types(const orw_composer *composer, const orw_stage *stage)
{
    for (size_t i = 0; i < stage->links.count; i++) {
        const orw_link *link = stage->links.items[i];
        orw_value *value = source_of(link);
        if (value->producer && !value->declarations && link->output->type) {
            orw_graph_add_info(composer->host->graph, value, link->output->type);
        }
    }
}

static orw_status check_movable(const orw_composer *composer, const orw_stage *stage)
{
    if (stage->model->has_training_info) {
        orw_error(composer->context->diags, "pinned-value", stage->model->path,
                  "the model has training_info, which names values that joining would change");
        return ORW_REFUSED;
    }
    const char *clash =
        stage->model == composer->host ? NULL : orw_adopt_configurations(composer->arena, composer->host, stage->model);
    if (clash) {
        orw_error(composer->context->diags, "name-clash", stage->model->path,
                  "another model has a different device configuration named '%s'", clash);
        return ORW_REFUSED;
    }
    return ORW_OK;
}

/* Parts */

typedef struct landmark {
    size_t stage;
    const char *name;
    orw_value *value;
} landmark;

typedef ORW_VEC(landmark) landmarks;

static landmarks find_landmarks(const orw_composer *composer)
{
    landmarks found = {0};
    for (size_t i = 0; i < composer->count; i++) {
        const orw_graph *graph = composer->stages[i].model->graph;
        for (size_t k = 0; k < graph->inputs.count + graph->outputs.count; k++) {
            bool is_input = k < graph->inputs.count;
            orw_value *value =
                (is_input ? graph->inputs.items[k] : graph->outputs.items[k - graph->inputs.count])->use.value;
            if (!is_input || !value->is_initializer || orw_map_get_pointer(&composer->stages[i].feeds, value)) {
                ORW_PUSH(composer->arena, &found, (landmark){i, value->name, value});
            }
        }
    }
    return found;
}

static void list_parts(orw_parts *out, const orw_composer *composer, landmarks found)
{
    orw_arena *arena = composer->context->arena;
    for (size_t i = 0; i < composer->count; i++) {
        ORW_PUSH(arena, out,
                 (orw_part){.path = composer->stages[i].model->path,
                            .is_host = composer->stages[i].model == composer->host});
    }
    for (size_t i = 0; i < found.count; i++) {
        const landmark *mark = &found.items[i];
        const char *name = orw_clone_lookup(&composer->stages[mark->stage].cloner, mark->value)->name;
        *orw_map_slot(arena, &out->items[mark->stage].names, mark->name) = orw_strdup(arena, name);
    }
}

static orw_status compose(orw_parts *out, orw_composer *composer, const orw_composition *composition)
{
    ORW_TRY(orw_composer_link(composer, composition));
    for (size_t i = 0; i < composer->count; i++) {
        ORW_TRY(check_movable(composer, &composer->stages[i]));
    }
    ORW_TRY(orw_composer_fit_types(composer));
    ORW_TRY(orw_composer_fit_versions(composer));
    ORW_TRY(orw_composer_name_functions(composer));
    ports open = open_ports(composer);
    landmarks found = find_landmarks(composer);
    move_stages(composer);
    orw_annotations_deduplicate(composer->arena, composer->host->graph);
    build_interface(composer, open);
    for (orw_stage *stage = composer->stages; stage < composer->stages + composer->count; stage++) {
        keep_link_types(composer, stage);
        if (stage->model != composer->host) {
            orw_composer_copy_functions(composer, stage);
        }
    }
    orw_model_unshadow(composer->host);
    list_parts(out, composer, found);
    return ORW_OK;
}

orw_status orw_compose(orw_parts *out, orw_context *context, orw_model *host, const orw_composition *composition)
{
    orw_composer composer = {
        .context = context, .arena = orw_arena_new(context->arena), .host = host, .count = composition->models.count};
    composer.stages = ORW_ARRAY(composer.arena, orw_stage, composer.count);
    for (size_t i = 0; i < composer.count; i++) {
        composer.stages[i].model = composition->models.items[i];
        composer.stages[i].cloner =
            (orw_cloner){.arena = composer.arena, .closure = &composer.stages[i], .copied = orw_composer_retarget_call};
    }
    orw_status status = compose(out, &composer, composition);
    orw_arena_free(composer.arena);
    return status;
}
