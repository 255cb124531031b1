/* The limits that bound our time, memory and stack. Each is refused by name. */
#ifndef ORW_BASE_LIMITS_H
#define ORW_BASE_LIMITS_H

enum {
    ORW_MAX_NESTING = 100, /* of subgraphs, types, expressions and YAML */
    ORW_MAX_RULE_FILE = 16 << 20,
    ORW_MAX_NODES = 50000000, /* after inlining */
    ORW_MAX_REWRITE_DEPTH = 100,
    ORW_MAX_FOLD_GROWTH = 1 << 20, /* bytes by which a folded constant may outgrow its inputs */
    ORW_SMALL_TENSOR = 1 << 10     /* bytes; larger payloads stay in their file */
};

#endif
