"""The cache of compiled code, and the kernels under Numba's bounds checks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core import config

from tclf import kernels
from tclf.kernels.lanes import products

TESTS = Path(__file__).parents[1]
COUNT = """
import logging, sys
from tclf.kernels.probe import probe
logging.basicConfig(level='INFO', stream=sys.stdout, format='%(message).9s')
print(probe(eval(sys.argv[1])), sum(probe.stats.cache_hits.values()))
"""
HELPER = "from tclf.kernels.compiler import inline\n@inline\ndef helper(x): return x + {}\n"
PROBE = """
from tclf.kernels.compiler import kernel
from tclf.kernels.helper import helper
@kernel
def probe(x): return helper(x)
"""


def test_the_cache_does_not_survive_a_change_to_a_helper(tmp_path):
    source, ignore = Path(kernels.__file__).parents[1], shutil.ignore_patterns("__pycache__")
    folder = shutil.copytree(source, tmp_path / "tclf", ignore=ignore) / "kernels"
    (folder / "probe.py").write_text(PROBE)

    def answer_and_cache_hits(added, argument="1"):
        (folder / "helper.py").write_text(HELPER.format(added))
        command = [sys.executable, "-c", COUNT, argument]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert answer_and_cache_hits(1) == ["Compiling", "2", "0"]
    assert answer_and_cache_hits(1) == ["2", "1"]
    assert answer_and_cache_hits(1, "0.5") == ["1.5", "0"]
    assert answer_and_cache_hits(10) == ["Compiling", "11", "0"]


def test_vector_loads_are_checked_when_bounds_checks_are_on():
    if not config.BOUNDSCHECK:
        pytest.skip("the next test runs this one")
    rows = np.array([0, 1], np.int32), np.array([2], np.uint32), np.ones(1, np.float32)
    with pytest.raises(IndexError):
        products(rows, 0, np.ones((2, 4), np.float32), np.ones((1, 4), np.float32), (0,) * 4)


def test_the_kernels_stay_within_their_arrays():
    chosen = [
        "kernels/test_compiling.py::test_vector_loads_are_checked_when_bounds_checks_are_on",
        "features/test_counting.py",
        "learning/test_solver.py::test_a_lane_is_the_same_to_the_bit_whatever_is_beside_it",
        "learning/test_solver.py::test_odd_little_matrices_reach_the_same_objective",
        "runtime/test_definition.py::test_the_kernels_cut_the_same_excerpts",
        "runtime/test_definition.py::test_the_kernels_give_the_same_scores_to_the_last_bit",
    ]
    # Unoptimised code compiles sooner, and these tests are small.
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *chosen]
    done = subprocess.run(command, cwd=TESTS, env=checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
