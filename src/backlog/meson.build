sources += files(
  'add.c',
  'finish.c',
  'furnish.c',
  'prepare.c',
  'probe.c',
  'redirect.c',
  'remove.c',
  'take.c',
)
