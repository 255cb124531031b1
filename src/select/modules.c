/* Finds each node's module in the traces that exporters leave. */
#include "select/modules.h"

#include "io/fields.h"
#include "io/wire.h"
#include "select/select.h"

#include <string.h>

/* Its value is a Python list of the modules from the outermost in, and then of the node: ['', 'a', 'a.b', 'relu_1'] */
#define DYNAMO_KEY "pkg.torch.onnx.name_scopes"
/* What it lists for a node that one of its own passes made. */
#define DYNAMO_NO_MODULE "_empty_nn_module_stack_from_metadata_hook"

typedef struct finder {
    orw_arena *arena, *scratch;
    orw_pages *pages;
    orw_map interned;
    orw_modules found;
} finder;

static const char *pair_text(const finder *f, orw_origin pair, uint32_t number)
{
    orw_wire_reader fields = orw_wire_reader_over(f->pages, pair);
    orw_origin place = orw_wire_reader_find(&fields, number);
    orw_buffer text = {.arena = f->scratch};
    if (place.file) {
        orw_pages_copy(f->pages, orw_content_span(place), &text);
    }
    return orw_buffer_text(&text);
}

/* The last but one of the quoted items, or NULL. */
static const char *innermost_listed(orw_arena *arena, const char *list)
{
    const char *previous = NULL;
    const char *latest = NULL;
    for (const char *open = strpbrk(list, "'\""); open;) {
        const char *close = strchr(open + 1, *open);
        if (!close) {
            break;
        }
        previous = latest;
        latest = orw_strndup(arena, open + 1, (size_t)(close - open - 1));
        open = strpbrk(close + 1, "'\"");
    }
    return previous;
}

static const char *module_in_metadata(const finder *f, const orw_node *node)
{
    orw_wire_reader fields = orw_wire_reader_over(f->pages, node->origin);
    for (;;) {
        orw_origin pair = orw_wire_reader_find(&fields, NODE_METADATA);
        if (!pair.file) {
            return NULL;
        }
        if (strcmp(pair_text(f, pair, PAIR_FIRST), DYNAMO_KEY) == 0) {
            const char *module = innermost_listed(f->scratch, pair_text(f, pair, PAIR_SECOND));
            return module && strcmp(module, DYNAMO_NO_MODULE) != 0 ? module : NULL;
        }
    }
}

/* TorchScript repeats a container's name in those of its items, so "/layer1/layer1.0/conv" is "layer1.0.conv". */
static const char *dotted(orw_arena *arena, const char *path, const char *end)
{
    orw_buffer module = {.arena = arena};
    orw_bytes outer = {path, 0};
    while (path < end) {
        orw_bytes part = {path, strcspn(path, "/")};
        bool repeats = outer.size > 0 && part.size > outer.size && memcmp(part.data, outer.data, outer.size) == 0 &&
                       part.data[outer.size] == '.';
        size_t skipped = repeats ? outer.size + 1 : 0;
        if (module.size > 0 && part.size > 0) {
            orw_buffer_put(&module, ".");
        }
        orw_buffer_add(&module, part.data + skipped, part.size - skipped);
        outer = part;
        path += part.size + 1;
    }
    return orw_buffer_text(&module);
}

static const char *module_in_name(const finder *f, const orw_node *node)
{
    const char *last = strrchr(node->name, '/');
    return last ? dotted(f->scratch, node->name, last) : NULL;
}

static bool ends_a_part(char character)
{
    return character == '.' || character == '\0';
}

static const char *common_module(orw_arena *arena, const char *a, const char *b)
{
    size_t common = 0;
    for (size_t i = 0; a[i] == b[i] || (ends_a_part(a[i]) && ends_a_part(b[i])); i++) {
        if (ends_a_part(a[i])) {
            common = i;
        }
        if (!a[i] || !b[i]) {
            break;
        }
    }
    return orw_strndup(arena, a, common);
}

/* NULL if no reader has a module. */
static const char *module_of_readers(const finder *f, const orw_node *node)
{
    const char *module = NULL;
    for (size_t i = 0; i < node->output_count; i++) {
        for (const orw_use *use = node->outputs[i] ? node->outputs[i]->uses : NULL; use; use = use->next) {
            const orw_node *reader = use->node ? use->node : node->graph->parent;
            const char *other = reader ? orw_map_get_pointer(&f->found.of_node, reader) : NULL;
            if (other) {
                module = module ? common_module(f->scratch, module, other) : other;
            }
        }
    }
    return module;
}

static void record(finder *f, const orw_node *node, const char *module)
{
    if (module) {
        char *kept = orw_map_get(&f->interned, module);
        if (!kept) {
            kept = orw_strdup(f->arena, module);
            *orw_map_slot(f->arena, &f->interned, kept) = kept;
        }
        *orw_map_slot_pointer(f->arena, &f->found.of_node, node) = kept;
    }
    orw_arena_reset(f->scratch);
}

static void list_names(finder *f, const orw_model *model)
{
    orw_map listed = {0};
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const char *module = orw_node_module(&f->found, node);
        for (size_t size = 1; size <= strlen(module); size++) {
            if (ends_a_part(module[size]) && !orw_map_get_bytes(&listed, module, size)) {
                char *name = orw_strndup(f->arena, module, size);
                *orw_map_slot_bytes(f->scratch, &listed, name, size) = name;
                ORW_PUSH(f->arena, &f->found.names, name);
            }
        }
    }
}

orw_modules orw_model_modules(orw_arena *arena, const orw_model *model)
{
    orw_arena *work = orw_arena_new(arena);
    finder f = {.arena = arena, .scratch = orw_arena_new(work), .pages = orw_pages_new(work)};
    orw_nodes unplaced = {0};
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const char *module = module_in_metadata(&f, node);
        if (!module) {
            module = module_in_name(&f, node);
        }
        if (!module) {
            ORW_PUSH(work, &unplaced, node);
        }
        record(&f, node, module);
    }
    for (size_t i = unplaced.count; i-- > 0;) {
        record(&f, unplaced.items[i], module_of_readers(&f, unplaced.items[i]));
    }
    list_names(&f, model);
    orw_arena_free(work);
    return f.found;
}

const char *orw_node_module(const orw_modules *modules, const orw_node *node)
{
    const char *module = orw_map_get_pointer(&modules->of_node, node);
    return module ? module : "";
}

const char *orw_module_glob(orw_arena *arena, const char *given)
{
    size_t size = strlen(given);
    if (size > 2 && strcmp(given + size - 2, "/*") == 0) {
        size -= 2;
    }
    return dotted(arena, given, given + size);
}

const char *orw_module_matching(orw_arena *arena, const char *glob, const char *module)
{
    char *outer = orw_strdup(arena, module);
    for (size_t size = 1, whole = strlen(module); size <= whole; size++) {
        if (ends_a_part(module[size])) {
            outer[size] = '\0';
            if (orw_glob_matches(glob, outer)) {
                return outer;
            }
            outer[size] = module[size];
        }
    }
    return NULL;
}
