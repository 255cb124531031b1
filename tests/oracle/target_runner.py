"""Runs a model on a target's runtime, under the Python that has it.

usage: target_runner.py TARGET MODEL INPUTS.npz OUTPUTS.npz OUTPUT_NAME...
"""

import sys

import numpy as np


def run_onnxruntime(path, inputs, names):
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
    return onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"]).run(names, inputs)


def run_opencv(path, inputs, names):
    import cv2

    network = cv2.dnn.readNetFromONNX(path)
    for name, array in inputs.items():
        network.setInput(array, name)
    return network.forward(names)


RUNTIMES = {"onnxruntime-1.15": run_onnxruntime, "opencv-4.6": run_opencv}

if __name__ == "__main__":
    target, model, source, sink, *outputs = sys.argv[1:]
    np.savez(sink, *RUNTIMES[target](model, dict(np.load(source)), outputs))
