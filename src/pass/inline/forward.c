/* Keeps a callee's default alive when its body moves into a function that stays.
 *
 * Say that Outer passes `@a` to Inner, which has a default for it, and some call of Outer omits `a`. A plain `@a` in
 * the inlined body would lose that default. So Outer gets a second attribute with Inner's default, and each call of
 * Outer that gives `a` gives that one too. */
#include "pass/inline/inliner.h"

#include <string.h>

static bool is_always_given(const orw_callee *host, const char *name)
{
    const orw_attribute *declared = orw_function_attribute(host->function, name);
    if (declared && declared->type != ORW_ATTRIBUTE_UNDEFINED) {
        return true;
    }
    for (size_t i = 0; i < host->calls.count; i++) {
        const orw_attribute *given = orw_node_attribute(host->calls.items[i], name);
        if (!given || given->reference) {
            return false;
        }
    }
    return host->calls.count > 0;
}

static orw_attribute renamed(const orw_attribute *attribute, const char *name)
{
    orw_attribute copy = *attribute;
    copy.name = name;
    copy.origin.edited = true;
    return copy;
}

static const char *add_twin(const orw_callee *host, const char *given, const orw_attribute *fallback)
{
    orw_function *function = host->function;
    orw_arena *arena = function->body->arena;
    const char *name = given;
    for (unsigned suffix = 2; name == given || orw_function_attribute(function, name); suffix++) {
        name = orw_format(arena, "%s_%u", given, suffix);
    }
    ORW_PUSH(arena, &function->attributes, renamed(fallback, name));
    for (size_t i = 0; i < host->calls.count; i++) {
        const orw_attribute *argument = orw_node_attribute(host->calls.items[i], given);
        if (argument) {
            orw_attribute twin = renamed(argument, name);
            orw_node_set_attribute(host->calls.items[i], &twin);
        }
    }
    return name;
}

static const char *choose_name(orw_inliner *inliner, const orw_callee *host, const orw_node *call, const char *given,
                               const orw_attribute *fallback)
{
    if (is_always_given(host, given)) {
        return given;
    }
    if (fallback->type != ORW_ATTRIBUTE_GRAPH && fallback->type != ORW_ATTRIBUTE_GRAPHS) {
        return add_twin(host, given, fallback);
    }
    orw_diag *diag = orw_node_report(inliner->context->diags, ORW_ERROR, "forwarded-default", call,
                                     "forwards the optional graph '%s' to a function that has a default for it", given);
    orw_diag_help(diag, "inline both functions, or keep both");
    return NULL;
}

const char *orw_inliner_forward(orw_inliner *inliner, const orw_node *call, const orw_attribute *argument,
                                const orw_attribute *fallback)
{
    const char *given = argument->reference;
    if (!fallback || !call->graph->function) {
        return given;
    }
    orw_callee *host = orw_inliner_callee(inliner, call->graph->function);
    for (size_t i = 0; i < host->forwardings.count; i++) {
        const orw_forwarding *known = &host->forwardings.items[i];
        if (known->fallback == fallback && strcmp(known->given, given) == 0) {
            return known->read_as;
        }
    }
    const char *read_as = choose_name(inliner, host, call, given, fallback);
    ORW_PUSH(inliner->arena, &host->forwardings, (orw_forwarding){given, read_as, fallback});
    return read_as;
}
