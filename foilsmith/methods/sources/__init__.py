"""Sources propose drafts, or candidate distractors. Only the gate decides what is kept."""

from foilsmith.core.generation import Candidate
from foilsmith.methods.protocols import CandidateSource, Drafts, DraftSource, Features, Judged, Scorer

__all__ = ["Candidate", "CandidateSource", "DraftSource", "Drafts", "Features", "Judged", "Scorer"]
