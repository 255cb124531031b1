/* Writes the Python module that serves a model's hooks under onnxruntime-extensions. */
#include "pass/hook/hook.h"

#include "base/escape.h"
#include "infer/infer.h"

static const char module_start[] =
    "\"\"\"Serves the hooks of a model under onnxruntime-extensions. Written by onnxrw; edit on_hook as you like.\n"
    "\n"
    "Importing this module registers the hooks. Then: open_session(\"model.rw.onnx\").run(None, inputs)\n"
    "\"\"\"\n"
    "\n"
    "import numpy as np\n"
    "import onnxruntime\n"
    "from onnxruntime_extensions import PyOp, get_library_path, onnx_op\n"
    "\n"
    "\n"
    "def on_hook(operator, name, value):\n"
    "    \"\"\"Sees each hooked value. The model goes on with the array that this returns.\"\"\"\n"
    "    line = f\"{operator} {name}: {value.dtype}{list(value.shape)}\"\n"
    "    if value.size and value.dtype.kind in \"fiu\":\n"
    "        line += f\" from {value.min():g} to {value.max():g}, {np.isnan(value).sum()} NaN\"\n"
    "    print(line)\n"
    "    return value\n"
    "\n"
    "\n"
    "HOOKS = {\n";

static const char module_end[] =
    "}\n"
    "\n"
    "\n"
    "def register(operator, values):\n"
    "    names = [name for name, _ in values]\n"
    "    types = [element_type for _, element_type in values]\n"
    "\n"
    "    # Without the domain, a \"::\" in a node's name would be taken for the end of one.\n"
    "    @onnx_op(op_type=\"" ORW_HOOK_DOMAIN "::\" + operator, inputs=types, outputs=types)\n"
    "    def serve(*arrays):\n"
    "        return tuple(np.asarray(on_hook(operator, name, array)) for name, array in zip(names, arrays))\n"
    "\n"
    "\n"
    "def open_session(model):\n"
    "    \"\"\"A session whose hooks call on_hook, for a path or the bytes of a model.\"\"\"\n"
    "    options = onnxruntime.SessionOptions()\n"
    "    options.register_custom_ops_library(get_library_path())\n"
    "    return onnxruntime.InferenceSession(model, options)\n"
    "\n"
    "\n"
    "for hook in HOOKS.items():\n"
    "    register(*hook)\n";

typedef struct specialiser {
    orw_arena *arena;
    orw_diags *diags;
    orw_map first_calls; /* by function */
    orw_graphs pending;
} specialiser;

static void infer_body_for(const orw_node *call, orw_graph *body)
{
    for (size_t i = 0; i < body->inputs.count; i++) {
        const orw_value *argument = orw_node_input(call, i);
        body->inputs.items[i]->use.value->type = argument ? argument->type : NULL;
    }
    for (orw_node *node = body->first; node; node = node->next) {
        orw_infer_node(node);
    }
}

static bool passes_same_types(const orw_node *a, const orw_node *b)
{
    for (size_t i = 0; i < a->input_count; i++) {
        const orw_value *left = orw_node_input(a, i);
        const orw_value *right = orw_node_input(b, i);
        if (left && right && orw_type_dtype(left->type) != orw_type_dtype(right->type)) {
            return false;
        }
    }
    return true;
}

static void follow_call(specialiser *special, orw_node *call, const orw_function *callee)
{
    const orw_node *first = orw_map_get_pointer(&special->first_calls, callee);
    if (!first) {
        *orw_map_slot_pointer(special->arena, &special->first_calls, callee) = call;
        infer_body_for(call, callee->body);
        ORW_PUSH(special->arena, &special->pending, callee->body);
    } else if (orw_graph_opset(callee->body, ORW_HOOK_DOMAIN) != 0 && !passes_same_types(first, call)) {
        orw_diag *diag = orw_node_report(special->diags, ORW_WARNING, "hook-type", call,
                                         "calls a hooked function with other types than the Python module expects");
        orw_diag_help(diag, "run `onnxrw inline-functions` before hooking");
    }
}

/* A Python operator needs one element type for each value, so a function's body takes those of its first call. */
static void infer_as_called(orw_arena *arena, orw_model *model, orw_diags *diags)
{
    specialiser special = {.arena = arena, .diags = diags};
    orw_infer_model(model);
    ORW_PUSH(arena, &special.pending, model->graph);
    for (size_t i = 0; i < special.pending.count; i++) {
        const orw_graph *graph = special.pending.items[i];
        for (orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
            const orw_function *callee = orw_node_callee(node);
            if (callee) {
                follow_call(&special, node, callee);
            }
        }
    }
    model->inferred_at = 0; /* the bodies' types no longer hold for every call */
}

static bool python_can_carry(orw_dtype dtype)
{
    return dtype == ORW_STRING || (orw_dtype_of(dtype)->ordinary && dtype != ORW_FLOAT16 && dtype != ORW_BFLOAT16);
}

static orw_dtype element_type(const orw_node *hook, size_t index, orw_diags *diags)
{
    orw_dtype dtype = orw_type_dtype(hook->inputs[index].value->type);
    if (dtype == ORW_UNDEFINED) {
        dtype = orw_type_dtype(hook->outputs[index]->type);
    }
    if (!python_can_carry(dtype)) {
        const char *problem = dtype == ORW_UNDEFINED ? "whose type is unknown; the Python module assumes float"
                                                     : "whose type onnxruntime-extensions cannot hand to Python";
        orw_diag *diag = orw_node_report(diags, ORW_WARNING, "hook-type", hook, "carries '%s', %s",
                                         orw_hooked_name(hook, index), problem);
        orw_diag_help(diag, "`onnxrw run` serves hooks of every type");
    }
    if (dtype == ORW_UNDEFINED || dtype > ORW_BFLOAT16) {
        return ORW_FLOAT;
    }
    return dtype;
}

/* A JSON string is also a Python string. */
static void put_hook(orw_buffer *out, const orw_node *hook, orw_diags *diags)
{
    orw_buffer_put(out, "    ");
    orw_put_json(out, hook->op_type);
    orw_buffer_put(out, ": [\n");
    for (size_t i = 0; i < hook->input_count; i++) {
        orw_buffer_put(out, "        (");
        orw_put_json(out, orw_hooked_name(hook, i));
        orw_buffer_printf(out, ", PyOp.dt_%s),\n", orw_dtype_name(element_type(hook, i, diags)));
    }
    orw_buffer_put(out, "    ],\n");
}

orw_bytes orw_hooks_in_python(orw_arena *arena, orw_model *model, orw_diags *diags)
{
    orw_buffer out = {.arena = arena};
    infer_as_called(arena, model, diags);
    orw_buffer_put(&out, module_start);
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (orw_node_is_hook(node)) {
            put_hook(&out, node, diags);
        }
    }
    orw_buffer_put(&out, module_end);
    return (orw_bytes){out.data, out.size};
}
