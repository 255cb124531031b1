/* Halves stretches of nodes, and measures the error of each when it alone rounds. Independent errors add up by their
 * squares, which predicts the error that is left when some stretches do not round. */
#include "verify/culprits.h"

#include "op/row.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_SPLITS = 12, /* each takes two runs */
    PRODUCT_COST = 20 /* of keeping a product wide, where any other node costs 1 */
};

#define FIRST_MARGIN 0.9     /* of the tolerance, since the prediction is rough */
#define TIGHTENING 0.75      /* of the goal, after a prediction that was too hopeful */
#define NEGLIGIBLE_COST 0.02 /* as a share of the whole; a stretch that costs less is not split */
#define LARGEST_ERROR 1e3    /* stands in for an infinite one */

typedef struct stretch {
    size_t start, end; /* among the candidates */
    size_t cost;
    double squared_error;
} stretch;

typedef ORW_VEC(stretch) stretch_list;

static size_t cost_of(const orw_node *node)
{
    const orw_op_row *row = orw_node_row(node);
    return row && row->numeric & ORW_MULTIPLIES ? PRODUCT_COST : 1;
}

static stretch new_stretch(const orw_culprit_search *search, size_t start, size_t end)
{
    stretch part = {start, end};
    for (size_t i = start; i < end; i++) {
        part.cost += cost_of(search->candidates.items[i]);
    }
    return part;
}

static void add_nodes(const orw_culprit_search *search, orw_nodes *nodes, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        ORW_PUSH(search->arena, nodes, search->candidates.items[i]);
    }
}

static double squared(double error)
{
    return pow(fmin(error, LARGEST_ERROR), 2);
}

static orw_status measure_alone(const orw_culprit_search *search, stretch *part)
{
    orw_nodes others = {0};
    double error;
    add_nodes(search, &others, 0, part->start);
    add_nodes(search, &others, part->end, search->candidates.count);
    ORW_TRY(search->measure(search->closure, &others, &error));
    part->squared_error = squared(error);
    return ORW_OK;
}

static orw_status split(const orw_culprit_search *search, stretch_list *stretches, size_t index)
{
    stretch whole = stretches->items[index];
    assert(whole.end - whole.start > 1);
    size_t middle = whole.start;
    for (size_t cost = 0; 2 * cost < whole.cost && middle + 1 < whole.end; middle++) {
        cost += cost_of(search->candidates.items[middle]);
    }
    stretches->items[index] = new_stretch(search, whole.start, middle);
    ORW_PUSH(search->arena, stretches, new_stretch(search, middle, whole.end));
    ORW_TRY(measure_alone(search, &stretches->items[index]));
    return measure_alone(search, &stretches->items[stretches->count - 1]);
}

static int by_error_for_cost(const void *left, const void *right)
{
    const stretch *first = left;
    const stretch *second = right;
    double difference = second->squared_error / (double)second->cost - first->squared_error / (double)first->cost;
    if (difference != 0) {
        return difference > 0 ? 1 : -1;
    }
    return (first->start > second->start) - (first->start < second->start);
}

/* Sorts the worst stretches first. Returns how many must not round for the rest to meet the goal, or `least`. */
static size_t choose_exact(stretch_list *stretches, double goal, size_t least)
{
    qsort(stretches->items, stretches->count, sizeof(stretch), by_error_for_cost);
    size_t count = stretches->count;
    for (double left = 0; count > least; count--) {
        left += stretches->items[count - 1].squared_error;
        if (left > goal * goal) {
            break;
        }
    }
    return count;
}

/* The costliest of the first stretches that is worth splitting, or `count`. */
static size_t choose_split(const stretch_list *stretches, size_t count, size_t total_cost)
{
    size_t best = count;
    double best_cost = NEGLIGIBLE_COST * (double)total_cost;
    for (size_t i = 0; i < count; i++) {
        const stretch *part = &stretches->items[i];
        if (part->end - part->start > 1 && (double)part->cost > best_cost) {
            best = i;
            best_cost = (double)part->cost;
        }
    }
    return best;
}

static orw_status refine(const orw_culprit_search *search, stretch_list *stretches)
{
    size_t total_cost = stretches->items[0].cost;
    for (int splits = 0; splits < MOST_SPLITS; splits++) {
        size_t count = choose_exact(stretches, FIRST_MARGIN * search->tolerance, 1);
        size_t index = choose_split(stretches, count, total_cost);
        if (index == count) {
            break;
        }
        ORW_TRY(split(search, stretches, index));
    }
    return ORW_OK;
}

orw_status orw_find_culprits(orw_culprit_search *search)
{
    if (search->candidates.count == 0) {
        return ORW_OK;
    }
    stretch_list stretches = {0};
    ORW_PUSH(search->arena, &stretches, new_stretch(search, 0, search->candidates.count));
    stretches.items[0].squared_error = squared(search->error);
    ORW_TRY(refine(search, &stretches));
    double goal = FIRST_MARGIN * search->tolerance;
    for (size_t done = 0; search->error > search->tolerance && done < stretches.count;) {
        for (size_t count = choose_exact(&stretches, goal, done + 1); done < count; done++) {
            add_nodes(search, &search->culprits, stretches.items[done].start, stretches.items[done].end);
        }
        ORW_TRY(search->measure(search->closure, &search->culprits, &search->error));
        goal *= TIGHTENING;
    }
    return ORW_OK;
}
