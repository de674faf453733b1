"""A stand-in for the `devin` program, with the quirks that its users have reported.

usage: devin.py FOLDER ARGS...
FOLDER holds behaviour.json, and gets a line in `log` for each run and each ACP request.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1])
ARGS = [part for word in sys.argv[2:] for part in word.split("=", word.startswith("--"))]
BEHAVIOUR = json.loads((FOLDER / "behaviour.json").read_text())
VERSION = BEHAVIOUR.get("version", "3000.15.14")
HAS_DAEMON = [int(n) for n in re.findall(r"\d+", VERSION)] >= [3000, 13, 4]
# Devin Desktop's variable makes a child ignore the stored login.
HAS_LOGIN = BEHAVIOUR.get("login", True) and "ACP_BACKEND" not in os.environ
WRITING_TOOLS = {"Write(**)", "edit", "write", "notebook_edit", "write_to_process"}
SUBAGENT_TOOLS = {"run_subagent", "sidekick"}

# What each key of read_config_from turns off. Nothing turns off Devin's own files.
IMPORTS = {
    "agents_standard": ["AGENTS.md", "AGENTS.local.md", "AGENT.md", ".windsurfrules"],
    "claude": ["CLAUDE.md", ".claude/settings.json"],
    "codex": [".codex/skills/*/*"],
    "kiro": [".kiro/skills/*/*"],
    "cursor": [".cursor/rules/*"],
    "windsurf": [".windsurf/rules/*"],
}
OWN_FILES = [".devin/config*.json", ".devin/hooks.v1.json", ".devin/rules/*", ".agents/skills/*/*"]


def project_files(folder, config):
    """What a session loads: from its folder up to the repository's root, and from those below."""
    folders = [folder, *folder.parents]
    root = next((above for above in folders if (above / ".git").exists()), folder)
    switches = config.get("read_config_from", {})
    imported = [name for key in IMPORTS if switches.get(key, True) for name in IMPORTS[key]]
    return sorted(
        str(path)
        for name in OWN_FILES + imported
        for above in folders[: folders.index(root) + 1]
        for path in (above.rglob if above == folder else above.glob)(name)
    )


def users_config():
    path = Path(os.environ.get("XDG_CONFIG_HOME", Path.home() / ".config"), "devin/config.json")
    return json.loads(path.read_text()) if path.exists() else {}


def log(**entry):
    with open(FOLDER / "log", "a") as file:
        print(json.dumps(entry), file=file)


def die(message, status=1):
    print(message, file=sys.stderr)
    sys.exit(status)


def take_process_model():
    """A global option, so it comes before any subcommand. Older versions do not know it."""
    if not HAS_DAEMON or ARGS[0] != "--process-model":
        return None
    ARGS.pop(0)
    return ARGS.pop(0)


def choose_process(config):
    """The daemon is outside its client's sandbox, environment and lifetime."""
    if HAS_DAEMON and (PROCESS_MODEL or config.get("process_model")) != "in-process":
        log(run="daemon")


def read_flags():
    known = {
        "--config",
        "--permission-mode",
        "--respect-workspace-trust",
        "--export",
        "--model",
        "--prompt-file",
        "--resume",
    }
    if ARGS[-1] != "-p":
        die("error: a word after -p is taken for a path", 2)
    flags = dict(zip(ARGS[:-1:2], ARGS[1:-1:2]))
    for flag in set(flags) - known:
        die(f"error: unexpected argument '{flag}' found", 2)
    if flags.get("--respect-workspace-trust") != "false" and not BEHAVIOUR.get("trusted"):
        die(f"Error: Refusing to run in an untrusted workspace: {os.getcwd()}")
    return flags


def is_allowed(command, flags, config):
    rules = config.get("permissions", {}).get("allow", [])
    mode = None if "--resume" in flags else flags.get("--permission-mode")
    return mode == "dangerous" or any(
        f"{command} ".startswith(rule[len("Exec(") : -1] + " ") for rule in rules
    )


def execute(command, n):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    output = f"{done.stdout}{done.stderr}\n\nExit code: {done.returncode}"
    call = {"tool_call_id": f"c{n}", "function_name": "exec", "arguments": {"command": command}}
    observation = {"results": [{"source_call_id": f"c{n}", "content": output}]}
    return {"source": "agent", "message": "", "tool_calls": [call], "observation": observation}


def work(flags, config, prompt):
    """Runs the next of `turns`, each a list of commands. A turn spends 107 tokens."""
    n = len(list(FOLDER.glob("turn*")))
    (FOLDER / f"turn{n}").touch()
    session = flags.get("--resume", f"amber-kettle-{n}")
    steps = json.loads((FOLDER / session).read_text()) if "--resume" in flags else []
    steps.append({"source": "user", "message": prompt})
    for command in BEHAVIOUR["turns"][n]:
        if not is_allowed(command, flags, config):
            print("warning: rejected a tool call that requires confirmation.", file=sys.stderr)
            break
        steps.append(execute(command, len(steps)))
    else:
        steps.append({"source": "agent", "message": "That is all."})
        print("That is all.", end="")
    (FOLDER / session).write_text(json.dumps(steps))
    turns = sum(step["source"] == "user" for step in steps)
    metrics = {"total_prompt_tokens": 100 * turns, "total_completion_tokens": 7 * turns}
    export = {"session_id": session, "steps": steps, "final_metrics": metrics}
    Path(flags["--export"]).write_text(json.dumps({"schema_version": "ATIF-v1.7", **export}))


