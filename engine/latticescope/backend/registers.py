"""The sizes of the CPU's packs. They are apart from `simd.py` so that laying out an array needs no compiler."""

LANES = 16  # LLVM splits a pack into as many registers as the processor needs
CHANNEL_LANES = 4


def packs_at_once() -> int:
    """How many running sums fit in this processor's registers."""
    from llvmlite import binding

    return 8 if binding.get_host_cpu_features().get("avx512f") else 4
