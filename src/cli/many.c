/* Keeps up to --jobs workers busy. A model that fails, or takes all the memory, costs only its own result. */
#include "cli/many.h"

#include "base/bounds.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/number.h"
#include "cli/render.h"
#include "command/line/invoke.h"
#include "os/workers.h"

#include <string.h>

enum {
    MOST_JOBS = 256
};

typedef struct result {
    bool is_done;
    orw_status status;
    orw_buffer out, err;
} result;

/* What one of the workers is doing. */
typedef struct seat {
    orw_arena *arena;
    size_t task;
} seat;

typedef struct crew {
    orw_context *context;
    orw_console *console;
    orw_task_runner *run;
    void *closure;
    orw_tasks tasks;
    result *results;
    orw_worker *workers;
    seat *seats;
    size_t size, started, running, shown, failed;
    orw_status status;
    bool is_json;
    orw_json json;
} crew;

static size_t jobs_of(const orw_command_line *line)
{
    const char *text = orw_options_get(&line->shared, "jobs");
    int64_t jobs;
    if (!text || !orw_parse_int(text, &jobs)) {
        return 1;
    }
    return (size_t)orw_smaller((uint64_t)jobs, MOST_JOBS);
}

/* Says for a worker what it could not. */
static void fail_task(crew *self, size_t index, const char *reason)
{
    result *failed = &self->results[index];
    orw_rewrite_record record = {.input = self->tasks.items[index].input, .output = self->tasks.items[index].output};
    orw_diags diags = {.arena = self->context->arena};
    orw_error(&diags, "worker-failed", record.input, "%s", reason);
    failed->status = ORW_FAILED;
    failed->is_done = true;
    if (self->is_json) {
        failed->out.size = 0;
        orw_render_rewrite_json(&failed->out, &record, &diags, ORW_NOTE);
    } else {
        orw_render_text(&failed->err, &diags, ORW_NOTE, self->console->err.colour);
    }
}

static int work(void *closure)
{
    const crew *self = closure;
    return self->run(self->closure, self->tasks.items[self->started], self->tasks.count == 1);
}

static void start_next(crew *self, size_t place)
{
    orw_arena *arena = self->context->arena;
    self->results[self->started] = (result){.out = {.arena = arena}, .err = {.arena = arena}};
    self->seats[place] = (seat){orw_arena_new(arena), self->started};
    int error = orw_worker_start(&self->workers[place], self->seats[place].arena, work, self);
    if (error) {
        fail_task(self, self->started, orw_format(arena, "cannot start a process: %s", strerror(error)));
        orw_arena_free(self->seats[place].arena);
    } else {
        self->running++;
    }
    self->started++;
}

static void read_printed(orw_buffer *into, orw_arena *scratch, orw_file *file)
{
    size_t size = (size_t)file->state.size;
    char *text = orw_alloc(scratch, size, 1);
    if (orw_file_read(file, 0, text, size) == 0) {
        orw_buffer_add(into, text, size);
    }
}

static void collect(crew *self, size_t place)
{
    const orw_worker *worker = &self->workers[place];
    seat ended = self->seats[place];
    result *done = &self->results[ended.task];
    read_printed(&done->out, ended.arena, worker->out);
    read_printed(&done->err, ended.arena, worker->err);
    done->status = (orw_status)orw_smaller((uint64_t)worker->exit_code, ORW_FAILED);
    done->is_done = true;
    if (worker->signal) {
        fail_task(self, ended.task, orw_format(ended.arena, "its process was ended by signal %d", worker->signal));
    } else if (self->is_json && !orw_has_suffix(orw_buffer_text(&done->out), "}\n")) {
        fail_task(self, ended.task, "its process ended without a report");
    }
    orw_arena_free(ended.arena);
    self->running--;
}

static void show(crew *self, const result *done, const char *input)
{
    orw_buffer *out = &self->console->out.buffer;
    orw_buffer *err = &self->console->err.buffer;
    if (self->is_json) {
        orw_json_document(&self->json, NULL, orw_buffer_text(&done->out));
    } else {
        orw_buffer_add(out, done->out.data, done->out.size);
    }
    if (self->tasks.count > 1 && done->err.size > 0) {
        orw_put_visible(err, input);
        orw_buffer_put(err, ":\n");
    }
    for (const char *line = orw_buffer_text(&done->err); *line;) {
        size_t size = strcspn(line, "\n");
        orw_buffer_printf(err, "%s%.*s\n", self->tasks.count > 1 ? "  " : "", (int)size, line);
        line += size + (line[size] == '\n');
    }
    orw_buffer_flush(err);
    orw_buffer_flush(out);
}

static void show_finished(crew *self)
{
    for (; self->shown < self->started && self->results[self->shown].is_done; self->shown++) {
        const result *done = &self->results[self->shown];
        orw_console_clear_progress(self->console);
        show(self, done, self->tasks.items[self->shown].input);
        self->failed += done->status != ORW_OK;
        self->status = (orw_status)orw_larger(self->status, done->status);
    }
}

static void run_tasks(crew *self)
{
    while (self->shown < self->tasks.count) {
        for (size_t place = 0; place < self->size && self->started < self->tasks.count; place++) {
            if (self->workers[place].process == 0) {
                start_next(self, place);
            }
        }
        if (self->running > 0) {
            collect(self, orw_workers_wait(self->workers, self->size));
        }
        show_finished(self);
        orw_progress(self->context->diags, "rewriting", self->started - self->running, self->tasks.count);
    }
}

static void sum_up(crew *self)
{
    size_t count = self->tasks.count;
    if (self->is_json) {
        orw_json_end(&self->json);
        orw_json_count(&self->json, "failed", self->failed);
        orw_json_end(&self->json);
    } else if (count > 1 && self->failed > 0) {
        orw_error(self->context->diags, "some-failed", NULL, "%zu of %zu models failed", self->failed, count);
    } else if (count > 1) {
        orw_note(self->context->diags, NULL, "all %zu models are done", count);
    }
}

orw_status orw_rewrite_many(orw_context *context, const orw_command_line *line, orw_console *console,
                            orw_task_runner *run, void *closure)
{
    crew self = {context, console, run, closure, .is_json = orw_line_format(line) == ORW_FORMAT_JSON};
    self.size = jobs_of(line);
    ORW_TRY(orw_plan_tasks(&self.tasks, context, line));
    self.results = ORW_ARRAY(context->arena, result, self.tasks.count);
    self.workers = ORW_ARRAY(context->arena, orw_worker, self.size);
    self.seats = ORW_ARRAY(context->arena, seat, self.size);
    if (self.is_json) {
        self.json.out = &console->out.buffer;
        orw_json_object(&self.json, NULL, ORW_JSON_INLINE);
        orw_json_list(&self.json, "models", ORW_JSON_BLOCK);
    }
    run_tasks(&self);
    sum_up(&self);
    return self.status;
}
