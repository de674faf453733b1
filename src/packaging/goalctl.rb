# frozen_string_literal: true

# Untried: Homebrew has never run this. docs/installing.md says how to use it.
class Goalctl < Formula
  desc 'Keep a coding agent working until a judge agrees that it is done'
  # PLACEHOLDERS, since goalctl has no public home: the tarball that `meson dist` makes, and its checksum.
  url 'file://TARBALL'
  sha256 'CHECKSUM'
  license 'MIT'

  depends_on 'meson' => :build
  depends_on 'ninja' => :build
  depends_on 'pkgconf' => :build
  depends_on 'scdoc' => :build

  depends_on 'cjson'
  depends_on 'glib'
  depends_on 'libgit2'
  depends_on 'md4c'

  # As in src/build.sh, since macOS has older ones.
  depends_on 'expat'
  depends_on 'ncurses'
  depends_on 'sqlite'
  depends_on 'zlib'

  uses_from_macos 'git'

  on_linux do
    depends_on 'bubblewrap'
  end

  def install
    system 'meson', 'setup', 'build', *std_meson_args
    system 'meson', 'compile', '-C', 'build', '--verbose'
    system 'meson', 'install', '-C', 'build'
    bash_completion.install share / 'bash-completion/completions/goalctl'
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/goalctl --version")
    assert_match(/^g1  complete/, shell_output("#{bin}/goalctl demo"))
  end
end
