import sys

from harvester.cli.main import main

sys.exit(main())
