/* Reads tensors piece by piece, and casts them as they are read. */
#include "ir/payload.h"

#include "base/bounds.h"
#include "ir/constant.h"

#include <assert.h>
#include <string.h>

enum {
    PIECE = 256 << 10,
    CAST_PIECE = 64 << 10 /* two of these lie on the stack, and in the processor's cache */
};

typedef struct cast_recipe {
    orw_span source;
    orw_cast cast;
} cast_recipe;

static bool is_raw_span(const orw_tensor *tensor)
{
    return !tensor->data && tensor->span.file && !tensor->varints && !tensor->fault && tensor->dtype != ORW_STRING &&
           (int64_t)tensor->span.size == orw_tensor_bytes(tensor);
}

orw_pieces orw_pieces_of(orw_arena *scratch, const orw_tensor *tensor)
{
    if (is_raw_span(tensor)) {
        char *room = orw_grow(scratch, NULL, 0, (size_t)orw_smaller(tensor->span.size, PIECE));
        return (orw_pieces){.span = tensor->span, .room = room};
    }
    const orw_tensor *loaded = orw_tensor_load(scratch, tensor);
    if (!loaded || loaded->dtype == ORW_STRING) {
        return (orw_pieces){.has_failed = true};
    }
    return (orw_pieces){.loaded = {loaded->data, loaded->size}};
}

bool orw_pieces_next(orw_pieces *pieces, orw_bytes *piece)
{
    if (pieces->loaded.size > 0) {
        *piece = pieces->loaded;
        pieces->loaded.size = 0;
        return true;
    }
    size_t size = (size_t)orw_smaller(pieces->span.size, PIECE);
    if (size == 0 || pieces->has_failed) {
        return false;
    }
    pieces->has_failed = orw_file_read(pieces->span.file, pieces->span.offset, pieces->room, size) != 0;
    pieces->span.offset += size;
    pieces->span.size -= size;
    *piece = (orw_bytes){pieces->room, size};
    return !pieces->has_failed;
}

static size_t width_of(orw_dtype dtype)
{
    assert(orw_dtype_of(dtype)->ordinary);
    return (size_t)orw_dtype_of(dtype)->bits / 8;
}

/* A read may start and end inside an element. */
static int compute_cast(const void *closure, uint64_t offset, char *into, size_t size)
{
    const cast_recipe *recipe = closure;
    size_t old_width = width_of(recipe->cast.from);
    size_t new_width = width_of(recipe->cast.to);
    uint64_t before[CAST_PIECE / sizeof(uint64_t)];
    uint64_t after[CAST_PIECE / sizeof(uint64_t)];
    while (size > 0) {
        size_t skipped = offset % new_width;
        size_t wanted = (skipped + size + new_width - 1) / new_width;
        size_t count = (size_t)orw_smaller(wanted, CAST_PIECE / orw_larger(old_width, new_width));
        uint64_t start = recipe->source.offset + offset / new_width * old_width;
        int error = orw_file_read(recipe->source.file, start, before, count * old_width);
        if (error) {
            return error;
        }
        orw_bulk_cast(after, before, count, recipe->cast);
        size_t made = (size_t)orw_smaller(count * new_width - skipped, size);
        memcpy(into, (const char *)after + skipped, made);
        into += made;
        offset += made;
        size -= made;
    }
    return 0;
}

static orw_span cast_span(orw_arena *arena, orw_span source, orw_cast cast)
{
    cast_recipe *recipe = ORW_NEW(arena, cast_recipe);
    recipe->source = source;
    recipe->cast = cast;
    orw_file *file = orw_file_new(arena, NULL);
    file->state.size = source.size / width_of(cast.from) * width_of(cast.to);
    file->compute = compute_cast;
    file->recipe = (orw_bytes){(const char *)recipe, sizeof *recipe};
    file->source = source.file;
    return (orw_span){file, 0, file->state.size};
}

static const orw_tensor *cast_now(orw_model *model, orw_arena *scratch, const orw_tensor *tensor, orw_cast cast)
{
    const orw_tensor *loaded = orw_tensor_load(scratch, tensor);
    orw_tensor *result = loaded ? orw_tensor_new(scratch, cast.to, tensor->rank, tensor->dims) : NULL;
    if (!result) {
        return NULL;
    }
    orw_bulk_cast(result->data, loaded->data, (size_t)orw_tensor_count(tensor), cast);
    result->name = tensor->name;
    result->origin = tensor->origin;
    return orw_model_keep_tensor(model, result);
}

const orw_tensor *orw_tensor_cast_lazily(orw_model *model, const orw_tensor *tensor, orw_cast cast)
{
    assert(tensor->dtype == cast.from);
    if (is_raw_span(tensor)) {
        orw_tensor *result = orw_tensor_copy(model->arena, tensor);
        result->dtype = cast.to;
        result->span = cast_span(model->arena, tensor->span, cast);
        return result;
    }
    orw_arena *scratch = orw_arena_new(model->arena);
    const orw_tensor *result = cast_now(model, scratch, tensor, cast);
    orw_arena_free(scratch);
    return result;
}
