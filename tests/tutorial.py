"""A walk-through under docs/, as files to save and commands to run."""

import re
import shlex
from dataclasses import dataclass

from project import REPOSITORY

PIECE = re.compile(
    r"^#+ (?P<heading>[^\n]*)|"
    r"(?:`(?P<file>[\w./]+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```",
    re.M | re.S,
)


@dataclass
class Block:
    heading: str
    language: str
    file: str | None
    text: str

    def as_commands(self) -> str:
        if self.file:
            return f"printf %s {shlex.quote(self.text)} >{self.file}\n"
        return self.text if self.language == "sh" else ""


def blocks(page: str = "tutorial.md") -> list[Block]:
    found, heading = [], ""
    for piece in PIECE.finditer((REPOSITORY / "docs" / page).read_text()):
        heading = piece["heading"] or heading
        if piece["text"]:
            found.append(Block(heading, piece["language"], piece["file"], piece["text"]))
    return found


def file(name: str) -> str:
    (text,) = (block.text for block in blocks() if block.file == name)
    return text
