"""Refusals that the store makes."""

from foilsmith.core.errors import FoilsmithError


class NotFoundError(FoilsmithError):
    """Nothing has that id or name."""


class ForbiddenError(FoilsmithError):
    """The person may see it, but not do this to it."""


class ConflictError(FoilsmithError):
    """The change does not fit what is stored now: a name is taken, or someone else came first."""
