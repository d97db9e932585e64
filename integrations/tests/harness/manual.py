"""Runs the Python in the manual."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[3] / "docs"


def run_example(page, port, **names):
    """Runs the page's one block against the engine on `port`, and returns its variables."""
    _, block = (DOCS / page).read_text(encoding="utf-8").split("```python\n")
    code = block.split("```")[0]
    assert "7431" in code
    exec(code.replace("7431", str(port)), names)
    return names
