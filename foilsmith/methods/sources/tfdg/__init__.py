"""True-statement and false-statement questions by TFDG (Yu et al.), in any language."""
