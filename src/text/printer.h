/* The printer's pieces, for the parts of text/ and for reports that show bits of a model in the text syntax. */
#ifndef ORW_TEXT_PRINTER_H
#define ORW_TEXT_PRINTER_H

#include "text/text.h"

/* Start with `(orw_printer){.out = out}`, and perhaps a detail or `is_inline`. */
typedef struct orw_printer {
    orw_buffer *out;
    orw_print_detail detail;
    bool is_inline; /* for a message: one line, no subgraphs, long lists cut short, 16-bit floats by value */
    int depth;
    const char *subject; /* the value or attribute being printed */
    /* For exact printing. */
    orw_diags *diags;
    struct orw_pages *pages; /* unless NULL, the notes on inputs and outputs are read through these */
    const char *file;
    bool failed;
} orw_printer;

/* Reports that the subject cannot be printed exactly, if that was asked for. `fault` may be NULL. */
void orw_printer_fail(orw_printer *printer, const char *problem, const orw_tensor_fault *fault);

void orw_put_string(orw_printer *printer, orw_bytes text);
void orw_put_quoted(orw_printer *printer, const char *text);
/* Each adds quotes only where the syntax needs them. */
void orw_put_name(orw_printer *printer, const char *name);
void orw_put_domain(orw_printer *printer, const char *domain);
/* Writes a float so that it cannot be taken for an integer. */
void orw_put_pointed(orw_printer *printer, const float *number);
/* What follows the dots that stand for values left out. */
void orw_put_digest(orw_printer *printer, uint64_t digest);
void orw_put_type(orw_printer *printer, const orw_type *type);
/* "float[2] X". The type may be NULL. */
void orw_put_declared(orw_printer *printer, const orw_type *type, const char *name);
/* "float[2] {1, 2}", and "float[2] W = {1, 2}". */
void orw_put_tensor(orw_printer *printer, const orw_tensor *tensor);
void orw_put_initializer(orw_printer *printer, const orw_value *value);
void orw_put_attribute(orw_printer *printer, const orw_attribute *attribute);
/* An attribute of a function, with its default if it has one. */
void orw_put_parameter(orw_printer *printer, const orw_attribute *attribute);
void orw_put_operator(orw_printer *printer, const char *domain, const char *op_type, const char *overload);
void orw_put_node(orw_printer *printer, const orw_node *node);
/* From its name to its closing brace. */
void orw_put_graph(orw_printer *printer, const orw_graph *graph);

/* The comment that holds a declaration's doc string and metadata, or NULL if it has neither. */
const char *orw_format_notes(orw_arena *arena, struct orw_pages *pages, const orw_declaration *declaration);

#endif
