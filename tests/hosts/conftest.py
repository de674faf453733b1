import json
import os
import shlex
from pathlib import Path

import pytest

from hosts.model import Call, Model

CODEX_CONFIG = """\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects."{repo}"]
trust_level = "trusted"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
}


class Host:
    def __init__(self, world, model):
        self.world, self.model = world, model

    def goalctl(self, *args):
        return self.shell(shlex.join([str(self.world.program), *args]))

    def run(self, prompt, *steps, resumes=False):
        """One headless turn. Gives the last request that the worker's model had."""
        self.model.worker.steps[:] = steps
        self.world.call(self.argv(resumes), stdin=prompt)
        assert self.model.worker.steps == []
        return self.model.worker.requests[-1]


class Claude(Host):
    name, trigger = "claude", "/goal"
    agent, permission = "claude", "--agent-arg=--allowedTools=Bash"

    def shell(self, line):
        return Call("Bash", {"command": line})

    def argv(self, resumes, allowed=("--allowedTools", "Bash")):
        return ["claude", "-p", *["--continue"] * resumes, *allowed]


class Codex(Host):
    name, trigger = "codex", "$goal"
    agent, permission = "codex", "--agent-arg=--sandbox=workspace-write"

    def shell(self, line):
        return Call("exec_command", {"cmd": line})

    def argv(self, resumes):
        resume = ["resume", "--last", "-"] if resumes else []
        return [
            "codex",
            "exec",
            "--dangerously-bypass-hook-trust",
            "-s",
            "workspace-write",
            *resume,
        ]


class Gemini(Host):
    agent, permission = "acp:gemini --acp --skip-trust", "--approve-all"

    def shell(self, line):
        return Call("run_shell_command", {"command": line})

    def write(self, path):
        return Call("write_file", {"file_path": str(path), "content": "x"})

    def read(self, path):
        return Call("read_file", {"file_path": str(path)})


class Copilot(Host):
    agent, permission = "acp:copilot --acp", "--approve-all"

    def shell(self, line):
        return Call("bash", {"command": line, "description": "A step"})

    def write(self, path):
        return Call("create", {"path": str(path), "file_text": "x"})

    def read(self, path):
        return Call("view", {"path": str(path)})


@pytest.fixture(scope="session")
def tools():
    has_routes = len(Path("/proc/net/route").read_text().splitlines()) > 1
    assert (
        not has_routes and "GOALCTL_TEST_TOOLS" in os.environ
    ), "run these through tests/run --hosts"
    return Path(os.environ["GOALCTL_TEST_TOOLS"])


@pytest.fixture
def model(world, tools):
    with Model() as model:
        for name in "claude", "codex", "gemini", "copilot":
            (world.bin / name).symlink_to(tools / "node_modules/.bin" / name)
        world.write(
            world.home / ".codex/config.toml", CODEX_CONFIG.format(url=model.url, repo=world.repo)
        )
        world.write(world.home / ".gemini/settings.json", json.dumps(GEMINI_SETTINGS))
        quiet = [
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_ERROR_REPORTING",
            "DISABLE_AUTOUPDATER",
        ]
        world.env.update(
            dict.fromkeys(quiet, "1"),
            ANTHROPIC_BASE_URL=model.url,
            ANTHROPIC_API_KEY="dummy",
            SCRIPTED_KEY="dummy",
            GOOGLE_GEMINI_BASE_URL=model.url,
            GEMINI_API_KEY="dummy",
            COPILOT_OFFLINE="true",
            COPILOT_PROVIDER_BASE_URL=f"{model.url}/v1",
            COPILOT_MODEL="scripted",
            XDG_CACHE_HOME="/tmp/cache",  # Copilot unpacks itself there, which takes a while
            SHELL="/bin/bash",
        )
        yield model
        model.shutdown()


@pytest.fixture(params=[Claude, Codex])
def host(request, world, model):
    world.run("install", "--host", request.param.name)
    return request.param(world, model)
