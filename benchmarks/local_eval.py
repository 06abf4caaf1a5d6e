"""A short run of each part of `sol-sentry eval` with a real local model: `python -m benchmarks.local_eval`."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.local_model import install, serving

EVAL = [sys.executable, "-m", "sentry", "eval"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a SmolLM2, or any FILE.gguf")
    parser.add_argument("--home", type=Path, default=Path.home() / ".cache/sol-sentry-models")
    parser.add_argument("--seconds", type=int, default=230, help="for the whole run")
    arguments = parser.parse_args()
    server, weights = install(arguments.home.resolve(), arguments.model)
    deadline = time.monotonic() + arguments.seconds
    with (
        open(arguments.home / "server.log", "w") as log,
        serving(server, weights, 1, log) as url,
        TemporaryDirectory() as folder,
        subprocess.Popen([*EVAL, "serve", "--port=0"], stderr=subprocess.PIPE, text=True) as environment,
    ):
        settings = {"MODEL": weights.stem, "BASE_URL": url, "API_KEY": "none", "ADAPTER": "json", "MAX_TOKENS": "120"}
        env = {"PATH": os.environ["PATH"]} | {f"SOL_SENTRY_{name}": value for name, value in settings.items()}
        try:
            address = environment.stderr.readline().split()[-1]
            for command in (
                "audit --task=reentrancy --class=reentrancy --max-calls=2",
                f"play --agent=model --task=basic_audit --url={address}",
                "proofs --condition=no-tools --task=reentrant_withdrawal --replicates=1",
            ):
                print(f"\n$ sol-sentry eval {command}", flush=True)
                subprocess.run([*EVAL, *command.split()], env=env, cwd=folder, timeout=deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            raise SystemExit("out of time; see --seconds") from None
        finally:
            environment.terminate()


if __name__ == "__main__":
    main()
