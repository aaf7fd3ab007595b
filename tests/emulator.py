"""Runs CUDA sources on the CPU, through g++ and tests/emulation. The fixture is `emulator`.

    emulator.run(KERNELS + '''
        int main() {
            emulation::Array<float> x(1001, -1, 1), y(1001);  // drawn, and poisoned
            twice<<<8, 128>>>(x, y, 1001);
            return y[1000] != 2 * x[1000];
        }''')

Each source is a file of its own, and one has `main`. A source may include others by their paths.
"""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "emulation"
CHECKS = ("-fsanitize=alignment,bounds,integer-divide-by-zero", "-fno-sanitize-recover=all")
TIMEOUT = 600

DYNAMIC_SHARED = re.compile(r"\bextern\s+([^;{}]*\bthread_local\b[^;{}]*?)(\w+)\s*\[\s*\]\s*;")
SPECIFIERS = re.compile(r"\bthread_local\b|__attribute__\s*\(\(.*?\)\)\)?|\balignas\s*\(\w+\)")
ASSEMBLY = re.compile(r'\basm\s*(?:volatile\s*)?\((?=\s*")')
OPERAND = re.compile(r'"[+=]?[fhlr]"\s*(?=\()')
NAME_AT_END = re.compile(r"(::\s*)?(\w+\s*::\s*)*\w*\s*$")


class Fault(AssertionError):
    """The program did not compile, went astray, or returned something other than 0."""


def partner(text: str, at: int, pair: str, step: int) -> int:
    """Where the bracket at `at` is matched. `pair` starts with that bracket."""
    depth = 0
    while True:
        depth += (text[at] == pair[0]) - (text[at] == pair[1])
        if depth == 0:
            return at
        at += step


def kernel_start(before: str) -> int:
    end = len(before.rstrip())
    if before[end - 1] == ")":
        return partner(before, end - 1, ")(", -1)
    if before[end - 1] == ">":
        end = partner(before, end - 1, "><", -1)
    name = NAME_AT_END.search(before, max(0, end - 200), end)
    assert name
    return name.start()


def translate_launches(text: str) -> str:
    """Each thread evaluates the arguments again, so they must have no side effects."""
    while (opening := text.find("<<<")) >= 0:
        start, closing = kernel_start(text[:opening]), text.index(">>>", opening)
        end = partner(text, text.index("(", closing), "()", 1) + 1
        grid, call = text[opening + 3 : closing], text[start:opening] + text[closing + 3 : end]
        text = f"{text[:start]}void(emulation::Grid({grid})([&] {{ {call}; }})){text[end:]}"
    return text


def translate_shared(declaration: re.Match[str]) -> str:
    element, name = SPECIFIERS.sub("", declaration[1]), declaration[2]
    return f"{element} *const {name} = ({element} *)emulation::dynamic_shared();"


def translate_instruction(statement: str) -> str | None:
    """The PTX in the blocks that stream: predicated loads and stores, ex2 and mma."""
    starts = [found.end() for found in OPERAND.finditer(statement)]
    operands = [statement[at : partner(statement, at, "()", 1) + 1] for at in starts]
    ptx = "".join(re.findall(r'"([^"]*)"', OPERAND.split(statement)[0]))

    def named(text: str) -> list[str]:
        return [operands[int(number)] for number in re.findall(r"%(\d+)", text)]

    if not ptx and operands:
        return "void()"
    if found := re.fullmatch(r"ex2\.approx\.ftz\.f32 (.*);", ptx):
        return "{} = exp2f({})".format(*named(found[1]))
    if found := re.match(r"mma\.sync\.aligned\.m16n8k\d+\.row\.col\.f32\.(\w+)", ptx):
        sums, a, b = (", ".join(part) for part in (operands[:4], operands[4:8], operands[8:]))
        return f"emulation::mma(emulation::{found[1]}_in, {{{a}}}, {{{b}}}, {sums})"
    if found := re.search(r"b32 p, (%\d+), 0; @p (ld|st)\.global\S* (.*)\[(%\d+)\](.*);", ptx):
        wanted, address, *values = named(found[1] + found[4] + found[3] + found[5])
        return f"emulation::{found[2]}_if({wanted}, {address}, {', '.join(values)})"
    return None


def translate_assembly(text: str) -> str:
    for found in reversed(list(ASSEMBLY.finditer(text))):
        end = partner(text, found.end() - 1, "()", 1) + 1
        if code := translate_instruction(text[found.end() : end]):
            text = text[: found.start()] + code + text[end:]
    return text


def translate(preprocessed: str) -> str:
    return translate_launches(
        DYNAMIC_SHARED.sub(translate_shared, translate_assembly(preprocessed))
    )


def execute(*argv: object, text: str = "", env: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        list(map(str, argv)),
        input=text,
        env={"PATH": os.environ["PATH"]} | (env or {}),
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    if done.returncode:
        raise Fault(f"{argv[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def toolkit_headers(nvcc: str) -> list[str]:
    report = subprocess.run([nvcc, "--dryrun", "-c", "none.cu"], capture_output=True, text=True)
    return sorted(set(re.findall(r'"(-I[^"]+)"', report.stderr)))


class Emulator:
    """Compiles the headers and the runtime once, in `folder`."""

    def __init__(self, nvcc: str, folder: Path) -> None:
        self.folder = Path(shutil.copytree(SOURCES, folder / "emulation"))
        self.header = self.folder / "emulation.h"
        self.compiler = ["g++", "-std=c++17", "-w", "-U_FORTIFY_SOURCE", "-fno-strict-aliasing"]
        self.compiler += ["-ffp-contract=off", *toolkit_headers(nvcc)]
        execute(*self.compiler, *CHECKS, "-x", "c++-header", self.header)
        self.runtime = self.folder / "runtime.o"
        parts = "".join(f'#include "{part}"\n' for part in sorted(self.folder.glob("*.cpp")))
        self.compile(
            "-c", "-x", "c++", "-include", self.header, "-", "-o", self.runtime, text=parts
        )

    def compile(self, *args: object, text: str = "") -> str:
        return execute(*self.compiler, *CHECKS, *args, text=text)

    def build(self, *sources: str, flags: tuple[str, ...] = ()) -> Path:
        """`flags` are for g++, such as -D and -I."""
        files = []
        for source in sources:
            options = ("-E", "-fpch-preprocess", "-include", self.header, *flags, "-x", "c++", "-")
            text = translate(self.compile(*options, text=source))
            files.append(self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.ii")
            files[-1].write_text(text)
        program = self.folder / hashlib.sha256(repr((files, flags)).encode()).hexdigest()[:16]
        self.compile(*flags, *files, self.runtime, "-o", program)
        return program

    def start(self, program: Path, *args: object) -> str:
        """Runs it with threads in both orders. Gives what the first run printed."""
        out = execute(program, *args)
        execute(program, *args, env={"BACKWARDS": "1"})
        return out

    def run(self, *sources: str, flags: tuple[str, ...] = ()) -> str:
        return self.start(self.build(*sources, flags=flags))
