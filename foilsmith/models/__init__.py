"""The only home of torch, transformers and CTranslate2."""

import os

# On a GPU, transformers would otherwise download code from the hub and run it, and fail without a network.
os.environ["USE_HUB_KERNELS"] = "NO"
