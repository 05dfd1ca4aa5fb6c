"""Weka's M5P, as the reference for our M5'."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from indexer.arrays import Array

JAR = Path(os.environ.get("WEKA_JAR") or "/usr/share/java/weka.jar")


def m5p_predictions(features: Array, labels: Array, tested: Array) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.arff"), Path(folder, "test.arff")
        _write(train, features, labels)
        _write(test, tested, np.zeros(len(tested)))
        command = ["java", "-cp", str(JAR), "weka.classifiers.trees.M5P"]
        command += ["-t", str(train), "-T", str(test), "-p", "0"]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = (line.split() for line in output.splitlines())
    return np.array([float(cells[2]) for cells in rows if cells and cells[0].isdigit()])


def _write(path: Path, features: Array, labels: Array) -> None:
    columns = (f"@attribute c{number} numeric" for number in range(features.shape[1] + 1))
    header = "\n".join(["@relation pairs", *columns, "@data"])
    np.savetxt(path, np.column_stack([features, labels]), delimiter=",", header=header, comments="")
