sources += files(
  'additions.c',
  'bulk.c',
  'connection.c',
  'frozen.c',
  'goals.c',
  'iterations.c',
  'order.c',
  'query.c',
  'runs.c',
  'upstream.c',
  'verdicts.c',
  'zlib.c',
)
