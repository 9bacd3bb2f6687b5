"""Send the public functions' arrays through a GPU, so that one test serves both devices."""

import numpy as np

import latticescope as ls
from latticescope import convolution
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.mean_field import Pairwise, mean_field

FUNCTIONS = [ls.locate, ls.bilateral, ls.knn, ls.segment_cloud, ls.segment_image, mean_field]
FUNCTIONS += [getattr(convolution, name) for name in convolution.__all__]
CLASSES = {ls.Lattice: ["filter", "weights_of", "vertices"], Pairwise: ["weights_of"]}


def route_through(gpu, monkeypatch, module):
    """Replaces them in `latticescope`'s top level and in the test's `module`, and so not inside the engine."""

    def uploaded(value):
        is_data = isinstance(value, np.ndarray | list) and not (
            isinstance(value, list) and value and isinstance(value[0], tuple)
        )
        if is_data and np.asarray(value).dtype.kind in "biuf":
            gpu.require_memory(np.asarray(value).nbytes, "The input")
            return gpu.put(value)
        return [(each.real, weight) for each, weight in value] if isinstance(value, list) and not is_data else value

    def downloaded(value):
        if isinstance(value, tuple):
            items = map(downloaded, value)
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        assert is_on_gpu(value)
        return to_host(value)

    def routed(function, finish=downloaded):
        return lambda *given, **named: finish(
            function(*map(uploaded, given), **{k: uploaded(v) for k, v in named.items()})
        )

    class Proxy:
        def __init__(self, real):
            self.real = real

        def __getattr__(self, name):
            found = getattr(self.real, name)
            if name not in CLASSES[type(self.real)]:
                return found
            return routed(found) if callable(found) else downloaded(found)

    replacements = {each: routed(each) for each in FUNCTIONS} | {each: routed(each, Proxy) for each in CLASSES}
    for original, replacement in replacements.items():
        for namespace in ls, module:
            if getattr(namespace, original.__name__, None) is original:
                monkeypatch.setattr(namespace, original.__name__, replacement)
