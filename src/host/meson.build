sources += files(
  'config.c',
  'controls.c',
  'diagnose.c',
  'heartbeat.c',
  'hosts.c',
  'install.c',
  'layout.c',
  'payload.c',
  'reply.c',
  'tools.c',
  'transcripts.c',
  'trigger.c',
)
