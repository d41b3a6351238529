"""The only home of torch, transformers and CTranslate2."""

import os

# On a GPU, transformers would otherwise download code from the hub and run it, and fail without a network.
os.environ["USE_HUB_KERNELS"] = "NO"
# Or torch would compile some GPU kernels with Triton on first use, and fail without a C compiler.
os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
