/* Writes a model and its side file in an order that leaves a whole model at every moment. */
#include "io/encoder.h"
#include "io/signals.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct writer {
    orw_arena *arena;
    orw_model *model;
    const char *path;
    orw_diags *diags;
    orw_files inputs;
    orw_placement placement;
    orw_pages *pages;
    bool is_stream, replaces_input;
    bool is_durable;       /* the target is a file that was read, so it cannot be made again */
    const char *unclaimed; /* a side file that has landed, which no model names yet */
} writer;

/* What protobuf can parse. */
static const uint64_t largest_message = INT32_MAX;

static bool exists(const char *path)
{
    struct stat state;
    return lstat(path, &state) == 0;
}

static bool is_same_path(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && orw_same_file(&first, &second);
}

/* The first of `<output>.1.data`, `<output>.2.data`, ... that does not exist. */
static const char *free_side_path(const writer *w)
{
    for (unsigned number = 1;; number++) {
        const char *path = orw_format(w->arena, "%s.%u.data", w->path, number);
        if (!exists(path)) {
            return path;
        }
    }
}

/* The side file of an input is never replaced, since other models may share it. */
static const char *side_path(const writer *w)
{
    const char *path = orw_format(w->arena, "%s.data", w->path);
    bool in_use =
        w->replaces_input || orw_source_of(w->model)->has_fixed_locations || orw_files_include(&w->inputs, path);
    return exists(path) && (in_use || orw_path_is_stream(path)) ? free_side_path(w) : path;
}

static void place(writer *w, orw_data_placement wish)
{
    const char *folder = w->is_stream ? NULL : orw_real_path(w->arena, orw_path_folder(w->arena, w->path));
    /* A missing folder is reported when the output is opened. */
    w->placement =
        (orw_placement){.arena = w->arena, .wish = wish, .folder = folder ? folder : "", .inputs = &w->inputs};
    orw_place_tensors(&w->placement, w->model);
}

static const orw_encoder *encode(writer *w, const char *side)
{
    orw_encoder *encoder = ORW_NEW(w->arena, orw_encoder);
    w->placement.location = orw_path_name(side);
    *encoder = (orw_encoder){.arena = w->arena,
                             .model = w->model,
                             .placement = &w->placement,
                             .pages = w->pages,
                             .inputs = &w->inputs,
                             .bytes = {.arena = w->arena},
                             .probe = {.arena = w->arena}};
    orw_encode_model(encoder);
    return encoder;
}

static orw_status stage_model(orw_output **out, writer *w, const orw_encoder *encoder)
{
    *out = orw_output_open(w->arena, w->path, orw_encoder_size(encoder), w->diags);
    orw_encoder_drain(encoder, *out);
    return orw_output_finish(*out, w->is_durable);
}

static orw_status stage_side_file(orw_output **out, writer *w, const char *path, const char *final_path)
{
    *out = orw_output_open(w->arena, path, w->placement.size, w->diags);
    orw_output_inherit(*out, exists(final_path) ? final_path : w->path);
    bool whole = orw_placement_drain(&w->placement, *out);
    ORW_TRY(orw_output_finish(*out, w->is_durable));
    if (!whole) {
        ORW_TRY(orw_files_verify(&w->inputs, w->diags));
        orw_error(w->diags, "bad-tensor", w->model->path,
                  "a tensor whose values do not fit its shape cannot move to a side file");
    }
    return whole ? ORW_OK : ORW_REFUSED;
}

/* The last moment to turn back. No signal is heeded from here on. */
static orw_status prepare_to_land(writer *w)
{
    const orw_source *source = orw_source_of(w->model);
    ORW_TRY(orw_files_verify(&w->inputs, w->diags));
    struct stat now;
    if (w->replaces_input && source->file && !source->is_replaced &&
        (stat(w->path, &now) != 0 || !orw_same_file(&now, &source->file->state))) {
        orw_diag_help(orw_error(w->diags, "input-changed", w->path,
                                "the file changed while it was in use: another took its place"),
                      "run again");
        return ORW_FAILED;
    }
    orw_hold_signals(w->arena);
    return ORW_OK;
}

static void remove_unclaimed(void *resource)
{
    const writer *w = resource;
    if (w->unclaimed) {
        unlink(w->unclaimed);
    }
}

static orw_status land_both(writer *w, orw_output *data, const char *side, orw_output *model)
{
    ORW_TRY(prepare_to_land(w));
    orw_arena_defer(w->arena, remove_unclaimed, w);
    ORW_TRY(orw_output_land(data));
    w->unclaimed = side;
    ORW_TRY(orw_output_land(model));
    w->unclaimed = NULL;
    return ORW_OK;
}

/* Two files cannot be replaced at once, and the old model must never meet the new data. So the data lands under a
 * spare name with a model that reads it there; then it takes its own name too, and the real model follows. */
static orw_status replace_both(writer *w, const orw_encoder *encoder, const char **side)
{
    const char *spare = free_side_path(w);
    orw_output *data;
    orw_output *interim;
    orw_output *final;
    ORW_TRY(stage_side_file(&data, w, spare, *side));
    ORW_TRY(stage_model(&interim, w, encode(w, spare)));
    ORW_TRY(stage_model(&final, w, encoder));
    ORW_TRY(land_both(w, data, spare, interim));
    if (unlink(*side) != 0 || linkat(AT_FDCWD, spare, AT_FDCWD, *side, 0) != 0) {
        *side = spare;
        return ORW_OK;
    }
    /* Only one of the names may stay, since `onnx.load` refuses a file that has two. */
    w->unclaimed = *side;
    ORW_TRY(orw_output_land(final));
    w->unclaimed = spare;
    return ORW_OK;
}

