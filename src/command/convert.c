/* The `convert` command: fits a model to an opset or a target, or only saves it again. */
#include "pass/convert/convert.h"
#include "base/number.h"
#include "command/pipeline/steps.h"
#include "rule/drive/requirements.h"

#include <inttypes.h>

static const orw_flag flags[] = {
    {"opset", 0, "N", "convert to this ai.onnx opset, and to its IR version", false},
    {"target", 0, "FILE", "remove what a target file, or the built-in target of this name, does not allow", false},
    {"ir-version", 0, "N", "set this IR version instead of the opset's own", false},
    {"allow-approximate", 0, NULL, "where no exact rule fits, use one that changes the results slightly", false},
    {0},
};

static orw_status read_version(int64_t *out, const orw_job *job, const char *flag, int64_t least, int64_t most)
{
    const char *text = orw_options_get(&job->options, flag);
    if (text && (!orw_parse_int(text, out) || *out < least || *out > most)) {
        orw_error(job->context->diags, "usage", NULL, "--%s takes a number from %" PRId64 " to %" PRId64 ", not '%s'",
                  flag, least, most, text);
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status convert(orw_job *job, orw_model *model)
{
    orw_conversion conversion = {.allows_approximate = orw_options_on(&job->options, "allow-approximate")};
    const char *target = orw_options_get(&job->options, "target");
    ORW_TRY(read_version(&conversion.opset, job, "opset", 1, orw_newest_opset("")));
    ORW_TRY(read_version(&conversion.ir_version, job, "ir-version", model->ir_version < 4 ? 3 : 4,
                         orw_newest_ir_version()));
    if (target) {
        ORW_TRY(orw_load_target(&conversion.target, job->context, orw_job_rules(job, target)));
    }
    if (!target && !conversion.opset && !conversion.ir_version) {
        return ORW_OK;
    }
    return orw_convert(job->context, model, &conversion);
}

const orw_command orw_command_convert = {
    .name = "convert",
    .summary = "fit a model to an opset or a target; with neither, only save it again",
    .operands = "[MODEL]",
    .example = "onnxrw convert --opset 13 model.onnx",
    .flags = flags,
    .rewrite = convert,
};
