import sys

from sentry.cli.main import main

sys.exit(main())
