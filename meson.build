project('onnxrw', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
if host_machine.endian() != 'little'
  error('onnxrw needs a little-endian machine, as ONNX stores tensors that way')
endif

add_project_arguments('-D_XOPEN_SOURCE=700', '-D_FILE_OFFSET_BITS=64',
  '-DORW_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
    '-Wno-missing-field-initializers', '-ffp-contract=off'),
  language: 'c')

# These builds verify the graph's links after each pass and each sweep of rules.
checks_invariants = get_option('fuzz') or get_option('b_sanitize') != 'none' or get_option('optimization') == '0'
add_project_arguments('-DORW_CHECK_INVARIANTS=@0@'.format(checks_invariants.to_int()), language: 'c')

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all', language: 'c')
endif

standalone = get_option('standalone')
dependencies = [
  dependency('libprotobuf-c', static: standalone),
  dependency('yaml-0.1', static: standalone),
  dependency('zlib', static: standalone),
  cc.find_library('m', required: false),
  cc.find_library('dl', required: false),
]
includes = include_directories('include', 'src', '.')

proto = custom_target('onnx.pb-c',
  input: 'proto/onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@/proto', '--c_out=@OUTDIR@', 'onnx.proto'])

subdir('rules')
subdir('src')
subdir('src/fit')

core = static_library('onnxrw-core', library_sources, proto, builtin_rules, adapters,
  include_directories: includes,
  dependencies: dependencies,
  gnu_symbol_visibility: 'hidden')
core_dep = declare_dependency(link_with: core, include_directories: includes, dependencies: dependencies)

if get_option('fuzz')
  subdir('tests/fuzz')
  subdir_done()
endif

onnxrw = executable('onnxrw', program_sources,
  dependencies: core_dep,
  install: true)

if get_option('python')
  subdir('src/python')
endif

if standalone
  subdir_done()
endif

libonnxrw = shared_library('onnxrw',
  link_whole: core,
  dependencies: dependencies,
  version: meson.project_version(),
  install: true)
install_headers('include/onnxrw/onnxrw.h', 'include/onnxrw/status.h', subdir: 'onnxrw')
import('pkgconfig').generate(libonnxrw, description: 'Rewrite ONNX models by rules')

install_data('docs/rules.schema.json')
if meson.can_run_host_binaries()
  subdir('src/cli')
endif

subdir('tests')
