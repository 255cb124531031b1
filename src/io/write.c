/* Writes a model and its side file in an order that leaves a whole model at every moment. */
#include "io/encoder.h"
#include "io/side_names.h"
#include "os/lock.h"
#include "os/signals.h"

#include <string.h>

typedef struct writer {
    orw_arena *arena;
    orw_model *model;
    const char *path;
    orw_diags *diags;
    orw_files inputs;
    orw_placement placement;
    orw_pages *pages;
    orw_side_names names; /* once the folder is locked */
    bool is_stream, replaces_input;
    bool is_durable;       /* the output is a file that was read, so it cannot be made again */
    const char *unclaimed; /* a side file that has landed, which no model names yet */
} writer;

/* What protobuf can parse. */
static const uint64_t largest_message = INT32_MAX;

static void place(writer *writing, orw_data_placement wish)
{
    const char *folder =
        writing->is_stream ? NULL : orw_real_path(writing->arena, orw_path_folder(writing->arena, writing->path));
    /* A missing folder is reported when the output is opened. */
    writing->placement = (orw_placement){
        .arena = writing->arena, .wish = wish, .folder = folder ? folder : "", .inputs = &writing->inputs};
    orw_place_tensors(&writing->placement, writing->model);
}

static const orw_encoder *encode(writer *writing, const char *side)
{
    orw_encoder *encoder = ORW_NEW(writing->arena, orw_encoder);
    writing->placement.location = orw_path_name(side);
    *encoder = (orw_encoder){.arena = writing->arena,
                             .model = writing->model,
                             .placement = &writing->placement,
                             .pages = writing->pages,
                             .inputs = &writing->inputs,
                             .bytes = {.arena = writing->arena},
                             .probe = {.arena = writing->arena}};
    orw_encode_model(encoder);
    return encoder;
}

static orw_status stage_model(orw_output **out, writer *writing, const orw_encoder *encoder)
{
    *out = orw_output_open(writing->arena, writing->path, orw_encoder_size(encoder), writing->diags);
    orw_encoder_drain(encoder, *out);
    return orw_output_finish(*out, writing->is_durable);
}

static orw_status stage_side_file(orw_output **out, writer *writing)
{
    /* The name is not settled yet, and must only not be that of a pipe or a folder. */
    const char *label = orw_side_name(writing->arena, writing->path, 0);
    for (unsigned number = 1; orw_path_is_taken(label) && (orw_path_is_stream(label) || orw_path_is_folder(label));
         number++) {
        label = orw_side_name(writing->arena, writing->path, number);
    }
    *out = orw_output_open(writing->arena, label, writing->placement.size, writing->diags);
    orw_output_inherit(*out, orw_path_is_taken(label) ? label : writing->path);
    bool whole = orw_placement_drain(&writing->placement, *out);
    ORW_TRY(orw_output_finish(*out, writing->is_durable));
    if (whole) {
        return ORW_OK;
    }
    ORW_TRY(orw_files_verify(&writing->inputs, writing->diags));
    orw_error(writing->diags, "bad-tensor", writing->model->path,
              "a tensor whose values do not fit its shape cannot move to a side file");
    return ORW_REFUSED;
}

/* What is learnt of the folder from here on holds until the writer ends. */
static void lock_folder(writer *writing)
{
    if (writing->is_stream) {
        return;
    }
    orw_lock_folder(writing->arena, writing->path);
    writing->names = orw_side_names_of(writing->arena, writing->model, writing->path, &writing->inputs);
}

static void note_side_files(writer *writing, const char *own)
{
    if (!writing->is_stream) {
        orw_note_side_files(&writing->names, &writing->placement.kept, own, writing->diags);
    }
}

/* The last moment to turn back. No signal is heeded from here on. */
static orw_status prepare_to_land(writer *writing)
{
    const orw_source *source = orw_source_of(writing->model);
    ORW_TRY(orw_files_verify(&writing->inputs, writing->diags));
    if (writing->replaces_input && source->file && source->file->path && !source->is_replaced) {
        ORW_TRY(orw_file_verify_name(source->file, writing->diags));
    }
    for (size_t i = 0; i < writing->placement.kept.list.count; i++) {
        ORW_TRY(orw_file_verify_name(writing->placement.kept.list.items[i], writing->diags));
    }
    orw_hold_signals(writing->arena);
    return ORW_OK;
}

