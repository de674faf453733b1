sources += files(
  'acp.c',
  'budget.c',
  'checks.c',
  'content.c',
  'devin.c',
  'facts.c',
  'judges.c',
  'prompt.c',
  'reply.c',
  'transport.c',
)
