"""Where the sources and the programs under test are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("ABLOAD_BUILD_DIR", ROOT / "build")).resolve()
ABLOAD = BUILD / "abload"
FIXTURE = BUILD / "abload-fixture"
EXAMPLES = ROOT / "scenarios" / "examples"
SAMPLES = ROOT / "tests" / "samples"
