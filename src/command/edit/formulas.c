/* Carries `edit --dim` into the sizes that are formulas, such as "past+seq". */
#include "command/edit/editor.h"

#include "base/size_expression.h"

#include <inttypes.h>

/* A formula, as it is written anew with the bound symbols replaced. */
typedef struct substitution {
    const orw_editor *editing;
    const orw_strings *symbols;
    const char *rest; /* of the formula */
    orw_buffer text;
    bool has_changed, is_lost, is_foreign;
} substitution;

static int64_t substitute(void *closure, orw_bytes name)
{
    substitution *formula = closure;
    const char *symbol = orw_strndup(formula->text.arena, name.data, name.size);
    const orw_dim_binding *binding = orw_resizing_find(&formula->editing->resizing, (orw_dim){ORW_UNKNOWN, symbol});
    formula->is_foreign |= !orw_strings_have(formula->symbols, symbol);
    if (!binding) {
        return 1;
    }
    orw_buffer_add(&formula->text, formula->rest, (size_t)(name.data - formula->rest));
    formula->rest = name.data + name.size;
    formula->has_changed = true;
    if (binding->dim.size >= 0) {
        orw_buffer_printf(&formula->text, "%" PRId64, binding->dim.size);
    } else if (binding->dim.symbol) {
        orw_buffer_printf(&formula->text, orw_size_is_expression(binding->dim.symbol) ? "(%s)" : "%s",
                          binding->dim.symbol);
    } else {
        formula->is_lost = true;
    }
    return 1;
}

static int64_t no_size(void *closure, orw_bytes name)
{
    (void)closure;
    (void)name;
    return ORW_UNKNOWN;
}

static orw_status bind_formula(orw_editor *editing, const orw_strings *symbols, const char *symbol)
{
    substitution formula = {editing, symbols, symbol, {.arena = editing->arena}};
    orw_dim dim = {ORW_UNKNOWN, NULL};
    orw_size_evaluate(&(int64_t){0}, symbol, substitute, &formula);
    if (!formula.has_changed || formula.is_foreign) {
        return ORW_OK;
    }
    orw_buffer_put(&formula.text, formula.rest);
    const char *text = orw_buffer_text(&formula.text);
    if (!formula.is_lost && !orw_size_evaluate(&dim.size, text, no_size, NULL)) {
        dim.symbol = orw_strdup(editing->model->arena, text);
    }
    const orw_dim_binding *stated = orw_resizing_find(&editing->resizing, (orw_dim){ORW_UNKNOWN, symbol});
    if (!stated) {
        orw_resizing_bind(editing->arena, &editing->resizing, symbol, dim);
    } else if (stated->dim.size >= 0 && dim.size >= 0 && stated->dim.size != dim.size) {
        orw_error(editing->diags, "shape-conflict", editing->model->path,
                  "dimension '%s' cannot be %" PRId64 ", because its parts make it %" PRId64, symbol, stated->dim.size,
                  dim.size);
        return ORW_REFUSED;
    }
    return ORW_OK;
}

orw_status orw_editor_bind_formulas(orw_editor *editing)
{
    if (editing->resizing.bindings.count == 0) {
        return ORW_OK;
    }
    orw_strings symbols = orw_model_symbols(editing->arena, editing->model);
    for (size_t i = 0; i < symbols.count; i++) {
        if (orw_size_is_expression(symbols.items[i])) {
            ORW_TRY(bind_formula(editing, &symbols, symbols.items[i]));
        }
    }
    return ORW_OK;
}
