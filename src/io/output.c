/* Buffers what is written to a staged file, copies spans into it, and reports its progress and its failure. */
#include "io/output.h"

#include "base/bounds.h"
#include "os/staged.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

enum {
    BUFFERED_PIECE = 64 << 10, /* shorter spans go through the buffer */
    PAGE_BYTES = 4 << 10,
    READ_PIECE = 256 << 10,
    KERNEL_PIECE = 32 << 20, /* between two looks at progress and signals */
    LONG_WORK = 256 << 20
};

struct orw_output {
    orw_arena *arena;
    orw_diags *diags;
    const char *path;
    orw_staged *file;
    orw_file *rival; /* instead of `file`, for a comparison */
    char *rival_piece;
    orw_buffer buffer; /* whose `error` is the output's */
    orw_pages *pages;
    char *piece;
    uint64_t done, size;
};

static int fail(orw_output *output, int error)
{
    if (!output->buffer.error) {
        output->buffer.error = error;
    }
    return output->buffer.error;
}

static void advance(orw_output *output, size_t size)
{
    uint64_t before = output->done;
    output->done += size;
    if (output->size >= LONG_WORK && output->done < output->size &&
        before / KERNEL_PIECE != output->done / KERNEL_PIECE) {
        orw_progress(output->diags, "writing", output->done, output->size);
    }
    if (orw_staged_is_interrupted(output->file)) {
        fail(output, EINTR);
    }
}

/* A difference counts as a failure, which ends the work. */
static int compare_out(orw_output *output, const char *data, size_t size)
{
    while (size > 0 && !output->buffer.error) {
        size_t piece = (size_t)orw_smaller(size, READ_PIECE);
        if (orw_file_read(output->rival, output->done, output->rival_piece, piece) != 0 ||
            memcmp(data, output->rival_piece, piece) != 0) {
            fail(output, EILSEQ);
        }
        output->done += piece;
        data += piece;
        size -= piece;
    }
    return output->buffer.error;
}

static int write_out(void *closure, const char *data, size_t size)
{
    orw_output *output = closure;
    if (output->rival) {
        return compare_out(output, data, size);
    }
    if (!output->buffer.error && !fail(output, orw_staged_write(output->file, data, size))) {
        advance(output, size);
    }
    return output->buffer.error;
}

orw_output *orw_output_open(orw_arena *arena, const char *path, uint64_t size, orw_diags *diags)
{
    orw_output *output = ORW_NEW(arena, orw_output);
    *output = (orw_output){.arena = arena,
                           .diags = diags,
                           .path = path,
                           .buffer = {.arena = arena, .sink = write_out, .closure = output},
                           .size = size};
    fail(output, orw_staged_open(&output->file, arena, path, size));
    return output;
}

orw_output *orw_output_against(orw_arena *arena, orw_file *file)
{
    orw_output *output = ORW_NEW(arena, orw_output);
    *output = (orw_output){.arena = arena,
                           .rival = file,
                           .rival_piece = orw_alloc(arena, READ_PIECE, 1),
                           .buffer = {.arena = arena, .sink = write_out, .closure = output}};
    return output;
}

bool orw_output_is_equal(orw_output *output)
{
    return orw_buffer_flush(&output->buffer) == 0 && output->done == output->rival->state.size;
}

void orw_output_inherit(orw_output *output, const char *path)
{
    orw_staged_inherit(output->file, path);
}

orw_buffer *orw_output_buffer(orw_output *output)
{
    return &output->buffer;
}

void orw_output_put(orw_output *output, const void *data, size_t size)
{
    if (size < BUFFERED_PIECE) {
        orw_buffer_add(&output->buffer, data, size);
    } else {
        orw_buffer_flush(&output->buffer);
        write_out(output, data, size);
    }
}

/* Out of line with the pages of its source, the kernel shares no blocks and copies a third slower than we do. */
static bool is_in_line(const orw_output *output, orw_span span)
{
    return span.offset % PAGE_BYTES == output->done % PAGE_BYTES;
}

/* Returns the number of bytes copied, which may be 0. */
static size_t copy_in_kernel(orw_output *output, orw_span span)
{
    if (output->rival || !is_in_line(output, span)) {
        return 0;
    }
    span.size = orw_smaller(span.size, KERNEL_PIECE);
    size_t copied = orw_staged_copy(output->file, span);
    advance(output, copied);
    return copied;
}

static size_t copy_through_memory(orw_output *output, orw_span span)
{
    size_t to_boundary = READ_PIECE - (size_t)(output->done % READ_PIECE);
    size_t size = (size_t)orw_smaller(span.size, to_boundary);
    if (!output->piece) {
        output->piece = orw_alloc(output->arena, READ_PIECE, 1);
    }
    if (orw_file_read(span.file, span.offset, output->piece, size) == 0) {
        write_out(output, output->piece, size);
    }
    return size;
}

void orw_output_copy(orw_output *output, orw_span span)
{
    if (span.size < BUFFERED_PIECE) {
        if (!output->pages) {
            output->pages = orw_pages_new(output->arena);
        }
        orw_pages_copy(output->pages, span, &output->buffer);
        return;
    }
    orw_buffer_flush(&output->buffer);
    while (span.size > 0 && !output->buffer.error && !span.file->error) {
        size_t copied = copy_in_kernel(output, span);
        if (copied == 0) {
            copied = copy_through_memory(output, span);
        }
        span.offset += copied;
        span.size -= copied;
    }
}

static orw_status report_error(const char *path, int error, orw_diags *diags)
{
    if (!error) {
        return ORW_OK;
    }
    const char *shown = strcmp(path, "-") == 0 ? "<stdout>" : path;
    orw_diag *diag = orw_error(diags, "cannot-write", shown, "cannot write the file: %s", strerror(error));
    if (!orw_path_is_stream(path) && (error == ENOENT || error == EACCES || error == EROFS)) {
        orw_diag_help(diag, "the folder '%s' must exist and be writable", orw_path_folder(diags->arena, path));
    }
    return ORW_FAILED;
}

static orw_status report(const orw_output *output)
{
    return report_error(output->path, output->buffer.error, output->diags);
}

orw_status orw_check_output(const char *path, orw_diags *diags)
{
    if (orw_path_is_stream(path)) {
        return ORW_OK;
    }
    return report_error(path, orw_path_check_writable(diags->arena, path), diags);
}

orw_status orw_output_finish(orw_output *output, bool durable)
{
    if (!orw_buffer_flush(&output->buffer)) {
        fail(output, orw_staged_finish(output->file, durable));
    }
    if (output->size >= LONG_WORK) {
        orw_progress(output->diags, "writing", output->size, output->size);
    }
    return report(output);
}

orw_status orw_output_land(orw_output *output, const char *path)
{
    output->path = path;
    assert(!output->buffer.error && output->buffer.size == 0);
    fail(output, orw_staged_land(output->file, output->path));
    return report(output);
}
