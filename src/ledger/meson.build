sources += files(
  'bulk.c',
  'connection.c',
  'goals.c',
  'iterations.c',
  'order.c',
  'query.c',
  'runs.c',
  'verdicts.c',
)
