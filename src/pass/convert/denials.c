/* The denials that one sweep does not settle: functions, ranks, patterns of several nodes, and what is only to be
 * avoided. */
#include "pass/convert/denials.h"

#include "pass/convert/functions.h"
#include "rule/drive/requirements.h"

enum {
    LARGEST_PATTERN = 16
};

/* For each failure that is the root of a denied pattern, the pattern's node at this position. */
static orw_map other_nodes(orw_converter *converter, size_t position)
{
    orw_map chosen = {0};
    for (size_t i = 0; i < converter->failures.count; i++) {
        orw_nodes nodes = orw_denied_nodes(converter->scratch, converter->search.context, converter->search.require,
                                           converter->failures.items[i].node);
        if (position < nodes.count) {
            *orw_map_slot_pointer(converter->arena, &chosen, nodes.items[position]) = converter;
        }
        orw_arena_reset(converter->scratch);
    }
    return chosen;
}

/* One legalisation under other requirements, and then another that finds what is left under the target's own. */
static orw_status make_detour(orw_converter *converter, const orw_requirements *other)
{
    const orw_requirements *require = converter->search.require;
    converter->search.require = other;
    orw_status status = orw_legalise(converter);
    converter->search.require = require;
    ORW_TRY(status);
    return orw_legalise(converter);
}

/* Where the root of a denied pattern has no replacement, each of its other nodes gets a turn. */
static orw_status break_patterns(orw_converter *converter)
{
    for (size_t position = 1; position < LARGEST_PATTERN && converter->failures.count > 0; position++) {
        orw_requirements stricter = *converter->search.require;
        stricter.denied_nodes = other_nodes(converter, position);
        if (stricter.denied_nodes.count > 0) {
            ORW_TRY(make_detour(converter, &stricter));
        }
    }
    return ORW_OK;
}

/* A node comes down in rank between two Reshapes, which then merge with their neighbours. */
static orw_status lower_ranks(orw_converter *converter)
{
    orw_requirements milder = *converter->search.require;
    milder.frees_reshapes = true;
    if (!milder.max_rank || converter->failures.count == 0) {
        return ORW_OK;
    }
    return make_detour(converter, &milder);
}

static orw_status legalise_thoroughly(orw_converter *converter)
{
    ORW_TRY(orw_legalise_or_inline(converter));
    ORW_TRY(orw_inline_denied(converter));
    ORW_TRY(lower_ranks(converter));
    return break_patterns(converter);
}

orw_status orw_legalise_for_target(orw_converter *converter)
{
    const orw_requirements *require = converter->search.require;
    if (!require) {
        return orw_legalise_or_inline(converter);
    }
    if (require->preferred) {
        converter->search.require = require->preferred;
        ORW_TRY(legalise_thoroughly(converter));
        converter->search.require = require;
    }
    return legalise_thoroughly(converter);
}
