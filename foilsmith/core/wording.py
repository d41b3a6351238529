"""Small matters of wording that several layers share."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def name_key(name: str) -> str:
    """Names that differ only in letter case or spacing are one name."""
    return " ".join(name.split()).casefold()


def listed(names: list[str], most: int = 10) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more:,} more" * (more > 0)
