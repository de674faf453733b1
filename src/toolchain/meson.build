sources += files(
  'c.c',
  'commands.c',
  'cues.c',
  'detect.c',
  'go.c',
  'java.c',
  'javascript.c',
  'junit.c',
  'makefile.c',
  'packages.c',
  'php.c',
  'python.c',
  'recorder.c',
  'reports.c',
  'roles.c',
  'ruby.c',
  'rust.c',
  'shell.c',
  'shell_line.c',
  'source.c',
  'stops.c',
  'toolchains.c',
  'transcript.c',
  'whole.c',
)

embedded_files += files(
)
