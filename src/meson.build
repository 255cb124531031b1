# The library, in the order in which its folders may include each other.
library_sources = files(
  'base/arena.c', 'base/buffer.c', 'base/diag.c', 'base/escape.c', 'base/file.c', 'base/map.c', 'base/number.c',
  'base/options.c', 'base/suggest.c',

  'ir/attribute.c', 'ir/clone.c', 'ir/constant.c', 'ir/dtype.c', 'ir/element.c', 'ir/graph.c', 'ir/link.c',
  'ir/model.c', 'ir/names.c', 'ir/node.c', 'ir/select.c', 'ir/tensor.c', 'ir/type.c', 'ir/value.c', 'ir/walk.c',

  'io/encode_graph.c', 'io/encode_tensor.c', 'io/encoder.c', 'io/fields.c', 'io/output.c', 'io/placement.c',
  'io/plain_node.c', 'io/read.c', 'io/read_attribute.c', 'io/read_graph.c', 'io/read_tensor.c', 'io/signals.c',
  'io/sniff.c', 'io/source.c', 'io/strip.c', 'io/wire.c', 'io/write.c',

  'schema/hooks.c', 'schema/schema.c', 'schema/traits.c',

  'text/digest.c', 'text/lexer.c', 'text/notes.c', 'text/parse_attribute.c', 'text/parse_graph.c',
  'text/parse_literal.c', 'text/parse_model.c', 'text/parse_tensor.c', 'text/parse_type.c', 'text/print.c',
  'text/print_tensor.c', 'text/strings.c',

  'eval/binary.c', 'eval/cast.c', 'eval/cursor.c', 'eval/eval.c', 'eval/generate.c', 'eval/index.c', 'eval/kernel.c',
  'eval/matmul.c', 'eval/move.c', 'eval/pad.c', 'eval/reduce.c', 'eval/reshape.c', 'eval/scalar.c', 'eval/unary.c',

  'infer/bind.c', 'infer/family.c', 'infer/infer.c', 'infer/list.c', 'infer/site.c', 'infer/symbols.c', 'infer/types.c',
  'infer/families/algebra.c', 'infer/families/control.c', 'infer/families/elementwise.c', 'infer/families/indexing.c',
  'infer/families/layers.c', 'infer/families/layout.c', 'infer/families/ml.c', 'infer/families/sequences.c',
  'infer/families/sources.c', 'infer/families/windows.c',

  'check/attributes.c', 'check/check.c', 'check/checker.c', 'check/declarations.c', 'check/functions.c',
  'check/header.c', 'check/imports.c', 'check/names.c', 'check/needs.c', 'check/order.c', 'check/ranks.c',
  'check/scopes.c', 'check/signatures.c', 'check/sizes.c', 'check/subgraphs.c', 'check/tensors.c', 'check/types.c',
  'check/values.c',

  'rule/apply.c', 'rule/callers.c', 'rule/commit.c', 'rule/compare.c', 'rule/condition.c', 'rule/drive.c',
  'rule/emit.c', 'rule/evaluate.c', 'rule/find.c', 'rule/library.c', 'rule/list.c', 'rule/literal.c',
  'rule/load_file.c', 'rule/load_require.c', 'rule/load_rule.c', 'rule/match.c', 'rule/match_node.c',
  'rule/match_whole.c', 'rule/params.c', 'rule/parse.c', 'rule/parse_operand.c', 'rule/parser.c', 'rule/precedent.c',
  'rule/questions.c', 'rule/replace.c', 'rule/resolve_call.c', 'rule/resolve_pattern.c', 'rule/resolve_value.c',
  'rule/scope.c', 'rule/setting.c', 'rule/subgraph.c', 'rule/tally.c', 'rule/target.c', 'rule/term.c', 'rule/versions.c',
  'rule/yaml.c', 'rule/yaml_parse.c',

  'pass/compose.c', 'pass/declared.c', 'pass/extract.c', 'pass/fix.c', 'pass/grad.c', 'pass/hook.c',
  'pass/hook_python.c', 'pass/imports.c', 'pass/inline.c', 'pass/prune.c', 'pass/sort.c', 'pass/tap.c',
  'pass/compose/functions.c', 'pass/compose/links.c', 'pass/compose/versions.c',
  'pass/convert/convert.c', 'pass/convert/functions.c', 'pass/convert/legalise.c', 'pass/convert/moves.c',
  'pass/convert/search.c',
  'pass/edit/dims.c', 'pass/edit/rename.c', 'pass/edit/settings.c',
  'pass/grad/backward.c', 'pass/grad/paths.c', 'pass/grad/rules.c',
  'pass/inline/expand.c', 'pass/inline/forward.c', 'pass/inline/opsets.c', 'pass/inline/plan.c', 'pass/inline/types.c',
  'pass/simplify/branch.c', 'pass/simplify/effects.c', 'pass/simplify/fold.c', 'pass/simplify/merge.c',
  'pass/simplify/sequence.c', 'pass/simplify/shapes.c', 'pass/simplify/simplify.c',

  'run/compare.c', 'run/datum.c', 'run/demands.c', 'run/folder.c', 'run/inputs.c', 'run/locate.c', 'run/npy.c',
  'run/pairing.c', 'run/runtime.c', 'run/save.c', 'run/session.c', 'run/settings.c', 'run/slopes.c', 'run/table.c',
  'run/verify.c', 'run/watch.c',

  'report/census.c', 'report/changes.c', 'report/diff.c', 'report/dot.c', 'report/drift.c', 'report/fields.c',
  'report/info.c', 'report/info_json.c', 'report/match.c', 'report/match_nodes.c', 'report/match_values.c',
  'report/pairs.c', 'report/picture.c', 'report/signature.c',

  'pipeline/example.c', 'pipeline/files.c', 'pipeline/flags.c', 'pipeline/pair.c', 'pipeline/rewrite.c',
  'pipeline/rule_tests.c', 'pipeline/steps.c', 'pipeline/tables.c',
  'pipeline/api/diags.c', 'pipeline/api/model.c', 'pipeline/api/nodes.c',
  'pipeline/commands/apply.c', 'pipeline/commands/check.c', 'pipeline/commands/compose.c',
  'pipeline/commands/convert.c', 'pipeline/commands/diff.c', 'pipeline/commands/dot.c', 'pipeline/commands/edit.c',
  'pipeline/commands/extract.c', 'pipeline/commands/find.c', 'pipeline/commands/grad.c', 'pipeline/commands/hook.c',
  'pipeline/commands/info.c', 'pipeline/commands/inline_functions.c', 'pipeline/commands/print.c',
  'pipeline/commands/rules.c', 'pipeline/commands/run.c', 'pipeline/commands/simplify.c', 'pipeline/commands/tap.c',
  'pipeline/commands/verify.c',
)

program_sources = files(
  'cli/arguments.c', 'cli/completions.c', 'cli/console.c', 'cli/flags.c', 'cli/help.c', 'cli/main.c', 'cli/manual.c',
  'cli/render.c',
)
