sources += files(
  'detail.c',
  'facts.c',
  'history.c',
  'html.c',
  'html_chart.c',
  'html_diff.c',
  'iteration.c',
  'json.c',
  'page.c',
  'status.c',
  'verification.c',
)
