sources += files(
  'attest.c',
  'explain.c',
  'export.c',
  'verify.c',
  'weigh.c',
)