static void remove_unclaimed(void *resource)
{
    const writer *writing = resource;
    if (writing->unclaimed) {
        orw_path_remove(writing->unclaimed);
    }
}

static orw_status land_both(writer *writing, orw_output *data, const char *side, orw_output *model)
{
    ORW_TRY(prepare_to_land(writing));
    orw_arena_defer(writing->arena, remove_unclaimed, writing);
    ORW_TRY(orw_output_land(data, side));
    writing->unclaimed = side;
    ORW_TRY(orw_output_land(model, writing->path));
    writing->unclaimed = NULL;
    return ORW_OK;
}

/* Two files cannot be replaced at once, and the old model must never meet the new data. So the data lands under a
 * spare name with a model that reads it there; then it takes its own name too, and the real model follows. */
static orw_status replace_both(writer *writing, orw_output *data, const char **side)
{
    const char *spare = orw_free_side_name(&writing->names);
    orw_output *interim;
    orw_output *final;
    ORW_TRY(stage_model(&interim, writing, encode(writing, spare)));
    ORW_TRY(stage_model(&final, writing, encode(writing, *side)));
    ORW_TRY(land_both(writing, data, spare, interim));
    if (orw_path_remove(*side) != 0 || orw_path_link(spare, *side) != 0) {
        *side = spare;
        return ORW_OK;
    }
    /* Only one of the names may stay, since `onnx.load` refuses a file that has two. */
    writing->unclaimed = *side;
    ORW_TRY(orw_output_land(final, writing->path));
    writing->unclaimed = spare;
    return ORW_OK;
}

static orw_status land_new_side_file(writer *writing, orw_output *data, const char **side)
{
    *side = orw_choose_side_name(&writing->names);
    if (orw_path_is_taken(*side)) {
        return replace_both(writing, data, side);
    }
    orw_output *model;
    ORW_TRY(stage_model(&model, writing, encode(writing, *side)));
    return land_both(writing, data, *side, model);
}

/* The long work is done before the folder is locked. A file that already holds the same bytes serves as it is. */
static orw_status write_both(writer *writing, const char **side)
{
    orw_output *data = NULL;
    const orw_file *equal = orw_find_equal_side_file(writing->path, &writing->placement);
    if (!equal) {
        ORW_TRY(stage_side_file(&data, writing));
    }
    lock_folder(writing);
    if (equal && orw_file_has_its_name(equal) && !orw_file_has_changed(equal)) {
        orw_output *model;
        *side = equal->path;
        ORW_TRY(stage_model(&model, writing, encode(writing, *side)));
        ORW_TRY(prepare_to_land(writing));
        return orw_output_land(model, writing->path);
    }
    if (!data) {
        ORW_TRY(stage_side_file(&data, writing));
    }
    return land_new_side_file(writing, data, side);
}

static orw_status write_alone(writer *writing, const orw_encoder *encoder)
{
    orw_output *model;
    ORW_TRY(stage_model(&model, writing, encoder));
    lock_folder(writing);
    ORW_TRY(prepare_to_land(writing));
    ORW_TRY(orw_output_land(model, writing->path));
    note_side_files(writing, NULL);
    return ORW_OK;
}

static orw_status refuse(const writer *writing, const char *code, const char *message, const char *help)
{
    orw_error(writing->diags, code, writing->model->path, "%s", message)->help = help;
    return ORW_REFUSED;
}

static orw_status check_destination(const writer *writing, orw_data_placement wish)
{
    const orw_source *source = orw_source_of(writing->model);
    if (writing->is_stream && wish == ORW_DATA_EXTERNAL) {
        refuse(writing, "needs-output-file", "external data cannot go to standard output, a pipe or a device",
               "name a file with -o");
        return ORW_FAILED;
    }
    if (source->has_fixed_locations && (writing->is_stream || wish == ORW_DATA_EMBEDDED ||
                                        !orw_is_same_inode(orw_path_folder(writing->arena, writing->path),
                                                           orw_path_folder(writing->arena, writing->model->path)))) {
        return refuse(writing, "fixed-location", "training_info has external data, which cannot be moved",
                      "write the output beside the input");
    }
    return ORW_OK;
}

