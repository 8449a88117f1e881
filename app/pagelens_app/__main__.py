import sys

from pagelens_app.cli.main import main

sys.exit(main())
