"""An ACP agent that does what a script says.

usage: acp_agent.py FOLDER
FOLDER holds turns.json: for each prompt, a list of [action, argument]. The last list repeats.
It gets a file prompt0, prompt1, ... for each prompt, and a line in `sessions` for each session.
"""

import json
import subprocess
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1])
TURNS = json.loads((FOLDER / "turns.json").read_text())
TOKENS = 107  # of each turn


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(name, **fields):
    params = {"sessionId": "s", "update": {"sessionUpdate": name, **fields}}
    send(method="session/update", params=params)


def is_permitted(call):
    options = [{"optionId": kind, "kind": kind} for kind in ("allow_once", "reject_once")]
    send(id=1, method="session/request_permission", params={"toolCall": call, "options": options})
    return json.loads(sys.stdin.readline())["result"]["outcome"]["optionId"] == "allow_once"


def execute(command):
    call = {"toolCallId": "c", "kind": "execute", "rawInput": {"command": command}}
    update("tool_call", **call)
    if not is_permitted(call):
        return update("tool_call_update", toolCallId="c", status="failed")
    done = subprocess.run(command, shell=True, capture_output=True, text=True, input="")
    content = [{"type": "content", "content": {"type": "text", "text": done.stdout + done.stderr}}]
    ending = {"status": "completed", "rawOutput": {"exitCode": done.returncode}}
    update("tool_call_update", toolCallId="c", content=content, **ending)


def take_turn(prompt):
    n = len(list(FOLDER.glob("prompt*")))
    (FOLDER / f"prompt{n}").write_text(prompt)
    reason = "end_turn"
    for action, argument in TURNS[min(n, len(TURNS) - 1)]:
        if action == "run":
            execute(argument)
        elif action == "say":
            update("agent_message_chunk", content={"type": "text", "text": argument})
        elif action == "print":
            print(argument, flush=True)
        elif action == "exit":
            sys.exit(argument)
        else:
            reason = argument
    return reason


spent = 0
while line := sys.stdin.readline():
    request = json.loads(line)
    if request["method"] == "initialize":
        result = {"protocolVersion": 1}
    elif request["method"] == "session/new":
        with open(FOLDER / "sessions", "a") as file:
            print("opened", file=file)
        result = {"sessionId": "s"}
    else:
        spent += TOKENS
        reason = take_turn(request["params"]["prompt"][0]["text"])
        result = {"stopReason": reason, "usage": {"totalTokens": spent}}
    send(id=request["id"], result=result)
