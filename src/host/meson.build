sources += files(
  'config.c',
  'diagnose.c',
  'heartbeat.c',
  'hosts.c',
  'install.c',
  'layout.c',
  'payload.c',
  'reply.c',
  'tools.c',
  'trigger.c',
)
