sources += files(
  'decide.c',
  'gates.c',
  'judging.c',
  'record.c',
  'rejudge.c',
  'rules.c',
  'settle.c',
)
