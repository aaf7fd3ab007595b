"""The rows of problems.py's table, and what counts as a win or as a wrong winner."""

from dataclasses import dataclass, field
from typing import Any

from results import Figures

MARGIN = 1.02  # a smaller lead is a tie

HEADER = (
    "| Problem | Outcome | kforge, ms | Eager, ms | torch.compile, ms | Eager / kforge "
    "| torch.compile / kforge | Error | Eager's error |\n" + "|---" * 9 + "|"
)


@dataclass
class Row:
    name: str
    outcome: str = ""
    device: str = ""
    failure: str = ""
    machine: str = ""
    limit: float = 0
    sides: dict[str, Figures] = field(default_factory=dict)  # "ours" only if a winner served

    def take(self, measured: dict[str, Any]) -> None:
        self.machine, self.limit = measured["machine"], measured["limit"]
        self.sides = {side: Figures(*figures) for side, figures in measured["sides"].items()}

    def is_wrong(self) -> bool:
        if "ours" not in self.sides:
            return False
        return not self.sides["ours"].error <= max(self.limit, 2 * self.sides["eager"].error)

    def lead_over(self, side: str) -> float:
        if "ours" not in self.sides or side not in self.sides:
            return 0
        return self.sides[side].seconds / self.sides["ours"].seconds

    def beats(self, side: str) -> bool:
        return not self.is_wrong() and self.lead_over(side) > MARGIN

    def verdict(self) -> str:
        if self.failure:
            return "failed: " + self.failure[:200]
        if "ours" in self.sides:
            return "WRONG" if self.is_wrong() else "winner"
        return "winner not taken" if self.outcome in ("tuned", "cached") else self.outcome

    def text(self) -> str:
        times = [self.sides.get(side) for side in ("ours", "eager", "compiled")]
        leads = [self.lead_over(side) for side in ("eager", "compiled")]
        cells = [
            self.name,
            self.verdict(),
            *(f"{side.seconds * 1e3:.3f}" if side else "" for side in times),
            *(f"{lead:.2f}×" if lead else "" for lead in leads),
            *(f"{side.error:.1e}" if side else "" for side in times[:2]),
        ]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def summary(rows: list[Row], precision: str) -> str:
    eager, compiled = (sum(row.beats(side) for row in rows) for side in ("eager", "compiled"))
    machines = "; ".join(sorted({row.machine for row in rows} - {""})) or "Nothing was timed"
    return (
        f"{machines}, precision {precision}. Problems: {len(rows)}. "
        f"Faster than eager: {eager} ({eager / len(rows):.0%}). "
        f"Faster than torch.compile: {compiled}. "
        f"Wrong winners: {sum(row.is_wrong() for row in rows)}. "
        f"Failed: {sum(bool(row.failure) for row in rows)}."
    )
