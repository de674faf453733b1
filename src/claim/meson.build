sources += files(
  'citations.c',
  'criteria.c',
  'decide.c',
  'gates.c',
  'grading.c',
  'judging.c',
  'record.c',
  'rejudge.c',
  'rules.c',
  'settle.c',
)
