# The tests that need only the C dependencies. tools/test runs the others.
suites = [
  'test_api',
  'test_base',
  'test_bulk_cast',
  'test_diff',
  'test_eval',
  'test_hook',
  'test_infer',
  'test_inline',
  'test_ir',
  'test_narrow',
  'test_npy',
  'test_op',
  'test_payload',
  'test_prune',
  'test_rule_files',
  'test_size_expression',
  'test_sort',
  'test_text',
  'test_versions',
]

test('pages', find_program('cli/transcript.py'),
  args: ['--runtime', 'without'],
  env: {'ONNXRW': onnxrw.full_path()},
  depends: onnxrw,
  suite: 'cli',
  timeout: 600)

check = dependency('check', required: false)
if check.found()
  support = static_library('test-support', 'unit/models.c', 'unit/suite.c',
    dependencies: [core_dep, check])
  foreach name : suites
    program = executable(name, 'unit' / name + '.c',
      link_with: support,
      dependencies: [core_dep, check, dependency('threads')],
      build_by_default: false)
    test(name, program, suite: 'unit', timeout: 300)
  endforeach
else
  warning('the unit tests are left out, since the check library is missing')
endif
