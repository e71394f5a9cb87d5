import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INDEX = ROOT / "docs/README.md"
PAGES = sorted((ROOT / "docs").glob("*/*.md"))


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links_of(page):
    text = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', text):
        file, _, anchor = link.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [(page, *link) for page in [ROOT / "README.md", INDEX, *PAGES] for link in links_of(page)]
    assert len(links) > len(PAGES)
    assert not [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]


def test_the_index_has_every_page():
    assert set(PAGES) == {target for target, _ in links_of(INDEX)}


@pytest.mark.parametrize("page", ["README.md", "docs/guides/python.md", "docs/reference/python.md"])
def test_the_examples_run_as_written(page, tmp_path):
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert examples
    subprocess.run([sys.executable, "-W", "error", "-c", "\n".join(examples)], cwd=tmp_path, check=True)
