/* Prints numbers, types and tensors. */
#include "base/number.h"
#include "text/digest.h"
#include "text/printer.h"
#include "text/syntax.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_BRIEF_ELEMENTS = 32,
    MOST_INLINE_ELEMENTS = 8,
    ENTRIES_IN_A_LINE = 32
};

/* Writes a float or a double, as `dtype` says, with every bit of a NaN. */
/* Writes a float or a double, as `dtype` says, with every bit of a NaN. */
static void put_real(orw_printer *printer, orw_dtype dtype, const void *number)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } real = {0};
    int width = orw_dtype_of(dtype)->bits;
    memcpy(&real, number, (size_t)width / 8);
    uint64_t sign = UINT64_C(1) << (width - 1);
    uint64_t unit = UINT64_C(1) << orw_fraction_bits(dtype);
    uint64_t fraction = real.bits & (unit - 1);
    if ((real.bits & (sign - unit)) == sign - unit) {
        orw_buffer_printf(printer->out, "%s%s", real.bits & sign ? "-" : "", fraction ? "nan" : "inf");
        if (fraction && fraction != unit / 2) {
            orw_buffer_printf(printer->out, "(%" PRIu64 ")", fraction);
        }
    } else if (dtype == ORW_FLOAT) {
        orw_put_float(printer->out, real.narrow);
    } else {
        orw_put_double(printer->out, real.wide);
    }
}

static void put_dtype(orw_printer *printer, orw_dtype dtype)
{
    if (dtype < 0 || dtype >= ORW_DTYPE_COUNT) {
        orw_printer_fail(printer, "has an element type that this version of onnxrw does not know", NULL);
    }
    orw_buffer_put(printer->out, orw_dtype_name(dtype));
}

static void put_tensor_type(orw_printer *printer, const orw_type *type)
{
    put_dtype(printer, type->dtype);
    if (type->rank) {
        orw_buffer_put(printer->out, "[");
    }
    for (int i = 0; i < type->rank; i++) {
        orw_dim dim = type->dims[i];
        if (i > 0) {
            orw_buffer_put(printer->out, ",");
        }
        if (dim.size < 0 && dim.symbol) {
            orw_put_name(printer, dim.symbol);
        } else if (dim.size == ORW_UNKNOWN) {
            orw_buffer_put(printer->out, "?");
        } else {
            orw_buffer_printf(printer->out, "%" PRId64, dim.size);
        }
    }
    if (type->rank) {
        orw_buffer_put(printer->out, "]");
    }
}

static void put_opaque(orw_printer *printer, const orw_type *type)
{
    if (type->domain && *type->domain) {
        orw_put_domain(printer, type->domain);
        orw_buffer_put(printer->out, ",");
    }
    if (type->name && *type->name) {
        orw_put_name(printer, type->name);
    }
}

void orw_put_type(orw_printer *printer, const orw_type *type)
{
    if (type->kind == ORW_TYPE_TENSOR) {
        put_tensor_type(printer, type);
        return;
    }
    orw_buffer_printf(printer->out, "%s(", orw_type_kind_word(type->kind));
    if (type->kind == ORW_TYPE_MAP) {
        put_dtype(printer, type->dtype);
        orw_buffer_put(printer->out, ", ");
    }
    if (type->kind == ORW_TYPE_SPARSE) {
        put_tensor_type(printer, type);
    } else if (type->kind == ORW_TYPE_OPAQUE) {
        put_opaque(printer, type);
    } else if (type->element) {
        orw_put_type(printer, type->element);
    }
    orw_buffer_put(printer->out, ")");
}

void orw_put_declared(orw_printer *printer, const orw_type *type, const char *name)
{
    printer->subject = name;
    if (type) {
        orw_put_type(printer, type);
        orw_buffer_put(printer->out, " ");
    }
    if (!type && name && orw_is_type_word((orw_bytes){name, strlen(name)})) {
        orw_put_quoted(printer, name);
    } else {
        orw_put_name(printer, name);
    }
}

static uint64_t entry_bits(const orw_tensor *tensor, size_t bits, size_t index)
{
    const unsigned char *bytes = tensor->data;
    uint64_t entry = 0;
    if (bits % 8 == 0) {
        memcpy(&entry, bytes + index * (bits / 8), bits / 8);
        return entry;
    }
    for (size_t bit = 0, at = index * bits; bit < bits; bit++, at++) {
        entry |= (uint64_t)(bytes[at / 8] >> at % 8 & 1) << bit;
    }
    return entry;
}

