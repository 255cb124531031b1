/* The records that name values: a graph's quantization annotations, and a node's sharding specs. */
#ifndef ORW_IO_RECORDS_H
#define ORW_IO_RECORDS_H

#include "io/encoder.h"

/* Links the graph's annotations to its values. The model must be linked. */
void orw_read_annotations(orw_arena *scratch, orw_pages *pages, orw_graph *graph);
/* Each writes the values' present names, and leaves out a record whose value is gone. */
void orw_put_annotations(orw_message *message, const orw_graph *graph);
void orw_put_devices(orw_message *message, const orw_node *node);

#endif
