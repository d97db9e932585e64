"""Times rapidyaml on the files in a bundle, where NUL bytes separate them.

It first prints the positions of the files that rapidyaml rejects, and the number of documents in
the rest. Then, for each line of input, it parses those once and prints the seconds. All is JSON.
"""

import json
import sys
import time
from pathlib import Path

import ryml  # type: ignore[import-untyped, import-not-found, unused-ignore]


def count_documents(text: bytes) -> int | None:
    """Returns None if rapidyaml rejects the text."""
    try:
        tree = ryml.parse_in_arena(text)
    except ryml.ExceptionBasic:
        return None
    root = tree.root_id()
    return int(tree.num_children(root)) if tree.is_stream(root) else 1


def time_parsing(texts: list[bytes]) -> float:
    """Uses the fastest way found: in place, into a new tree with room reserved.

    Reusing one tree is far slower, since clearing it costs as much as the largest file so far.
    """
    buffers = [bytearray(text) for text in texts]
    start = time.perf_counter()
    for buffer in buffers:
        tree = ryml.Tree()
        tree.reserve(len(buffer) // 16 + 16)
        ryml.parse_in_place(buffer, tree)
    return time.perf_counter() - start


def main() -> None:
    texts = Path(sys.argv[1]).read_bytes().split(b"\0")
    counts = [count_documents(text) for text in texts]
    rejected = [at for at, count in enumerate(counts) if count is None]
    documents = sum(count or 0 for count in counts)
    print(json.dumps({"rejected": rejected, "documents": documents}), flush=True)
    accepted = [text for text, count in zip(texts, counts, strict=True) if count is not None]
    for _ in sys.stdin:
        print(time_parsing(accepted), flush=True)


if __name__ == "__main__":
    main()
