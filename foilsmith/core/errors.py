"""Errors whose message is written for the user."""


class FoilsmithError(Exception):
    """A failure that one plain line explains. Trying again unchanged will not help."""


class InputError(FoilsmithError):
    """A file or a request that cannot be used as it is."""


class ModelError(FoilsmithError):
    """A model that cannot be fetched or loaded."""
