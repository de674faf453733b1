AllCops:
  NewCops: disable
  SuggestExtensions: false
  TargetRubyVersion: 2.5
Metrics:
  Enabled: false
# The reporter may require nothing, and so not English.
Style/SpecialGlobalVars:
  Enabled: false
