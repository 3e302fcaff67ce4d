"""What stands in one context of Claude Code, as its attachments and tool definitions tell."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Iterable

from pytest_ctxbudget.hosts.claude_code.built_in import BUILT_IN_SKILLS
from pytest_ctxbudget.sessions.claude_code.origins import Origins
from pytest_ctxbudget.sessions.lines import TranscriptRow, text_of
from pytest_ctxbudget.sessions.tally import ContextTally
from pytest_ctxbudget.sessions.values import EntryKey

_EVENTS_THAT_ADD_OUTPUT = ("SessionStart", "UserPromptSubmit")
"""The plain output of any other hook is recorded, but not sent."""
_NESTED_FILE_HOOK = "tool.call"
_NESTED_FILE_HEADING = re.compile(r"Contents of (.+?\.md)(?: \(.*\))?:\n")
_ALIAS = re.compile(r" \((\S+)\)(?::|$)")


class Offers:
    """Keeps a context's tally in step with its transcript, and knows what can be called there."""

    def __init__(self, context: ContextTally, origins: Origins) -> None:
        self.skills: dict[str, EntryKey] = {}
        self.subagents: dict[str, EntryKey] = {}
        self.servers: set[EntryKey] = set()
        self._context = context
        self._origins = origins
        self._server_texts: dict[EntryKey, dict[str, str]] = defaultdict(dict)
        """Each server's instructions and deferred names, by their names in the transcript."""
        self._definitions: dict[EntryKey, list[str]] = {}

    def attach(self, attachment: TranscriptRow, *, is_rendered: bool) -> list[EntryKey]:
        """Take in an attachment, and return the files and hooks that it loaded."""
        match attachment["type"]:
            case "instructions":
                return [self._file(file["path"], file["content"]) for file in attachment["files"]]
            case "nested_memory":
                return [self._file(attachment["path"], attachment["content"]["content"])]
            case "hook_success":
                if is_rendered or attachment["hookEvent"] in _EVENTS_THAT_ADD_OUTPUT:
                    return self._hook(attachment)
            case "hook_additional_context":
                return self._hook(attachment)
            case "skill_listing":
                self._list_skills(attachment)
            case "agent_listing_delta":
                self._list_subagents(attachment)
            case "deferred_tools_delta":
                self._list_tools(attachment)
            case "mcp_instructions_delta":
                self._instruct(attachment)
            case "prompt_snapshot" if "tools" in attachment:
                self.define_tools(tool["schema"] for tool in attachment["tools"])
        return []

    def define_tools(self, tools: Iterable[TranscriptRow]) -> None:
        """Take in the tools that each request now defines in full."""
        definitions = defaultdict(list)
        for tool in tools:
            server = self.server_of(tool["name"])
            if server and not tool.get("defer_loading"):
                sent = json.dumps(tool, ensure_ascii=False, separators=(",", ":"))
                definitions[server].append(sent)
        changed = {*self._definitions, *definitions}
        self._definitions = definitions
        self._offer_servers(changed)

    def compact(self) -> None:
        """Only tools' definitions outlast a compaction. What else comes back is attached again."""
        self._context.clear()
        self._server_texts.clear()
        self._offer_servers(self._definitions)

    def server_of(self, tool: str) -> EntryKey | None:
        if not tool.startswith("mcp__"):
            return None
        return self._origins.server(tool.split("__")[1])

    def _replace(self, key: EntryKey, text: str, *, crowded_out: bool = False) -> None:
        self._context.withdraw(key)
        self._context.offer(key, text, crowded_out=crowded_out)

    def _file(self, path: str, text: object) -> EntryKey:
        key = self._origins.file(path)
        self._replace(key, text_of(text))
        return key

    def _hook(self, attachment: TranscriptRow) -> list[EntryKey]:
        content = attachment["content"]
        text = content if isinstance(content, str) else "\n".join(content)
        if attachment.get("hookName") == _NESTED_FILE_HOOK:
            return self._nested_files([text] if isinstance(content, str) else content)
        if not text:
            return []
        key = self._origins.hook(text_of(attachment["hookEvent"]), attachment.get("command"))
        self._context.offer(key, text)
        return [key]

    def _nested_files(self, texts: Iterable[str]) -> list[EntryKey]:
        """A sub-folder's AGENTS.md comes as the output of a hook of the client's own."""
        loaded = []
        for text in texts:
            # Only the first line is the client's. A later one could be the file's own text.
            heading = _NESTED_FILE_HEADING.match(text)
            if heading:
                loaded.append(self._file(heading[1], text[heading.end() :].strip()))
        return loaded

    def _list_skills(self, listing: TranscriptRow) -> None:
        among_built_in = False
        for name, line in _skill_lines(tuple(listing["names"]), listing["content"]).items():
            key = self._origins.skill(name)
            if key is None:
                # The client's own come last, which also tells those of a later release.
                among_built_in = among_built_in or name in BUILT_IN_SKILLS
                is_hosts = among_built_in and ":" not in name
                key = EntryKey("skill", name, "host" if is_hosts else "home")
            self.skills[name] = key
            after_name = line[len(f"- {name}") :].rstrip()
            if alias := _ALIAS.match(after_name):
                self.skills.setdefault(alias[1], key)
            is_bare = ": " not in after_name
            self._replace(key, line, crowded_out=is_bare and name not in self._origins.name_only)

    def _list_subagents(self, delta: TranscriptRow) -> None:
        for name in delta.get("removedTypes", ()):
            if name in self.subagents:
                self._context.withdraw(self.subagents[name])
        for name, line in zip(delta["addedTypes"], delta["addedLines"], strict=True):
            if name in delta.get("builtInTypes", ()):
                key = EntryKey("subagent", text_of(name), "host")
            else:
                key = self._origins.subagent(name) or EntryKey("subagent", text_of(name), "home")
            self.subagents[name] = key
            self._replace(key, f"{line}\n")

    def _list_tools(self, delta: TranscriptRow) -> None:
        changed = set()
        for name in delta.get("removedNames", ()):
            if server := self.server_of(name):
                self._server_texts[server].pop(name, None)
                changed.add(server)
        for name in delta["addedNames"]:
            if server := self.server_of(name):
                self._server_texts[server][name] = f"{name}\n"
                changed.add(server)
        self._offer_servers(changed)

    def _instruct(self, delta: TranscriptRow) -> None:
        removed = delta.get("removedNames", ())
        for name in removed:
            self._server_texts[self._origins.server(name)].pop(name, None)
        for name, block in zip(delta["addedNames"], delta["addedBlocks"], strict=True):
            self._server_texts[self._origins.server(name)][name] = f"{block}\n"
        self._offer_servers(map(self._origins.server, [*removed, *delta["addedNames"]]))

    def _offer_servers(self, servers: Iterable[EntryKey]) -> None:
        for server in servers:
            self.servers.add(server)
            self._context.withdraw(server)
            for text in (*self._server_texts[server].values(), *self._definitions.get(server, ())):
                self._context.offer(server, text)


@functools.lru_cache(maxsize=16)
def _skill_lines(names: tuple[str, ...], content: str) -> dict[str, str]:
    """Each name with its part of a listing. A description may run over several lines."""
    known = set(names)
    parts: dict[str, str] = {}
    current = ""
    for line in content.split("\n"):
        name = line.removeprefix("- ").partition(": ")[0].partition(" (")[0]
        if line.startswith("- ") and name in known and name not in parts:
            current = name
        parts[current] = f"{parts.get(current, '')}{line}\n"
    parts.pop("", None)
    return parts
