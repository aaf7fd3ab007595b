"""CUDA kernels drawn at random from the forms that rewrites reason about. None has a race."""

import random


class Drawn:
    """A kernel on a plate of h by w points. Its values are whole numbers, so sums are exact."""

    def __init__(self, seed: int) -> None:
        self.draw = random.Random(seed)
        self.name = f"drawn_{seed}"
        self.index = self.pick("int", "int", "unsigned", "size_t")
        self.counters = 0

    def pick(self, *choices: object) -> str:
        return str(self.draw.choice(choices))

    def coordinate(self, counters: list[str], axes: str) -> str:
        terms = [self.pick(*(f"(int){axis}" for axis in axes), "3")]
        if self.draw.random() < 0.2:
            terms = [self.pick(f"2 * {terms[0]}", f"w - 1 - {terms[0]}", f"{terms[0]} / 2")]
        for counter in counters:
            terms += self.draw.choice([[], [], [counter], [f"-{counter}"], [f"4 * {counter}"]])
        return " + ".join([*terms, self.pick(0, 0, 0, -1, 1, -2, 4, 5)])

    def read(self, counters: list[str]) -> str:
        row = self.coordinate(counters[:-1], "yyyyx")
        col = self.coordinate(counters[-1:], "xxxxy")
        if counters and self.draw.random() < 0.4:
            row, col = self.draw.choice([("(int)y", counters[-1]), (counters[-1], "(int)x")])
        plain = f"a[({row}) * w + {col}]"
        return self.pick(
            f"({row} >= 0 && {row} < h && {col} > -1 && w > {col} ? {plain} : 1)",
            f"((unsigned)({row}) >= h || (unsigned)({col}) >= w ? 2 : {plain})",
            f"a[min(max({row}, 0), h - 1) * w + max(0, min({col}, w - 1))]",
            f"a[({row} + 999 * h) % h * w + ({col} + 999 * w) % w]",
            "a[y * w + x]",
            self.pick("a[y * w + w - 1 - x]", "a[(h - 1 - y) * w + x]", "a[y + w - 1 - x]"),
        )

    def statement(self, counters: list[str]) -> str:
        if len(counters) < 2 and self.draw.random() < 0.5 - 0.2 * len(counters):
            self.counters += 1
            k = f"k{self.counters}"
            ends = [("-1", "<= 1"), ("0", "< 4"), ("(int)x - 1", "< (int)x + 2"), ("0", "< y % 3")]
            start, end = self.draw.choice(
                ends + [("0", "< w"), ("1", "< 37")] * (2 - len(counters))
            )
            body = self.statements([*counters, k])
            return f"for (int {k} = {start}; {k} {end}; {k}++) {{ {body} }}"
        value = self.read(counters)
        test = self.pick("x == 0", "y != h - 1", "x - 2 < w - 4", "x > y", "x % 2", f"{value} > 3")
        skip = f"if ({test}) continue;" if counters else f"if ({test}) return;"
        return self.pick(
            *[f"sum += {value};"] * 4,
            f"if ({test}) sum -= {value};",
            f"peak = max(peak, {value});",
            f"c[y * w + x] += {value};",
            f"sum = sum / 2 + {value};",
            skip,
        )

    def statements(self, counters: list[str]) -> str:
        return "\n".join(self.statement(counters) for _ in range(self.draw.randint(1, 3)))

    def mapping(self) -> tuple[str, str]:
        """The launch, and the kernel's opening, which leaves a brace open."""
        index, side = self.index, self.pick(8, 16)
        across = "blockIdx.x * blockDim.x + threadIdx.x"
        down = "threadIdx.y + blockDim.y * blockIdx.y"
        parts, stride = f"{index} x = i % w, y = i / w;", "gridDim.x * blockDim.x"
        return self.draw.choice(
            [
                (
                    f"grid=(cdiv(w, {side}), cdiv(h, 4)) block=({side}, 4)",
                    f"{index} x = {across}, y = {down}; if (x < w && y < h) {{",
                ),
                (
                    f"grid=(cdiv(h, {side}), cdiv(w, 4)) block=({side}, 4)",
                    f"{index} y = {across}, x = {down}; if (x >= w || y > h - 1) return; {{",
                ),
                (
                    "grid=(cdiv(w * h, 64)) block=(64)",
                    f"{index} i = {across}; if (i < w * h) {{ {parts}",
                ),
                (
                    "grid=(3) block=(32)",
                    f"for ({index} i = {across}; i < w * h; i += {stride}) {{ {parts}",
                ),
                (
                    "grid=(h) block=(16)",
                    f"{index} y = blockIdx.x; for ({index} x = threadIdx.x; x < w; x += 16) {{",
                ),
            ]
        )

    def source(self) -> str:
        launch, opening = self.mapping()
        sizes = f"h={self.pick(1, 7, 24, 33)} w={self.pick(5, 36, 48, 50, 67)}"
        varied = "\n//   shape h=3 w=70\n//   vary h=1..40 w=1..70" * (self.draw.random() < 0.2)
        store = self.pick(
            *("b[y * w + x]", "b[x * h + y]", "if (sum > 2) b[y * w + x]"),
            *("b[y * w + w - 1 - x]", "b[x * h + h - 1 - y]", "b[h * w - 1 - (y * w + x)]"),
        )
        element = self.pick("int", "short", "unsigned char", "long long")
        return (
            f"// @kforge {self.name}\n//   in a[h][w] range 0..7\n//   out b[h][w]\n"
            f"//   inout c[h][w] range 0..9\n//   shape {sizes}{varied}\n//   launch {launch}\n"
            f"__global__ void {self.name}(const {element} *a, int *b, int *c, int h, int w)\n{{\n"
            f"{opening}\nint sum = 1, peak = 0;\n{self.statements([])}\n"
            f"{store} = sum + 1000 * peak;\n}}\n}}\n"
        )
