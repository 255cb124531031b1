/* A node's situation is all that inference, and the checks of its operator, can ask about it: its schema, its
 * attributes, and the types and constants of its inputs. Models repeat their layers, so what was found in a situation
 * is kept for the next node in the same one. */
#ifndef ORW_INFER_SITUATION_H
#define ORW_INFER_SITUATION_H

#include "schema/schema.h"

/* The latest few situations. It knows types and constants by address, so none of them may be freed while it is used. */
typedef struct orw_situations orw_situations;

/* NULL if the model is too small to gain from one. */
orw_situations *orw_situations_new(orw_arena *arena, const orw_model *model);

/* A place for the type of the node's one output, which holds NULL in a new situation and lasts until the next call.
 * Returns NULL without a table or a schema, and for a node with more to it, such as a subgraph or known elements. */
const orw_type **orw_situation_slot(orw_situations *table, const orw_node *node, const orw_schema *schema);

#endif
