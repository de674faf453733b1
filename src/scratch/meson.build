sources += files(
  'confine.c',
  'copy.c',
  'edit.c',
  'folder.c',
  'guard.c',
  'mirror.c',
  'overlay.c',
  'relocate.c',
  'scratch.c',
  'walk.c',
)
