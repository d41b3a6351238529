"""Distractors from a trained generator: the contrastive paper's, and the Russian reading paper's."""
