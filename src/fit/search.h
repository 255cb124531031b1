/* The search for lessons under which a runner gets a model right. Private to fit/. */
#ifndef ORW_FIT_SEARCH_H
#define ORW_FIT_SEARCH_H

#include "fit/fitter.h"

typedef struct orw_hunt {
    orw_fitter *fitter;
    orw_attempt latest;
    orw_fit_subject *subject; /* the latest model, once it is examined */
    orw_piece piece;          /* its smallest failing piece, once that is known */
    orw_ruling piece_ruling;
    bool is_hopeless; /* the runner gets not even a trivial model right */
} orw_hunt;

/* Goes on from a first attempt that failed. Afterwards the latest one is right, or shows what is left. */
orw_status orw_hunt_search(orw_hunt *hunt);
/* Finds the piece, unless the reference cannot run the latest model. */
orw_status orw_hunt_corner(orw_hunt *hunt);

#endif
