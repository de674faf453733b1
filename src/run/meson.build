sources += files(
  'baseline.c',
  'loop.c',
  'owner.c',
)
