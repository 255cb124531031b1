/* Models from short texts, and assertions about them. Everything lives in `test_arena`.
 *
 * A text is the ONNX text syntax, in which the header and the graph's name may be left out, or just a list of nodes:
 * "A = Neg(X); Y = Relu(A)". For such a list, each name that nothing defines is an input of type float[2,3], and the
 * last node's outputs are the graph's, without types. */
#ifndef ORW_TESTS_MODELS_H
#define ORW_TESTS_MODELS_H

#include "ir/model.h"
#include "suite.h"

enum {
    TEST_OPSET = 18
};

/* Each fails the test if the text does not parse. The opset counts only where there is no header. */
orw_model *parse_model(const char *text);
orw_model *parse_model_at(const char *text, int64_t opset);
orw_graph *parse_graph(const char *text);
/* "float[2] {1, 2}" and "float[N,3]". */
const orw_tensor *parse_tensor(const char *text);
const orw_type *parse_type(const char *text);

/* The first value or node of this name, in any graph. A node also answers to its first output. Fails without one. */
orw_value *value_named(const orw_model *model, const char *name);
orw_node *node_named(const orw_model *model, const char *name);

/* Compares with a text, whatever its spacing, and verifies the links. Against a list of nodes only the nodes count. The
 * graph's name never counts, and nodes' names do only if the text has some. `name` labels a failure. */
void assert_graph(const char *name, const orw_graph *graph, const char *expected);
/* The same for the main graph and the functions, and for the header if the text has one. */
void assert_model(const char *name, const orw_model *model, const char *expected);
/* Verifies the lists of nodes, uses and declarations, and that no node reads what was removed. */
void assert_links(const orw_model *model);

#endif
