"""Times `idio elicit` beside Python's async openai client, on the same server.

    elicit_speed.py IDIO ENDPOINT MODEL WORDS.txt NORM,NORM

The peer asks as the authors do: one request for each repetition, shuffled. It stores and retries
nothing, and idio does both. Each gets every other word, so that neither finds the other's prompts in
the server's cache. For a server that answers at once: go run ./scripts/standin
"""

import argparse
import asyncio
import json
import random
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import openai
import pyarrow.dataset

PROMPTS = Path(__file__).parent.parent / "elicit" / "prompt" / "paper"


def run_idio(args: argparse.Namespace) -> tuple[float, list[dict[str, Any]]]:
    """Returns the seconds that the whole command took, and its journal."""
    with tempfile.TemporaryDirectory() as study:
        words = Path(study, "words.txt")
        words.write_text("\n".join(Path(args.words).read_text().splitlines()[::2]))
        command = [args.idio, "--batch", "elicit", study, "--endpoint", args.endpoint, "--model", args.model]
        start = time.perf_counter()
        subprocess.run([*command, "--words", str(words), "--norms", args.norms], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        return seconds, pyarrow.dataset.dataset(f"{study}/journal").to_table(["settled", "choices", "settings"]).to_pylist()


async def run_peer(args: argparse.Namespace, settings: dict[str, Any]) -> tuple[float, int]:
    """Returns the seconds spent on requests, and their number."""
    templates = [(PROMPTS / f"{norm}.txt").read_text().removesuffix("\n") for norm in args.norms.split(",")]
    words = Path(args.words).read_text().splitlines()[1::2]
    work = [(template, word, temperature) for template in templates for word in words for temperature in (0, 1, 1, 1, 1, 1)]
    random.Random(1).shuffle(work)
    work = work[: args.peer_requests]
    count = len(work)

    async def ask(client: openai.AsyncOpenAI) -> None:
        while work:
            template, word, temperature = work.pop()
            await client.chat.completions.create(
                model=args.model,
                messages=[{"role": "user", "content": template.replace("{word}", word)}],
                temperature=temperature,
                extra_body=settings,
            )

    async with openai.AsyncOpenAI(base_url=args.endpoint, api_key="none") as client:
        start = time.perf_counter()
        await asyncio.gather(*(ask(client) for _ in range(args.peer_concurrency)))
        return time.perf_counter() - start, count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("idio", "endpoint", "model", "words", "norms"):
        parser.add_argument(name)
    parser.add_argument("--peer-concurrency", type=int, default=16)
    parser.add_argument("--peer-requests", type=int, default=5000, help="stop the peer after so many")
    args = parser.parse_args()
    urllib.request.urlopen(f"{args.endpoint}/models").close()

    seconds, attempts = run_idio(args)
    requests = sum(1 / attempt["choices"] for attempt in attempts) / seconds
    ratings = sum(attempt["settled"] for attempt in attempts) / seconds
    peer_seconds, count = asyncio.run(run_peer(args, json.loads(attempts[0]["settings"])))
    peer = count / peer_seconds
    print(f"openai client: {peer:10.1f} requests/s          {peer:10.1f} ratings/s         in {peer_seconds:.1f} s")
    print(f"idio elicit:   {requests:10.1f} requests/s ({requests / peer:.1f}x) {ratings:10.1f} ratings/s ({ratings / peer:.1f}x) in {seconds:.1f} s")


if __name__ == "__main__":
    main()
