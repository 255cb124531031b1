/* The `edit` command: reads the requested changes to the interface, and says what came of them. */
#include "command/edit/editor.h"

#include "base/escape.h"
#include "pass/declared.h"

#include <string.h>

const orw_flag orw_edit_flags[] = {
    [ORW_EDIT_DIM] = {"dim", 0, "NAME=N", "give a named dimension a size, another name, or `?` for neither", true},
    [ORW_EDIT_SHAPE] = {"shape", 0, "NAME=1x3x8x8",
                        "set the shape of an input, or of an output that has none; a name or `?` frees a size", true},
    [ORW_EDIT_BATCH] = {"batch", 0, "N", "make a model for one item take a batch; N is a name or a number", false},
    [ORW_EDIT_RULES] = {"rules", 'r', "FILE|NAME", "rules for --batch, to try before the built-in ones", true},
    [ORW_EDIT_TYPE] = {"type", 0, "NAME=TYPE", "change the element type of an input or an output", true},
    [ORW_EDIT_LAYOUT] = {"layout", 0, "NAME=NHWC",
                         "reorder the axes of an input or an output; NTF:TNF also says from what", true},
    [ORW_EDIT_FREEZE] = {"freeze", 0, "NAME=VALUE", "make an input a constant: a number, a list or a .npy file", true},
    [ORW_EDIT_INFER_SHAPES] = {"infer-shapes", 0, NULL,
                               "write the inferred type and shape of every value into the model", false},
    [ORW_EDIT_RENAME] = {"rename", 0, "OLD=NEW", "rename a value, after the other changes", true},
    [ORW_EDIT_METADATA] = {"metadata", 0, "K=V", "set an entry of the model's metadata", true},
    [ORW_EDIT_STRIP] = {"strip", 0, NULL,
                        "drop doc strings, and the metadata of nodes and values, such as stack traces", false},
    [ORW_EDIT_INITIALIZERS] = {"initializers", 0, "constants|inputs",
                               "take initializers out of the inputs, or put them in", false},
    {0},
};

static orw_status rename_values(const orw_editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &orw_edit_flags[ORW_EDIT_RENAME]));
    orw_renaming *renamings = ORW_ARRAY(editing->arena, orw_renaming, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        if (!*pairs.items[i].right) {
            return orw_job_bad_assignment(editing->job, &orw_edit_flags[ORW_EDIT_RENAME], pairs.items[i], NULL);
        }
        renamings[i] = (orw_renaming){pairs.items[i].left, pairs.items[i].right};
    }
    if (pairs.count > 0) {
        ORW_TRY(orw_rename_values(editing->model, renamings, pairs.count, editing->diags));
    }
    for (size_t i = 0; i < pairs.count; i++) {
        orw_note(editing->diags, "edit", "renamed '%s' to '%s'", renamings[i].from, renamings[i].to);
    }
    return ORW_OK;
}

static orw_status set_metadata(const orw_editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &orw_edit_flags[ORW_EDIT_METADATA]));
    for (size_t i = 0; i < pairs.count; i++) {
        orw_model_set_property(editing->model, pairs.items[i].left, pairs.items[i].right);
        orw_note(editing->diags, "edit", "set the metadata '%s'", pairs.items[i].left);
    }
    return ORW_OK;
}

static void move_initializers(const orw_editor *editing)
{
    const char *place = orw_options_get(&editing->job->options, orw_edit_flags[ORW_EDIT_INITIALIZERS].name);
    if (!place) {
        return;
    }
    if (strcmp(place, "inputs") == 0) {
        size_t moved = orw_list_initializers(editing->model);
        orw_note(editing->diags, "edit", "moved %zu initializer%s into the inputs", moved, orw_plural(moved));
    } else {
        size_t moved = orw_unlist_initializers(editing->model);
        orw_note(editing->diags, "edit", "moved %zu initializer%s out of the inputs", moved, orw_plural(moved));
    }
}

static void infer_shapes(const orw_editor *editing)
{
    orw_inferred_types counts = orw_declare_inferred_types(editing->model);
    orw_note(editing->diags, "edit", "wrote the types of %zu value%s", counts.written, orw_plural(counts.written));
    if (counts.open > 0) {
        orw_note(editing->diags, "edit", "could not infer the type or the rank of %zu value%s", counts.open,
                 orw_plural(counts.open));
    }
}

static void describe_ports(const orw_editor *editing, const orw_declarations *ports, const orw_map *former,
                           const char *role)
{
    for (size_t i = 0; i < ports->count; i++) {
        const orw_declaration *port = ports->items[i];
        if (!orw_type_equal(orw_map_get_pointer(former, port), port->type)) {
            orw_note(editing->diags, "edit", "%s '%s' is now %s", role, port->use.value->name,
                     orw_type_describe(editing->arena, port->type));
        }
    }
}

/* Sizes are given in the model's own layout. Frozen inputs are gone before the others take a batch. */
static orw_status change_ports(orw_editor *editing)
{
    ORW_TRY(orw_editor_read_frozen(editing));
    ORW_TRY(orw_editor_resize(editing));
    ORW_TRY(orw_editor_freeze(editing));
    ORW_TRY(orw_editor_batch(editing));
    ORW_TRY(orw_editor_set_layouts(editing));
    ORW_TRY(orw_editor_set_types(editing));
    if (orw_options_on(&editing->job->options, orw_edit_flags[ORW_EDIT_INFER_SHAPES].name)) {
        infer_shapes(editing);
    }
    return ORW_OK;
}

static orw_status change_and_describe_ports(orw_editor *editing)
{
    const orw_graph *graph = editing->model->graph;
    orw_declarations all = orw_graph_declarations(editing->arena, graph);
    orw_map former = {0};
    for (size_t i = 0; i < graph->inputs.count + graph->outputs.count; i++) {
        *orw_map_slot_pointer(editing->arena, &former, all.items[i]) = (void *)all.items[i]->type;
    }
    ORW_TRY(change_ports(editing));
    describe_ports(editing, &graph->inputs, &former, "input");
    describe_ports(editing, &graph->outputs, &former, "output");
    return ORW_OK;
}

static orw_status edit(orw_job *job, orw_model *model)
{
    orw_editor editing = {.job = job, .model = model, .arena = job->context->arena, .diags = job->context->diags};
    move_initializers(&editing);
    ORW_TRY(change_and_describe_ports(&editing));
    ORW_TRY(rename_values(&editing));
    ORW_TRY(set_metadata(&editing));
    if (orw_options_on(&job->options, orw_edit_flags[ORW_EDIT_STRIP].name)) {
        model->strip_docs = true;
        orw_model_touch(model);
        orw_note(editing.diags, "edit", "stripped doc strings and inner metadata");
    }
    return ORW_OK;
}

const orw_command orw_command_edit = {
    .name = "edit",
    .summary = "change inputs, outputs, dimensions, names and metadata",
    .operands = "[MODEL]",
    .example = "onnxrw edit --dim batch=1 --rename input=image model.onnx",
    .flags = orw_edit_flags,
    .rewrite = edit,
};
