sources += files(
  'activity.c',
  'briefing.c',
  'commands.c',
  'event.c',
  'goals.c',
  'meter.c',
  'prompt.c',
  'stop.c',
  'stop_claim.c',
  'stop_record.c',
  'wait.c',
  'work_trees.c',
)
