/* Joining models in sequence. */
#ifndef ORW_PASS_COMPOSE_COMPOSE_H
#define ORW_PASS_COMPOSE_COMPOSE_H

#include "rule/action.h"

typedef struct orw_connection {
    const char *output, *input;
} orw_connection;

typedef struct orw_composition {
    ORW_VEC(orw_model *) models; /* in the order in which they run; each sorted and sound in structure */
    /* A model that none of these feeds takes the outputs of the one before it, by position. */
    ORW_VEC(orw_connection) connections;
} orw_composition;

/* One of the joined models, and where its interface is in the result. */
typedef struct orw_part {
    const char *path;
    bool is_host;
    orw_map names; /* from the name of each output, and each input that needs a value, to its name in the result */
} orw_part;

typedef ORW_VEC(orw_part) orw_parts;

/* Moves the other models into `host`, which is one of them. They are changed on the way, and must live as long as the
 * host. What is left unconnected becomes the interface. After a refusal the host must not be written. */
orw_status orw_compose(orw_parts *out, orw_context *context, orw_model *host, const orw_composition *composition);

#endif
