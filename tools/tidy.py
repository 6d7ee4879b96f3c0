"""Runs clang-tidy on every C file that a build compiles, once each and on all cores."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY = ("-fno-thread-jumps",)


def select_commands(build: Path) -> list[dict[str, str]]:
    """Of a file compiled for several instruction sets, this keeps the AVX2 build."""
    selected: dict[str, dict[str, str]] = {}
    databases = [build / "compile_commands.json", *build.glob("web/compile_commands.json")]
    for entry in (entry for path in databases for entry in json.loads(path.read_text())):
        is_generated = Path(entry["file"]).is_relative_to(build)
        if not is_generated and (entry["file"] not in selected or "=avx2" in entry["command"]):
            for flag in GCC_ONLY:
                entry["command"] = entry["command"].replace(flag, "")
            selected[entry["file"]] = entry
    return list(selected.values())


def main() -> int:
    entries = select_commands(Path(sys.argv[1]).resolve())
    paths = [Path(name).resolve() for name in sys.argv[2:]]
    files = [
        entry["file"]
        for entry in entries
        if not paths or any(map(Path(entry["file"]).is_relative_to, paths))
    ]
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(os.cpu_count()) as pool:
        (Path(directory) / "compile_commands.json").write_text(json.dumps(entries))

        def check_file(file: str) -> bool:
            process = subprocess.run(
                ["clang-tidy-22", "--quiet", "-p", directory, file], capture_output=True, text=True
            )
            if process.returncode:
                print(process.stdout or process.stderr, end="", flush=True)
            return process.returncode == 0

        return 0 if all(list(pool.map(check_file, files))) else 1


if __name__ == "__main__":
    sys.exit(main())
