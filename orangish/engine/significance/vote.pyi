from typing import final

@final
class Vote:
    def __init__(self, n_customers: int, is_sharp: bool = False) -> None: ...
