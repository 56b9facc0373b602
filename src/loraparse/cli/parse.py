def parse() -> None:
    pass
