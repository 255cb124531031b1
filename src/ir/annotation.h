/* A graph's quantization annotations, as far as they name values. The rest of each stays in its file. */
#ifndef ORW_IR_ANNOTATION_H
#define ORW_IR_ANNOTATION_H

#include "ir/clone.h"

typedef struct orw_annotation {
    orw_values values; /* the tensor, then each parameter; NULL for a name that nothing defines */
    orw_origin origin;
    struct orw_annotation *next;
} orw_annotation;

/* Adds it last, and pins its values. */
void orw_graph_add_annotation(orw_graph *graph, orw_annotation annotation);
/* Whether the values that it names are all still there. Only then is it written. */
bool orw_annotation_holds(const orw_annotation *annotation);
/* Gives `into` the annotations of `graph`, for the copies of their values. */
void orw_clone_annotations(const orw_cloner *cloner, const orw_graph *graph, orw_graph *into);
/* Has the graph's annotations name `replacement` in place of `old`. */
void orw_annotations_redirect(orw_graph *graph, const orw_value *old, orw_value *replacement);
/* Drops each annotation of a tensor that an earlier one describes. */
void orw_annotations_deduplicate(orw_arena *scratch, orw_graph *graph);

#endif
