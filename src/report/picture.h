/* What a picture of a model shows. */
#ifndef ORW_REPORT_PICTURE_H
#define ORW_REPORT_PICTURE_H

#include "ir/model.h"

typedef struct orw_picture {
    orw_nodes highlighted;
    orw_nodes centres; /* if there are any, only what lies within `radius` edges of them is drawn */
    size_t radius;
} orw_picture;

enum {
    ORW_SHOWN = 1,
    ORW_HIGHLIGHTED = 2,
    ORW_CENTRE = 4
};

/* Sets those bits in each node's mark. A centre's subgraphs are shown, as is the holder of each shown node. */
void orw_mark_picture(orw_arena *arena, orw_model *model, const orw_picture *picture);

#endif
