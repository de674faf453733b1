sources += files(
  'cache.c',
  'node.c',
  'stamp.c',
  'walk.c',
)
