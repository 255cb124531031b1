/* The ONNX text syntax. */
#ifndef ORW_TEXT_TEXT_H
#define ORW_TEXT_TEXT_H

#include "ir/model.h"
#include "text/lexer.h"

/* Parses a model into a new child of `parent`. If `opset` is not 0 the header and the graph's name may be left out,
 * and a missing header means that opset, its IR version (8 at least) and version 1 of any other domain in use. */
orw_status orw_parse_model(orw_model **out, orw_arena *parent, const orw_text *text, int64_t opset, orw_diags *diags);

/* Pieces for the rule grammar. Each allocates in the lexer's arena, and returns NULL after an error. */
bool orw_at_type(const orw_lexer *lexer);
const orw_type *orw_parse_type(orw_lexer *lexer);
/* The `{...}` that follows a tensor's type. */
const orw_tensor *orw_parse_tensor_data(orw_lexer *lexer, const orw_type *type);

typedef enum orw_print_detail {
    ORW_PRINT_BRIEF,   /* leaves out the values of large tensors, and escapes what could steer a terminal */
    ORW_PRINT_DIGESTS, /* the same, with a hash in place of the values left out */
    ORW_PRINT_EXACT    /* parses back to the same model */
} orw_print_detail;

/* Exact printing fails if a tensor cannot be read. After edits it needs orw_model_unshadow() first. */
orw_status orw_print_model(orw_buffer *out, const orw_model *model, orw_print_detail detail, orw_diags *diags);
/* Brief and on one line, without a newline. A subgraph is left out. */
void orw_print_node(orw_buffer *out, const orw_node *node);

#endif
