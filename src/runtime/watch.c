/* The custom operator that stands in for hooks, and measures values. */
#include "runtime/watch.h"

#include "check/check.h"
#include "ir/link.h"
#include "ir/names.h"
#include "pass/bodies.h"
#include "pass/inline/inline.h"
#include "pass/sort.h"
#include "rule/load/library.h"
#include "schema/hooks.h"

#include <assert.h>

#define WATCH_DOMAIN "onnxrw"
#define WATCH_OPERATOR "Watch"

/* One hooked value, which is also its node's kernel. */
typedef struct orw_watch {
    orw_watcher *watcher;
    const char *hook, *name; /* without a hook, the key of a value to measure */
    size_t calls;
    orw_ort context; /* of the call in progress */
} orw_watch;

/* Adds a node before `before`, which the caller connects. */
static orw_node *add_watch(orw_watcher *watcher, orw_graph *graph, orw_node *before, const char *hook, const char *name)
{
    orw_watch *watch = ORW_NEW(watcher->arena, orw_watch);
    *watch = (orw_watch){watcher, hook, orw_strdup(watcher->arena, name)};
    orw_node *node = orw_graph_add_node(graph, before, WATCH_DOMAIN, WATCH_OPERATOR, 1, 1);
    orw_node_set_attribute(
        node, &(orw_attribute){.name = "watch", .type = ORW_ATTRIBUTE_INT, .i = (int64_t)watcher->watches.count});
    ORW_PUSH(watcher->arena, &watcher->watches, watch);
    orw_graph_set_opset(graph, WATCH_DOMAIN, 1);
    orw_graph_set_opset(graph->model->graph, WATCH_DOMAIN, 1);
    watcher->is_in_function |= graph->function != NULL;
    return node;
}

orw_values orw_values_to_measure(const orw_watcher *watcher, const orw_model *model)
{
    orw_values values = {0};
    for (orw_node *node = orw_model_first(model); watcher->magnitudes && node; node = orw_model_next(node)) {
        for (size_t i = 0; i < node->output_count && !orw_node_is(node, "Constant"); i++) {
            orw_value *value = node->outputs[i];
            if (value && orw_magnitudes_take(watcher->magnitudes, orw_type_dtype(value->type))) {
                ORW_PUSH(model->arena, &values, value);
            }
        }
    }
    return values;
}

void orw_watch_values(orw_watcher *watcher, const orw_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        orw_value *value = values->items[i];
        orw_node *producer = value->producer;
        size_t index = 0;
        while (producer->outputs[index] != value) {
            index++;
        }
        orw_value *raw = orw_value_new(value->graph, orw_fresh_name(value->graph->model, ORW_VALUE_NAME, value->name));
        orw_node *node = add_watch(watcher, value->graph, producer->next, NULL, orw_value_key(watcher->arena, value));
        orw_node_set_output(producer, index, raw);
        orw_node_set_input(node, 0, raw);
        orw_node_set_output(node, 0, value);
    }
}

static void replace_hook(orw_watcher *watcher, orw_node *hook)
{
    const char **names = ORW_ARRAY(watcher->arena, const char *, hook->input_count);
    for (size_t i = 0; i < hook->input_count; i++) {
        names[i] = orw_hooked_name(hook, i);
    }
    for (size_t i = 0; i < hook->input_count; i++) {
        assert(i < hook->output_count);
        orw_node *node = add_watch(watcher, hook->graph, hook, orw_node_path(watcher->arena, hook), names[i]);
        orw_node_set_input(node, 0, hook->inputs[i].value);
        orw_node_set_output(node, 0, hook->outputs[i]);
    }
    orw_node_remove(hook);
}

/* The runtime cannot infer the results of a function that holds a custom operator. */
static orw_status inline_functions(orw_model *model, orw_diags *diags)
{
    static const orw_action *const no_actions[] = {NULL};
    orw_context context = {.arena = model->arena, .diags = diags, .library = orw_library_new(model->arena, no_actions)};
    ORW_TRY(orw_sort_model(model, diags));
    ORW_TRY(orw_check_structure(model, diags));
    ORW_TRY(orw_inline_all(&context, model));
    orw_model_unshadow(model);
    return ORW_OK;
}

