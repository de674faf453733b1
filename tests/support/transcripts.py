"""Sessions that send the payloads of Claude Code or Codex, and keep their transcripts."""

import json
from datetime import datetime, timezone

from support.world import Session


def now():
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class RecordedSession(Session):
    def __init__(self, world, name="one"):
        super().__init__(world, name, world.repo, ("--host", self.host))
        self.env, self.cwd, self.answers, self.total = {}, world.repo, 0, 0
        self.transcript = world.home / f"{name}.jsonl"

    def payload(self, event, **fields):
        place = {"transcript_path": str(self.transcript), "cwd": str(self.cwd)}
        return super().payload(event, **place, **fields)

    def append(self, text, path=None):
        path = path or self.transcript
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(text)

    def spend(self, tokens, path=None):
        """One answer of the model. Gives its lines."""
        lines = self.lines(tokens)
        self.append(lines, path)
        return lines

    def lines(self, tokens):
        self.answers += 1
        self.total += tokens
        return "".join(
            json.dumps({**record, "timestamp": now()}) + "\n" for record in self.records(tokens)
        )

    def tool(self, command="ls"):
        return self.send("PostToolUse", tool_name="Bash", tool_input={"command": command})


class Claude(RecordedSession):
    host = "claude"

    def records(self, tokens):
        """A line for each block, and only the last has all of the output."""
        for output in 1, 5:
            usage = {
                "input_tokens": tokens - 10,
                "cache_read_input_tokens": 3,
                "cache_creation_input_tokens": 2,
                "output_tokens": output,
            }
            message = {"id": f"msg_{self.name}_{self.answers}", "usage": usage}
            yield {"type": "assistant", "message": message}
        yield {"type": "user", "toolUseResult": {"usage": {"input_tokens": 999}}}


class Codex(RecordedSession):
    host = "codex"

    def records(self, tokens):
        """It is told twice, as when a rate limit changes."""
        info = {
            key: {"input_tokens": count - 5, "cached_input_tokens": 3, "output_tokens": 5}
            for key, count in (("total_token_usage", self.total), ("last_token_usage", tokens))
        }
        for told in None, info, info:
            yield {"type": "event_msg", "payload": {"type": "token_count", "info": told}}
