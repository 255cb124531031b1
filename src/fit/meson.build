# The built-in runners, embedded so that every kind of installation has them.
adapters = custom_target('adapters',
  input: 'adapters.py',
  output: 'adapters.c',
  command: [find_program('../../tools/embed_file.py'), '@OUTPUT@', 'orw_adapters_source', '@INPUT@'])
