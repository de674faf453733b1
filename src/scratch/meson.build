sources += files(
  'confine.c',
  'copy.c',
  'edit.c',
  'folder.c',
  'mirror.c',
  'overlay.c',
  'relocate.c',
  'scratch.c',
)
