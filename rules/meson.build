# The built-in rules, embedded as C data.
rule_files = files(
  'clean.yaml', 'contrib.yaml', 'decompose.yaml', 'derivatives.yaml', 'fuse.yaml', 'hook.yaml', 'inline.yaml',
  'leaky-relu.yaml', 'lowering.yaml', 'steps.yaml', 'versions.yaml',
  'alternatives/arithmetic.yaml', 'alternatives/bits.yaml', 'alternatives/comparisons.yaml', 'alternatives/curves.yaml',
  'alternatives/einsum.yaml', 'alternatives/layout.yaml', 'alternatives/pools.yaml', 'alternatives/reductions.yaml',
  'alternatives/scans.yaml', 'alternatives/signals.yaml',
  'decompose/activations.yaml', 'decompose/idioms.yaml', 'decompose/losses.yaml', 'decompose/microsoft.yaml',
  'decompose/normalisations.yaml', 'decompose/recurrences.yaml', 'decompose/sampling.yaml',
  'decompose/transformers.yaml',
  'derivatives/derivatives-activations.yaml', 'derivatives/derivatives-arithmetic.yaml',
  'derivatives/derivatives-functions.yaml', 'derivatives/derivatives-layout.yaml',
  'derivatives/derivatives-macros.yaml', 'derivatives/derivatives-reductions.yaml',
  'derivatives/derivatives-windows.yaml',
  'steps/steps-image.yaml', 'steps/steps-layout.yaml', 'steps/steps-other.yaml', 'steps/steps-pool.yaml',
  'steps/steps-quantize.yaml', 'steps/steps-reduce.yaml', 'steps/steps-signal.yaml', 'steps/steps-softmax.yaml',
  'targets/onnxruntime-1.15.yaml', 'targets/opencv-4.6.yaml',
)

builtin_rules = custom_target('builtin-rules',
  input: rule_files,
  output: 'builtin_rules.c',
  command: [find_program('../tools/embed.py'), '@OUTPUT@', '@INPUT@'])