static orw_status write_both(writer *w, const orw_encoder *encoder, const char *side)
{
    orw_output *data;
    orw_output *model;
    ORW_TRY(stage_side_file(&data, w, side, side));
    ORW_TRY(stage_model(&model, w, encoder));
    return land_both(w, data, side, model);
}

static orw_status write_alone(writer *w, const orw_encoder *encoder)
{
    orw_output *model;
    ORW_TRY(stage_model(&model, w, encoder));
    ORW_TRY(prepare_to_land(w));
    return orw_output_land(model);
}

static orw_status refuse(const writer *w, const char *code, const char *message, const char *help)
{
    orw_error(w->diags, code, w->model->path, "%s", message)->help = help;
    return ORW_REFUSED;
}

static orw_status check_target(const writer *w, orw_data_placement wish)
{
    const orw_source *source = orw_source_of(w->model);
    if (w->is_stream && wish == ORW_DATA_EXTERNAL) {
        refuse(w, "needs-output-file", "external data cannot go to standard output, a pipe or a device",
               "name a file with -o");
        return ORW_FAILED;
    }
    if (source->has_fixed_locations &&
        (w->is_stream || wish == ORW_DATA_EMBEDDED ||
         !is_same_path(orw_path_folder(w->arena, w->path), orw_path_folder(w->arena, w->model->path)))) {
        return refuse(w, "fixed-location", "training_info has external data, which cannot be moved",
                      "write the output beside the input");
    }
    return ORW_OK;
}

static orw_status refuse_size(const writer *w)
{
    if (w->placement.wish == ORW_DATA_EXTERNAL) {
        return refuse(w, "size-limit", "even without its weights the result is over protobuf's limit of 2 GiB", NULL);
    }
    return refuse(w, "size-limit", "with its weights embedded the result is over protobuf's limit of 2 GiB",
                  w->is_stream ? "name a file with -o, and the weights go beside it" : "leave out --embed-data");
}

static orw_status write_model(writer *w, orw_data_placement wish)
{
    ORW_TRY(check_target(w, wish));
    place(w, w->is_stream ? ORW_DATA_EMBEDDED : wish);
    const char *side = side_path(w);
    const orw_encoder *encoder = encode(w, side);
    bool outgrew = orw_encoder_size(encoder) > largest_message && w->placement.wish == ORW_DATA_AS_IS;
    if (outgrew) {
        place(w, ORW_DATA_EXTERNAL);
        encoder = encode(w, side);
    }
    if (orw_encoder_size(encoder) > largest_message) {
        return refuse_size(w);
    }
    if (w->placement.slots.count == 0) {
        return write_alone(w, encoder);
    }
    ORW_TRY(exists(side) && exists(w->path) ? replace_both(w, encoder, &side) : write_both(w, encoder, side));
    orw_note(w->diags, NULL, outgrew ? "the result is over 2 GiB, so its weights moved to %s" : "wrote %s", side);
    return ORW_OK;
}

static orw_status begin(writer **out, orw_model *model, const char *path, orw_diags *diags)
{
    bool is_stream = orw_path_is_stream(path);
    if (!is_stream && orw_source_has_weights_in(model, path)) {
        orw_error(diags, "cannot-write", path, "the file holds the weights of the input")->help =
            "name another output with -o";
        return ORW_FAILED;
    }
    orw_arena *arena = orw_arena_new(model->arena);
    writer *w = *out = ORW_NEW(arena, writer);
    *w = (writer){.arena = arena,
                  .model = model,
                  .path = path,
                  .diags = diags,
                  .inputs = {.arena = arena},
                  .pages = orw_pages_new(arena),
                  .is_stream = is_stream,
                  .replaces_input = !is_stream && is_same_path(path, model->path)};
    orw_source_list(model, &w->inputs);
    w->is_durable = w->replaces_input || orw_files_include(&w->inputs, path);
    return ORW_OK;
}

static orw_status end(const writer *w, orw_status status)
{
    orw_source_of(w->model)->is_replaced |= status == ORW_OK && w->replaces_input;
    orw_arena_free(w->arena);
    return status;
}

orw_status orw_write_binary(orw_model *model, const char *path, orw_data_placement placement, orw_diags *diags)
{
    writer *w;
    ORW_TRY(begin(&w, model, path, diags));
    return end(w, write_model(w, placement));
}

static orw_status write_produced(writer *w, orw_producer *produce, void *closure)
{
    orw_output *output = orw_output_open(w->arena, w->path, 0, w->diags);
    ORW_TRY(produce(orw_output_buffer(output), closure));
    ORW_TRY(orw_output_finish(output, w->is_durable));
    ORW_TRY(prepare_to_land(w));
    return orw_output_land(output);
}

orw_status orw_write_model_as(orw_model *model, const char *path, orw_producer *produce, void *closure,
                              orw_diags *diags)
{
    writer *w;
    ORW_TRY(begin(&w, model, path, diags));
    return end(w, write_produced(w, produce, closure));
}

orw_status orw_write_file(orw_arena *arena, const char *path, orw_producer *produce, void *closure, orw_diags *diags)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_output *output = orw_output_open(scratch, path, 0, diags);
    orw_status status = produce(orw_output_buffer(output), closure);
    if (status == ORW_OK) {
        status = orw_output_finish(output, false);
    }
    if (status == ORW_OK) {
        orw_hold_signals(scratch);
        status = orw_output_land(output);
    }
    orw_arena_free(scratch);
    return status;
}
