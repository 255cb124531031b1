/* Hands models to a runner, and turns whatever then happens into a ruling. */
#include "fit/runner.h"

#include "fit/invocation.h"
#include "io/npz.h"
#include "os/folder.h"
#include "os/process.h"

#define END_OF_ANSWER "onnxrw: done\n"

enum {
    NOT_INSTALLED = 69, /* the exit code of an adapter without its package */
    LONGEST_QUOTE = 160
};

struct orw_runner {
    orw_arena *arena;
    orw_diags *diags;
    orw_runner_options options;
    orw_strings words;
    const char *folder, *model, *inputs, *outputs;
    orw_arena *process_arena;
    orw_process *process; /* NULL unless a worker is waiting */
    size_t trials;
};

/* Starting */

orw_status orw_runner_open(orw_runner **out, orw_arena *arena, const orw_runner_options *options, orw_diags *diags)
{
    const char *folder;
    ORW_TRY(orw_scratch_folder(&folder, arena, diags));
    orw_runner *runner = ORW_NEW(arena, orw_runner);
    *runner = (orw_runner){arena, diags, *options, .process_arena = orw_arena_new(arena)};
    *out = runner;
    runner->folder = orw_format(arena, "%s/runner", folder);
    runner->model = orw_format(arena, "%s/model.onnx", runner->folder);
    runner->inputs = orw_format(arena, "%s/inputs.npz", runner->folder);
    runner->outputs = orw_format(arena, "%s/outputs.npz", runner->folder);
    if (options->protocol != ORW_CHECK && orw_is_adapter(options->command)) {
        runner->options.protocol = ORW_WORKER;
        ORW_TRY(orw_adapter_words(&runner->words, arena, options->command, folder, diags));
    } else {
        ORW_TRY(orw_command_words(&runner->words, arena, options->command, diags));
    }
    if (runner->options.protocol != ORW_WORKER) {
        ORW_PUSH(arena, &runner->words, runner->model);
    }
    if (runner->options.protocol == ORW_ONCE) {
        ORW_PUSH(arena, &runner->words, runner->inputs);
        ORW_PUSH(arena, &runner->words, runner->outputs);
    }
    ORW_PUSH(arena, &runner->words, NULL);
    return ORW_OK;
}

size_t orw_runner_trials(const orw_runner *runner)
{
    return runner->trials;
}

