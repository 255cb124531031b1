/* The public API: models and rules. Every call that allocates runs under a guard. */
#include "onnxrw/onnxrw.h"

#include "check/check.h"
#include "command/pipeline/files.h"
#include "command/pipeline/rewrite.h"
#include "command/pipeline/steps.h"
#include "ir/marks.h"

#include <stdatomic.h>

/* What a caller's model keeps between calls. The context's arena is the root of the model's. */
typedef struct orw_owner {
    orw_context context;
    bool is_half_rewritten;
} orw_owner;

struct orw_rules {
    orw_arena *arena;
    orw_library *library;
    orw_found found;
    atomic_size_t holders; /* the caller, and each model whose nodes remember these rules */
};

/* The arguments of any call. */
typedef struct api_call {
    orw_arena *arena; /* the root of the handle that it makes or changes */
    orw_diags *diags;
    orw_model *model;
    orw_rules *rules;
    const char *name;
    const char *text; /* of rules that are in no file, or NULL */
    const char *const *params;
    unsigned flags;
} api_call;

static orw_status guarded(orw_status (*work)(void *), api_call *call)
{
    if (call->model) {
        call->arena = call->model->owner->context.arena;
        call->model->owner->context.diags = call->diags;
    }
    orw_arena *const arenas[] = {call->diags->arena, call->arena, call->rules ? call->rules->arena : NULL};
    if (!call->arena) {
        return ORW_NO_MEMORY;
    }
    orw_status status = orw_guard(arenas, call->rules ? 3 : 2, work, call);
    if (status == ORW_NO_MEMORY && call->model) {
        orw_marks_abandon(call->model);
    }
    return status;
}

/* Runs `work` on a new arena, which lasts only if it succeeds. */
static orw_status create(orw_status (*work)(void *), api_call *call)
{
    call->arena = orw_arena_root();
    orw_status status = guarded(work, call);
    if (status != ORW_OK) {
        orw_arena_free(call->arena);
        *call = (api_call){0};
    }
    return status;
}

static orw_status read_model(void *closure)
{
    api_call *call = closure;
    orw_owner *owner = ORW_NEW(call->arena, orw_owner);
    owner->context = (orw_context){.arena = call->arena, .diags = call->diags};
    ORW_TRY(orw_load_model(&call->model, &owner->context, call->name));
    call->model->owner = owner;
    return ORW_OK;
}

orw_status orw_model_read(orw_model **out, const char *path, orw_diags *diags)
{
    api_call call = {.diags = diags, .name = path};
    orw_status status = create(read_model, &call);
    *out = call.model;
    return status;
}

void orw_model_free(orw_model *model)
{
    if (model) {
        orw_arena_free(model->owner->context.arena);
    }
}

static orw_status check_model(void *closure)
{
    const api_call *call = closure;
    return orw_check_model(call->model, call->diags);
}

orw_status orw_model_check(orw_model *model, orw_diags *diags)
{
    return guarded(check_model, &(api_call){.diags = diags, .model = model});
}

static orw_data_placement placement_of(unsigned flags)
{
    if (flags & ORW_WRITE_EXTERNAL_DATA) {
        return ORW_DATA_EXTERNAL;
    }
    return flags & ORW_WRITE_EMBED_DATA ? ORW_DATA_EMBEDDED : ORW_DATA_AS_IS;
}

static orw_status write_model(void *closure)
{
    const api_call *call = closure;
    orw_owner *owner = call->model->owner;
    bool force = call->flags & ORW_WRITE_FORCE;
    if (owner->is_half_rewritten) {
        orw_diag *diag = orw_error(call->diags, "half-rewritten", call->model->path, "a rewrite failed part way");
        orw_diag_help(diag, "read the model again");
        return ORW_REFUSED;
    }
    if (!orw_result_is_valid(&owner->context, call->model, force) && !force) {
        return ORW_REFUSED;
    }
    return orw_save_model(&owner->context, call->model, call->name, placement_of(call->flags));
}

orw_status orw_model_write(orw_model *model, const char *path, unsigned flags, orw_diags *diags)
{
    return guarded(write_model, &(api_call){.diags = diags, .model = model, .name = path, .flags = flags});
}

static orw_status load_rules(void *closure)
{
    api_call *call = closure;
    orw_rules *rules = ORW_NEW(call->arena, orw_rules);
    call->rules = rules;
    rules->arena = call->arena;
    rules->library = orw_library_new(call->arena, orw_actions);
    atomic_init(&rules->holders, 1);
    if (!call->text) {
        return orw_library_find(&rules->found, rules->library, call->name, call->diags);
    }
    orw_bytes content = {orw_strdup(call->arena, call->text), strlen(call->text)};
    orw_rule_file *file;
    ORW_TRY(orw_rule_file_parse(&file, rules->library, orw_strdup(call->arena, call->name), content, call->diags));
    rules->found.file = file;
    return ORW_OK;
}

orw_status orw_rules_load(orw_rules **out, const char *name, orw_diags *diags)
{
    api_call call = {.diags = diags, .name = name};
    orw_status status = create(load_rules, &call);
    *out = call.rules;
    return status;
}

orw_status orw_rules_parse(orw_rules **out, const char *path, const char *text, orw_diags *diags)
{
    api_call call = {.diags = diags, .name = path, .text = text};
    orw_status status = create(load_rules, &call);
    *out = call.rules;
    return status;
}

void orw_rules_free(orw_rules *rules)
{
    if (rules && atomic_fetch_sub(&rules->holders, 1) == 1) {
        orw_arena_free(rules->arena);
    }
}

static void release_rules(void *rules)
{
    orw_rules_free(rules);
}

static orw_status run_rules(void *closure, orw_model *model)
{
    const api_call *call = closure;
    orw_options params = {0};
    for (const char *const *pair = call->params; pair && pair[0] && pair[1]; pair += 2) {
        ORW_PUSH(call->arena, &params,
                 (orw_option){orw_strdup(call->arena, pair[0]), orw_strdup(call->arena, pair[1])});
    }
    ORW_TRY(orw_check_params(&model->owner->context, &call->rules->found, 1, &params));
    return orw_use_rules(&model->owner->context, model, call->rules->found, &params);
}

static orw_status apply_rules(void *closure)
{
    api_call *call = closure;
    orw_context *context = &call->model->owner->context;
    orw_arena_defer(call->arena, release_rules, call->rules);
    atomic_fetch_add(&call->rules->holders, 1);
    context->library = call->rules->library;
    return orw_edit_model(context, call->model, run_rules, call);
}

orw_status orw_model_apply(orw_model *model, orw_rules *rules, const char *const *params, orw_diags *diags)
{
    uint64_t edits = model->edits;
    orw_status status =
        guarded(apply_rules, &(api_call){.diags = diags, .model = model, .rules = rules, .params = params});
    model->owner->is_half_rewritten |= status != ORW_OK && model->edits != edits;
    return status;
}
