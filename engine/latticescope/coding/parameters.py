"""The numbers that tune the pipeline, from patches to the classifier."""

from latticescope.operators import Parameter

ATOMS = Parameter(
    name="atoms", label="Codebook size", symbol="M", low=2, high=8192, scale="integer", default=1024,
    help="Raising it tells finer patterns apart, and takes longer.",
)  # fmt: skip
NEIGHBOURS = Parameter(
    name="neighbours", label="LLC neighbours", symbol="k", low=1, high=32, scale="integer", default=5,
    help="Raising it lets LLC rebuild a descriptor from more atoms, which lie further off.",
)  # fmt: skip
SPARSITY = Parameter(
    name="sparsity", label="Sparsity", symbol="λ", low=0.01, high=1, scale="log", default=0.15,
    help="Raising it makes sparse coding use fewer atoms, and rebuild less exactly.",
)  # fmt: skip
LOCALITY = Parameter(
    name="locality", label="LCC locality", symbol="μ", low=0.01, high=10, scale="log", default=0.3,
    help="Raising it keeps LCC to nearer atoms, until it becomes vector quantisation.",
)  # fmt: skip
PATCH_SIZE = Parameter(
    name="patch_size", label="Patch size", unit="px", low=8, high=64, scale="integer", default=16,
    help="Raising it describes larger and coarser shapes.",
)  # fmt: skip
PATCH_STEP = Parameter(
    name="patch_step", label="Patch step", unit="px", low=1, high=32, scale="integer", default=6,
    help="Raising it describes fewer patches, which is faster and less accurate.",
)  # fmt: skip
LONGEST_SIDE = Parameter(
    name="longest_side", label="Longest side", unit="px", low=64, high=2048, scale="integer", default=300,
    help="Larger images shrink to this, so raising it keeps finer detail and takes longer.",
)  # fmt: skip
COST = Parameter(
    name="cost", label="SVM cost", symbol="C", low=0.1, high=1000, scale="log", default=10,
    help="Raising it fits the training images more closely.",
)  # fmt: skip

PARAMETERS = (ATOMS, NEIGHBOURS, SPARSITY, LOCALITY, PATCH_SIZE, PATCH_STEP, LONGEST_SIDE, COST)
