/* The `rules` command: browses rules, and hands `rules test` on. */
#include "base/escape.h"
#include "base/json.h"
#include "command/command.h"
#include "command/rules/rule_tests.h"
#include "rule/load/builtin.h"
#include "rule/load/library.h"

#include <string.h>

enum {
    NAME_WIDTH = 34
};

static const orw_flag flags[] = {
    {"ops-library", 0, "FILE", "for test: load a library of custom operators", true},
    {"explain", 0, NULL, "for test: say why each dropped variant was dropped", false},
    {"seed", 0, "N", "for test: seed the random inputs (default: 0)", false},
    {0},
};

static void put_json_rule(orw_json *json, const orw_rule *rule)
{
    orw_json_object(json, NULL, ORW_JSON_INLINE);
    orw_json_string(json, "name", rule->name);
    orw_json_string(json, "pack", rule->file->stem);
    orw_json_string(json, "doc", rule->doc);
    orw_json_string(json, "assumes", rule->assumes);
    orw_json_bool(json, "approximate", rule->is_approximate);
    orw_json_list(json, "aliases", ORW_JSON_INLINE);
    for (size_t i = 0; i < rule->aliases.count; i++) {
        orw_json_string(json, NULL, rule->aliases.items[i]);
    }
    orw_json_end(json);
    orw_json_end(json);
}

static void put_row(const orw_job *job, const char *indent, const char *name, const char *doc)
{
    const char *row = orw_format(job->context->arena, "%s%s", indent, name);
    if (doc) {
        row = orw_format(job->context->arena, "%-*s  %.*s", NAME_WIDTH, row, (int)strcspn(doc, "\n"), doc);
    }
    orw_put_visible(job->out, row);
    orw_buffer_put(job->out, "\n");
}

/* The rules that are listed together: those of a file, or one alone. */
typedef struct group {
    const orw_rule_file *heading; /* NULL for a rule alone */
    orw_rule_list rules;
} group;

typedef ORW_VEC(group) groups;

static orw_status named_groups(groups *out, const orw_job *job)
{
    orw_context *context = job->context;
    for (size_t i = 0; i < job->operands.count; i++) {
        orw_found found;
        ORW_TRY(orw_library_find(&found, context->library, job->operands.items[i], context->diags));
        group named = {0};
        if (found.rule) {
            ORW_PUSH(context->arena, &named.rules, found.rule);
        } else {
            named = (group){found.file, found.file->rules};
        }
        ORW_PUSH(context->arena, out, named);
    }
    return ORW_OK;
}

static orw_status builtin_groups(groups *out, orw_context *context)
{
    for (size_t i = 0; orw_builtins[i].stem; i++) {
        orw_found found;
        ORW_TRY(orw_library_find(&found, context->library, orw_builtins[i].stem, context->diags));
        ORW_PUSH(context->arena, out, (group){found.file, found.file->own_rules});
    }
    return ORW_OK;
}

static void put_json_list(orw_buffer *out, groups all)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_list(&json, "rules", ORW_JSON_ROWS);
    for (size_t i = 0; i < all.count; i++) {
        for (size_t j = 0; j < all.items[i].rules.count; j++) {
            put_json_rule(&json, all.items[i].rules.items[j]);
        }
    }
    orw_json_end(&json);
    orw_json_end(&json);
}

static void put_group(const orw_job *job, const group *listed)
{
    if (listed->heading) {
        put_row(job, "", listed->heading->stem, listed->heading->doc);
    }
    for (size_t i = 0; i < listed->rules.count; i++) {
        put_row(job, "  ", listed->rules.items[i]->name, listed->rules.items[i]->doc);
    }
}

static orw_status list(orw_job *job)
{
    groups all = {0};
    ORW_TRY(job->operands.count > 0 ? named_groups(&all, job) : builtin_groups(&all, job->context));
    if (job->format == ORW_FORMAT_JSON) {
        put_json_list(job->out, all);
        return ORW_OK;
    }
    for (size_t i = 0; i < all.count; i++) {
        put_group(job, &all.items[i]);
    }
    return ORW_OK;
}

/* A rule is shown as a file of its own, with the macros of its file, so that a user can copy and change it. */
static void put_source(orw_buffer *out, const char *key, const orw_yaml *node)
{
    const char *text = node->file->content.data;
    size_t start = node->start;
    while (start > 0 && text[start - 1] != '\n') {
        start--;
    }
    size_t end = node->end;
    while (end > start && strchr(" \r\n", text[end - 1])) {
        end--;
    }
    orw_buffer_printf(out, "%s%.*s\n", key, (int)(end - start), text + start);
}

static const char *source_of(orw_arena *arena, orw_found found)
{
    orw_buffer out = {.arena = arena};
    if (!found.rule) {
        return found.file->root->file->content.data;
    }
    if (found.file->macro_list.count > 0) {
        orw_buffer_printf(&out, "# For its macros, add `include: %s` and name this rule in `steps`.\n",
                          found.file->stem);
    }
    put_source(&out, "rules:\n", found.rule->source);
    return orw_buffer_text(&out);
}

/* The file's own line ends become newlines, and any other control character is made visible. */
static void put_lines(const orw_job *job, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, "\r\n");
        orw_put_visible(job->out, orw_strndup(job->context->arena, text, size));
        orw_buffer_put(job->out, "\n");
        text += size;
        text += strspn(text, "\r");
        text += *text == '\n';
    }
}

static orw_status show(orw_job *job)
{
    orw_context *context = job->context;
    orw_found found;
    if (job->operands.count != 1) {
        orw_error(context->diags, "usage", NULL, "`rules show` takes the name of one rule or pack");
        return ORW_FAILED;
    }
    ORW_TRY(orw_library_find(&found, context->library, job->operands.items[0], context->diags));
    const char *source = source_of(context->arena, found);
    if (job->format == ORW_FORMAT_JSON) {
        orw_json json = {.out = job->out};
        orw_json_object(&json, NULL, ORW_JSON_INLINE);
        orw_json_string(&json, "source", source);
        orw_json_end(&json);
        return ORW_OK;
    }
    put_lines(job, source);
    return ORW_OK;
}

static orw_status rules(orw_job *job)
{
    static const struct {
        const char *name;
        orw_status (*run)(orw_job *job);
    } verbs[] = {{"list", list}, {"show", show}, {"test", orw_test_rules}};
    for (size_t i = 0; job->operands.count > 0 && i < ORW_COUNT(verbs); i++) {
        if (strcmp(job->operands.items[0], verbs[i].name) == 0) {
            job->operands.items++;
            job->operands.count--;
            return verbs[i].run(job);
        }
    }
    orw_diag_help(orw_error(job->context->diags, "usage", NULL, "`rules` needs list, show or test"),
                  "try `onnxrw rules list`");
    return ORW_FAILED;
}

const orw_command orw_command_rules = {
    .name = "rules",
    .summary = "list rules, show one's source, or run their examples",
    .operands = "list [NAME...] | show NAME | test [NAME...]",
    .example = "onnxrw rules show leaky-relu-to-sign",
    .flags = flags,
    .report = rules,
};
