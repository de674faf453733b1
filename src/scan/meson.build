sources += files(
  'cache.c',
  'names.c',
  'node.c',
  'stamp.c',
  'walk.c',
)
