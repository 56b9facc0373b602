"""How many CPU cores this process may use. Needs no torch."""


def usable_cores() -> int:
    """The machine's logical cores, or fewer if the process's affinity or its container's CPU quota allows fewer."""
    from loky import cpu_count  # importing it takes longer than parsing a short text

    return int(cpu_count())
