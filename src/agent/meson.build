sources += files(
  'acp.c',
  'acp_calls.c',
  'acp_turn.c',
  'agent.c',
  'claude.c',
  'codex.c',
  'devin.c',
  'lines.c',
  'shell.c',
  'turn.c',
  'verbs.c',
)
