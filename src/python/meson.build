# The Python package of the wheel. It loads its own copy of the library with ctypes, so it serves every Python.
python = import('python').find_installation(pure: true)
package = python.get_install_dir() / 'onnxrw'

python.install_sources(
  'onnxrw/__init__.py', 'onnxrw/_calls.py', 'onnxrw/_diagnostics.py', 'onnxrw/_library.py', 'onnxrw/_words.py',
  'onnxrw/py.typed',
  subdir: 'onnxrw')

custom_target('python-commands',
  output: '_commands.py',
  command: [find_program('../../tools/generate_binding.py'), onnxrw, '@OUTPUT@'],
  install: true,
  install_dir: package)

# Static libraries are built for programs. They fit into a shared one only if their symbols stay hidden.
shared_module('onnxrw',
  link_whole: core,
  dependencies: dependencies,
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,libprotobuf-c.a:libyaml.a:libz.a'),
  name_suffix: 'so',
  install: true,
  install_dir: package)
