sources += files(
  'review.c',
  'start.c',
)
