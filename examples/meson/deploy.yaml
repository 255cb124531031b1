steps:
  - use: leaky-relu-to-sign
    expect: some
