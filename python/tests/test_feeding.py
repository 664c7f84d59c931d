"""What device arrays ask of a large discrete GPU, as tests/drivers/trace.cpp lists it."""
import collections
import json

import pytest
from layer import needs_layer, traced

pytestmark = needs_layer

# Runs each statement twice, with two values of k, and prints the commands of its second run.
SCRIPT = """
import json, os, sys, numpy as np, lockstep as ls
d = ls.device_array(2**25, "float32")
d[...] = 0
d[7] = 2
small = ls.to_device(np.arange(100, dtype=np.float32))
blend = ls.stencil(lambda a, k: a[0] + k * a[1])
commands = {}
with open(os.environ["FAULT_TRACE"]) as trace:
    for statement in sys.argv[1:]:
        for k in 0.25, 0.75:
            trace.read()
            exec(statement)
            ls.synchronize()
        commands[statement] = [line.split() for line in trace]
    assert (total, place, spread > 0, e[-1], d[7], c[7], c[8]) == (2, 7, True, 2, 4, 25, 9)
    assert (scaled[2], blended[2]) == (1.5, 4.25)
print(json.dumps(commands))
"""
LAUNCHES = {
    "total = d.sum()": 2,
    "place = d.argmax()": 2,
    "spread = d.std()": 5,
    "e = d.cumsum()": 3,
    "d += 1": 1,
    "c = d * d + 2 * d + 1": 1,
    "(d * d).sum()": 2,
    "scaled = ls.evaluate('x * k', x=small, k=k)": 1,
    "blended = blend(small, k)": 1,
}


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    return json.loads(traced(tmp_path_factory.mktemp("layer"), SCRIPT, *LAUNCHES)[0])


@pytest.mark.parametrize("statement", LAUNCHES)
def test_an_operation_takes_few_launches_one_wait_and_no_copy(commands, statement):
    """A kernel's first use adds an empty launch, so the counts also show that a new k builds none."""
    lines = commands[statement]
    kinds = [line[0] for line in lines if line[0] in ("launch", "up", "down", "fill", "copy", "wait")]
    counts = collections.Counter(kinds)
    assert (counts["launch"], counts["copy"], counts["fill"]) == (LAUNCHES[statement], 0, 0)
    assert sum(now == "wait" != before for before, now in zip(kinds, kinds[1:])) == 1
    assert sum(int(line[1]) for line in lines if line[0] in ("up", "down")) < 1000
    assert statement != "d += 1" or not [line for line in lines if line[0] == "buffer" and int(line[1]) > 1000]
