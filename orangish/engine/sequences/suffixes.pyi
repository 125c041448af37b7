from typing import final

from orangish.engine.sequences.walker import Walker

@final
class SuffixWalker(Walker): ...
