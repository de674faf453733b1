sources += files(
  'add.c',
  'finish.c',
  'prepare.c',
  'remove.c',
  'take.c',
)
