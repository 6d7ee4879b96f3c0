"""An agent's episode, which a notebook displays and `save` writes to a file."""

import base64
import html
import os

from . import _core
from ._convert import Path

_FRAME_STYLE = "width: 100%; max-width: 800px; height: 560px; border: 0"


class Replay:
    """One episode, with its `seed`, `score` and `steps`. Agent.replay creates it."""

    def __init__(self, agent: "_core._AgentTuple", seed: int, look: "_core._Look") -> None:
        self.seed = seed
        self._arguments = agent, seed, look
        result = _core.write_replay(None, *self._arguments)
        self._content, self._is_page, self.score, self.steps = result

    def save(self, path: Path) -> None:
        """Writes a .gif, .mp4 or .png file or, for a built-in game, an interactive .html page."""
        if os.fsdecode(path).lower().endswith(".html" if self._is_page else ".gif"):
            _core.write_file(os.fsencode(path), self._content)
        else:
            _core.write_replay(os.fsencode(path), *self._arguments)

    def _repr_html_(self) -> str:
        if self._is_page:
            return (
                f'<iframe title="{self._describe_result()}" style="{_FRAME_STYLE}" '
                f'srcdoc="{html.escape(self._content.decode())}"></iframe>'
            )
        source = f"data:image/gif;base64,{base64.b64encode(self._content).decode()}"
        return f'<img alt="{self._describe_result()}" src="{source}">'

    def _describe_result(self) -> str:
        return f"seed {self.seed}: score {self.score:g} in {self.steps} steps"

    def __repr__(self) -> str:
        return f"<Replay of {self._describe_result()}>"
