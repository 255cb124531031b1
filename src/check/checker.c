/* Reports problems, counting those that repeat. */
#include "check/checker.h"

enum {
    MOST_REPORTS = 20 /* of one code; any more count as repeats of the last */
};

const orw_problem orw_carried_flaw = {ORW_CARRIED_FLAW, ORW_TOLERATED, "the input has this too, and it was kept"};

typedef struct tally {
    size_t count;
    orw_diag *last;
} tally;

static tally *tally_of(orw_checker *checker, const orw_problem *problem)
{
    void **slot = orw_map_slot(checker->arena, &checker->tallies, problem->code);
    if (!*slot) {
        *slot = ORW_NEW(checker->arena, tally);
    }
    return *slot;
}

ORW_PRINTF(3, 0)
static orw_diag *flag(orw_checker *checker, const orw_problem *problem, const char *pattern, va_list arguments)
{
    if (problem->gravity > checker->mildest) {
        return NULL;
    }
    tally *seen = tally_of(checker, problem);
    if (seen->count == MOST_REPORTS) {
        seen->last->repeats++;
        return NULL;
    }
    const char *message = orw_vformat(checker->arena, pattern, arguments);
    void **same = orw_map_slot(checker->arena, &checker->messages, message);
    if (*same) {
        ((orw_diag *)*same)->repeats++;
        return NULL;
    }
    const char *path = checker->model->path;
    if (problem->gravity == ORW_TOLERATED) {
        seen->last = orw_warning(checker->diags, problem->code, path, "%s", message);
    } else {
        seen->last = orw_error(checker->diags, problem->code, path, "%s", message);
    }
    *same = seen->last;
    seen->last->help = orw_strdup(checker->diags->arena, problem->help);
    seen->count++;
    return seen->last;
}

orw_diag *orw_flag_node(orw_checker *checker, const orw_problem *problem, const orw_node *node, const char *pattern,
                        ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = flag(checker, problem, pattern, arguments);
    va_end(arguments);
    if (problem->gravity != ORW_TOLERATED) {
        *orw_map_slot_pointer(checker->arena, &checker->faulty_nodes, node) = (void *)node;
    }
    if (diag) {
        diag->place = orw_node_path(diag->arena, node);
    }
    return diag;
}

orw_diag *orw_flag_graph(orw_checker *checker, const orw_problem *problem, const orw_graph *graph, const char *pattern,
                         ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = flag(checker, problem, pattern, arguments);
    va_end(arguments);
    if (diag && graph && graph != checker->model->graph) {
        diag->place = orw_graph_path(diag->arena, graph);
    } else if (diag) {
        diag->message = orw_format(diag->arena, "the %s %s", graph ? "graph" : "model", diag->message);
    }
    return diag;
}

void orw_advise(orw_diag *diag, const char *pattern, ...)
{
    if (diag) {
        va_list arguments;
        va_start(arguments, pattern);
        diag->help = orw_vformat(diag->arena, pattern, arguments);
        va_end(arguments);
    }
}

void orw_advise_name(orw_diag *diag, const char *nearest)
{
    if (diag) {
        orw_diag_suggest(diag, nearest);
    }
}

const char *orw_operator_of(const orw_checker *checker, const orw_node *node)
{
    return orw_operator_label(checker->arena, node->domain, node->op_type, node->overload);
}
