/* Plans the rewriting of many models, so that every mistake in the outputs shows before any work. */
#include "command/line/tasks.h"

#include "command/pipeline/folder.h"
#include "io/output.h"
#include "os/folder.h"

typedef struct planner {
    orw_context *context;
    const char *folder; /* of the outputs, or NULL if each is its input */
    orw_tasks tasks;
} planner;

static orw_status add_operand(planner *plan, const char *path)
{
    if (orw_path_is_stream(path)) {
        orw_diag_help(orw_usage_error(plan->context, NULL, "a piped model has no name to take into a folder"),
                      "pass it alone, and name the output with -o FILE");
        return ORW_FAILED;
    }
    orw_arena *arena = plan->context->arena;
    orw_listed_models models = {0};
    ORW_TRY(orw_list_models(&models, plan->context, path, plan->folder));
    for (size_t i = 0; i < models.count; i++) {
        orw_listed_model model = models.items[i];
        const char *output = plan->folder ? orw_path_join(arena, plan->folder, model.relative) : model.path;
        ORW_PUSH(arena, &plan->tasks, (orw_task){model.path, output});
    }
    return ORW_OK;
}

/* One spelling for each name that can be replaced. A link is such a name, so only its folder is resolved. */
static const char *place_of(orw_arena *arena, const char *path)
{
    const char *folder = orw_real_path(arena, orw_path_folder(arena, path));
    return folder ? orw_path_join(arena, folder, orw_path_name(path)) : path;
}

static orw_status check_clashes(const planner *plan)
{
    orw_arena *arena = plan->context->arena;
    orw_diags *diags = plan->context->diags;
    orw_map writers = {0};
    for (size_t i = 0; i < plan->tasks.count; i++) {
        orw_task *task = &plan->tasks.items[i];
        void **slot = orw_map_slot(arena, &writers, place_of(arena, task->output));
        const orw_task *other = *slot;
        if (other) {
            orw_error(diags, "file-clash", task->output, "would be written for both %s and %s", other->input,
                      task->input);
            return ORW_FAILED;
        }
        *slot = task;
    }
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const orw_task *task = &plan->tasks.items[i];
        const char *const places[] = {place_of(arena, task->input), orw_real_path(arena, task->input)};
        for (size_t k = 0; k < ORW_COUNT(places); k++) {
            const orw_task *other = places[k] ? orw_map_get(&writers, places[k]) : NULL;
            if (other && other != task) {
                orw_error(diags, "file-clash", task->input, "would be replaced by the result for %s", other->input);
                return ORW_FAILED;
            }
        }
    }
    return ORW_OK;
}

static orw_status prepare_outputs(const planner *plan)
{
    orw_arena *arena = plan->context->arena;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const char *folder = orw_path_folder(arena, plan->tasks.items[i].output);
        int error = orw_folder_make(arena, folder);
        if (error) {
            orw_error(plan->context->diags, "cannot-write", folder, "cannot make the folder: %s", strerror(error));
            return ORW_FAILED;
        }
        ORW_TRY(orw_check_output(plan->tasks.items[i].output, plan->context->diags));
    }
    return ORW_OK;
}

orw_status orw_plan_tasks(orw_tasks *out, orw_context *context, const orw_command_line *line)
{
    planner plan = {context, orw_options_get(&line->shared, "output")};
    for (size_t i = line->first_model; i < line->operands.count; i++) {
        ORW_TRY(add_operand(&plan, line->operands.items[i]));
    }
    ORW_TRY(check_clashes(&plan));
    if (plan.folder && !orw_options_on(&line->shared, "dry-run")) {
        ORW_TRY(prepare_outputs(&plan));
    }
    *out = plan.tasks;
    return ORW_OK;
}

orw_command_line orw_task_line(orw_arena *arena, const orw_command_line *line, orw_task task)
{
    orw_command_line single = {.command = line->command, .own = line->own, .rewrites = true};
    for (size_t i = 0; i < line->first_model; i++) {
        ORW_PUSH(arena, &single.operands, line->operands.items[i]);
    }
    ORW_PUSH(arena, &single.operands, task.input);
    for (size_t i = 0; i < line->shared.count; i++) {
        orw_option option = line->shared.items[i];
        if (strcmp(option.name, "output") == 0) {
            option.value = task.output;
        }
        ORW_PUSH(arena, &single.shared, option);
    }
    return single;
}
