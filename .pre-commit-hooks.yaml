- id: onnxrw-check
  name: onnxrw check
  description: Validates ONNX models. Add `--strict` or `--target FILE` through `args`.
  entry: onnxrw check --quiet
  language: python
  files: \.onnx(txt)?$
