"""The script that a team would write for itself: tiktoken over a list of files."""

import sys

import tiktoken

encoding = tiktoken.get_encoding("o200k_base")
for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        print(len(encoding.encode_ordinary(file.read())), path)
