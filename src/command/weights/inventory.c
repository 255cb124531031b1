/* Finds, names and chooses the weights of a model. */
#include "command/weights/inventory.h"

#include "base/limits.h"
#include "base/suggest.h"
#include "select/select.h"

#include <inttypes.h>

enum {
    LONGEST_STEM = 200 /* of a file name, which may have 255 bytes */
};

static void add_weight(orw_inventory *inventory, orw_arena *arena, orw_value *value, const orw_tensor *tensor)
{
    orw_weight *weight = ORW_NEW(arena, orw_weight);
    bool is_minor = !value->is_initializer && orw_tensor_bytes(tensor) <= ORW_SMALL_TENSOR;
    *weight = (orw_weight){value->name, value, tensor, is_minor};
    ORW_PUSH(arena, &inventory->weights, weight);
}

static void add_graph(orw_inventory *inventory, orw_arena *arena, const orw_graph *graph)
{
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        add_weight(inventory, arena, value, value->tensor);
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        if (!orw_node_is(node, "Constant") || node->output_count != 1 || !node->outputs[0]) {
            continue;
        }
        const orw_attribute *held = orw_node_attribute(node, "value");
        if (held && held->type == ORW_ATTRIBUTE_TENSOR && !held->reference && held->tensor) {
            add_weight(inventory, arena, node->outputs[0], held->tensor);
        }
    }
}

static void give_names(orw_inventory *inventory, orw_arena *arena)
{
    orw_map last_numbers = {0};
    for (size_t i = 0; i < inventory->weights.count; i++) {
        orw_weight *weight = inventory->weights.items[i];
        while (orw_map_get(&inventory->by_name, weight->name)) {
            void **slot = orw_map_slot(arena, &last_numbers, weight->value->name);
            if (!*slot) {
                *slot = orw_copy(arena, &(size_t){1}, sizeof(size_t));
            }
            size_t *last = *slot;
            weight->name = orw_format(arena, "%s#%zu", weight->value->name, ++*last);
        }
        *orw_map_slot(arena, &inventory->by_name, weight->name) = weight;
    }
}

orw_inventory orw_take_inventory(orw_arena *arena, const orw_model *model)
{
    orw_inventory inventory = {0};
    orw_graphs graphs = orw_model_graphs(arena, model);
    for (size_t i = 0; i < graphs.count; i++) {
        add_graph(&inventory, arena, graphs.items[i]);
    }
    give_names(&inventory, arena);
    return inventory;
}

static bool flag_matches(const orw_job *job, const char *flag, const char *name)
{
    for (size_t i = 0; i < job->options.count; i++) {
        if (strcmp(job->options.items[i].name, flag) == 0 && orw_glob_matches(job->options.items[i].value, name)) {
            return true;
        }
    }
    return false;
}

bool orw_weight_is_wanted(const orw_job *job, const char *name)
{
    bool is_named = !orw_options_get(&job->options, "name") || flag_matches(job, "name", name);
    return is_named && !flag_matches(job, "exclude", name);
}

static orw_status check_pattern(const orw_inventory *inventory, const char *pattern, const char *file, orw_diags *diags)
{
    orw_nearest nearest = {.typed = pattern};
    for (size_t i = 0; i < inventory->weights.count; i++) {
        if (orw_glob_matches(pattern, inventory->weights.items[i]->name)) {
            return ORW_OK;
        }
        orw_nearest_offer(&nearest, inventory->weights.items[i]->name);
    }
    orw_diag *diag = orw_error(diags, "no-such-weight", file, "no weight matches '%s'", pattern);
    orw_diag_help(diag, "`onnxrw weights` lists them");
    orw_diag_suggest(diag, nearest.best);
    return ORW_REFUSED;
}

orw_status orw_choose_weights(orw_inventory *inventory, const orw_job *job, const orw_model *model)
{
    orw_strings patterns = orw_options_all(job->context->arena, &job->options, "name");
    for (size_t i = 0; i < patterns.count; i++) {
        ORW_TRY(check_pattern(inventory, patterns.items[i], model->path, job->context->diags));
    }
    bool wants_minor = patterns.count > 0 || orw_options_on(&job->options, "all");
    size_t kept = 0;
    for (size_t i = 0; i < inventory->weights.count; i++) {
        orw_weight *weight = inventory->weights.items[i];
        if ((wants_minor || !weight->is_minor) && orw_weight_is_wanted(job, weight->name)) {
            inventory->weights.items[kept++] = weight;
        }
    }
    inventory->weights.count = kept;
    return ORW_OK;
}

const char *orw_weight_file_name(orw_arena *arena, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    orw_buffer stem = {.arena = arena};
    for (const char *next = name; *next; next++) {
        bool would_hide = next == name && *next == '.';
        if (strchr(plain, *next) && !would_hide) {
            orw_buffer_add(&stem, next, 1);
        } else {
            orw_buffer_printf(&stem, "%%%02X", (unsigned char)*next);
        }
    }
    if (stem.size > LONGEST_STEM) {
        stem.size = LONGEST_STEM;
        orw_buffer_printf(&stem, "~%016" PRIx64, orw_hash(name, strlen(name), 0));
    }
    orw_buffer_put(&stem, ".npy");
    return orw_buffer_text(&stem);
}

const char *orw_weight_type(orw_arena *arena, const orw_tensor *tensor)
{
    return orw_type_describe(arena, orw_tensor_type(arena, tensor));
}
