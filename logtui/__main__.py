import sys

from logtui.cli import main

sys.exit(main())
