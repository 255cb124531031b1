# Copy this to .github/workflows/, and set the repository variable ONNXRW_GIT_URL to your copy of onnxrw.
name: Models
on: [pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - name: Install onnxrw
        env:
          URL: ${{ vars.ONNXRW_GIT_URL }}
        run: |
          sudo apt-get update
          sudo apt-get install -y libprotobuf-c-dev protobuf-c-compiler libyaml-dev
          pipx install "git+$URL"
      - name: Check the models
        run: git ls-files -z '*.onnx' | xargs -0 -r onnxrw check --format github --
