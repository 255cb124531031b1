"""A runner for `onnxrw fit` on the simulator of RKNN-Toolkit2, which computes in float16.

usage: rknn_runner.py MODEL.onnx INPUTS.npz OUTPUTS.npz

Needs `pip install rknn-toolkit2`, which is too large for CI.
"""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
from rknn.api import RKNN


def main() -> None:
    model, inputs, outputs = (Path(path).absolute() for path in sys.argv[1:])
    os.chdir(outputs.parent)  # the toolkit leaves files in the working folder
    graph, given = onnx.load(model, load_external_data=False).graph, np.load(inputs)
    arrays = [given[value.name] for value in graph.input if value.name in given]
    toolkit = RKNN(verbose=False)
    toolkit.config(target_platform="rk3588")
    if toolkit.load_onnx(model=str(model)) or toolkit.build(do_quantization=False) or toolkit.init_runtime():
        sys.exit("the toolkit does not take the model")
    results = toolkit.inference(inputs=arrays, data_format=["nchw"] * len(arrays))
    np.savez(outputs, **{f"out/{value.name}": result for value, result in zip(graph.output, results, strict=True)})


if __name__ == "__main__":
    main()
