"""Times `idio elicit` beside Python's async openai client, on the same server.

    elicit_speed.py IDIO ENDPOINT MODEL WORDS.txt NORM,NORM

idio rates a random sample of the words. The peer starts on all the others as the authors do: one
request for each repetition, shuffled. It stores and retries nothing, and each of its replies counts as
a rating. For a server that answers at once: go run ./scripts/standin
"""

import argparse
import asyncio
import itertools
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


def run_idio(args: argparse.Namespace, sample: list[str]) -> tuple[float, list[dict[str, Any]]]:
    """Returns the seconds that the whole command took, and its journal."""
    with tempfile.TemporaryDirectory() as study:
        words = Path(study, "words.txt")
        words.write_text("\n".join(sample))
        command = [args.idio, "--batch", "elicit", study, "--endpoint", args.endpoint, "--model", args.model]
        start = time.perf_counter()
        subprocess.run([*command, "--words", str(words), "--norms", args.norms], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        return seconds, pyarrow.dataset.dataset(f"{study}/journal").to_table(["settled", "choices", "settings"]).to_pylist()


async def run_peer(args: argparse.Namespace, words: list[str], settings: dict[str, Any], concurrency: int) -> float:
    """Returns the requests per second, without the first and last round, in which the server is cold or not full."""
    templates = [(PROMPTS / f"{norm}.txt").read_text().removesuffix("\n") for norm in args.norms.split(",")]
    prompts = list(itertools.product(templates, words))
    work = [(*prompts[i // 6], min(i % 6, 1)) for i in random.sample(range(6 * len(prompts)), args.peer_requests)]
    answered: list[float] = []

    async def ask(client: openai.AsyncOpenAI) -> None:
        while work:
            template, word, temperature = work.pop()
            await client.chat.completions.create(
                model=args.model,
                messages=[{"role": "user", "content": template.replace("{word}", word)}],
                temperature=temperature,
                extra_body=settings,
            )
            answered.append(time.perf_counter())

    async with openai.AsyncOpenAI(base_url=args.endpoint, api_key="none") as client:
        await asyncio.gather(*(ask(client) for _ in range(concurrency)))
    steady = answered[concurrency:-concurrency]
    return (len(steady) - 1) / (steady[-1] - steady[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("idio", "endpoint", "model", "words", "norms"):
        parser.add_argument(name)
    parser.add_argument("--sample", type=int, default=15000, help="the number of words for idio")
    parser.add_argument("--peer-concurrency", type=int, nargs="+", default=[16], help="the peer runs with each, and its best counts")
    parser.add_argument("--peer-requests", type=int, default=5000, help="stop the peer after so many")
    args = parser.parse_args()
    urllib.request.urlopen(f"{args.endpoint}/models").close()

    words = Path(args.words).read_text().splitlines()
    random.shuffle(words)  # unseeded, so that a second run finds none of its prompts in the server's cache
    seconds, attempts = run_idio(args, words[: args.sample])
    requests = sum(1 / attempt["choices"] for attempt in attempts) / seconds
    ratings = sum(attempt["settled"] for attempt in attempts) / seconds
    print(f"idio: {requests:.1f} requests/s and {ratings:.1f} ratings/s, for {seconds:.0f} s", flush=True)
    best = 0.0
    for concurrency in args.peer_concurrency:
        rate = asyncio.run(run_peer(args, words[args.sample :], json.loads(attempts[0]["settings"]), concurrency))
        print(f"peer, {concurrency} at a time: {rate:.1f} requests/s", flush=True)
        best = max(best, rate)
    print(f"idio has {requests / best:.1f} times the requests and {ratings / best:.1f} times the ratings")


if __name__ == "__main__":
    main()
