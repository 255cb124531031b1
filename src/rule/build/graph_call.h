/* The question call(G, L), which puts the nodes of a subgraph in line. */
#ifndef ORW_RULE_BUILD_GRAPH_CALL_H
#define ORW_RULE_BUILD_GRAPH_CALL_H

#include "rule/build/build.h"

/* The arguments are a graph and the list of its inputs. Gives the list of its outputs. */
const orw_term *orw_ask_call(orw_builder *builder, const orw_term *const *arguments, size_t count);

#endif
