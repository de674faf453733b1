sources += files(
  'loop.c',
  'owner.c',
)