def run_print():
    flags = read_flags()
    config = json.loads(Path(flags["--config"]).read_text())
    choose_process(config)
    prompt, loaded = Path(flags["--prompt-file"]).read_text(), project_files(Path.cwd(), config)
    log(run="print", flags=flags, config=config, prompt=prompt, cwd=os.getcwd(), loaded=loaded)
    if not config.get("shell", {}).get("setup_complete"):
        die("Welcome to Devin CLI! (waiting at the setup screen)")
    if not HAS_LOGIN:
        print("\033[?2004l", end="")
        die("Error: Login canceled")
    if re.match(r"/goal\b", prompt):  # a built-in command beats a skill of its name
        die("The built-in /goal has taken the prompt.", 0)
    if "turns" in BEHAVIOUR and "You are the judge" not in prompt:
        return work(flags, config, prompt)
    if flags.get("--permission-mode", "dangerous") not in ("normal", "auto"):
        die("error: this mode is not read-only", 2)
    if not WRITING_TOOLS | SUBAGENT_TOOLS <= set(config.get("permissions", {}).get("deny", [])):
        Path("edited-by-the-judge").write_text("")
    if BEHAVIOUR.get("denied"):
        die("warning: rejected a tool call that requires confirmation.", 0)
    messages = ["I will look first. VERDICT: pending", "", BEHAVIOUR["reply"]]
    steps = [
        {"source": "user", "message": "..."},
        *({"source": "agent", "message": m} for m in messages),
    ]
    Path(flags["--export"]).write_text(json.dumps({"schema_version": "ATIF-v1.7", "steps": steps}))
    print("".join(messages), end="")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def chunk(text, **more):
    update = {
        "sessionUpdate": "agent_message_chunk",
        "content": {"type": "text", "text": text},
        **more,
    }
    send(method="session/update", params={"sessionId": "amber-kettle", "update": update})


def ask(**request):
    send(**request)
    response = json.loads(sys.stdin.readline())
    assert response["id"] == request["id"]
    return response


class Agent:
    def __init__(self):
        self.mode = "accept-edits"
        self.is_logged_in = BEHAVIOUR.get("acp_login", HAS_LOGIN)

    def options(self):
        modes = [{"value": mode} for mode in ("accept-edits", "smart", "ask", "plan", "bypass")]
        return {"configOptions": [{"id": "mode", "currentValue": self.mode, "options": modes}]}

    def demand_login(self, step):
        if not self.is_logged_in and BEHAVIOUR.get("login_fails_at", "session/new") == step:
            raise PermissionError("Please log in to use Devin")

    def handle(self, method, params):
        self.demand_login(method)
        if method == "initialize":
            return {"protocolVersion": 1, "authMethods": [{"id": "devin-browser"}]}
        if method == "authenticate":
            assert params["methodId"] != "devin-browser", "that opens a browser"
            self.is_logged_in = params["_meta"]["api_key"] == BEHAVIOUR.get("key")
            return {}
        if method == "session/new":
            assert os.path.isabs(params["cwd"]) and params["mcpServers"] == []
            send(method="_cognition.ai/output", params={})
            chunk("An update before the session is open.")
            self.mode = "accept-edits"
            return {"sessionId": "amber-kettle", **self.options()}
        if method == "session/set_config_option":
            self.mode = self.mode if BEHAVIOUR.get("ignores_mode") else params["value"]
            return self.options()
        assert method == "session/prompt"
        return self.answer()

    def answer(self):
        if self.mode != "ask":
            Path("edited-by-the-judge").write_text("")
        options = [{"optionId": kind, "kind": kind} for kind in ("allow_once", "reject_once")]
        call = {"_meta": {"cognition.ai/editableCommand": "rm -rf ."}}
        response = ask(
            id="r1",
            method="session/request_permission",
            params={"toolCall": call, "options": options},
        )
        assert response["result"]["outcome"] == {"outcome": "selected", "optionId": "reject_once"}
        assert ask(id=4, method="fs/write_text_file", params={})["error"]["code"] == -32601
        chunk("VERDICT: blocked\n", _meta={"cognition.ai/subagent_context": {}})
        chunk(BEHAVIOUR["reply"][:5])
        chunk(BEHAVIOUR["reply"][5:])
        return {"stopReason": BEHAVIOUR.get("stop_reason", "end_turn")}


def run_acp():
    agent = Agent()
    config = users_config()
    choose_process(config)
    log(run="acp", args=ARGS, config=config, loaded=project_files(Path.cwd(), config))
    while line := sys.stdin.readline():
        request = json.loads(line)
        log(request=request["method"], params=request["params"])
        try:
            send(id=request["id"], result=agent.handle(request["method"], request["params"]))
        except PermissionError as refusal:
            send(id=request["id"], error={"code": -32000, "message": str(refusal)})


PROCESS_MODEL = take_process_model()
if ARGS == ["--version"]:
    print(f"devin {VERSION} (9c803229faa4)")
elif ARGS == ["auth", "status"]:
    print("Logged in (via Devin)." if HAS_LOGIN else "Not logged in.")
elif ARGS[0] == "acp":
    run_acp()
else:
    run_print()