orw_status orw_watch_hooks(orw_watcher *watcher, orw_model *model, orw_diags *diags)
{
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (orw_node_is_hook(node)) {
            replace_hook(watcher, node);
        }
    }
    return watcher->is_in_function ? inline_functions(model, diags) : ORW_OK;
}

void orw_watcher_start(orw_watcher *watcher, orw_arena *arena, orw_data *seen)
{
    watcher->seen_arena = arena;
    watcher->seen = seen;
    watcher->status = ORW_OK;
    for (size_t i = 0; i < watcher->watches.count; i++) {
        watcher->watches.items[i]->calls = 0;
    }
}

static orw_status pass_through(void *kernel)
{
    orw_watch *watch = kernel;
    orw_watcher *watcher = watch->watcher;
    orw_runtime *runtime = watcher->runtime;
    orw_arena *arena = orw_arena_new(watcher->seen_arena);
    orw_datum datum = {.name = watch->name, .hook = watch->hook, .call = ++watch->calls};
    bool is_kept = watch->hook && watcher->seen;
    orw_ort input;
    orw_ort output;
    bool passed = ORW_ORT(runtime, KernelContext_GetInput, watch->context, 0, &input) &&
                  orw_datum_read(&datum, is_kept ? watcher->seen_arena : arena, runtime, input) && datum.tensor &&
                  ORW_ORT(runtime, KernelContext_GetOutput, watch->context, 0, datum.tensor->dims,
                          (size_t)datum.tensor->rank, &output) &&
                  orw_datum_fill(output, arena, runtime, datum.tensor);
    if (passed && is_kept) {
        ORW_PUSH(watcher->seen_arena, watcher->seen, datum);
    } else if (passed && !watch->hook) {
        orw_magnitudes_add(watcher->magnitudes, watch->name, datum.tensor);
    }
    orw_arena_free(arena);
    return passed ? ORW_OK : ORW_FAILED;
}

/* The guard keeps a failed allocation from jumping over the runtime's frames. */
static void compute(void *kernel, orw_ort context)
{
    orw_watch *watch = kernel;
    if (watch && watch->watcher->status == ORW_OK) {
        watch->context = context;
        watch->watcher->status = orw_guard(&watch->watcher->seen_arena, 1, pass_through, watch);
    }
}

static void *create_kernel(const orw_ort_operator *op, const void *api, orw_ort info)
{
    const orw_watcher *watcher = (const orw_watcher *)op;
    int64_t index;
    (void)api;
    bool found = ORW_ORT(watcher->runtime, KernelInfoGetAttribute_int64, info, "watch", &index);
    return found && (uint64_t)index < watcher->watches.count ? watcher->watches.items[index] : NULL;
}

static void destroy_kernel(void *kernel)
{
    (void)kernel;
}

static const char *operator_name(const orw_ort_operator *op)
{
    (void)op;
    return WATCH_OPERATOR;
}

static const char *on_the_cpu(const orw_ort_operator *op)
{
    (void)op;
    return NULL;
}

/* Zero stands for any element type, for a value that is required, and for ordinary memory. */
static int plain(const orw_ort_operator *op, size_t index)
{
    (void)op;
    (void)index;
    return 0;
}

static size_t just_one(const orw_ort_operator *op)
{
    (void)op;
    return 1;
}

bool orw_watcher_register(orw_watcher *watcher, orw_ort options)
{
    orw_runtime *runtime = watcher->runtime;
    orw_ort *domain = orw_runtime_hold(watcher->arena, 1, runtime->api.ReleaseCustomOpDomain);
    watcher->op = (orw_ort_operator){
        .version = 13,
        .CreateKernel = create_kernel,
        .GetName = operator_name,
        .GetExecutionProviderType = on_the_cpu,
        .GetInputType = plain,
        .GetInputTypeCount = just_one,
        .GetOutputType = plain,
        .GetOutputTypeCount = just_one,
        .KernelCompute = compute,
        .KernelDestroy = destroy_kernel,
        .GetInputCharacteristic = plain,
        .GetOutputCharacteristic = plain,
        .GetInputMemoryType = plain,
    };
    return ORW_ORT(runtime, CreateCustomOpDomain, WATCH_DOMAIN, domain) &&
           ORW_ORT(runtime, CustomOpDomain_Add, *domain, &watcher->op) &&
           ORW_ORT(runtime, AddCustomOpDomain, options, *domain);
}
