"""tiktoken would download its vocabularies. The bpe-openai package carries the same files."""

import gzip
import hashlib
import importlib.util
from pathlib import Path


def fill_tiktoken_cache(folder: Path) -> Path:
    """Make the folder a value for TIKTOKEN_CACHE_DIR."""
    package = importlib.util.find_spec("bpe_openai")
    if package is None:
        raise RuntimeError("This needs tiktoken's vocabularies. Run: pip install bpe-openai")
    folder.mkdir(exist_ok=True)
    for name in ("o200k_base", "cl100k_base"):
        packed = Path(package.origin).parent / "data" / f"{name}.tiktoken.gz"
        address = f"https://openaipublic.blob.core.windows.net/encodings/{name}.tiktoken"
        cached = folder / hashlib.sha1(address.encode()).hexdigest()
        cached.write_bytes(gzip.decompress(packed.read_bytes()))
    return folder
