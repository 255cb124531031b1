# See files.c for the wrapped functions.
fuzz_link_args = ['-fsanitize=fuzzer', '-Wl,--wrap=orw_file_open,--wrap=orw_read_all']
foreach target, extra : {'binary': [], 'npy': [], 'rules': ['words.c'], 'text': ['words.c']}
  executable(target, target + '.c', 'blind_spots.c', 'files.c', 'trial.c', extra, dependencies: core_dep,
             link_args: fuzz_link_args)
endforeach
