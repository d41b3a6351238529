"""Small matters of wording that several layers share."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def name_key(name: str) -> str:
    """Names that differ only in letter case or spacing are one name."""
    return " ".join(name.split()).casefold()
