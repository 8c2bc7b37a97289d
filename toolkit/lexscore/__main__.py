import sys

from lexscore.cli.main import main

sys.exit(main())
