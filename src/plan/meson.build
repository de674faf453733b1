sources += files(
  'document.c',
  'folder.c',
  'ids.c',
  'lists.c',
  'outline.c',
  'ralph.c',
  'read.c',
  'reading.c',
  'remarks.c',
  'sections.c',
  'tidy.c',
)
