from typing import final

@final
class Sieve:
    def __init__(self, n_items: int) -> None: ...
