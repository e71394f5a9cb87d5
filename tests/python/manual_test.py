import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/guides/python.md"])
def test_the_examples_run_as_written(page, tmp_path):
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert examples
    subprocess.run([sys.executable, "-W", "error", "-c", "\n".join(examples)], cwd=tmp_path, check=True)
