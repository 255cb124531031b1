/* Lets --verify across a change of the interface: the model before it must agree with its values in the one after. */
#include "command/edit/editor.h"

#include "ir/link.h"
#include "pass/declared.h"
#include "runtime/session.h"

static orw_status keep_copy(orw_model **out, const orw_editor *editing)
{
    orw_model_unshadow(editing->model);
    return orw_temporary_copy(out, editing->arena, editing->model, editing->diags);
}

orw_status orw_editor_begin_joint(orw_joint *joint, const orw_editor *editing)
{
    *joint = (orw_joint){0};
    orw_part part = {.path = editing->model->path, .is_host = true};
    const orw_graph *graph = editing->model->graph;
    orw_declarations all = orw_graph_declarations(editing->arena, graph);
    for (size_t i = 0; i < graph->inputs.count + graph->outputs.count; i++) {
        const orw_value *value = all.items[i]->use.value;
        if (i >= graph->inputs.count || !value->is_initializer) {
            *orw_map_slot(editing->arena, &part.names, value->name) = (void *)value->name;
        }
    }
    ORW_PUSH(editing->arena, &joint->parts, part);
    if (editing->job->joints) {
        ORW_TRY(keep_copy(&joint->before, editing));
    }
    joint->edits_before = editing->model->edits;
    return ORW_OK;
}

void orw_editor_joint_names(const orw_joint *joint, const orw_editor *editing, const orw_value *port,
                            const orw_value *inner)
{
    void **name = orw_map_slot(editing->arena, &joint->parts.items[0].names, port->name);
    /* After a second change to one port, the graph still has what the first made. */
    if (!*name || *name == port->name) {
        *name = (void *)inner->name;
    }
}

orw_status orw_editor_end_joint(orw_joint *joint, const orw_editor *editing)
{
    if (editing->job->joints) {
        ORW_TRY(keep_copy(&joint->after, editing));
        joint->edits_after = editing->model->edits;
        ORW_PUSH(editing->arena, editing->job->joints, *joint);
    }
    return ORW_OK;
}