static void put_entry(orw_printer *printer, const orw_tensor *tensor, orw_entries entries, size_t index)
{
    const orw_dtype_info *info = orw_dtype_of(tensor->dtype);
    if (tensor->dtype == ORW_STRING) {
        orw_put_string(printer, ((const orw_bytes *)tensor->data)[index]);
    } else if (entries.real) {
        put_real(printer, entries.real, (const char *)tensor->data + index * (size_t)(entries.bits / 8));
    } else if (info->ordinary && info->class == ORW_CLASS_FLOAT && printer->is_inline) {
        orw_put_pointed(printer, &(float){(float)orw_tensor_get_double(tensor, index)});
    } else if (info->ordinary && info->class == ORW_CLASS_SIGNED) {
        orw_buffer_printf(printer->out, "%" PRId64, orw_tensor_get_int(tensor, index));
    } else {
        orw_buffer_printf(printer->out, "%" PRIu64, entry_bits(tensor, (size_t)entries.bits, index));
    }
}

void orw_put_pointed(orw_printer *printer, const float *number)
{
    char digits[128];
    orw_buffer text = {.arena = printer->out->arena, .data = digits, .capacity = sizeof digits};
    put_real(&(orw_printer){.out = &text}, ORW_FLOAT, number);
    orw_buffer_add(printer->out, text.data, text.size);
    orw_buffer_put(printer->out, strpbrk(orw_buffer_text(&text), ".en") ? "" : ".0");
}

static void put_entries(orw_printer *printer, const orw_tensor *tensor)
{
    orw_entries entries = orw_tensor_entries(tensor);
    orw_buffer_put(printer->out, "{");
    for (size_t i = 0; i < entries.count && !printer->out->error; i++) {
        if (i > 0) {
            orw_buffer_put(printer->out, i % ENTRIES_IN_A_LINE ? ", " : ",\n    ");
        }
        put_entry(printer, tensor, entries, i);
    }
    orw_buffer_put(printer->out, "}");
}

void orw_put_digest(orw_printer *printer, uint64_t digest)
{
    orw_buffer_printf(printer->out, " %012" PRIx64, digest >> 16);
}

static bool is_shown(const orw_printer *printer, const orw_tensor *tensor)
{
    return printer->detail == ORW_PRINT_EXACT ||
           orw_tensor_count(tensor) <= (printer->is_inline ? MOST_INLINE_ELEMENTS : MOST_BRIEF_ELEMENTS);
}

static void put_dense(orw_printer *printer, orw_arena *scratch, const orw_tensor *tensor, const char *separator)
{
    const orw_tensor *loaded = is_shown(printer, tensor) ? orw_tensor_load(scratch, tensor) : NULL;
    uint64_t digest;
    if (loaded) {
        orw_buffer_put(printer->out, separator);
        put_entries(printer, loaded);
        return;
    }
    orw_printer_fail(printer, "has values that cannot be read", tensor->fault);
    orw_buffer_printf(printer->out, "%s...", separator);
    if (printer->detail == ORW_PRINT_DIGESTS && orw_tensor_digest(&digest, scratch, tensor)) {
        orw_put_digest(printer, digest);
    }
}

static void put_tensor(orw_printer *printer, const orw_tensor *tensor, const char *name, const char *separator)
{
    orw_arena *scratch = orw_arena_new(printer->out->arena);
    orw_type type = *orw_tensor_type(scratch, tensor);
    type.kind = tensor->sparse_values ? ORW_TYPE_SPARSE : ORW_TYPE_TENSOR;
    orw_put_type(printer, &type);
    if (name) {
        orw_buffer_put(printer->out, " ");
        orw_put_name(printer, name);
    }
    if (tensor->sparse_values && tensor->sparse_indices) {
        orw_buffer_printf(printer->out, "%s{", separator);
        put_tensor(printer, tensor->sparse_values, NULL, " ");
        orw_buffer_put(printer->out, ", ");
        put_tensor(printer, tensor->sparse_indices, NULL, " ");
        orw_buffer_put(printer->out, "}");
    } else {
        put_dense(printer, scratch, tensor, separator);
    }
    orw_arena_free(scratch);
}

void orw_put_tensor(orw_printer *printer, const orw_tensor *tensor)
{
    bool is_named = printer->detail == ORW_PRINT_EXACT && tensor->name && *tensor->name;
    put_tensor(printer, tensor, is_named ? tensor->name : NULL, " ");
}

void orw_put_initializer(orw_printer *printer, const orw_value *value)
{
    printer->subject = value->name;
    put_tensor(printer, value->tensor, value->name, " = ");
}
