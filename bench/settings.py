"""The flags of this run."""

write = False
tiny = False


def sized(full: int, least: int) -> int:
    """How much of something a benchmark takes."""
    return least if tiny else full
