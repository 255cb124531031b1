/* The `rules` command: browses rules, and hands `rules test` on. */
#include "base/escape.h"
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
    {"seed", 0, "N", "for test: seed the random inputs (default: 0)", false},
    {0},
};

static const char *first_line(orw_arena *arena, const char *doc)
{
    return doc ? orw_strndup(arena, doc, strcspn(doc, "\n")) : "";
}

static void put_json_rule(orw_buffer *out, const orw_rule *rule, bool is_first)
{
    const char *fields[][2] = {
        {"name", rule->name}, {"pack", rule->file->stem}, {"doc", rule->doc}, {"assumes", rule->assumes}};
    for (size_t i = 0; i < ORW_COUNT(fields); i++) {
        orw_buffer_printf(out, "%s\"%s\": ", i ? ", " : is_first ? "\n  {" : ",\n  {", fields[i][0]);
        orw_put_json(out, fields[i][1]);
    }
    orw_buffer_printf(out, ", \"approximate\": %s}", rule->is_approximate ? "true" : "false");
}

static void put_row(const orw_job *job, const char *indent, const char *name, const char *doc)
{
    int gap = NAME_WIDTH - (int)(strlen(indent) + strlen(name));
    orw_put_visible(job->out, doc ? orw_format(job->context->arena, "%s%s%*s  %s", indent, name, gap > 0 ? gap : 0, "",
                                               first_line(job->context->arena, doc))
                                  : orw_format(job->context->arena, "%s%s", indent, name));
    orw_buffer_put(job->out, "\n");
}

static void put_group(const orw_job *job, orw_found found, bool with_includes, size_t *count)
{
    const orw_rule_list *rules = with_includes ? &found.file->rules : &found.file->own_rules;
    if (job->format != ORW_FORMAT_JSON && !found.rule) {
        put_row(job, "", found.file->stem, found.file->doc);
    }
    for (size_t i = 0; i < (found.rule ? 1 : rules->count); i++) {
        const orw_rule *rule = found.rule ? found.rule : rules->items[i];
        if (job->format == ORW_FORMAT_JSON) {
            put_json_rule(job->out, rule, (*count)++ == 0);
        } else {
            put_row(job, "  ", rule->name, rule->doc);
        }
    }
}

static orw_status list(orw_job *job)
{
    orw_context *context = job->context;
    bool is_named = job->operands.count > 0;
    ORW_VEC(orw_found) groups = {0};
    for (size_t i = 0; is_named ? i < job->operands.count : orw_builtins[i].stem != NULL; i++) {
        orw_found found;
        ORW_TRY(orw_library_find(&found, context->library, is_named ? job->operands.items[i] : orw_builtins[i].stem,
                                 context->diags));
        found.rule = is_named ? found.rule : NULL;
        ORW_PUSH(context->arena, &groups, found);
    }
    size_t count = 0;
    orw_buffer_put(job->out, job->format == ORW_FORMAT_JSON ? "{\"rules\": [" : "");
    for (size_t i = 0; i < groups.count; i++) {
        put_group(job, groups.items[i], is_named, &count);
    }
    orw_buffer_put(job->out, job->format == ORW_FORMAT_JSON ? "]}\n" : "");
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
        orw_buffer_put(job->out, "{\"source\": ");
        orw_put_json(job->out, source);
        orw_buffer_put(job->out, "}\n");
        return ORW_OK;
    }
    for (size_t size; *source;
         source += size + strspn(source + size, "\r") + (source[size + strspn(source + size, "\r")] == '\n')) {
        size = strcspn(source, "\r\n");
        orw_put_visible(job->out, orw_strndup(context->arena, source, size));
        orw_buffer_put(job->out, "\n");
    }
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