static orw_status refuse_size(const writer *writing)
{
    if (writing->placement.wish == ORW_DATA_EXTERNAL) {
        return refuse(writing, "size-limit", "even without its weights the result is over protobuf's limit of 2 GiB",
                      NULL);
    }
    return refuse(writing, "size-limit", "with its weights embedded the result is over protobuf's limit of 2 GiB",
                  writing->is_stream ? "name a file with -o, and the weights go beside it" : "leave out --embed-data");
}

static orw_status write_model(writer *writing, orw_data_placement wish)
{
    ORW_TRY(check_destination(writing, wish));
    place(writing, writing->is_stream ? ORW_DATA_EMBEDDED : wish);
    const char *side = orw_side_name(writing->arena, writing->path, 0); /* for the size; it is settled later */
    const orw_encoder *encoder = encode(writing, side);
    bool outgrew = orw_encoder_size(encoder) > largest_message && writing->placement.wish == ORW_DATA_AS_IS;
    if (outgrew) {
        place(writing, ORW_DATA_EXTERNAL);
        encoder = encode(writing, side);
    }
    if (orw_encoder_size(encoder) > largest_message) {
        return refuse_size(writing);
    }
    if (writing->placement.slots.count == 0) {
        return write_alone(writing, encoder);
    }
    ORW_TRY(write_both(writing, &side));
    note_side_files(writing, side);
    orw_note(writing->diags, NULL, outgrew ? "the result is over 2 GiB, so its weights moved to %s" : "wrote %s", side);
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
    writer *writing = *out = ORW_NEW(arena, writer);
    *writing = (writer){.arena = arena,
                        .model = model,
                        .path = path,
                        .diags = diags,
                        .inputs = {.arena = arena},
                        .pages = orw_pages_new(arena),
                        .is_stream = is_stream,
                        .replaces_input = !is_stream && orw_is_same_inode(path, model->path)};
    orw_source_list(model, &writing->inputs);
    writing->is_durable = writing->replaces_input || orw_files_include(&writing->inputs, path);
    return ORW_OK;
}

static orw_status end(const writer *writing, orw_status status)
{
    orw_source_of(writing->model)->is_replaced |= status == ORW_OK && writing->replaces_input;
    orw_arena_free(writing->arena);
    return status;
}

orw_status orw_check_destination(orw_model *model, const char *path, orw_data_placement placement, orw_diags *diags)
{
    writer *writing;
    ORW_TRY(begin(&writing, model, path, diags));
    orw_status status = check_destination(writing, placement);
    orw_arena_free(writing->arena);
    return status;
}

orw_status orw_write_binary(orw_model *model, const char *path, orw_data_placement placement, orw_diags *diags)
{
    writer *writing;
    ORW_TRY(begin(&writing, model, path, diags));
    return end(writing, write_model(writing, placement));
}

static orw_status write_produced(writer *writing, orw_producer *produce, void *closure)
{
    orw_output *output = orw_output_open(writing->arena, writing->path, 0, writing->diags);
    ORW_TRY(produce(orw_output_buffer(output), closure));
    ORW_TRY(orw_output_finish(output, writing->is_durable));
    lock_folder(writing);
    ORW_TRY(prepare_to_land(writing));
    ORW_TRY(orw_output_land(output, writing->path));
    note_side_files(writing, NULL);
    return ORW_OK;
}

orw_status orw_write_model_as(orw_model *model, const char *path, orw_producer *produce, void *closure,
                              orw_diags *diags)
{
    writer *writing;
    ORW_TRY(begin(&writing, model, path, diags));
    return end(writing, write_produced(writing, produce, closure));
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
        status = orw_output_land(output, path);
    }
    orw_arena_free(scratch);
    return status;
}
