# The manual and the completions, which the program writes from its table of commands.
datadir = get_option('datadir')
foreach kind, file : {
  'man': ['onnxrw.1', get_option('mandir') / 'man1'],
  'bash': ['onnxrw', datadir / 'bash-completion/completions'],
  'zsh': ['_onnxrw', datadir / 'zsh/site-functions'],
  'fish': ['onnxrw.fish', datadir / 'fish/vendor_completions.d'],
}
  custom_target('generate-' + kind,
    output: file[0],
    command: [onnxrw, '--generate', kind],
    capture: true,
    install: true,
    install_dir: file[1],
    install_mode: 'rw-r--r--')
endforeach