static orw_status start(orw_runner *runner)
{
    int error = orw_process_start(&runner->process, runner->process_arena, runner->words.items, runner->folder);
    if (error) {
        orw_diag *diag = orw_error(runner->diags, "cannot-start", NULL, "cannot start '%s': %s", runner->words.items[0],
                                   strerror(error));
        orw_diag_help(diag, "a runner is openvino, opencv, tract, mnn, onnxruntime, or a command");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status run(orw_process_event *out, orw_runner *runner, orw_arena *scratch)
{
    if (!runner->process) {
        ORW_TRY(start(runner));
    }
    if (runner->options.protocol == ORW_WORKER) {
        orw_process_send(runner->process,
                         orw_format(scratch, "%s\t%s\t%s\n", runner->model, runner->inputs, runner->outputs));
        *out = orw_process_wait(runner->process, END_OF_ANSWER, runner->options.seconds);
    } else {
        orw_process_close_input(runner->process);
        *out = orw_process_wait(runner->process, NULL, runner->options.seconds);
    }
    out->printed = orw_strdup(runner->arena, out->printed);
    if (out->kind != ORW_PROCESS_ANSWERED) {
        orw_arena_reset(runner->process_arena);
        runner->process = NULL;
    }
    return ORW_OK;
}

/* Ruling */

/* The end of what was printed, on one line, which is where programs say why they fail. */
static const char *last_words(orw_arena *arena, const char *printed)
{
    orw_buffer line = {.arena = arena};
    for (const char *word = printed + strspn(printed, " \t\r\n"); *word; word += strspn(word, " \t\r\n")) {
        size_t size = strcspn(word, " \t\r\n");
        orw_buffer_printf(&line, " %.*s", (int)size, word);
        word += size;
    }
    const char *text = orw_buffer_text(&line);
    if (line.size <= LONGEST_QUOTE) {
        return *text ? orw_format(arena, ":%s", text) : "";
    }
    const char *tail = text + line.size - LONGEST_QUOTE;
    return orw_format(arena, ": ...%s", strchr(tail, ' ') ? strchr(tail, ' ') : tail);
}

static orw_ruling rule_on_outputs(const orw_runner *runner, orw_arena *scratch, const orw_sample *sample,
                                  orw_leeway leeway)
{
    orw_bytes file;
    orw_arrays arrays = {0};
    int error = orw_read_all(&file, scratch, runner->outputs, SIZE_MAX / 2);
    const char *problem = error ? strerror(error) : orw_npz_parse(&arrays, scratch, file);
    if (problem) {
        return (orw_ruling){ORW_REJECTED, orw_format(scratch, "writes an unreadable outputs.npz: %s", problem)};
    }
    orw_data actual = {0};
    for (size_t i = 0; i < arrays.count; i++) {
        const char *name = arrays.items[i].name;
        if (strncmp(name, "out/", strlen("out/")) == 0 && !orw_data_find(&sample->expected, name)) {
            name += strlen("out/");
        }
        ORW_PUSH(scratch, &actual, (orw_datum){.name = name, .tensor = arrays.items[i].tensor});
    }
    return orw_rule_on_values(scratch, &sample->expected, &actual, leeway);
}

static orw_ruling rule_on(const orw_runner *runner, orw_arena *scratch, orw_process_event event,
                          const orw_sample *sample, orw_leeway leeway)
{
    const char *words = last_words(scratch, event.printed);
    if (event.kind == ORW_PROCESS_LATE) {
        return (orw_ruling){ORW_HUNG, orw_format(scratch, "hangs (no answer in %g s)", runner->options.seconds)};
    }
    if (event.kind == ORW_PROCESS_KILLED) {
        return (orw_ruling){ORW_CRASHED, orw_format(scratch, "crashes (%s)%s", orw_signal_name(event.number), words)};
    }
    if (event.number != 0) {
        return (orw_ruling){ORW_REJECTED, orw_format(scratch, "exits with %d%s", event.number, words),
                            .exit_code = event.number};
    }
    if (runner->options.protocol == ORW_CHECK) {
        return (orw_ruling){ORW_RIGHT};
    }
    orw_file_state outputs;
    if (orw_path_state(&outputs, runner->outputs) != 0 || outputs.kind != ORW_FILE_REGULAR) {
        return (orw_ruling){ORW_REJECTED, orw_format(scratch, "gives no outputs%s", words)};
    }
    return rule_on_outputs(runner, scratch, sample, leeway);
}

static orw_status try_in(orw_ruling *out, orw_runner *runner, orw_arena *scratch, orw_model *model,
                         const orw_sample *sample, orw_leeway leeway)
{
    orw_process_event event;
    orw_folder_clear(runner->folder);
    (void)orw_folder_make(scratch, runner->folder); /* a failure shows when the model is written */
    ORW_TRY(orw_write_quietly(model, runner->model, runner->diags));
    orw_bytes inputs;
    ORW_TRY(orw_pack_inputs(&inputs, scratch, &sample->inputs, runner->diags));
    ORW_TRY(orw_write_bytes(scratch, runner->inputs, inputs, runner->diags));
    ORW_TRY(run(&event, runner, scratch));
    if (event.kind == ORW_PROCESS_EXITED && event.number == NOT_INSTALLED && orw_is_adapter(runner->options.command)) {
        orw_diag *diag = orw_error(runner->diags, "cannot-start", NULL, "cannot start %s%s", runner->options.command,
                                   last_words(scratch, event.printed));
        orw_diag_help(diag, "ONNXRW_PYTHON names another Python");
        return ORW_FAILED;
    }
    *out = rule_on(runner, scratch, event, sample, leeway);
    out->reason = orw_strdup(runner->arena, out->reason);
    out->printed = event.printed;
    return ORW_OK;
}

orw_status orw_runner_try(orw_ruling *out, orw_runner *runner, orw_model *model, const orw_sample *sample,
                          orw_leeway leeway)
{
    orw_arena *scratch = orw_arena_new(runner->arena);
    runner->trials++;
    orw_status status = try_in(out, runner, scratch, model, sample, leeway);
    orw_arena_free(scratch);
    return status;
}
