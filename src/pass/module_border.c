/* Lists the values that enter and leave modules of the main graph. */
#include "pass/module_border.h"

#include "ir/constant.h"
#include "pass/region.h"
#include "select/select.h"

static bool is_fed(const orw_region *fed, const orw_value *value)
{
    bool is_main_input = value->is_input && !value->is_initializer && !value->graph->parent;
    return is_main_input ||
           (value->producer && value->graph == value->graph->model->graph && orw_region_holds(fed, value->producer));
}

/* The nodes that depend on an input of the model. */
static orw_region fed_nodes(orw_arena *arena, const orw_graph *graph)
{
    orw_region fed = {.arena = arena};
    orw_values read = {0};
    for (orw_node *node = graph->first; node; node = node->next) {
        read.count = 0;
        orw_node_add_reads(arena, &read, node);
        for (size_t i = 0; i < read.count; i++) {
            if (is_fed(&fed, read.items[i])) {
                orw_region_add(&fed, node);
            }
        }
    }
    return fed;
}

static orw_strings fed_names(const orw_region *fed, orw_values values)
{
    orw_strings names = {0};
    for (size_t i = 0; i < values.count; i++) {
        if (is_fed(fed, values.items[i])) {
            ORW_PUSH(fed->arena, &names, values.items[i]->name);
        }
    }
    return names;
}

orw_status orw_module_border(orw_border *out, orw_arena *arena, const orw_model *model, orw_strings globs,
                             orw_diags *diags)
{
    orw_nodes chosen;
    ORW_TRY(orw_select_strictly(&chosen, arena, model, &(orw_selector){.scopes = globs}, diags));
    orw_region region = {.arena = arena};
    for (size_t i = 0; i < chosen.count; i++) {
        if (chosen.items[i]->graph == model->graph) {
            orw_region_add(&region, chosen.items[i]);
        }
    }
    orw_region fed = fed_nodes(arena, model->graph);
    *out = (orw_border){fed_names(&fed, orw_region_inputs(&region)), fed_names(&fed, orw_region_outputs(&region))};
    if (out->outputs.count == 0) {
        orw_diag *diag = orw_node_report(diags, ORW_ERROR, "no-such-node", chosen.items[0],
                                         "is in the scope, but the scope gives the main graph nothing that depends "
                                         "on an input");
        orw_diag_help(diag, "choose a wider scope, or name the values with --inputs and --outputs");
        return ORW_REFUSED;
    }
    return ORW_OK;
}
