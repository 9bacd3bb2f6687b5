"""Counts in words."""


def nodes_text(count: int) -> str:
    return f"{count:,} node{'s' * (count != 1)}"
