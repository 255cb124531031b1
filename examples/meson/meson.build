project('deployment')

onnxrw = find_program('onnxrw')
rules = files('deploy.yaml')

model = custom_target('deployed-model',
  input: 'model.onnxtxt',
  output: 'deployed.onnx',
  depend_files: rules,
  command: [onnxrw, 'apply', '--quiet', '-r', rules, '@INPUT@', '-o', '@OUTPUT@'],
  build_by_default: true)

test('the model fits its target', onnxrw, args: ['check', '--strict', '--target', files('target.yaml'), model])
