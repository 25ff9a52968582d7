import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["*"]  # scripts/test-windows runs these, under Wine
