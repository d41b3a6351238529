"""The only home of torch, transformers and CTranslate2."""
